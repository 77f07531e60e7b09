"""An instance: a domain, a start and a goal, with all that people need to see of them."""

import copy
import functools
import itertools
import math
import numbers
from collections.abc import Callable, Collection, Hashable, Iterable
from typing import Any, ClassVar

import numpy as np

from fewest.compiler.compilable import has_users_class
from fewest.compiler.fingerprints import fingerprint
from fewest.compiler.jit import Array, allocating, frozen
from fewest.core import picture
from fewest.core.costs import in_words
from fewest.core.errors import InputError
from fewest.core.picture import Picture
from fewest.core.result import Result
from fewest.runtime.jobs import Job
from fewest.search import resolving, vetting
from fewest.search.edges import edges_from
from fewest.search.guards import in_python, misfit
from fewest.search.method import Solver, TunedMethod
from fewest.search.protocol import Cost, Domain, Heuristic
from fewest.search.result import SearchResult
from fewest.search.sources import Recipe
from fewest.search.storage.plain import key_of, widened
from fewest.textbook import Problem


class Instance:
    """A puzzle to solve: an object of a `Domain` class, a start, and a goal.

    A subclass may name its heuristics, and say how its states and moves look to people.

    Args:
        domain: The puzzle's rules.
        start: A list of whole numbers.
        goal: A list as long as the start. Leave it out if the domain has its own `is_goal`.
        heuristic: What `solve` uses when it is given none.

    Examples:
        >>> class Doubling(search.Domain):
        ...     move_count = 2
        ...
        ...     def apply(self, state, move):
        ...         state[0] = 2 * state[0] if move else state[0] + 1
        >>> search.solve(search.Instance(Doubling(), start=[1], goal=[10]), compiled=False).states
        ((1,), (2,), (4,), (5,), (10,))
    """

    # Each makes a Heuristic from (instance, backward, job). 'gap-K' also gets K, and 'pdb(GROUPS)' the groups.
    heuristics: ClassVar[dict[str, Callable[..., Heuristic]]] = {}
    tuned_methods: ClassVar[tuple[TunedMethod, ...]] = ()
    more_options: ClassVar[tuple[str, ...]] = ()  # of `solve`, which other puzzles do not take
    default_heuristic: Any = "none"
    default_method = "a-star"
    default_memory = 10**9
    floor: Cost = 0  # a lower bound that needs no search
    ceiling: Cost = math.inf  # No solution may cost more.
    state_count: float = 0  # at most this many, if that is known
    compiles = True
    checks_cycles = True  # Depth-first searches may skip that where a solution exists and no move is free.
    shows_route = False  # Its picture is a map, with a whole path on it.
    random_like: Any = None  # If its start is drawn in it: a method that gives another puzzle, from a `random.Random`.
    random_state: Any = None  # A method that takes a random.Random, and draws evenly from the states with a solution.
    states_are = "states"
    about = ""  # a line for its results, if a user could take it for another puzzle
    no_way = "No moves lead from the start to the goal."
    advice_on_memory = "ida-star needs almost none"
    _given: Domain | None = None  # a user's own object, of which `domain` is a copy

    def __init__(self, domain: Domain, start: Any, goal: Any = None, *, heuristic: Any = None) -> None:
        if not isinstance(domain, Domain):
            raise InputError(f"Expected an object of a search.Domain class, not {domain!r}.")
        self.start = _as_state(start, "start")
        self.goal = None if goal is None else _as_goal(goal, self.start)
        self.domain = copy.copy(domain)
        if heuristic is not None:
            self.default_heuristic = heuristic
        self._aim(self.domain, self.goal)
        if has_users_class(domain):
            self._given, self._as_given, self._vetted = domain, dict(vars(domain)), ""
            self.vet()

    def _aim(self, domain: Domain, goal: Array | None) -> None:
        """Tell a copy of a domain what only the instance knows."""
        if has_users_class(domain):
            vetting.assume_nothing_of_costs(domain)
            if self.start.dtype.kind == "i":
                vars(domain)["entry_range"] = _entry_range(self.start)
            goal = None if goal is None else frozen(widened(goal))
        if goal is not None:
            vars(domain)["goal"] = goal

    def vet(self) -> None:
        """Look at a user's domain again, if it has been edited since the last look."""
        if self._given is None:
            return
        now = vars(self._given)
        for name in sorted(now.keys() | self._as_given.keys()):
            if not _is_same(now.get(name), self._as_given.get(name)):
                raise InputError(
                    f"{type(self._given).__name__}.{name} has been changed since this instance was made. "
                    "Make the instance again. For several instances that differ, give each a domain object of its own."
                )
        if self._vetted != fingerprint(self.domain):
            self._aim(self.domain, self.goal)
            vetting.check_domain(self.domain, self.reversed_domain(), self.start, self.goal)
            self._vetted = fingerprint(self.domain)

    # ---- For the engine

    def reversed_domain(self) -> Domain | None:
        """None unless there is one goal state, and moves that lead back from it."""
        backward = None if self.goal is None else copy.copy(self.domain.reversed())
        if backward is not None:
            self._aim(backward, self.start)
        return backward

    def turned_round(self) -> "Instance":
        """From the goal back to the start, as the backward side of a search sees it."""
        other = copy.copy(self)
        vars(other).update(start=self.goal, goal=self.start, domain=self.reversed_domain())
        vars(other)["reversed_domain"] = lambda: self.domain
        return other

    def has_users_rules(self) -> bool:
        return has_users_class(self.domain)

    def state_bytes(self) -> int:
        """What a state takes in a search that runs as Python."""
        return 16 * self.start.size

    def moves_to_test(self, heuristic: Heuristic) -> float:
        """After a search, a user's promise for this heuristic is tested on so many: on all, in a small puzzle."""
        return 200 if self.state_count > 1000 else 4000

    def smaller_heuristics(self) -> list[Any]:
        """What 'auto' tries in turn, if the usual heuristic's tables do not fit the memory limit."""
        return ["none"]

    def tree_domain(self) -> Domain:
        """The domain for a search that detects no duplicates, where more pruning is safe."""
        return self.domain

    def why_unsolvable(self) -> str:
        """If that is known without a search."""
        return ""

    # ---- For planning

    def kind(self) -> Hashable:
        """Instances of one kind get the same plan, so it is made only once."""
        return id(self)

    def method_for(self, heuristic: str) -> str:
        """What the method 'auto' takes with the heuristic of this name. A search from both ends needs consistency."""
        return "a-star" if self.default_method == "bae-star" and "random" in heuristic else self.default_method

    def tuned_for(self, request: Any) -> TunedMethod | None:
        """What the method 'auto' takes, if that is a tuned method."""
        return None

    def solver_for(self, request: Any) -> Solver | None:
        """What runs a general method, if `more_options` ask for more than the engine does."""
        return None

    # ---- For heuristics

    def recipe(self, source: Any, method: str = "") -> Recipe:
        """A heuristic from its name, a function, an object of a Heuristic class, or one made from others."""
        return resolving.resolve(self, source, method)

    def heuristic_for(self, method: str) -> Any:
        """What the heuristic 'auto' takes."""
        return self.default_heuristic

    def own_form(self, source: Any) -> Any:
        """The heuristic as this kind of puzzle understands it. Results and runs files know it by that."""
        return source

    def own_recipe(self, source: Any, method: str) -> Recipe | None:
        """For a form of heuristic that only this kind of puzzle takes."""
        return None

    def has_derived(self, heuristic: str) -> bool:
        """Whether the heuristic of this name rests on what is derived from the moves. A runs file notes that."""
        return False

    def view(self) -> tuple[Callable[[Any, Any], Any], Any] | None:
        """How a user's function sees a state: `view(table, state)`, and the table. None means `decode`, in Python."""
        return (as_it_is, 0) if type(self).decode is Instance.decode else None

    def unview(self) -> tuple[Callable[[Any, Any], Any], Any] | None:
        """The way back from `view`, for compiled code. It raises ValueError if it is given no state."""
        return (as_long_as, self.start.size) if type(self).decode is Instance.decode else None

    def unview_simpler(self) -> tuple[Callable[[Any, Any], Any], Any] | None:
        """As `unview`, for a state in which an abstraction has forgotten something. The moves must be safe on it."""
        return self.unview()

    def duality(self, backward: bool) -> Any:
        """An object whose `write(state, dual)` gives a state's dual: see heuristics/duality.py."""
        raise InputError("Dual lookups need a sliding puzzle with unit costs, or a permutation puzzle.")

    def partition_candidates(self) -> Any:
        """The groups among which `heuristics.best_partition` chooses."""
        raise InputError("Only a sliding puzzle with unit costs, or a permutation puzzle, has pieces to partition.")

    def heuristics_to_compare(self) -> list[str]:
        """What `lab.compare` takes when it is given none."""
        return [name for name in self.heuristics if not name.endswith(("-K", "(GROUPS)"))] or [self.default_heuristic]

    def table_bytes(self, source: Any, job: Job) -> int:
        """The memory that a heuristic's tables take."""
        return sum(self.recipe(source).make(job, False).table_sizes().values())

    def identity(self) -> object:
        """All that a result depends on. Its fingerprint tells whether a stored row is of this puzzle."""
        return type(self), self.domain, self.start, self.ceiling, self.decode(self.start)

    def samples(self) -> "list[Instance]":
        """Instances with this goal. Their solutions give states far from it, on which to check a heuristic."""
        return [self]

    # ---- For learning

    def starting_at(self, state: Array) -> Any:
        """The same puzzle from another state, as `solve` takes it."""
        other = copy.copy(self)
        other.start, other.floor = frozen(state.astype(self.start.dtype)), 0
        return other

    def as_rows(self, states: Array) -> Array:
        """States as a user's model gets them: a row of numbers each, or for a textbook.Problem, a value each."""
        return states[:, 0].copy() if states.dtype.hasobject else states.astype(np.int64)

    def bit_sets(self) -> Collection[int]:
        """The places of a state that hold sets of bits, rather than numbers."""
        return ()

    def layout(self) -> Any:
        """For JSON: what gives a state's numbers their meaning, besides their count and the goal."""
        return None if self.start.dtype.hasobject else self.domain.move_count

    # ---- For people

    def decode(self, state: Array) -> Hashable:
        """A state as results show it."""
        return tuple(state.tolist())

    def encode(self, state: Any) -> Array:
        """The inverse of `decode`."""
        return np.array(state, self.start.dtype)

    def in_words(self) -> str:
        """One line, for a row of results."""
        return str(self.decode(self.start)) + ("" if self.goal is None else f" to {self.decode(self.goal)}")

    def move_name(self, state: Array, move: int) -> Any:
        """A move from this state, as results show it."""
        return move

    def picture(self, path: list[Array]) -> Picture:
        """The path's last state; or if it `shows_route`, all of it."""
        return picture.caption(str(self.decode(path[-1])))

    def spot(self, state: Array) -> tuple[float, float] | None:
        """Where the state is on the picture, if that is a map."""
        return None

    def state_in_words(self, state: Array) -> str:
        """A few words, for a list of states."""
        return str(self.decode(state))

    def at_least(self, lower_bound: Cost) -> str:
        return f"No solution costs less than {in_words(lower_bound)}."

    def result(self, moves: list[int] | None, path: list[Array], **fields: Any) -> Result:
        """What `solve` returns. `path` has the states, from the start to the goal."""
        names = None if moves is None else tuple(map(self.move_name, path, moves))
        return SearchResult(instance=self, moves=names, path=path, **fields)

    def follow(self, names: Iterable[Any]) -> tuple[list[int], list[Array]]:
        """Make moves from the start, as results name them. Returns their numbers, and the states."""
        domain, moves, path = in_python(self.domain), list[int](), [widened(self.start)]
        for name in names:
            edges = [edge for edge in edges_from(domain, path[-1]) if self.move_name(path[-1], edge[0]) == name]
            if not edges:
                raise InputError(f"Move {len(moves) + 1}, {name!r}, cannot be made in {self.decode(path[-1])!r}.")
            move, child, _ = min(edges, key=lambda edge: edge[2])
            moves.append(move)
            path.append(child)
        return moves, path

    def moves_along(self, states: list[Array]) -> list[int]:
        """The cheapest moves that lead through these states, of which the first is the start."""
        domain, moves, path = in_python(self.domain), [], list(map(widened, states))
        if not path or key_of(path[0]) != key_of(widened(self.start)):
            raise InputError("A list of states must begin with the start.")
        for state, after in itertools.pairwise(path):
            edges = [(cost, move) for move, child, cost in edges_from(domain, state) if key_of(child) == key_of(after)]
            if not edges:
                raise InputError(f"No move leads from {self.decode(state)!r} to {self.decode(after)!r}.")
            moves.append(min(edges)[1])
        return moves

    def sorts_as_stored(self) -> bool:
        """Whether states, as results show them, sort as their entries do."""
        return type(self).decode is Instance.decode

    def problem(self) -> Problem[Any]:
        """The same puzzle for the searches in `fewest.textbook`, or for one of your own."""
        domain = in_python(self.domain)
        goal = None if self.goal is None else self.decode(self.goal)
        back = self.turned_round().successors if self.reversed_domain() else None

        def is_goal(state: Any) -> bool:
            return bool(domain.is_goal(widened(self.encode(state))))

        return Problem(self.decode(self.start), is_goal, self.successors, goal, back)

    def successors(self, state: Any, parent: Any = None) -> list[tuple[Any, Any, Cost]]:
        """For `problem`."""
        own = widened(self.encode(state))
        edges = edges_from(in_python(self.domain), own)
        listed = [(self.move_name(own, move), self.decode(child), cost) for move, child, cost in edges]
        return listed if parent is None else [edge for edge in listed if edge[1] != parent]

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {str(self.decode(self.start))[:200]}>"

    def _repr_html_(self) -> str:
        return self.picture([self.start]).as_html("The start")


