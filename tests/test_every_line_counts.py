"""No reader drops data in silence: changing any one data line changes what is read, or raises."""

import json
import pickle
import random
import re

import numpy as np
import pytest

from fewest import InputError, mario, mazes, routes, tiles
from fewest.domains import catalogue, grid
from fewest.tiles.references.admin import read_references


def table(rows, separator=" "):
    return [separator.join(map(str, row)) for row in rows]


def boards(path):
    return [(board.tiles, board.goal.tiles) for board in tiles.read_boards(path)]


def matrix(path):
    read = routes.read_matrix(path)
    return np.array(read).tolist(), read.labels


def instances(domain, **options):
    def read(path):
        return pickle.dumps(
            [
                (one.start, getattr(one, "labels", ()), vars(one.domain))
                for one in catalogue.READERS[domain](str(path), **options)
            ]
        )

    return read


def samples(rng):
    """For each form: its reader, the lines above the data, the data, and the marks that may replace each other."""
    orders = [rng.sample(range(9), 9) for _ in range(3)]
    square = np.reshape(orders[0], (3, 3)).tolist()
    bits = [[0, *rng.choices(range(3), k=3), 0] for _ in range(4)]
    drawn = ["S" + "".join(rng.choices("#.C", k=4)) + "#", "#" + "".join(rng.choices("#.C", k=4)) + ".", "#.#..E"]
    distances = [[rng.randrange(10, 99) * (i != j) for j in range(4)] for i in range(4)]
    labelled = [[name, *row] for name, row in zip("ABCD", distances, strict=True)]
    pairs = [[a, b, rng.randrange(10, 99)] for a, b in ("AB", "BC", "CD", "DA", "AC")]
    points = [[i + 1, 1000 * rng.randrange(1, 9), 1000 * i + 1000] for i in range(4)]
    stacks = [rng.sample(range(1, 7), 6) for _ in range(3)]
    level = ["".join(rng.choices("-o", k=6)) for _ in range(3)] + ["XXXXXX"]
    tsplib, digits = ["TYPE: TSP", "DIMENSION: 4"], "123456789"
    upper = [row[i + 1 :] for i, row in enumerate(distances[:-1])]
    moving_ai = ["type octile", "height 3", "width 4", "map"], ["..T.", ".@..", "T..."], ".T"
    return {
        "typed": (boards, ["# a board"], table(square), digits),
        "princeton": (boards, [], ["3", *table(square)], digits),
        "flat": (boards, [], table(orders), digits),
        "counted": (boards, [], ["3", *table(orders)], digits),
        "packed": (boards, [], table(orders, ""), digits),
        "with a goal": (boards, [], ["start: " + table(orders)[0], "goal: " + table(orders)[1]], digits),
        "board in json": (boards, [], json.dumps({"board": square}).replace("],", "],\n").split("\n"), digits),
        "ruml": (boards, ["3 3", "starting positions for each tile:"], list(map(str, orders[0])) + RUML_GOAL, digits),
        "digits": (mazes.read_maze, ["My maze"], table(bits), "012"),
        "digits with a size": (mazes.read_maze, [], ["4 5", *table(bits, "")], "012"),
        "maze in json": (mazes.read_maze, [], json.dumps({"maze": bits}).replace("],", "],\n").split("\n"), "012"),
        "drawn": (mazes.read_maze, ["A small maze"], drawn, "#.C"),
        "pacman": (mazes.read_maze, [], ["%%%%%", "%P..%", "%.%.%", "%%%%%"], "%."),
        "advent": (mazes.read_maze, [], ["#####", "#0.1#", "#.#2#", "#####"], "#."),
        "movingai": (mazes.read_maze, *moving_ai),
        "matrix": (matrix, ["Distances in km"], table(distances), digits),
        "labelled": (matrix, [",A,B,C,D"], table(labelled, ","), digits),
        "pairs": (matrix, ["from,to,km"], table(pairs, ","), digits),
        "coordinates": (matrix, [*tsplib, "EDGE_WEIGHT_TYPE: MAN_2D", "NODE_COORD_SECTION"], table(points), digits),
        "explicit": (matrix, [*tsplib, *EXPLICIT], table(upper), digits),
        "level": (lambda path: mario.read_level(path).rows, [], level, "-oX"),
        "game": (
            lambda path: str(mario.read_game(path)),
            ["fewest mario 1"],
            ["lives 4", "timer 35", *level],
            "-oX345",
        ),
        "formula": (mario.read_formula, ["c---"], ["p cnf 3 2", "a 1 0", "e 2 3 0", "1 -2 0", "2 3 0"], "123"),
        "pancake": (instances("pancake"), [], table(stacks), digits),
        "topspin": (instances("topspin"), [], table(stacks), digits),
        "hanoi": (instances("hanoi"), [], table(bits), "012"),
        "cube": (instances("cube"), [], ["R U", "F R2 U'"], "RUF"),
        "graph": (instances("graph", start="A", goal="C"), ["from,to,cost"], table(pairs, ","), digits),
        "terrain": (lambda path: grid(path).domain.costs.tolist(), [], table(np.add(bits, 1), ","), digits),
        "export": (read_references, ['{"kind": "fewest references", "format": 1}'], [REFERENCE], "123R"),
    }


RUML_GOAL = ["goal positions:", *map(str, range(9))]
EXPLICIT = ["EDGE_WEIGHT_TYPE: EXPLICIT", "EDGE_WEIGHT_FORMAT: UPPER_ROW", "EDGE_WEIGHT_SECTION"]
REFERENCE = json.dumps({"board": "1 2/0 3", "goal": "1 2/3 0", "moves": "R"})


def changes(line, marks, rng):
    """The line with one mark replaced, with two exchanged, and with one that no format knows."""
    places = [match.start() for match in re.finditer(f"[{re.escape(marks)}]", line)]
    for place in rng.sample(places, min(len(places), 2)):
        for mark in (rng.choice(marks.replace(line[place], "")), "\u00a7"):
            yield line[:place] + mark + line[place + 1 :]
        if others := [other for other in places if line[other] != line[place]]:
            cells, other = list(line), rng.choice(others)
            cells[place], cells[other] = cells[other], cells[place]
            yield "".join(cells)


@pytest.mark.parametrize("form", samples(random.Random(0)))
def test_changing_one_line(form, tmp_path, caplog):
    def outcome(lines):
        (path := tmp_path / "input.txt").write_text("\n".join([*heading, *lines]) + "\n", encoding="utf-8")
        return read(path)

    for seed in range(5):
        rng = random.Random(seed)
        read, heading, data, marks = samples(rng)[form]
        before = outcome(data)
        assert outcome(data) == before
        for index, line in enumerate(data):
            for changed in changes(line, marks, rng):
                try:
                    after = outcome([*data[:index], changed, *data[index + 1 :]])
                except InputError:
                    continue
                is_size = (form, index) in (("princeton", 0), ("counted", 0))  # which only repeats what the rows say
                assert after != before or (is_size and f"Left out line 1, {changed!r}" in caplog.text), (line, changed)
