"""The `problem` that a user's compiled search is handed. It keeps the rules of `in_python.Counted`.

It is a side, and a pointer to a `Searched`, which holds the tables. So it costs nothing to pass around, and the
reversed problem has the same type.
"""

import zlib
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import (
    intrinsic,
    make_attribute_wrapper,
    models,
    overload_attribute,
    overload_method,
    register_model,
)

from fewest.compiler import inlining
from fewest.compiler.compilable import Compilable, switch
from fewest.compiler.intrinsics import as_float, at, i64, scratch, seldom, start_of_row
from fewest.compiler.jit import OPTIONS, Array, helper
from fewest.compiler.references import spare_list
from fewest.compiler.stoppable import Stopped
from fewest.core.costs import EXACT_BELOW
from fewest.search.own_search.tokens import HashableToken, NeedsPython, Token, bare, put_token, token_at
from fewest.search.protocol import NONE, Domain, Heuristic
from fewest.search.storage.log import Log
from fewest.search.storage.records import Rows

START, GOAL, STATE, PARENT, CHILD = range(5)  # rows. Further children follow the first.
MOST_CHILDREN = 1 << 20
MOST_STACK_BYTES = 700_000  # A thread may have only a megabyte.
ACTION = Token("action", 1)
_LEAN: dict[str, Any] = {"strict": False, "jit_options": OPTIONS | inlining.OPTIONS}  # counts no references
_ALLOCATING = inlining.OPTIONS | {"_nrt": True}


