"""Compiling each function only as far as its part needs. That spares over half of a search's compile time.

Numba turns every function into machine code, even one that is only ever inlined, and each level of helpers repeats that
work for all the levels below. Here a helper stops at LLVM code, which its callers link in just as before.

A kernel also gets a *wrapper*, which unpacks Python's arguments. A search has hundreds, and to optimise their wrapper
can take longer than all the rest.

This takes private parts of Numba, so an untested version compiles in the usual way.
"""

import functools
import types
from typing import Any

from fewest.compiler.code_cache import NUMBA_IS_TESTED

_latest = [""]


def latest() -> str:
    """For the progress line: the function that the compiler has last begun."""
    return _latest[0]


def _options(part: str) -> dict[str, Any]:
    return {"pipeline_class": lambda *arguments: _compilers()[part](*arguments)} if NUMBA_IS_TESTED else {}


OPTIONS = {"forceinline": True} | _options("helper")
OF_A_GO_BETWEEN = {"forceinline": True} | _options("go-between")  # It only calls a large function.
OF_A_KERNEL = _options("kernel")


@functools.cache
def _compilers() -> dict[str, Any]:
    """They are made on use, as a program whose kernels are all cached never imports the compiler."""
    from numba.core import codegen, compiler

    class HelpersLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
        def _finalize_final_module(self) -> None:
            self._finalize_dynamic_globals()
            self._finalized = True

        def get_pointer_to_function(self, name: str) -> int:
            self._ensure_finalized()
            # Next, Numba would write to a variable in the machine code.
            self._codegen = types.SimpleNamespace(set_env=lambda *_: None)
            return 0

    class GoBetweensLibrary(HelpersLibrary):
        def _optimize_final_module(self) -> None:
            """Its callee has been optimised, and its caller will be."""

    class KernelsLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
        def add_ir_module(self, module: Any) -> None:
            for function in module.functions:
                if function.name.startswith("_ZN7cpython") and function.blocks:
                    function.attributes.add("noinline")
                    function.attributes.add("optnone")
            super().add_ir_module(module)

    class Helper(compiler.Compiler):  # type: ignore[misc]
        library, done = HelpersLibrary, dict[Any, Any]()

        def compile_extra(self, function: Any) -> Any:
            """Numba would compile it again for each caller whose own options differ."""
            if (key := (function, self.state.args, self.state.flags.nrt)) not in self.done:
                _latest[0] = function.__name__
                self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
                self.done[key] = super().compile_extra(function)
            return self.done[key]._replace(metadata={})  # Each caller adds its timers there.

    class GoBetween(Helper):
        library = GoBetweensLibrary

    class Kernel(compiler.Compiler):  # type: ignore[misc]
        def compile_extra(self, function: Any) -> Any:
            self.state.library = KernelsLibrary(self.state.targetctx.codegen(), function.__qualname__)
            self.state.library.enable_object_caching()
            try:
                return super().compile_extra(function)
            finally:
                _latest[0] = ""

    return {"helper": Helper, "go-between": GoBetween, "kernel": Kernel}