@functools.singledispatch
def instance_of(puzzle: Any) -> Instance:
    """A puzzle as the engine sees it. Boards, mazes, levels and problems register how.

    Args:
        puzzle: Anything that `search.solve` takes.

    Returns:
        Its Instance, with a domain, a start and a goal.
    """
    if isinstance(puzzle, Instance):
        puzzle.vet()
        return puzzle
    hint = (
        "search.Instance(domain, start, goal)"
        if isinstance(puzzle, Domain)
        else "tiles.Board(...) or domains.pancake(...)"
    )
    raise InputError(f"Expected a puzzle, such as {hint}, not this {type(puzzle).__name__}.")


def _as_state(values: Any, role: str) -> Array:
    # An array keeps its type, to save memory, unless that is unsigned: a user's subtraction would wrap round.
    if isinstance(values, np.ndarray) and values.ndim == 1 and values.size and values.dtype.kind in "iO":
        return frozen(values.copy())
    entries = values.tolist() if isinstance(values, np.ndarray) else values
    is_row = isinstance(entries, list | tuple | range) and len(entries) > 0
    if not is_row or not all(isinstance(n, numbers.Integral) and -(2**63) <= int(n) < 2**63 for n in entries):
        raise InputError(f"The {role} must be a flat list of whole numbers, not {str(values)[:80]}.")
    return frozen(np.array(entries, np.int64))


def _as_goal(values: Any, start: Array) -> Array:
    goal = _as_state(values, "goal")
    if start.dtype.kind == "i" and (fault := misfit(goal, _entry_range(start))):
        raise InputError(f"The goal {fault.rstrip(',')}.")
    return frozen(goal.astype(start.dtype))


def _entry_range(state: Array) -> tuple[int, int]:
    half = 1 << 8 * state.itemsize - 1
    return -half, half - 1


def _is_same(value: object, other: object) -> bool:
    return value is other or fingerprint(value) == fingerprint(other)


@allocating
def as_it_is(table: Any, state: Array) -> Array:
    return state.astype(np.int64)


@allocating
def as_long_as(length: int, seen: Array) -> Array:
    if seen.size != length:
        raise ValueError("its length is wrong")
    return seen
