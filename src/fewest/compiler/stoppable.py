"""Compiling a user's whole search: code that can be stopped from outside, and that frees its memory when it is.

Numba's code cannot be interrupted, and leaks its lists and dicts when it raises. So each loop here looks at a clock's
*tick*, and asks Python whether to stop if that has changed; and each way out by an error first frees the variables.
"""

import ctypes
import dis
import functools
import heapq
import re
import threading
import types
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numba
from llvmlite import binding, ir

from fewest.compiler import closures, inlining, stand_ins
from fewest.compiler.references import count_without_locks

TICK_SECONDS = 0.02
_RETURNED = (0, -2)  # Numba's codes for a value, and for None
_tick, _here = ctypes.c_int64(), threading.local()


class Stopped(Exception):
    """Unwinds a user's compiled search."""


@ctypes.CFUNCTYPE(ctypes.c_int32)  # type: ignore[untyped-decorator]
def _should_stop() -> bool:
    return bool(_here.should_stop())


binding.add_symbol("fewest_tick", ctypes.addressof(_tick))
binding.add_symbol("fewest_should_stop", ctypes.cast(_should_stop, ctypes.c_void_p).value)


@contextmanager
def watched_by(should_stop: Callable[[], bool]) -> Iterator[None]:
    """While this lasts, such code on this thread raises Stopped soon after the function says so."""
    _here.should_stop, is_over = should_stop, threading.Event()

    def tick() -> None:
        while not is_over.wait(TICK_SECONDS):
            _tick.value += 1

    threading.Thread(target=tick, daemon=True).start()
    try:
        yield
    finally:
        is_over.set()
        del _here.should_stop


def compiled(function: types.FunctionType) -> Any:
    """A function that only calls a user's search, under Numba. That may call further functions, also recursively."""
    done: dict[object, Any] = {}

    def stand_in(value: Any) -> Any:
        if value is heapq:
            vars(twin := types.ModuleType("heapq")).update(vars(heapq), heappush=stand_ins.heappush)
            return twin
        if isinstance(value, types.FunctionType) and closures.is_users(value, function):
            return done.get(value) or stoppable(value)
        return stand_ins.heappush if value is heapq.heappush else None

    def stoppable(own: types.FunctionType) -> Any:
        """It is made before what it reads, which may be itself."""
        copy = closures.with_helpers_compiled(own, stand_in=lambda value: 0)
        copy.__defaults__ = own.__defaults__
        done[own] = numba.njit(boundscheck=True, pipeline_class=_compiler_class(), **_OPTIONS)(copy)
        full = closures.with_helpers_compiled(own, stand_in)
        copy.__globals__.update({"sorted": stand_ins.stable_sorted} | full.__globals__)
        for cell, filled in zip(copy.__closure__ or (), full.__closure__ or (), strict=True):
            cell.cell_contents = filled.cell_contents
        return done[own]

    return numba.njit(**_OPTIONS | inlining.OF_A_GO_BETWEEN)(closures.with_helpers_compiled(function, stand_in))


_OPTIONS: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": True}


def _is_cut(given: Any, held: Any) -> bool:
    """Whether a container of the second type would lose part of a value of the first."""
    if isinstance(given, numba.types.BaseTuple) and isinstance(held, numba.types.BaseTuple):
        return any(map(_is_cut, given, held))
    given, held = (getattr(kind, "type", kind) for kind in (given, held))  # of an Optional
    if isinstance(held, numba.types.Boolean):
        return isinstance(given, numba.types.Number)
    return isinstance(held, numba.types.Integer) and isinstance(given, numba.types.Float)


