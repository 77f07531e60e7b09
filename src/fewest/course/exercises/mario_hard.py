"""Mario is hard."""

import functools
import itertools
import random
from collections.abc import Iterator
from typing import Any

from fewest import mario
from fewest.core.picture import Picture
from fewest.course import drawing
from fewest.course.checking import Exercise, Function, Program, brief, same_as, unless
from fewest.course.guard import Fault
from fewest.mario.doors import door_network
from fewest.mario.knapsack import PADDING

Items = list[tuple[int, int]]
Wire = tuple[Any, tuple[tuple[str, int], ...], Any]
Wires = list[Wire]
LIFE, FIXED_TICKS = 100, 3


def _knapsacks() -> Iterator[tuple[Items, int]]:
    chance = random.Random(1)
    for count, _ in itertools.product(range(1, 5), range(10)):
        items = [(chance.randint(1, count + 1), chance.randint(1, 4)) for _ in range(count)]
        yield items, chance.randint(1, sum(weight for _, weight in items))
    yield [(1000, 1), (1, 1)], 1
    yield [(1000, 1), (1, 2)], 1
    yield [(1, 1)] * 10, 9


def _judge_corridor(build: Function, case: tuple[Items, int]) -> str | None:
    (items, capacity), (stretches, timer) = case, build(*case)
    if [coins for _, coins in stretches] != [LIFE * value for value, _ in items]:
        return f"Its stretches are {brief(stretches)}. Each should have {LIFE} coins for each unit of its item's value."
    for walked in itertools.product((False, True), repeat=len(items)):
        chosen = list(itertools.compress(range(len(items)), walked))
        ticks = FIXED_TICKS + len(items) + sum(sum(stretches[at]) + PADDING for at in chosen)
        if (ticks <= timer) != (fits := sum(items[at][1] for at in chosen) <= capacity):
            taken = [items[at] for at in chosen]
            fault = "fit, but Mario is too late" if fits else "do not fit, but Mario is in time"
            return f"The items {taken} {fault} with them."
    return None


def _corridor(scale: int, slack: int) -> Function:
    return lambda items, capacity: (
        [(scale * weight, LIFE * value) for value, weight in items],
        scale * capacity + slack,
    )


def _through(doors: frozenset[int], tunnel: str, door: int) -> list[frozenset[int]]:
    if tunnel == "traverse":
        return [doors] if door in doors else []
    return [doors, doors | {door}] if tunnel == "open" else [doors - {door}]


def _can_pass(wires: Wires, start: str, goal: str, key: Function = lambda state: state) -> bool:
    states = [(start, frozenset[int]())]
    seen = {key(states[0])}
    for junction, doors in states:
        for _, tunnels, target in (wire for wire in wires if wire[0] == junction):
            ways = [doors]
            for tunnel in tunnels:
                ways = [after for way in ways for after in _through(way, *tunnel)]
            for state in ((target, way) for way in sorted(ways, key=len, reverse=True)):
                if key(state) not in seen:
                    states.append(state)
                seen.add(key(state))
    return any(junction == goal for junction, _ in states)


def _formulas() -> Iterator[tuple[list[tuple[str, int]], list[list[int]]]]:
    chance = random.Random(1)
    for variables, count, _ in itertools.product(range(1, 4), range(1, 4), range(12)):
        prefix = [(chance.choice("ea"), x) for x in chance.sample(range(1, variables + 1), variables)]
        yield (
            prefix,
            [[chance.choice((x, -x)) for _, x in chance.sample(prefix, min(2, variables))] for _ in range(count)],
        )
    for _ in range(30):
        prefix = [(chance.choice("eea"), x) for x in chance.sample(range(1, 6), 5)]
        clauses = [chance.sample(prefix, chance.randint(1, 4)) for _ in range(chance.randint(0, 4))]
        yield prefix, [[chance.choice((x, -x)) for _, x in clause] for clause in clauses]


def _wire(chance: random.Random) -> Wire:
    tunnels = [(chance.choice(("open", "close", "traverse")), chance.randrange(2)) for _ in range(chance.randrange(3))]
    return chance.randrange(4), tuple(tunnels), chance.randrange(4)


def _networks() -> Iterator[tuple[Wires, Any, Any]]:
    opening, passing = (("open", 0),), (("traverse", 0),)
    small: list[Wires] = [
        [("S", (), "G")],
        [("S", passing, "G")],
        [("S", opening, "A"), ("A", passing, "G")],
        [("S", opening, "A"), ("A", (), "S"), ("S", passing, "G")],
        [("S", (*opening, ("close", 0), *passing), "G")],
    ]
    yield from ((wires, "S", "G") for wires in small)
    yield [], "S", "S"
    for length in range(1, 5):  # Every way through one door's tunnels: on one wire, and with a wire for each.
        for tunnels in itertools.product((*opening, ("close", 0), *passing), repeat=length):
            yield [(0, tunnels, 1)], 0, 1
            yield [(at, (tunnel,), at + 1) for at, tunnel in enumerate(tunnels)], 0, length
    for tunnels in itertools.product(itertools.product(("open", "close", "traverse"), (0, 1)), repeat=3):
        yield [(0, (*opening, tunnels[0]), 1), (1, tunnels[1:], 2)], 0, 2
    chance = random.Random(1)
    for count, _ in itertools.product(range(2, 9), range(12)):
        start, goal = chance.sample(range(4), 2)
        yield [_wire(chance) for _ in range(count)], start, goal
    for prefix, clauses in itertools.islice(_formulas(), 0, 72, 2):
        network = door_network(mario.Formula(prefix, clauses))
        yield [(source, tunnels, target) for source, tunnels, target in network.wires], network.start, network.goal


