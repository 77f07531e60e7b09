"""Machine operations that Numba lacks, for use inside kernels.

Each is plain LLVM, which picks the instruction for x86 or Arm. Those that the engine's domains use also work in plain
Python.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

# An unsigned index spares Numba's test for negative ones; u32 arithmetic fits more lanes in a vector.
u32 = cast(Callable[[Any], int], np.uint32)
u64 = cast(Callable[[Any], int], np.uint64)
i64 = cast(Callable[[Any], int], np.int64)

_operation = cast(Callable[[Any], Callable[..., Any]], intrinsic(prefer_literal=True))
_I32 = ir.IntType(32)


def _in_python(plain: Callable[..., Any]) -> Callable[[Any], Callable[..., Any]]:
    """What an operation does when it is called outside a kernel."""

    def attach(operation: Any) -> Any:
        operation.__class__ = type(type(operation).__name__, (type(operation),), {"__call__": staticmethod(plain)})
        return operation

    return attach


def _entry(context: Any, builder: Any, kind: Any, array: Any, index_kind: Any, index: Any) -> Any:
    """The address of an entry in a flat array or in scratch space."""
    data = array if isinstance(kind, types.CPointer) else context.make_array(kind)(context, builder, array).data
    return builder.gep(data, [context.cast(builder, index, index_kind, types.intp)])


@_in_python(lambda word: (int(word) % 2**64).bit_count())
@_operation
def popcount(_: Any, word: Any) -> Any:
    """The number of set bits."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.cast(builder, builder.ctpop(args[0]), word, types.int64)

    return types.int64(word), emit


@_in_python(lambda word: (int(word) & -int(word)).bit_length() - 1)
@_operation
def lowest_bit(_: Any, word: Any) -> Any:
    """The position of the lowest set bit of a word that is not zero."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.cast(builder, builder.cttz(args[0], cgutils.true_bit), word, types.int64)

    return types.int64(word), emit


@_in_python(lambda array, index: None)
@_operation
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start fetching array[index] from memory, and carry on without waiting for it."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        entry = _entry(context, builder, array, args[0], index, args[1])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _I32, _I32, _I32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading, second_level_cache, data_cache = _I32(0), _I32(2), _I32(1)
        address = builder.bitcast(entry, cgutils.voidptr_t)
        builder.call(function, [address, for_reading, second_level_cache, data_cache])
        return context.get_dummy_value()

    return types.void(array, index), emit


@_in_python(lambda: None)
@_operation
def no_vectors(_: Any) -> Any:
    """Keep the compiler from vectorising the loop that calls this: its gathers are slower than plain loads."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True).attributes.add("nounwind")
        return context.get_dummy_value()

    return types.void(), emit


@_in_python(int)
@_operation
def unsigned(_: Any, number: Any) -> Any:
    """As u64, for code that also runs as Python. There it is a plain int, which is far quicker to look up."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.cast(builder, args[0], number, types.uint64)

    return types.uint64(number), emit


@_in_python(bool)
@_operation
def _seldom(_: Any, condition: Any) -> Any:
    """The condition, with a hint that it is false. The compiler then spends no registers on what it guards."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(cgutils.bool_t, [cgutils.bool_t] * 2)
        expect = cgutils.get_or_insert_function(builder.module, kind, "llvm.expect.i1")
        return builder.call(expect, [context.is_true(builder, condition, args[0]), cgutils.false_bit])

    return types.boolean(condition), emit


seldom: Callable[[Any], bool] = _seldom


@_operation
def assume(_: Any, condition: Any) -> Any:
    """Tell the compiler something that is surely true, so that it can drop the code for the other case."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.assume(context.is_true(builder, condition, args[0]))
        return context.get_dummy_value()

    return types.void(condition), emit


@_in_python(np.zeros)
@_operation
def scratch(_: Any, length: Any, dtype: Any) -> Any:
    """A pointer to uninitialised space on the kernel's own stack. The length must be a constant.

    The compiler knows that this space overlaps no array, so it may vectorise loops that fill it.
    """
    if not isinstance(length, types.IntegerLiteral):
        return None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        space = cgutils.alloca_once(builder, context.get_data_type(dtype.dtype), size=length.literal_value)
        space.align = 64
        return space

    return types.CPointer(dtype.dtype)(length, dtype), emit


@_in_python(lambda space, count: space[:count])
@_operation
def as_array(_: Any, pointer: Any, count: Any) -> Any:
    """So many entries at a pointer, as an array that owns nothing."""
    kind = types.Array(pointer.dtype, 1, "C")

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        view, length = context.make_array(kind)(context, builder), context.cast(builder, args[1], count, types.intp)
        size = context.get_constant(types.intp, pointer.dtype.bitwidth // 8)
        context.populate_array(view, data=args[0], shape=[length], strides=[size], itemsize=size, meminfo=None)
        return view._getvalue()

    return kind(pointer, count), emit


@_in_python(lambda array, index: array.reshape(-1)[index:])
@_operation
def at(_: Any, array: Any, index: Any) -> Any:
    """array[index:] as a bare pointer, which has no length to carry and no negative indices to test for."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _entry(context, builder, array, args[0], index, args[1])

    return types.CPointer(array.dtype)(array, index), emit


