import json
import os
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest

from fewest import FewestError, tiles
from fewest.tiles.references import server as routes
from fewest.tiles.references.reference import Reference

TOKEN = "the class's token"
BOARDS = tiles.random_boards(60, seed=5, shape=3)


class Server:
    """A real `fewest references serve`, on loopback."""

    def __init__(self, folder):
        self.folder, self.port = folder, 0
        self.references = tiles.References(folder / "references.sqlite")
        self.start()

    def start(self):
        command = [sys.executable, "-m", "fewest", "references", "serve", "--port", str(self.port)]
        environment = os.environ | {"FEWEST_DATA_DIR": str(self.folder), "FEWEST_TOKEN": TOKEN}
        self.process = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)
        self.url = self.process.stdout.readline().split()[-1]
        self.port = int(self.url.rpartition(":")[2])

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def ask(self, path, body=None, token=TOKEN):
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        request = urllib.request.Request(self.url + path, data, {"Authorization": f"Bearer {token}"})
        try:
            with urllib.request.urlopen(request) as reply:
                return reply.status, json.load(reply)
        except urllib.error.HTTPError as error:
            return error.code, json.load(error)

    def submit(self, *references, token=TOKEN):
        return self.ask("/v1/submissions", {"references": [entry.to_dict() for entry in references]}, token)[0]

    def drain(self):
        deadline = time.monotonic() + 120
        while self.ask("/v1/status")[1]["queued"]:
            assert time.monotonic() < deadline
            time.sleep(0.02)


@pytest.fixture
def server(tmp_path):
    tiles.solve(BOARDS[0])  # so that the server finds it compiled
    running = Server(tmp_path / "server")
    yield running
    running.kill()


@pytest.fixture
def client(tmp_path):
    def make(name, url, token=TOKEN):
        references = tiles.References(tmp_path / f"{name}.sqlite", server=url, token=token)
        references.cutoff = 0
        return references

    return make


def boards_of(references):
    return {board for board, _ in references} - set(tiles.named_set("eighty-moves"))


def shortest(board):
    return Reference(board, tiles.solve(board).moves)


@pytest.mark.slow
def test_twenty_clients_at_once(server, client):
    def work(number):
        references = client(number, server.url)
        results = tiles.solve_all(BOARDS[3 * number : 3 * number + 3], references=references, threads=1)
        references.sync()
        return references, results

    with ThreadPoolExecutor(20) as pool:
        clients, results = zip(*pool.map(work, range(20)), strict=True)
    assert server.url.startswith("http://127.0.0.1:")
    assert [result.length for some in results for result in some] == [r.length for r in tiles.solve_all(BOARDS)]
    server.drain()
    for references in clients:
        references.sync()
        assert boards_of(references) == boards_of(server.references)
        assert not any(result.expanded for result in tiles.solve_all(BOARDS, references=references))


def test_a_client_outlives_its_server_and_syncs_when_it_is_back(server, client, caplog):
    references = client("a", server.url)
    assert server.submit(shortest(BOARDS[0])) == 202
    server.kill()  # perhaps with that one still in its queue
    for board in BOARDS[1:4]:
        assert tiles.solve(board, references=references).status == "optimal"
    assert (boards_of(references), len(caplog.records)) == (set(BOARDS[1:4]), 1)
    server.start()
    references.sync()
    server.drain()
    assert boards_of(server.references) == set(BOARDS[:4])


def test_a_server_that_never_answers_holds_nothing_up(client, caplog):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        references = client("a", f"http://127.0.0.1:{silent.getsockname()[1]}")
        assert tiles.solve(BOARDS[0], references=references).status == "optimal"
        assert (references.link.trouble, "slow to answer" in caplog.text) == (None, True)  # It is still waiting.


def test_a_wrong_token(server, client):
    assert server.submit(shortest(BOARDS[0]), token="wrong") == 401
    references = client("a", server.url, token="wrong")
    references.add(BOARDS[:1])
    with pytest.raises(FewestError, match="refused the token"):
        references.sync()
    assert server.ask("/v1/status") == (200, {"references": 17, "queued": 0})
    client("a", server.url).sync()
    server.drain()
    assert boards_of(server.references) == {BOARDS[0]}


def test_a_longer_solution_never_reaches_another_client(server, client):
    board, moves = shortest(BOARDS[0])
    there = next(iter(board.neighbours()))
    longer = Reference(board, there + there.translate(str.maketrans("UDLR", "DURL")) + moves)
    other = client("b", server.url)
    assert server.submit(longer, shortest(BOARDS[1])) == 202
    other.sync()
    server.drain()
    other.sync()
    assert boards_of(other) == {BOARDS[1]}


def test_administration_while_it_runs_reaches_the_clients(server, client):
    references = client("a", server.url, token=None)
    server.references.add(BOARDS[:2])
    references.add(BOARDS[2:3])
    references.sync()
    assert boards_of(references) == set(BOARDS[:3])
    server.references.remove(BOARDS[:1])
    references.sync()
    assert boards_of(references) == set(BOARDS[1:3])
    server.references.add(BOARDS[3:4])
    references.add(BOARDS[1:2])  # which makes it the client's own
    references.sync()
    server.references.reset()
    references.sync()
    assert boards_of(references) == set(BOARDS[1:3])


def test_bad_requests(server):
    entry = shortest(BOARDS[0]).to_dict()
    bodies = [b"{", {"references": 3}, {"references": [entry | {"moves": "U"}]}, {"references": [entry | {"goal": 1}]}]
    assert [server.ask("/v1/submissions", body)[0] for body in bodies] == [422] * 4
    assert server.ask("/v1/submissions", {"references": [entry] * 101})[0] == 413
    assert server.ask("/v1/submissions", b" " * (routes.MAX_REQUEST_BYTES + 1))[0] == 413
    assert server.ask("/v1/references?after=-1")[0] == 422


def test_the_queue_is_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(routes, "MAX_QUEUE", 2)
    shared = tiles.References(tmp_path / "shared.sqlite").collection
    body = json.dumps({"references": [shortest(board).to_dict() for board in BOARDS[:3]]}).encode()
    assert routes._enqueue(shared, body) == 2
    with pytest.raises(routes.HTTPException, match="429"):
        routes._enqueue(shared, body)


def test_a_client_that_drops_leaves_no_traceback(tmp_path, capfd):
    running = Server(tmp_path)
    head = f"POST /v1/submissions HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {TOKEN}\r\nContent-Length: 99\r\n\r\n{{"
    with socket.create_connection(("127.0.0.1", running.port)) as client:
        client.sendall(head.encode())
        running.ask("/v1/status")
    statuses = [running.ask("/v1/status")[0] for _ in range(5)]
    running.kill()
    assert (statuses, "Traceback" in capfd.readouterr().err) == ([200] * 5, False)
