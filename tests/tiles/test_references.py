import io
import json
import sqlite3
import subprocess
import sys

import pytest

import naive
from fewest import FewestError, InputError, tiles
from fewest.tiles import Board
from fewest.tiles.references.index import RADIUS, Index
from fewest.tiles.references.reference import Reference

SMALL = tiles.random_boards(40, seed=1, shape=3)


@pytest.fixture
def references(tmp_path, monkeypatch):
    monkeypatch.setenv("FEWEST_DATA_DIR", str(tmp_path / "data"))
    return tiles.References()


def detour(board):
    """A valid solution that is too long."""
    move = next(iter(board.neighbours()))
    return Reference(board, move + move.translate(str.maketrans("UDLR", "DURL")) + tiles.solve(board).moves)


def test_a_collection_starts_from_the_80_move_boards(references):
    assert [(board, len(moves), board.after(moves).is_solved) for board, moves in references] == [
        (board, 80, True) for board in tiles.named_set("eighty-moves")
    ]


@pytest.mark.usefixtures("split_early")
@pytest.mark.parametrize(("shape", "goal"), [((3, 3), "last"), ((3, 3), "snail"), ((2, 4), "first")])
@pytest.mark.parametrize("method", ["batched", "depth-first", "a-star"])
@pytest.mark.slow
def test_references_never_change_a_length(references, shape, goal, method):
    table = tiles.all_distances(shape, goal=goal)
    references.add(tiles.random_boards(60, seed=2, shape=shape, goal=goal))
    references.cutoff, boards = 0, tiles.random_boards(60, seed=3, shape=shape, goal=goal)
    results = tiles.solve_all(boards, heuristic="misplaced", method=method, references=True)
    for result in results:
        assert (result.status, result.length) == ("optimal", table[result.board])
        assert naive.replay(result.board.tiles, shape[1], result.moves) == result.board.goal.tiles
    without = tiles.solve_all(boards, heuristic="misplaced", method=method)
    assert method == "a-star" or sum(result.expanded for result in results) < sum(result.expanded for result in without)


def test_the_bounds_equal_the_naive_twins():
    puzzle, known = SMALL[0].puzzle, [Reference(r.board, r.moves) for r in tiles.solve_all(SMALL[:30])]
    lengths = {board.tiles: len(moves) for board, moves in known}
    lengths |= {naive.mirrored(order, puzzle.goal, puzzle.mirror): length for order, length in lengths.items()}
    index = Index(puzzle, known)
    for board in SMALL[30:33]:
        apart = naive.distances(board.tiles, 3)
        near = [(length, apart[order]) for order, length in lengths.items() if apart[order] <= RADIUS]
        lower, moves = index.bounds(board.tiles)
        assert lower == max(0, *(length - d for length, d in near))
        assert len(moves) <= min(length + d for length, d in near)
        assert board.after(moves).is_solved


def test_a_stored_board_its_mirror_and_its_path_need_no_search(references):
    [stored] = references.add(tiles.random_boards(1, seed=1, shape=3))
    path, puzzle = stored.boards(), stored.board.puzzle
    for made, board in enumerate(path):
        for image in (board, Board(naive.mirrored(board.tiles, puzzle.goal, puzzle.mirror))):
            result = tiles.solve(image, references=True)
            assert (result.status, result.length, result.expanded) == ("optimal", stored.length - made, 0)
            assert image.after(result.moves).is_solved


def test_near_references_raise_the_bound(references):
    references.cutoff, boards = 1000, tiles.hard_boards(100, seed=1)
    helped, plain = (tiles.solve_all(boards, heuristic="zpdb-7-8", references=on, threads=1) for on in (True, False))
    assert [result.length for result in helped] == [result.length for result in plain]
    assert any(5 * one.expanded < other.expanded for one, other in zip(helped, plain, strict=True) if one.expanded)


def test_only_proved_boards_past_the_cutoff_are_learned(references):
    references.cutoff = 1000
    tiles.solve(SMALL[0], references=True)
    references.cutoff = 0
    tiles.solve(SMALL[1])
    tiles.solve(SMALL[2], references=True, weight=float("inf"))
    tiles.solve(
        SMALL[3],
        references=True,
        heuristic=tiles.heuristic(lambda tiles, goal, width: 0, admissible=True),
        method="a-star",
    )
    assert len(references) == 17
    tiles.solve(SMALL[4], references=True)
    assert [board for board, _ in references][17:] == [SMALL[4]]