@_in_python(lambda array, index: array[index:].view(np.uint8))
@_operation
def bytes_at(_: Any, array: Any, index: Any) -> Any:
    """The bytes of array[index:], as a bare pointer."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(_entry(context, builder, array, args[0], index, args[1]), cgutils.voidptr_t)

    return types.CPointer(types.uint8)(array, index), emit


@_in_python(lambda table, row, row_bytes, length: table[row, :length])
@_operation
def start_of_row(_: Any, table: Any, row: Any, row_bytes: Any, length: Any) -> Any:
    """table[row, :length], with no test of either number. The view holds no reference to the table."""
    kind = table.copy(ndim=1)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        whole, view = context.make_array(table)(context, builder, args[0]), context.make_array(kind)(context, builder)
        first = builder.mul(context.cast(builder, args[1], row, types.intp), args[2])
        size = context.get_constant(types.intp, table.dtype.bitwidth // 8)
        data = builder.bitcast(builder.gep(builder.bitcast(whole.data, cgutils.voidptr_t), [first]), whole.data.type)
        context.populate_array(view, data=data, shape=[args[3]], strides=[size], itemsize=size, meminfo=None)
        return view._getvalue()

    return kind(table, row, types.intp, types.intp), emit


def _vectors(builder: Any, first: Any, count: Any) -> list[Any]:
    """The addresses of `count` entries, as vectors whose lengths are powers of two.

    Some processors would hold a vector of any other length in a register for each entry, ten times as slowly.
    """
    addresses, done = [], 0
    while left := count.literal_value - done:
        vector = ir.VectorType(first.type.pointee, 1 << left.bit_length() - 1)
        addresses.append(builder.bitcast(builder.gep(first, [_I32(done)]), vector.as_pointer()))
        done += vector.count
    return addresses


def _load(builder: Any, first: Any, count: Any) -> list[Any]:
    return [builder.load(address, align=1) for address in _vectors(builder, first, count)]


def _store(builder: Any, vectors: list[Any], first: Any, count: Any) -> None:
    for vector, address in zip(vectors, _vectors(builder, first, count), strict=True):
        builder.store(vector, address, align=1)


def _in_every_lane(builder: Any, value: Any, lanes: int) -> Any:
    first_lane = builder.insert_element(ir.VectorType(value.type, lanes)(None), value, _I32(0))
    return builder.shuffle_vector(first_lane, first_lane, ir.VectorType(_I32, lanes)(None))


def _add_block(source: Any, start: int, target: Any, place: int, count: int, value: int) -> None:
    target[place : place + count] = source[start : start + count] + value


@_in_python(_add_block)
@_operation
def add_block(_: Any, source: Any, start: Any, target: Any, place: Any, count: Any, value: Any) -> Any:
    """target[place:place + count] = source[start:start + count] + value, on vectors. The count is a constant."""
    if not isinstance(count, types.IntegerLiteral):
        return None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vectors = _load(builder, _entry(context, builder, source, args[0], start, args[1]), count)
        added = context.cast(builder, args[5], value, source.dtype)
        sums = [builder.add(vector, _in_every_lane(builder, added, vector.type.count)) for vector in vectors]
        _store(builder, sums, _entry(context, builder, target, args[2], place, args[3]), count)
        return context.get_dummy_value()

    return types.void(source, start, target, place, count, value), emit


def _copy_block(source: Any, start: int, target: Any, place: int, count: int) -> None:
    target[place : place + count] = source[start : start + count]


@_in_python(_copy_block)
@_operation
def copy_block(_: Any, source: Any, start: Any, target: Any, place: Any, count: Any) -> Any:
    """target[place:place + count] = source[start:start + count], in vector moves. The count is a constant."""
    if not isinstance(count, types.IntegerLiteral):
        return None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vectors = _load(builder, _entry(context, builder, source, args[0], start, args[1]), count)
        _store(builder, vectors, _entry(context, builder, target, args[2], place, args[3]), count)
        return context.get_dummy_value()

    return types.void(source, start, target, place, count), emit


def _min_plus(best: Any, costs: Any, start: int, value: Any, count: int) -> None:
    added = costs[start : start + count]
    room = np.inf if best.dtype.kind == "f" else ~value
    np.minimum(best, value + np.minimum(added, room), out=best)


@_in_python(_min_plus)
@_operation
def min_plus(_: Any, best: Any, costs: Any, start: Any, value: Any, count: Any) -> Any:
    """best[j] = min(best[j], value + costs[start + j]) for j below a constant count, on vectors.

    The entries are floats, or unsigned integers whose sums stop at the type's maximum.
    """
    if not isinstance(count, types.IntegerLiteral) or not best.dtype == costs.dtype == value:
        return None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def least(old: Any, added: Any) -> Any:
            spread = _in_every_lane(builder, args[3], old.type.count)
            if isinstance(value, types.Float):
                sums = builder.fadd(spread, added)
                return builder.select(builder.fcmp_ordered("<", sums, old), sums, old)
            kind, name = ir.FunctionType(old.type, [old.type] * 2), f"llvm.uadd.sat.v{old.type.count}i{value.bitwidth}"
            sums = builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [spread, added])
            return builder.select(builder.icmp_unsigned("<", sums, old), sums, old)

        row = _load(builder, _entry(context, builder, costs, args[1], start, args[2]), count)
        _store(builder, list(map(least, _load(builder, args[0], count), row)), args[0], count)
        return context.get_dummy_value()

    return types.void(best, costs, start, value, count), emit


@_operation
def call_address(_: Any, address: Any, context: Any, array: Any) -> Any:
    """Call the C function `double f(void *context, void *entries, int64 count)` at this address."""

    def emit(target: Any, builder: Any, signature: Any, args: Any) -> Any:
        entries = target.make_array(array)(target, builder, args[2])
        pointers = [
            builder.bitcast(p, cgutils.voidptr_t) for p in (cgutils.alloca_once_value(builder, args[1]), entries.data)
        ]
        kind = ir.FunctionType(ir.DoubleType(), [cgutils.voidptr_t, cgutils.voidptr_t, entries.nitems.type])
        return builder.call(builder.inttoptr(args[0], kind.as_pointer()), [*pointers, entries.nitems])

    return types.float64(address, context, array), emit


def context_reader(kind: Any) -> Callable[..., Any]:
    """The other end of `call_address`: an operation that takes the pointer, and gives the context of this type."""

    @_operation
    def read_context(_: Any, pointer: Any) -> Any:
        def emit(target: Any, builder: Any, signature: Any, args: Any) -> Any:
            value = builder.load(builder.bitcast(args[0], target.get_value_type(kind).as_pointer()))
            target.nrt.incref(builder, kind, value)
            return value

        return kind(pointer), emit

    return read_context


def as_float(number: Any) -> float:
    """A number of any type from a user's compiled code. NaN if it is unsigned, and has wrapped round below 0."""
    return float(number)


@overload(as_float, strict=False, jit_options={"forceinline": True})  # type: ignore[untyped-decorator]
def _as_float(number: Any) -> Any:
    if isinstance(number, types.Array):  # as np.where gives for one number
        return (lambda number: as_float(number[()])) if number.ndim == 0 else None
    if isinstance(number, types.Integer) and not number.signed:
        return lambda number: np.float64(number) if np.int64(number) >= 0 else np.nan
    return (lambda number: np.float64(number + 0.0)) if not isinstance(number, types.Complex) else None


def as_int64(state: Any, room: Any) -> Any:
    """The state, with entries so wide that a user's arithmetic on them does not wrap round. A copy goes into `room`."""
    return state


@overload(as_int64, strict=False, jit_options={"forceinline": True})  # type: ignore[untyped-decorator]
def _as_int64(state: Any, room: Any) -> Any:
    def copied(state: Any, room: Any) -> Any:
        for index in range(state.size):
            room[index] = state[index]
        return room

    return copied if state.dtype != types.int64 else lambda state, room: state
