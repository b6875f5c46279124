"""The numba decorators of all kernels: serial, without the GIL, and cached on disk where possible."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

from boxlattice._kernels.compiler import InlineCompiler, KernelCompiler

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
_Function = TypeVar("_Function", bound=Callable[..., Any])
_Array = TypeVar("_Array", bound=NDArray[Any])

if numba.config.DISABLE_JIT:
    raise ImportError(
        "boxlattice cannot run with NUMBA_DISABLE_JIT set, because its kernels use LLVM vector instructions "
        "that exist only in compiled code; unset NUMBA_DISABLE_JIT"
    )


def jit_without_allocation(function: _Function) -> _Function:
    """Compile a function that Python calls and that allocates nothing, without reference counting.

    It must return quickly, and not a tuple, so that Ctrl-C works.
    """
    # numba's cache ignores edits to a callee in another file, so the cache key includes all sources.
    function.__qualname__ += f"_{_hash_sources()}"
    compiler = numba.njit(
        nogil=True, error_model="numpy", no_cfunc_wrapper=True, _nrt=False, pipeline_class=KernelCompiler
    )
    compiled = compiler(function)
    try:
        compiled.enable_caching()
    except RuntimeError:  # No cache directory is writable: compile in each process.
        return cast(_Function, compiler(function))
    return cast(_Function, compiled)


def jit_inline(function: _Function) -> _Function:
    """Compile a function that only kernels call, and that allocates nothing."""
    options = {
        "no_cpython_wrapper": True,
        "no_cfunc_wrapper": True,
        "forceinline": True,
        "pipeline_class": InlineCompiler,
    }
    return cast(_Function, numba.njit(error_model="numpy", _nrt=False, **options)(function))


@cache
def _hash_sources() -> str:
    """Hash every source file in this module's directory and its subdirectories."""
    paths = sorted(path for path in Path(__file__).parent.rglob("*.py") if path.is_file())
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in paths)).hexdigest()[:12]


def to_read_only(array: _Array) -> _Array:
    """Return a C-contiguous read-only view, so that numba compiles for a single array type."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return cast(_Array, view)
