"""States and actions as a user's compiled search holds them: a few words, which it can keep but not look into.

In Python a state is a board, a city's name or a tuple. If compiled code could index its words, it would get other
answers. So whatever a token cannot do exactly as Python would, it refuses, and the search then runs as Python.
"""

import operator
from typing import Any

import numpy as np
from numba import types
from numba.extending import box, intrinsic, models, overload, register_model

from fewest.compiler import inlining
from fewest.compiler.intrinsics import scratch

_INLINED = {"strict": False, "jit_options": inlining.OPTIONS}


class NeedsPython(Exception):
    """Compiled code has come to something that only Python can do."""


class Token(types.Type):  # type: ignore[misc]
    """`entry` is the type of its entries, if they sort as Python's own states do."""

    def __init__(self, role: str, width: int, entry: Any = None) -> None:
        self.role, self.width, self.entry = role, width, entry
        super().__init__(f"{role}#{width}{entry or ''}")


class HashableToken(Token, types.Hashable):  # type: ignore[misc]
    pass


@register_model(Token)
@register_model(HashableToken)
class _Words(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Token) -> None:
        super().__init__(manager, kind, [("words", types.UniTuple(types.int64, kind.width))])


@box(Token)  # type: ignore[untyped-decorator]
def _for_python(kind: Token, token: Any, converter: Any) -> Any:
    """A KeyError holds its key. It is never shown, as Python then runs the search."""
    return converter.pyapi.make_none()


def bare(kind: Any) -> Any:
    """Without the None that a variable may also hold."""
    return kind.type if isinstance(kind, types.Optional) else kind


@intrinsic  # type: ignore[untyped-decorator]
def unwrapped(_: Any, value: Any) -> Any:
    """A value that is known not to be None."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        context.nrt.incref(builder, bare(value), args[0])
        return args[0]

    return bare(value)(bare(value)), emit


def _place(context: Any, builder: Any, pointer: Any, kind: Any) -> Any:
    return builder.bitcast(pointer, context.get_value_type(kind).as_pointer())


@intrinsic  # type: ignore[untyped-decorator]
def token_at(_: Any, pointer: Any, like: Any) -> Any:
    """The token whose words are there. `like` is its type."""
    kind = like.instance_type

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_place(context, builder, args[0], kind), align=8)

    return kind(pointer, like), emit


@intrinsic  # type: ignore[untyped-decorator]
def put_token(_: Any, token: Any, pointer: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[0], _place(context, builder, args[1], bare(token)), align=8)
        return context.get_dummy_value()

    return types.void(bare(token), pointer), emit


@intrinsic  # type: ignore[untyped-decorator]
def _words_of(_: Any, token: Any) -> Any:
    kind = types.UniTuple(types.int64, bare(token).width)
    return kind(bare(token)), lambda context, builder, signature, args: builder.extract_value(args[0], 0)


def _are_alike(first: Any, second: Any) -> bool:
    return isinstance(bare(first), Token) and bare(first) == bare(second)


@overload(operator.eq, **_INLINED)  # type: ignore[untyped-decorator]
def _equal(first: Any, second: Any) -> Any:
    def of_states(first: Any, second: Any) -> bool:
        if first is None or second is None:
            return first is None and second is None
        return _words_of(first) == _words_of(second)  # type: ignore[no-any-return]

    if _are_alike(first, second):
        return of_states if bare(first).role == "state" else _refused
    return None


@overload(operator.ne, **_INLINED)  # type: ignore[untyped-decorator]
def _unequal(first: Any, second: Any) -> Any:
    return (lambda first, second: not operator.eq(first, second)) if _are_alike(first, second) else None


def _refused(first: Any, second: Any) -> bool:
    if _words_of(first)[0] | 1:  # It always is, but this way Numba sees a result's type.
        raise NeedsPython("it compares actions, or sorts states. In a heap's tuples, put a counter before them.")
    return False


@overload(operator.lt, **_INLINED)  # type: ignore[untyped-decorator]
def _less(first: Any, second: Any) -> Any:
    if not _are_alike(first, second):
        return None
    if (entry := bare(first).entry) is None:
        return _refused
    dtype, count = np.dtype(str(entry)).type, bare(first).width * 64 // entry.bitwidth

    def by_entries(first: Any, second: Any) -> bool:
        left, right = scratch(count, dtype), scratch(count, dtype)
        put_token(first, left)
        put_token(second, right)
        index = 0
        while index < count - 1 and left[index] == right[index]:
            index += 1
        return left[index] < right[index]  # type: ignore[no-any-return]

    return by_entries


@overload(operator.gt, **_INLINED)  # type: ignore[untyped-decorator]
def _greater(first: Any, second: Any) -> Any:
    return (lambda first, second: second < first) if _are_alike(first, second) else None


@overload(hash, **_INLINED)  # type: ignore[untyped-decorator]
def _hash(token: Any) -> Any:
    def mixed(token: Any) -> int:
        code = 0
        for word in _words_of(token):
            code = (code ^ word) * 0x2545F4914F6CDD1D
            code ^= code >> 32 & 0xFFFFFFFF
        return code & 0x3FFFFFFFFFFFFFFF  # Sets take negative codes for marks.

    return mixed if isinstance(token, HashableToken) else None
