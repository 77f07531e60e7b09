"""Cheaper lists for a user's search. Allocating them, and counting their references, took half of its time."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LEAST_ROOM = 8


@intrinsic  # type: ignore[untyped-decorator]
def spare_list(_: Any, slot: Any, like: Any, count: Any) -> Any:
    """A list of so many items, all still to be written. `like` is one of them, and holds no reference.

    The word at `slot`, at first 0, keeps the latest list alive. That is handed out again if nobody else holds it.
    """
    kind = types.List(like)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        from numba.cpython.listobj import ListInstance

        place, size = builder.bitcast(args[0], cgutils.voidptr_t.as_pointer()), args[2]
        is_free, old = cgutils.alloca_once_value(builder, cgutils.false_bit), builder.load(place)
        with builder.if_then(cgutils.is_not_null(builder, old), likely=True):
            holders = builder.load(builder.bitcast(old, cgutils.intp_t.as_pointer()))  # Its count comes first.
            borrowed = ListInstance(context, builder, kind, None)
            borrowed._list.meminfo = old
            room = borrowed._payload.allocated
            is_alone = builder.icmp_signed("==", holders, holders.type(1))
            builder.store(builder.and_(is_alone, builder.icmp_signed(">=", room, size)), is_free)
        with builder.if_then(builder.not_(builder.load(is_free)), likely=False):
            new = ListInstance.allocate(context, builder, kind, builder.add(size, size.type(LEAST_ROOM)))
            context.nrt.decref(builder, types.MemInfoPointer(types.voidptr), old)
            builder.store(new.meminfo, place)
        listed = ListInstance.from_meminfo(context, builder, kind, builder.load(place))
        listed.size = size
        return listed.value

    return kind(slot, like, types.intp), emit


@intrinsic  # type: ignore[untyped-decorator]
def free_spare_list(_: Any, slot: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        place = builder.bitcast(args[0], cgutils.voidptr_t.as_pointer())
        context.nrt.decref(builder, types.MemInfoPointer(types.voidptr), builder.load(place))
        builder.store(cgutils.voidptr_t(None), place)
        return context.get_dummy_value()

    return types.void(slot), emit


def count_without_locks(module: Any) -> None:
    """Give this module its own ways to count references. Numba's are atomic, but these lists stay on one thread."""
    for name, change in ("NRT_incref", 1), ("NRT_decref", -1):
        if (function := module.globals.get(name)) is None:
            continue
        function.linkage = "internal"
        builder, [memory] = ir.IRBuilder(function.append_basic_block()), function.args
        with builder.if_then(cgutils.is_not_null(builder, memory), likely=True):
            place = builder.bitcast(memory, cgutils.intp_t.as_pointer())
            builder.store(holders := builder.add(builder.load(place), cgutils.intp_t(change)), place)
            if change < 0:
                with cgutils.if_unlikely(builder, cgutils.is_null(builder, holders)):
                    free = cgutils.get_or_insert_function(module, function.ftype, "NRT_MemInfo_call_dtor")
                    builder.call(free, [memory])
        builder.ret_void()