class WholeRows(Rows):
    """For states that fill their words. The compiler then knows their length, and unrolls the loops over them."""

    def __init__(self, like: Array, count: int) -> None:
        super().__init__(like, count)
        self.entry_bytes = (0,) * like.itemsize

    def get(self, row: int) -> Array:
        size = 8 * self.width()
        return start_of_row(self.entries, row, size, size // len(self.entry_bytes))  # type: ignore[no-any-return]


class Side(Compilable):
    """The problem in one direction."""

    def __init__(self, domain: Domain, heuristic: Heuristic, start: Array, goal: Array | None) -> None:
        room = min(domain.move_count, MOST_CHILDREN)
        self.domain, self.heuristic, self.rows = (
            domain,
            heuristic,
            (Rows if start.nbytes % 8 else WholeRows)(start, CHILD + room + 1),
        )
        self.moves, self.costs = np.empty(room + 1, np.int64), np.empty(room + 1)
        self.rows.put(START, start)
        self.rows.put(GOAL, start if goal is None else goal)

    def words(self, row: int) -> Any:
        return at(self.rows.words, row * self.rows.width())

    def make(self, move: int, index: int) -> bool:
        """That child of the STATE. False if the move costs infinity."""
        if self.rows.are_full(CHILD + index):
            raise NeedsPython("a state has too many children.")
        self.moves[index], self.costs[index] = move, self.domain.cost(self.rows.get(STATE), move)
        if seldom(self.costs[index] >= EXACT_BELOW):
            if self.costs[index] < np.inf:
                raise NeedsPython("its costs are too large for machine numbers.")
            return False
        self.rows.copy(STATE, CHILD + index)
        self.domain.apply(self.rows.get(CHILD + index), move)
        return True

    def expand(self, has_parent: bool) -> int:
        """Make the STATE's children, and count them."""
        state, count = self.rows.get(STATE), 0
        move = self.domain.next_move(state, NONE, NONE)
        while move != NONE:
            count += self.make(move, count)
            move = self.domain.next_move(state, NONE, move)
        kept = 0
        for index in range(count):  # In a loop of its own, as a word cannot be read at once after a byte was written.
            self.rows.copy(CHILD + index, CHILD + kept)
            self.moves[kept], self.costs[kept] = self.moves[index], self.costs[index]
            kept += not (has_parent & self.rows.are_equal(CHILD + index, PARENT))
        return kept

    def make_one(self, wanted: int) -> None:
        state = self.rows.get(STATE)
        move = self.domain.next_move(state, NONE, NONE)
        while move not in (wanted, NONE):
            move = self.domain.next_move(state, NONE, move)
        if move == NONE or not self.make(move, 0):
            raise NeedsPython("it takes an action from one state to another.")


class Searched(Compilable):
    def __init__(self, sides: list[Side], log: Log, counters: list[str], **flags: bool) -> None:
        self.forward, self.backward, self.has_back, self.log = sides[0], sides[-1], switch(len(sides) > 1), log
        self.codes = np.array(list(map(code_of, counters)), np.int64)
        self.amounts, self.is_counted = np.zeros(len(counters)), np.zeros(len(counters), bool)
        self.spare = np.zeros(1, np.int64)  # for the list of successors
        self.width = (0,) * sides[0].rows.words.shape[1]  # A tuple's length is part of its type.
        vars(self).update({name: switch(flag) for name, flag in flags.items()})


def code_of(name: str) -> int:
    return zlib.crc32(name.encode(errors="replace"))


def field(packed: Any, name: str) -> Any:
    return packed.types[packed.fields.index(name)]


class ProblemType(types.Type):  # type: ignore[misc]
    def __init__(self, searched: Any) -> None:
        self.searched = searched
        entry = field(field(field(searched, "forward"), "rows"), "entries").dtype
        self.state = HashableToken("state", len(field(searched, "width")), entry if self.has("is_sorted") else None)
        self.action = types.int64 if self.has("has_plain_moves") else ACTION
        self.cost = types.int64 if self.has("has_whole_costs") else types.float64
        self.estimate = types.int64 if self.has("has_whole_estimates") else types.float64
        super().__init__(f"problem#{zlib.crc32(searched.name.encode())}_{len(searched.name)}")

    @property
    def key(self) -> Any:
        return self.searched

    def has(self, flag: str) -> bool:
        return len(field(self.searched, flag)) > 0


@register_model(ProblemType)
class _Pointer(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: ProblemType) -> None:
        super().__init__(manager, kind, [("_searched", types.voidptr), ("is_back", types.boolean)])


make_attribute_wrapper(ProblemType, "is_back", "is_back")


@intrinsic  # type: ignore[untyped-decorator]
def problem_of(_: Any, searched: Any) -> Any:
    """It points into the caller's frame."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        problem = cgutils.create_struct_proxy(signature.return_type)(context, builder)
        pointer = builder.bitcast(cgutils.alloca_once_value(builder, args[0]), cgutils.voidptr_t)
        return builder.insert_value(problem._getvalue(), pointer, 0)

    return ProblemType(searched)(searched), emit


@intrinsic  # type: ignore[untyped-decorator]
def turned(_: Any, problem: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.insert_value(args[0], builder.not_(builder.extract_value(args[0], 1)), 1)

    return problem(problem), emit


@intrinsic  # type: ignore[untyped-decorator]
def _inside(_: Any, problem: Any) -> Any:
    """Only for code that counts no references."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = context.get_value_type(problem.searched)
        return builder.load(builder.bitcast(builder.extract_value(args[0], 0), kind.as_pointer()))

    return problem.searched(problem), emit


@intrinsic  # type: ignore[untyped-decorator]
def _stack_bytes(_: Any, problem: Any) -> Any:
    """How far the stack has grown since the problem was made."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        here, there = cgutils.alloca_once(builder, cgutils.int8_t), builder.extract_value(args[0], 0)
        return builder.sub(builder.ptrtoint(there, cgutils.intp_t), builder.ptrtoint(here, cgutils.intp_t))

    return types.intp(problem), emit


def _method(name: str, **options: Any) -> Any:
    return overload_method(ProblemType, name, **_LEAN | options)


@_method("_on_its_side")  # type: ignore[untyped-decorator]
def _on_its_side(problem: Any, step: Any, argument: Any) -> Any:
    """The two sides may have different types, so each gets its own call."""

    def of_two(problem: Any, step: Any, argument: Any) -> Any:
        if problem.is_back:
            return step(_inside(problem).backward, argument)
        return step(_inside(problem).forward, argument)

    return (
        of_two if problem.has("has_back") else lambda problem, step, argument: step(_inside(problem).forward, argument)
    )


@helper
def _words(side: Side, row: int) -> Any:
    return side.words(row)


@helper
def _is_goal(side: Side, row: int) -> bool:
    return bool(side.domain.is_goal(side.rows.get(row)))


@helper
def _estimate(side: Side, row: int) -> Any:
    return side.heuristic.estimate(side.domain, side.rows.get(row))


@helper
def _expand(side: Side, has_parent: bool) -> tuple[int, bool]:
    return side.expand(has_parent), side.rows.are_equal(STATE, START)


@helper
def _make_one(side: Side, move: int) -> None:
    side.make_one(move)


@helper
def _edge(side: Side, index: int) -> tuple[Any, Any, float]:
    return at(side.moves, index), side.words(CHILD + index), side.costs[index]


# ---- What the search calls


@_method("_state")  # type: ignore[untyped-decorator]
def _state(problem: Any, row: Any) -> Any:
    kind = problem.state
    return lambda problem, row: token_at(problem._on_its_side(_words, row), kind)


@overload_attribute(ProblemType, "start", **_LEAN)  # type: ignore[untyped-decorator]
def _start(problem: Any) -> Any:
    return lambda problem: problem._state(i64(START))


@overload_attribute(ProblemType, "goal", **_LEAN)  # type: ignore[untyped-decorator]
def _goal(problem: Any) -> Any:
    return (lambda problem: problem._state(i64(GOAL))) if problem.has("has_goal") else lambda problem: None


@_method("reversed")  # type: ignore[untyped-decorator]
def _reversed(problem: Any) -> Any:
    return (lambda problem: turned(problem)) if problem.has("has_back") else None


@_method("_put")  # type: ignore[untyped-decorator]
def _put(problem: Any, state: Any, row: Any) -> Any:
    """Whether there was a state to put."""

    def put(problem: Any, state: Any, row: int) -> bool:
        if state is None:
            return False
        put_token(state, problem._on_its_side(_words, row))
        return True

    if state is None or isinstance(state, types.NoneType | types.Omitted):
        return lambda problem, state, row: False
    return put if bare(state) == problem.state else None


@_method("_ask")  # type: ignore[untyped-decorator]
def _ask(problem: Any, state: Any, step: Any, argument: Any) -> Any:
    def ask(problem: Any, state: Any, step: Any, argument: Any) -> Any:
        if not problem._put(state, i64(STATE)):
            raise NeedsPython("it gives None for a state.")
        return problem._on_its_side(step, argument)

    return ask


@_method("is_goal")  # type: ignore[untyped-decorator]
def _test(problem: Any, state: Any) -> Any:
    return lambda problem, state: problem._ask(state, _is_goal, i64(STATE))


@_method("estimate")  # type: ignore[untyped-decorator]
def _h(problem: Any, state: Any) -> Any:
    number = problem.estimate
    return lambda problem, state: number(problem._ask(state, _estimate, i64(STATE)))


@_method("_expanded")  # type: ignore[untyped-decorator]
def _expanded(problem: Any, state: Any, parent: Any, is_charged: Any) -> Any:
    def expand(problem: Any, state: Any, parent: Any, is_charged: bool) -> int:
        tally = _inside(problem).log.tally[0]
        if seldom(tally.expanded >= tally.pause_at):
            raise Stopped
        if seldom(_stack_bytes(problem) > MOST_STACK_BYTES):
            raise NeedsPython("its calls nest too deeply.")
        has_parent = problem._put(parent, i64(PARENT))
        count, is_start = problem._ask(state, _expand, has_parent)
        has_way_back = bool(_inside(problem).skips_way_back) and not has_parent and not is_start and count > 0
        tally.expanded += 1
        tally.generated += count - has_way_back if is_charged else 0
        return count  # type: ignore[no-any-return]

    return expand


@_method("_edge")  # type: ignore[untyped-decorator]
def _edge_at(problem: Any, index: Any) -> Any:
    action_kind, state_kind, number = problem.action, problem.state, problem.cost

    def edge(problem: Any, index: int) -> tuple[Any, Any, Any]:
        move, child, cost = problem._on_its_side(_edge, index)
        return token_at(move, action_kind), token_at(child, state_kind), number(cost)

    return edge


@_method("_spare")  # type: ignore[untyped-decorator]
def _spare(problem: Any) -> Any:
    return lambda problem: at(_inside(problem).spare, 0)


@_method("successors", jit_options=_ALLOCATING)  # type: ignore[untyped-decorator]
def _successors(problem: Any, state: Any, parent: Any = None) -> Any:
    def successors(problem: Any, state: Any, parent: Any = None) -> list[Any]:
        count = problem._expanded(state, parent, bool(1))
        edges = spare_list(problem._spare(), problem._edge(i64(0)), count)
        for index in range(count):
            edges[index] = problem._edge(index)
        return edges  # type: ignore[no-any-return]

    return successors


@_method("actions", jit_options=_ALLOCATING)  # type: ignore[untyped-decorator]
def _actions(problem: Any, state: Any, parent: Any = None) -> Any:
    def actions(problem: Any, state: Any, parent: Any = None) -> list[Any]:
        return [problem._edge(index)[0] for index in range(problem._expanded(state, parent, bool(0)))]

    return actions


@_method("child")  # type: ignore[untyped-decorator]
def _child(problem: Any, state: Any, action: Any) -> Any:
    def child(problem: Any, state: Any, action: Any) -> tuple[Any, Any]:
        move = scratch(1, np.int64)
        put_token(action, move)
        problem._ask(state, _make_one, move[0])
        _inside(problem).log.tally[0].generated += 1
        _, after, cost = problem._edge(i64(0))
        return after, cost

    return child if types.unliteral(bare(action)) == problem.action else None


@_method("prove")  # type: ignore[untyped-decorator]
def _prove(problem: Any, bound: Any) -> Any:
    def prove(problem: Any, bound: Any) -> None:
        if seldom(as_float(bound) != as_float(bound)):
            raise NeedsPython("its bound is no number.")
        _inside(problem).log.raise_bound(as_float(bound))

    return prove


@_method("count", prefer_literal=True)  # type: ignore[untyped-decorator]
def _count(problem: Any, name: Any, amount: Any = 1) -> Any:
    if not isinstance(name, types.StringLiteral):
        return None
    code = code_of(name.literal_value)

    def count(problem: Any, name: Any, amount: Any = 1) -> None:
        searched, index = _inside(problem), 0
        while index < searched.codes.size and searched.codes[index] != code:
            index += 1
        if index == searched.codes.size:
            raise NeedsPython("a counter's name is not written in its code.")
        searched.amounts[index], searched.is_counted[index] = searched.amounts[index] + amount, True

    return count
