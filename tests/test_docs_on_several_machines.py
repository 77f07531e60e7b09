"""The manual's examples that take several machines, with all of those on loopback."""

import os
import re
import shlex
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

DOCS = Path(__file__).parent.parent / "docs"
ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def start(line, port, folder):
    line = re.sub(r"\b(8786|8015)\b", str(port), re.sub(r"(?<=//)\w+(?=:)|0\.0\.0\.0", "127.0.0.1", line))
    machine, *words = shlex.split(line)
    environment = os.environ | {"FEWEST_DATA_DIR": str(folder / machine)}
    while "=" in words[0]:
        name, value = words.pop(0).split("=")
        environment[name] = value
    if words[0] == "dask":
        words += ON_LOOPBACK + ["--port", str(port)] * (words[1] == "scheduler")
    return subprocess.Popen(
        [sys.executable, "-m", *words], cwd=folder, env=environment, stdout=subprocess.PIPE, text=True
    )


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.slow
@pytest.mark.parametrize("page", ["clusters.md", "references.md"])
def test_the_last_command_is_served_by_the_others(page, tmp_path):
    [example] = re.findall(r"```text\n(.*?)```", (DOCS / page).read_text("utf-8"), re.S)
    (tmp_path / "boards.txt").write_text("8 6 7/2 5 4/3 0 1\n1 2 3/4 5 6/7 0 8\n")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with ExitStack() as running:
        processes = []
        for line in example.splitlines():
            processes.append(running.enter_context(start(line, port, tmp_path)))
            running.callback(processes[-1].terminate)
            deadline = time.monotonic() + 120
            while not is_listening(port):
                assert time.monotonic() < deadline and processes[0].poll() is None
                time.sleep(0.1)
        out, _ = processes[-1].communicate(timeout=300)
        assert (processes[-1].returncode, re.findall(r"Optimal: (\d+) move", out)) == (0, ["31", "1"])
        assert all(server.poll() is None for server in processes[:-1])
