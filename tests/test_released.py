"""What release 0.1.0 promised: its public names, and the node counts of its tuned kernels."""

import importlib
import inspect
import json
from pathlib import Path

import pytest
import typer.main

from fewest import cli, tiles

RELEASED = json.loads((Path(__file__).parent / "released-names.json").read_text())


def resolved(name):
    *path, last = name.split(".")
    try:
        return getattr(importlib.import_module(".".join(path)), last)
    except ModuleNotFoundError:
        owner = resolved(".".join(path))
        return getattr(owner, "__dataclass_fields__", {}).get(last) or getattr(owner, last)


def test_every_name_keeps_its_parameters():
    for name, (positional, keywords) in RELEASED["python"].items():
        thing = resolved(name)
        if positional or keywords:
            parameters = inspect.signature(thing).parameters
            assert list(parameters)[: len(positional)] == positional, name
            assert set(keywords) <= set(parameters), name


def test_every_command_keeps_its_flags():
    for words, flags in RELEASED["commands"].items():
        command = typer.main.get_command(cli.app)
        for word in words.split()[1:]:
            command = command.commands[word]
        assert set(flags) <= {flag for option in command.params for flag in option.opts + option.secondary_opts}, words


@pytest.mark.parametrize(
    ("method", "heuristic", "reductions", "counts"),
    [
        ("depth-first", "manhattan", "none", [(113213, 229279), (201567, 407556), (200058, 411616)]),
        ("depth-first", "linear-conflict", "all", [(28518, 54995), (47512, 94663), (30206, 58883)]),
        ("depth-first", "pdb-5-5-5", "circular", [(2048, 4036), (7739, 15789), (8877, 18349)]),
        ("batched", "walking-distance", "all", [(5705, 12379), (27618, 59176), (29668, 61531)]),
        ("batched", "zpdb-5-5-5", "all", [(1279, 2561), (11206, 22648), (4168, 8575)]),
    ],
)
def test_the_tuned_kernels_keep_their_counts(method, heuristic, reductions, counts):
    boards = [tiles.named_set("korf100")[number - 1] for number in (12, 55, 79)]
    results = tiles.solve_all(boards, method=method, heuristic=heuristic, reductions=reductions, threads=1)
    assert [(result.expanded, result.generated) for result in results] == counts
