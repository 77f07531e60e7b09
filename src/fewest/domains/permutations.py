"""Any puzzle whose moves rearrange the places of a row, whatever stands on them.

Pancakes, TopSpin and the cube are such puzzles too. A state holds a small number for each label, and a move is kept as
the swaps that make it.
"""

import copy
import functools
import json
import math
import numbers
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from fewest.compiler.jit import Array, allocating, frozen
from fewest.core import picture
from fewest.core.errors import InputError, TooLargeError, one_of
from fewest.core.picture import Box, Label, Picture
from fewest.core.words import counted, quoted
from fewest.domains import reading
from fewest.domains.derived import growing, move_pruning, named
from fewest.domains.derived.chain import as_bytes
from fewest.domains.derived.move_pruning import CUT, Permutation, inverse
from fewest.domains.derived.piece_places import entries_for
from fewest.domains.derived.structure import homes_in, structure_of
from fewest.heuristics import opened
from fewest.heuristics.databases import PatternDatabase
from fewest.heuristics.duality import Inverse
from fewest.heuristics.partitions import Candidates
from fewest.runtime.jobs import Job
from fewest.search.instance import Instance, as_long_as
from fewest.search.method import Solver, TunedMethod
from fewest.search.protocol import NONE, Cost, Domain, Heuristic

MOST_LENGTH = MOST_MOVES = 1000


class Rearrangements(Domain):
    python_only = (*Domain.python_only, "definition")

    def __init__(self, moves: tuple[Permutation, ...], costs: tuple[float, ...]) -> None:
        self.definition = moves, costs
        swaps = [_as_swaps(move) for move in moves]
        self.swaps = frozen(np.array([pair for some in swaps for pair in some], np.uint16).reshape(-1, 2))
        self.first_swap = frozen(np.cumsum([0, *map(len, swaps)]).astype(np.uint32))
        self.move_count, self.follow = len(moves), move_pruning.no_going_back(moves)
        self.whole_costs, is_unit = all(cost % 1 == 0 for cost in costs), set(costs) <= {1}
        self.cost_type, self.costs = (
            np.int32 if is_unit else np.float64,
            frozen(np.array(costs, int if is_unit else float)),
        )
        self.least_cost = self.costs.min() if moves else 1
        priced = set(zip(moves, costs, strict=True))
        self.undirected = all((inverse(move), cost) in priced for move, cost in priced)

    def next_move(self, state: Array, last: int, move: int) -> int:
        move += 1
        while move < self.move_count and self.follow[last + 1, move] == CUT:
            move += 1
        return move if move < self.move_count else NONE

    def remember(self, last: int, move: int) -> int:
        return int(self.follow[last + 1, move])

    def cost(self, state: Array, move: int) -> Cost:
        return self.costs[move]

    def apply(self, state: Array, move: int) -> None:
        for swap in range(self.first_swap[move], self.first_swap[move + 1]):
            a, b = self.swaps[swap, 0], self.swaps[swap, 1]
            state[a], state[b] = state[b], state[a]

    def reversed(self) -> "Rearrangements":
        moves, costs = self.definition
        return self if self.undirected else rearrangements(tuple(map(inverse, moves)), costs)


rearrangements = functools.lru_cache(maxsize=16)(Rearrangements)
_derived_pruner = functools.lru_cache(maxsize=16)(move_pruning.derived)


