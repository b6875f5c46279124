"""numba pipelines that shorten the first compilation.

By default numba optimizes each function and generates its machine code, and then repeats both in every caller that
inlines it. `_InlineLibrary` overrides a private hook of numba's code library to do that work only in the outermost
kernel. A numba version that does not call this hook does its default work instead.
"""

import gc
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _InlineLibrary(JITCodeLibrary):  # type: ignore[misc, unused-ignore]
    """Keeps LLVM IR for its callers to link, without module-level optimization or machine code."""

    def _optimize_final_module(self) -> None:
        self._shared_module = self._final_module.clone()
        for function in self._shared_module.functions:
            if not function.is_declaration and function.linkage.name == "external":
                function.linkage = "linkonce_odr"
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"


class InlineCompiler(Compiler):  # type: ignore[misc, unused-ignore]
    """Compiles a function that only other kernels call."""

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _InlineLibrary(self.state.targetctx.codegen(), function.__qualname__)  # type: ignore[no-untyped-call, unused-ignore]
        return super().compile_extra(function)  # type: ignore[no-untyped-call, unused-ignore]


class KernelCompiler(Compiler):  # type: ignore[misc, unused-ignore]
    """Compiles a function that Python calls, with the garbage collector paused: it takes 7% of the time."""

    def compile_extra(self, function: Any) -> Any:
        was_enabled = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)  # type: ignore[no-untyped-call, unused-ignore]
        finally:
            if was_enabled:
                gc.enable()