def _is_true(prefix: list[tuple[str, int]], clauses: list[list[int]]) -> bool:
    """From the whole truth table, folded from the innermost variable outwards."""
    rows = itertools.product(*((x, -x) for _, x in prefix))
    values = [all(set(clause) & set(row) for clause in clauses) for row in rows]
    for quantifier, _ in reversed(prefix):
        values = [(any if quantifier == "e" else all)(values[at : at + 2]) for at in range(0, len(values), 2)]
    return values[0]


def _draw_items(case: tuple[Items, int]) -> Picture:
    return drawing.table([["item", "value", "weight"], *([at, *item] for at, item in enumerate(case[0]))], width=1.6)


def _packing(instance: Any) -> str | None:
    if not (isinstance(instance, list | tuple) and len(instance) == 2 and isinstance(instance[0], list | tuple)):
        raise Fault("Give a list of items and a capacity, such as ([(3, 2), (4, 3)], 5).")
    items, capacity = instance
    mario.knapsack_game(items, capacity=capacity, target=0)  # which checks them
    value, room = 0, capacity
    for worth, weight in sorted(items, key=lambda item: -item[0] / item[1]):
        value, room = (value + worth, room - weight) if weight <= room else (value, room)
    game = mario.knapsack_game(items, capacity=capacity, target=value + 1)
    return unless(mario.solve_encoded(game).solvable, f"Nothing beats the greedy value, {value}.")


def _order(clauses: Any) -> str | None:
    prefixes = ([("a", 1), ("e", 2)], [("e", 2), ("a", 1)])
    if not (isinstance(clauses, list | tuple) and all(isinstance(clause, list | tuple | set) for clause in clauses)):
        raise Fault("Give a list of clauses, each of which is a list of literals, such as [[1, 2], [-1]].")
    if others := [literal for clause in clauses for literal in clause if literal not in (1, -1, 2, -2)]:
        raise Fault(f"The literals are 1, -1, 2 and -2. There is no {others[0]!r}.")
    mario.Formula(prefixes[0], clauses)  # which checks them
    first, second = (_is_true(prefix, list(clauses)) for prefix in prefixes)
    return unless(
        first and not second, f"The first formula is {str(first).lower()}, and the second {str(second).lower()}."
    )


CHECKS: dict[str, Exercise] = {
    "a knapsack level": Program(
        _knapsacks,
        _judge_corridor,
        lambda case: (f"items = {case[0]}, capacity = {case[1]}", _draw_items(case)),
        [
            (
                "Coins, padding and pipes take ticks too. Scale the weights, and leave room for those in the timer.",
                _corridor(1, 0),
            ),
            (
                "The scale is fixed. It must exceed all the other ticks together, and they grow with the values.",
                _corridor(10_000, 9_999),
            ),
        ],
    ),
    "a door": same_as(
        _through,
        lambda: (
            (frozenset(doors), tunnel, door)
            for doors in ((), (0,), (1,), (0, 1), (0, 1, 2, 3))
            for door in (0, 1, 2)
            for tunnel in ("traverse", "close", "open")
        ),
        [
            (
                "Mario need not bump the Spiny in the `open` tunnel, so the door may also stay as it is.",
                lambda doors, tunnel, door: _through(doors, tunnel, door)[-1:],
            )
        ],
        tidy=lambda ways: sorted(set(map(frozenset, ways)), key=sorted),
        may_yield=True,
    ),
    "a network of doors": same_as(
        lambda wires, start, goal: _can_pass(wires, start, goal),
        _networks,
        [
            (
                "A junction is visited only once. A state is a junction together with the open doors.",
                functools.partial(_can_pass, key=lambda state: state[0]),
            )
        ],
        lines=1_000_000,
    ),
    "a true formula": same_as(
        _is_true,
        _formulas,
        [
            (
                "Every variable is taken as 'there is'.",
                lambda prefix, clauses: _is_true([("e", x) for _, x in prefix], clauses),
            ),
            (
                "The quantifiers are taken from the inside. The first in the prefix is chosen first.",
                lambda prefix, clauses: _is_true(prefix[::-1], clauses),
            ),
        ],
    ),
    "greedy packing fails": _packing,
    "order matters": _order,
}