class Arrangement(Instance):
    """`labels` has what each number in a state stands for."""

    domain: Rearrangements
    goal: Array
    heuristics: ClassVar[dict[str, Callable[..., Heuristic]]] = {
        **dict.fromkeys(("pdb", "pdb-K", "pdb(GROUPS)"), named.pattern_database),
        "symmetric-K": named.symmetric_database,
    }
    default_method = "bae-star"

    def __init__(self, start: Sequence[Any], goal: Sequence[Any], domain: Rearrangements, names: Sequence[Any]) -> None:
        self.labels, self.move_names = list(dict.fromkeys(goal)), names
        self._shown = [*self.labels, None]  # A pattern has one more number, for the pieces that it has forgotten.
        self._numbers = {None: len(self.labels)} | {label: number for number, label in enumerate(self.labels)}
        dtype = np.int8 if len(self.labels) < 127 else np.int16
        super().__init__(domain, *(np.array([self._numbers[label] for label in row], dtype) for row in (start, goal)))
        self.state_count = entries_for(len(goal), list(Counter(goal).values())) / 2
        self.default_heuristic = getattr(type(self), "best_heuristic", "pdb" if named.has_tables(self) else "none")

    def pieces(self) -> dict[str, int]:
        """Each piece's name, and a place of it in the goal."""
        return {str(label): self.goal.tolist().index(number) for number, label in enumerate(self.labels)}

    def place_of(self, piece: str) -> int:
        return self.pieces()[one_of("piece", piece, self.pieces())]

    def piece_at(self, place: int) -> Any:
        """The piece on a place of the goal, as a user writes it."""
        return self.labels[self.goal[place]]

    def has_derived(self, heuristic: str) -> bool:
        """A folded table's values depend on the order of its ranks, and the groups of 'pdb' on orbits and pieces."""
        if "pdb" not in heuristic or not homes_in(self.goal, moves := self.domain.definition[0]):
            return False
        has_every_order = 2 * structure_of(moves).chain().size() >= math.factorial(self.goal.size)
        return "folded" in heuristic or not has_every_order

    def method_for(self, heuristic: str) -> str:
        return "ida-star" if "symmetric" in heuristic else super().method_for(heuristic)

    def tuned_for(self, request: Any) -> TunedMethod | None:
        return growing.GROWING if self.solver_for(request) else None

    def solver_for(self, request: Any) -> Solver | None:
        return growing.solver if not hasattr(self, "best_heuristic") and growing.applies(self, request) else None

    def tree_domain(self) -> Domain:
        pruned = copy.copy(self.domain)
        pruned.follow = _derived_pruner(*self.domain.definition)
        return pruned

    def why_unsolvable(self) -> str:
        are_even = len(self.labels) == self.goal.size and not (np.diff(self.domain.first_swap) % 2).any()
        if are_even and len(_as_swaps(tuple(self.start.tolist()))) % 2:
            return "Every move is an even number of swaps, and the goal is an odd number away."
        if homes := homes_in(self.goal, moves := self.domain.definition[0]):
            belongs = [int(homes.home_of(self.start, place)) for place in range(self.start.size)]
            has_each_piece = sorted(belongs) == list(range(self.start.size))
            if not (has_each_piece and structure_of(moves).chain().has(as_bytes(belongs))):
                return "The start is not among the arrangements that the moves can make from the goal."
        return ""

    def view(self) -> tuple[Callable[[Any, Array], Array], Any] | None:
        are_numbers = all(isinstance(label, int) and abs(label) < 2**63 for label in self.labels)
        return (_as_labels, np.array(self.labels, np.int64)) if are_numbers else None

    def unview(self) -> tuple[Callable[[Any, Array], Array], Any] | None:
        if not (view := self.view()):
            return None
        return as_numbers, (np.sort(view[1]), np.argsort(view[1]), np.bincount(self.goal))

    def unview_simpler(self) -> tuple[Callable[[Any, Array], Array], Any] | None:
        """No move looks at what it moves, so any numbers will do."""
        return (as_long_as, self.start.size) if self.view() else None

    def as_rows(self, states: Array) -> Array:
        """Labels that are no numbers are given by their order in the goal."""
        return view[1][states] if (view := self.view()) else super().as_rows(states)

    def duality(self, backward: bool) -> Inverse:
        if len(self.labels) < self.goal.size or not self.domain.undirected:
            raise InputError("Dual lookups need labels that all differ, and moves that can be undone at the same cost.")
        return Inverse(self.start if backward else self.goal)

    def partition_candidates(self) -> Candidates:
        return Groupings(self)

    def sorts_as_stored(self) -> bool:
        are_numbers = all(isinstance(label, int) for label in self.labels)
        return type(self).decode is Arrangement.decode and are_numbers and list(self.labels) == sorted(self.labels)

    def decode(self, state: Array) -> Hashable:
        return tuple(self._shown[number] for number in state.tolist())

    def encode(self, state: Any) -> Array:
        return np.array([self._numbers[label] for label in state], self.start.dtype)

    def move_name(self, state: Array, move: int) -> Any:
        return self.move_names[move]

    def picture(self, path: list[Array]) -> Picture:
        shapes: list[picture.Shape] = []
        for place, (number, wanted) in enumerate(zip(path[-1].tolist(), self.goal.tolist(), strict=True)):
            colour, text = picture.GREEN if number == wanted else picture.BLUE, str(self.labels[number])
            size = min(0.45, 1.3 / max(len(text), 1))
            shapes += [Box(place + 0.05, 0.05, 0.9, 0.9, colour), Label(place + 0.5, 0.5, text, picture.WHITE, size)]
        return Picture(self.goal.size, 1, shapes)


class Groupings(Candidates):
    """A move shifts several pieces, so the groups' values are not added: the greatest counts."""

    def __init__(self, instance: Arrangement) -> None:
        self.instance, self.pieces = instance, list(map(instance.piece_at, instance.pieces().values()))

    def database(self, group: tuple[Any, ...], job: Job) -> PatternDatabase:
        return named.pattern_database(self.instance, False, job, " ".join(map(str, group)))

    def heuristic(self, groups: Sequence[Sequence[Any]]) -> Any:
        return opened.pattern_database(groups)