@functools.cache
def _compiler_class() -> Any:
    """It is made on use, as a program whose kernels are all cached never imports the compiler."""
    from numba.core import analysis, cgutils, compiler, errors, lowering, typed_passes
    from numba.core import ir as steps
    from numba.core.compiler_machinery import FunctionPass, register_pass

    class Lower(lowering.Lower):  # type: ignore[misc]
        _disable_sroa_like_opt = True  # So each variable has a place, which is zero unless it holds a value.

        def pre_lower(self) -> None:
            super().pre_lower()
            self._loops = analysis.compute_cfg_from_blocks(self.blocks).loops()
            self._tick = self.module.globals.get("fewest_tick")  # A generator is lowered in two parts.
            self._tick = self._tick or cgutils.add_global_variable(self.module, ir.IntType(64), "fewest_tick")
            self._seen = cgutils.alloca_once_value(self.builder, self._now())

        def _now(self) -> Any:
            return self.builder.load_atomic(self._tick, "monotonic", 8)

        def pre_block(self, block: Any) -> None:
            if any(block is self.blocks[head] for head in self._loops):
                builder, now = self.builder, self._now()
                with cgutils.if_unlikely(builder, builder.icmp_signed("!=", now, builder.load(self._seen))):
                    builder.store(now, self._seen)
                    kind = ir.FunctionType(ir.IntType(32), [])
                    answer = builder.call(cgutils.get_or_insert_function(self.module, kind, "fewest_should_stop"), [])
                    with builder.if_then(cgutils.is_not_null(builder, answer)):
                        self.call_conv.return_user_exc(builder, Stopped)
            super().pre_block(block)

        def lower_inst(self, step: Any) -> None:
            """Numba would store 1.5 in a dict of ints as 1."""
            if isinstance(step, steps.SetItem | steps.StaticSetItem):
                self._check_fit(self.typeof(step.target.name), step.value, step.loc)
            elif isinstance(step, steps.Assign) and getattr(step.value, "op", "") == "call":
                method = self.typeof(step.value.func.name)
                if isinstance(method, numba.types.BoundFunction) and "setdefault" in str(method.typing_key):
                    self._check_fit(method.this, step.value.args[-1], step.loc)
                if isinstance(method, numba.types.BoundFunction) and "key" in dict(step.value.kws):
                    raise errors.TypingError("It would sort ties in another order. Use sorted(...)", loc=step.loc)
            super().lower_inst(step)

        def _check_fit(self, container: Any, value: Any, place: Any) -> None:
            is_list = isinstance(container, numba.types.List)
            if _is_cut(self.typeof(value.name), container.dtype if is_list else getattr(container, "value_type", None)):
                raise errors.TypingError("It would cut a decimal down to a whole number here", loc=place)

        def post_lower(self) -> None:
            builder, blocks = self.builder, list(self.function.blocks)
            builder.position_at_end(freeing := self.function.append_basic_block("freeing"))
            code = builder.phi(ir.IntType(32))
            for name, place in self.varmap.items():
                self.decref(self.typeof(name), builder.load(place))
            builder.ret(code)
            for block in blocks:
                last = block.terminator
                if isinstance(last, ir.Ret) and getattr(last.return_value, "constant", None) not in _RETURNED:
                    block.instructions.remove(last)
                    block.terminator = None
                    builder.position_at_end(block)
                    builder.branch(freeing)
                    code.add_incoming(last.return_value, block)
            if not code.incomings:
                self.function.blocks.remove(freeing)
            count_without_locks(self.module)
            super().post_lower()

    @register_pass(mutates_CFG=True, analysis_only=False)
    class Lowering(typed_passes.NativeLowering):  # type: ignore[misc]
        _name, lowering_class = "fewest_lowering", Lower

    @register_pass(mutates_CFG=False, analysis_only=False)
    class DictsOfDecimals(FunctionPass):  # type: ignore[misc]
        """`{start: 0}` becomes `{start: 0.0}`."""

        _name = "fewest_dicts_of_decimals"

        def __init__(self) -> None:
            super().__init__()

        def run_pass(self, state: Any) -> bool:
            for block in state.func_ir.blocks.values():
                assigned = {step.target.name: step for step in block.find_insts(steps.Assign)}
                for display in block.find_exprs("build_map"):
                    for step in filter(None, (assigned.get(value.name) for _, value in display.items)):
                        if isinstance(step.value, steps.Const) and type(step.value.value) is int:
                            step.value = steps.Const(float(step.value.value), step.loc)
            return True

    class Compiler(compiler.CompilerBase):  # type: ignore[misc]
        has_decimals = False

        def __init__(self, *arguments: Any) -> None:
            super().__init__(*arguments)
            self._arguments = arguments

        def define_pipelines(self) -> list[Any]:
            pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
            pipeline.passes = [
                (Lowering if one is typed_passes.NativeLowering else one, about) for one, about in pipeline.passes
            ]
            if self.has_decimals:
                typing = [one for one, _ in pipeline.passes].index(typed_passes.NopythonTypeInference)
                pipeline.passes.insert(typing, (DictsOfDecimals, "dicts of decimals"))
            pipeline.finalize()
            return [pipeline]

        def compile_extra(self, function: Any) -> Any:
            try:
                return super().compile_extra(function)
            except errors.TypingError as error:
                has_dicts = any(step.opname == "BUILD_MAP" for step in dis.get_instructions(function))
                if self.has_decimals or not has_dicts or not re.search("would cut|safely cast float", str(error)):
                    raise
            again = Compiler(*self._arguments)
            again.has_decimals = True
            return again.compile_extra(function)

    return Compiler