def test_administration(references, command, tmp_path):
    first, second, export = SMALL[0].typed(), SMALL[1].typed(), tmp_path / "export.jsonl"
    assert "has 19" in command("references", "add", first, second, "2 1/3 0")[1]
    assert json.loads(command("references", "list", "--json")[1].splitlines()[-1])["board"] == second
    assert "1 s" in command("references", "cutoff", 1)[1]
    command("references", "export", export)
    assert "Removed 1 of 1" in command("references", "remove", first)[1]
    assert tiles.solve(first, references=True).expanded
    assert command("references", "import", export)[:2] == (0, "Added 1 board, and refused 0.\n")

    backup = command("references", "reset", "--yes")[1].split(" is ")[1].strip()
    assert (len(references), references.cutoff < 1) == (17, True)
    assert references.import_from(backup) == (2, [])


def test_reset_asks_first(references, command, monkeypatch):
    references.add(SMALL[:1])
    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    assert (command("references", "reset")[0], len(references)) == (1, 18)


def test_an_import_is_solved_again(references, tmp_path):
    path, good = tmp_path / "export.jsonl", tiles.solve(SMALL[1])
    lines = [{"kind": "fewest references", "format": 1}, detour(SMALL[0]).to_dict(), good.to_dict()]
    path.write_text("\r\n".join(map(json.dumps, lines)), encoding="utf-16")
    added, [fault] = references.import_from(path)
    assert (added, fault.entry, len(references)) == (1, SMALL[0].typed(), 18)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 2/3 0", "not an export"),
        ('{"kind": "fewest references", "format": 2}', "newer"),
        ('{"kind": "fewest references", "format": 1}\n{"board": "1 2', "line 2"),
        ('{"kind": "fewest references", "format": 1}\n{"board": "1 2/0 3", "goal": "last", "moves": "U"}', "not solve"),
    ],
)
def test_bad_imports(references, tmp_path, text, cause):
    (tmp_path / "export").write_text(text)
    with pytest.raises(InputError, match=cause):
        references.import_from(tmp_path / "export")


def test_verify_finds_wrong_and_damaged_entries(references):
    references.remove(tiles.named_set("eighty-moves"))
    references.collection.store([detour(SMALL[0])], "added")
    references.add(SMALL[1:3])
    with references.collection.transaction(writes=True) as db:
        db.execute("UPDATE boards SET moves = moves || 'UD' WHERE id = (SELECT max(id) FROM boards)")
    with pytest.raises(FewestError, match="damaged"):
        tiles.solve(SMALL[5], references=True)
    assert [fault.reason[:7] for fault in references.verify(remove=True)] == ["damaged", "it has "]
    assert ([board for board, _ in references], references.verify()) == ([SMALL[1]], [])


@pytest.mark.parametrize(
    ("pragma", "cause"), [("user_version = 2", "newer"), ("application_id = 7", "not a collection")]
)
def test_a_foreign_file_is_left_alone(references, pragma, cause):
    sqlite3.connect(references.path).execute(f"PRAGMA {pragma}").connection.close()
    before = references.path.read_bytes()
    with pytest.raises(InputError, match=cause):
        tiles.References()
    assert references.path.read_bytes() == before


def test_killed_writers_lose_nothing_that_was_acknowledged(tmp_path):
    code = """if True:
        import sys
        from fewest import tiles
        references = tiles.References(sys.argv[1])
        for board in tiles.random_boards(5000, seed=int(sys.argv[2]), shape=3):
            references.add([board], heuristic="manhattan")
            print(board.typed(), flush=True)
    """
    tiles.solve(SMALL[0], heuristic="manhattan")
    path, acknowledged = tmp_path / "references.sqlite", set()
    writers = [subprocess.Popen([sys.executable, "-c", code, path, seed], stdout=subprocess.PIPE) for seed in "123"]
    for writer in writers:
        acknowledged.update(writer.stdout.readline() for _ in range(20))
        writer.kill()
        acknowledged.update(line for line in writer.communicate()[0].splitlines(keepends=True) if line.endswith(b"\n"))
    assert {line.decode().strip() for line in acknowledged} <= {board.typed() for board, _ in tiles.References(path)}
