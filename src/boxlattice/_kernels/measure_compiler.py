"""Compilation of a measure's program (see `algebra.measures.expression`) to a loop over a block of 64 boxes.

Only this loop is compiled for each measure. The kernels that call it take its address, so they are cached on disk.
"""

import math
from functools import lru_cache
from typing import Any, TypeAlias

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from boxlattice._kernels.simd import LANES

Program: TypeAlias = tuple[tuple[Any, ...], ...]

#: The operations that are not the numpy function of the same name.
_TEMPLATES = {
    "add": "{0} + {1}",
    "subtract": "{0} - {1}",
    "multiply": "{0} * {1}",
    "divide": "{0} / {1}",
    "square": "{0} * {0}",
    "absolute": "abs({0})",
    "maximum": "{0} if ({0} > {1}) | ({1} != {1}) else {1}",
    "minimum": "{0} if ({0} < {1}) | ({1} != {1}) else {1}",
    "less": "1.0 if {0} < {1} else 0.0",
    "less_equal": "1.0 if {0} <= {1} else 0.0",
    "equal": "1.0 if {0} == {1} else 0.0",
    "where": "{1} if {0} != 0.0 else {2}",
    "erf": "erf({0})",
}
#: The identity and the update of each reduction. Each propagates a NaN, without a conditional store.
_REDUCTIONS = {
    "sum": ("0.0", "total + term"),
    "max": ("-inf", "(term if term > total else total) + (0.0 if term == term else term)"),
    "min": ("inf", "(term if term < total else total) + (0.0 if term == term else term)"),
}
_SOURCE = """
def evaluate_block(query_lower, query_upper, block, out, axis_count):
    for lane in range({lanes}):
        out[lane] = {identity}
    is_unused = True
    for axis in range(axis_count):
        lower, upper = query_lower[axis], query_upper[axis]
        if lower == lower:
            is_unused = False
            for lane in range({lanes}):
                {steps}
                total = out[lane]
                out[lane] = {update}
    if is_unused:
        for lane in range({lanes}):
            out[lane] = 0.0
"""
_SIGNATURE = numba.void(*[numba.types.CPointer(numba.float64)] * 4, numba.intp)


def _format_step(name: str, *operands: Any) -> str:
    if name == "constant":
        return repr(float(operands[0]))
    if name == "input":
        index = operands[0]
        offset = f"({index - 2} * axis_count + axis) * {LANES} + lane"
        return ("lower", "upper")[index] if index < 2 else f"block[{offset}]"
    variables = [f"step_{index}" for index in operands]
    return _TEMPLATES[name].format(*variables) if name in _TEMPLATES else f"np.{name}({', '.join(variables)})"


@lru_cache(maxsize=256)
def compile_program(program: Program, reduction: str) -> Any:
    """Return a C function for `call_block_function`. Its `address` is valid while the result is referenced."""
    lines = [f"step_{index} = {_format_step(*step)}" for index, step in enumerate(program)]
    steps = "; ".join([*lines, f"term = step_{len(program) - 1}"])
    identity, update = _REDUCTIONS[reduction]
    namespace: dict[str, Any] = {"np": np, "inf": np.inf, "nan": np.nan, "erf": math.erf}
    exec(_SOURCE.format(lanes=LANES, identity=identity, steps=steps, update=update), namespace)
    return numba.cfunc(_SIGNATURE, error_model="numpy")(namespace["evaluate_block"])


def _define_call(_: Any, address: Any, query_lower: Any, query_upper: Any, block: Any, out: Any) -> Any:
    """Write into `out` the values from one query to a `(bound, axis, 64)` block. All arrays are contiguous."""

    def generate_call(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pairs = zip(signature.args[1:], arguments[1:], strict=True)
        arrays = [context.make_array(array_type)(context, builder, value) for array_type, value in pairs]
        values = [*(array.data for array in arrays), builder.extract_value(arrays[0].shape, 0)]
        function_type = ir.FunctionType(ir.VoidType(), [value.type for value in values])
        builder.call(builder.inttoptr(arguments[0], function_type.as_pointer()), values)

    return numba.void(address, query_lower, query_upper, block, out), generate_call


call_block_function: Any = intrinsic(_define_call)
