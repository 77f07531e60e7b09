"""Without off-screen reset, one level is PSPACE-hard: formula -> network of doors -> tiles.

A *door* is one bit, closed at first, with three tunnels: `open` may set it, `close` must clear it, and `traverse`
needs it set. One-way *wires* run between junctions, through tunnels. Each literal in each clause has a door, and a
clause is passed by traversing any of its doors. A quantifier's wires set its variable's doors on the way in. A
universal one has a door of its own, which sends Mario in a second time, with the other value, before he may leave.

Pipes are the wires, so crossings and one-way travel are free. That is a weaker claim than the paper's, which has none.
"""

import dataclasses
from collections import defaultdict
from typing import Any, NamedTuple

from fewest.core.errors import InputError
from fewest.mario import search
from fewest.mario.formulas import EXISTS, Formula
from fewest.mario.level import Cell, Level
from fewest.mario.result import FormulaResult

# A Spiny sits above the left K when the door is closed, and above the right one when it is open.
DOOR = (
    "XXXXXXXXX",
    "X---X---X",
    "XXKPXXKPX",
    "X---X---X",
    "XXXPXXXPX",
)
CHAMBERS = ((2, 1), (6, 1))
# Each tunnel's first cell, and the mouth by which it is left.
TUNNELS = {"traverse": ((1, 1), (3, 2)), "open": ((1, 3), (3, 4)), "close": ((5, 3), (7, 2))}
INNER_PIPE = ((7, 4), (5, 1))  # It takes `close` up through the right chamber, which must be clear.

Tunnel = tuple[str, int]  # its kind, and its door


class Wire(NamedTuple):
    source: str
    tunnels: tuple[Tunnel, ...]
    target: str


class Network(NamedTuple):
    doors: int
    wires: tuple[Wire, ...]
    start: str = "in 1"
    goal: str = "out 1"


def door_network(formula: Formula) -> Network:
    """Turn a formula into doors and the wires between them.

    Args:
        formula: The formula.

    Returns:
        A network whose goal can be reached just if the formula is true.
    """
    if not isinstance(formula, Formula):
        raise InputError(f"Expected a Formula, not {type(formula).__name__}. See mario.read_formula.")
    doors_of, doors, wires = defaultdict[int, list[int]](list), 0, []
    innermost = len(formula.prefix) + 1
    chain = [f"in {innermost}", *(f"clause {n}" for n in range(1, len(formula.clauses))), f"out {innermost}"]
    for number, clause in enumerate(formula.clauses):
        for literal in clause:
            wires.append(Wire(chain[number], (("traverse", doors),), chain[number + 1]))
            doors_of[literal].append(doors)
            doors += 1
    if not formula.clauses:
        wires.append(Wire(chain[0], (), chain[1]))

    def make_true(literal: int) -> tuple[Tunnel, ...]:
        return *(("close", door) for door in doors_of[-literal]), *(("open", door) for door in doors_of[literal])

    for depth, (quantifier, x) in enumerate(formula.prefix, 1):
        enter, inner, back, leave = f"in {depth}", f"in {depth + 1}", f"out {depth + 1}", f"out {depth}"
        if quantifier == EXISTS:
            wires += [Wire(enter, make_true(x), inner), Wire(enter, make_true(-x), inner), Wire(back, (), leave)]
        else:
            wires += [
                Wire(enter, (("close", doors), *make_true(x)), inner),
                Wire(back, (("open", doors), *make_true(-x)), inner),
                Wire(back, (("traverse", doors),), leave),
            ]
            doors += 1
    return Network(doors, tuple(wires))


def door_level(formula: Formula) -> Level:
    """Turn a formula into a level of doors, which do not reset off the screen.

    The doors stand side by side. Then comes a sealed corridor for each junction, with a pipe for each wire from it.

    Args:
        formula: The formula.

    Returns:
        A level that can be won just if the formula is true.
    """
    network, side = door_network(formula), len(DOOR[0])
    rows, leaving = [row * network.doors for row in DOOR], defaultdict[str, list[Wire]](list)
    for wire in network.wires:
        leaving[wire.source].append(wire)
    junctions = dict.fromkeys([network.start, *(end for wire in network.wires for end in (wire.source, wire.target))])
    arrival = {}
    for junction in [*(name for name in junctions if name != network.goal), network.goal]:
        arrival[junction], mouths = (len(rows[0]) + 1, 3), "P" * len(leaving[junction]) or "X"
        parts = [*["X" * (1 + len(mouths))] * 3, "X" + "-" * len(mouths), "X" + mouths]
        rows = [row + part for row, part in zip(rows, parts, strict=True)]

    def at(door: int, cell: Cell) -> Cell:
        return side * door + cell[0], cell[1]

    pipes = {at(door, INNER_PIPE[0]): at(door, INNER_PIPE[1]) for door in range(network.doors)}
    for junction, wires in leaving.items():
        for place, wire in enumerate(wires):
            mouth = (arrival[junction][0] + place, 4)
            for kind, door in wire.tunnels:
                pipes[mouth], mouth = at(door, TUNNELS[kind][0]), at(door, TUNNELS[kind][1])
            pipes[mouth] = arrival[wire.target]
    doors = [(at(door, CHAMBERS[0]), at(door, CHAMBERS[1])) for door in range(network.doors)]
    return Level(rows, start=arrival[network.start], pipes=pipes, doors=doors, resets=False, name="formula")


def solve_formula(formula: Formula, **options: Any) -> FormulaResult:
    """Decide whether a formula is true, by solving its level.

    Args:
        formula: The formula.
        **options: Those of `solve`.

    Returns:
        The level's result, which is `solvable` just if the formula is true.
    """
    result = search.solve(door_level(formula), **options)
    return FormulaResult(
        formula=formula, **{field.name: getattr(result, field.name) for field in dataclasses.fields(result)}
    )
