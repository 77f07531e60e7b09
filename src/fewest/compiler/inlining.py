"""Compiling a helper only as far as its callers need.

Numba turns every function into machine code, even one that is only ever inlined, and each level of helpers repeats that
work for all the levels below. That is half of a search's compile time. Here a helper stops at LLVM code, which its
callers link in just as before. It takes private parts of Numba, so an untested version compiles in the usual way.
"""

import functools
import types
from typing import Any

from fewest.compiler.code_cache import NUMBA_IS_TESTED


def _pipeline(*arguments: Any) -> Any:
    return _compiler_class()(*arguments)


OPTIONS: dict[str, Any] = {"forceinline": True} | ({"pipeline_class": _pipeline} if NUMBA_IS_TESTED else {})


@functools.cache
def _compiler_class() -> Any:
    """It is made on use, as a program whose kernels are all cached never imports the compiler."""
    from numba.core import codegen, compiler

    done: dict[Any, Any] = {}

    class Library(codegen.JITCodeLibrary):  # type: ignore[misc]
        def _optimize_functions(self, module: Any) -> None:
            """The whole module is optimised next."""
            module.data_layout = self._codegen._data_layout

        def _finalize_final_module(self) -> None:
            self._finalize_dynamic_globals()
            self._finalized = True

        def get_pointer_to_function(self, name: str) -> int:
            self._ensure_finalized()
            # Next, Numba would write to a variable in the machine code.
            self._codegen = types.SimpleNamespace(set_env=lambda *_: None)
            return 0

    class Compiler(compiler.Compiler):  # type: ignore[misc]
        def compile_extra(self, function: Any) -> Any:
            # Numba would compile it again for each caller whose own options differ.
            if (key := (function, self.state.args, self.state.flags.nrt)) not in done:
                self.state.library = Library(self.state.targetctx.codegen(), function.__qualname__)
                done[key] = super().compile_extra(function)
            return done[key]._replace(metadata={})  # Each caller adds its timers there.

    return Compiler