def permutations(start: Any, goal: Any, moves: Any, costs: Any = None) -> Arrangement:
    """A puzzle that is given by its moves. It is compiled and reversible, and gets pattern databases and a move pruner.

    Its heuristics are 'pdb', 'pdb-K' for groups of K pieces, 'pdb(a b c/d e)' for groups of your own, and 'symmetric-K'
    for tables of up to 10^K entries that are read through the puzzle's symmetries. On a large puzzle, 'auto' takes
    those, and makes them larger when that pays.

    Args:
        start: A row of labels, which may repeat. A string is a row of letters.
        goal: The same labels, in the order to reach.
        moves: {name: places}, where child[i] = state[places[i]], counting from 0; or a list of such places.
        costs: {name: cost}, or a list in the moves' order. A move without one costs 1.

    Returns:
        An instance, for `search.solve`.
    """
    first, last = (list(row) if isinstance(row, str) else row for row in (start, goal))
    first, last = reading.as_list(first, "The start"), reading.as_list(last, "The goal")
    if not all(isinstance(label, Hashable) for label in first + last):
        raise InputError("The start and the goal are flat rows of labels. Write a board's rows one after another.")
    if difference := Counter(first) - Counter(last) or Counter(last) - Counter(first):
        raise InputError(f"The start and the goal must hold the same labels, but differ in {next(iter(difference))!r}.")
    by_name = dict(moves) if isinstance(moves, Mapping) else dict(enumerate(reading.as_list(moves, "The moves")))
    if not by_name:
        raise InputError("A puzzle needs at least one move.")
    check_size(len(first), len(by_name))
    checked = tuple(_checked_move(name, move, len(first)) for name, move in by_name.items())
    return Arrangement(first, last, rearrangements(checked, _checked_costs(costs, list(by_name))), list(by_name))


def check_size(length: int, moves: int) -> None:
    if length > MOST_LENGTH or moves > MOST_MOVES:
        raise TooLargeError(f"A permutation puzzle may have {MOST_LENGTH:,} places and {MOST_MOVES:,} moves.")


def read(source: str) -> list[Arrangement]:
    """JSON with the keys start, goal, moves and perhaps costs."""

    def parse(text: str) -> Arrangement:
        try:
            fields = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"This is not valid JSON: {error}.") from None
        if not isinstance(fields, dict) or not {"start", "goal", "moves"} <= set(fields):
            raise InputError("Expected a JSON object with the keys start, goal and moves, and perhaps costs.")
        return permutations(**{one_of("key", key, ("start", "goal", "moves", "costs")): fields[key] for key in fields})

    return [reading.parsed(source, parse)]


def _checked_move(name: Any, move: Any, length: int) -> Permutation:
    places = reading.as_list(move, f"The move {name!r}")
    if all(isinstance(place, int) for place in places) and sorted(places) == list(range(length)):
        return tuple(places)
    raise InputError(
        f"The move {name!r} is no permutation: it must hold each of the places 0 to {length - 1} once, "
        f"and is {quoted(str(places))}."
    )


def _checked_costs(costs: Any, names: list[Any]) -> tuple[float, ...]:
    if isinstance(costs, Mapping):
        if strays := [name for name in costs if name not in names]:
            raise InputError(f"There is a cost for {strays[0]!r}, but no such move.")
        costs = [costs.get(name, 1) for name in names]
    listed = [1] * len(names) if costs is None else reading.as_list(costs, "The costs")
    if len(listed) != len(names):
        raise InputError(f"The puzzle has {counted(len(names), 'move')}, but {counted(len(listed), 'cost')}.")
    for name, cost in zip(names, listed, strict=True):
        if not isinstance(cost, numbers.Real) or not 0 <= float(cost) < math.inf:
            raise InputError(f"The move {name!r} costs {cost!r}. A cost is a finite number, and may not be negative.")
        if float(cost) > 1e12:
            raise InputError(f"The move {name!r} costs {cost}. Past 10^12, sums of costs would be rounded.")
    return tuple(map(float, listed))


def _as_swaps(move: Permutation) -> list[tuple[int, int]]:
    """Walk each cycle, and fetch each place's piece in turn."""
    swaps, seen = [], set()
    for first in range(len(move)):
        place = first
        while place not in seen:
            seen.add(place)
            if move[place] not in seen:
                swaps.append((place, move[place]))
            place = move[place]
    return swaps


@allocating
def _as_labels(labels: Array, state: Array) -> Array:
    return labels[state]


@allocating
def as_numbers(table: tuple[Array, Array, Array], labels: Array) -> Array:
    in_order, numbers, copies = table
    state, left = np.empty(labels.size, np.int64), copies.copy()
    for place in range(labels.size):
        index = min(np.searchsorted(in_order, labels[place]), in_order.size - 1)
        state[place] = numbers[index]
        left[state[place]] -= 1 if in_order[index] == labels[place] else labels.size + 1
    if left.any():
        raise ValueError
    return state
