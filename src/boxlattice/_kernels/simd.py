"""SIMD intrinsics on vectors of 64 lanes.

A *vector* is 64 consecutive float64 or int64 values, and a *mask* is an int64 with one bit per lane. Comparing a
vector with a scalar takes a few instructions, but numba's auto-vectorizer does not produce them, so they are
written here in LLVM IR. The intrinsics can be called only from kernels. They check no bounds: each always reads
64 values from the start of its array.
"""

import math
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from boxlattice._kernels.jit import Floats, Ints

LANES = 64
_INTEGER = ir.IntType(LANES)


def _define_intrinsic(result: Any, emit: Callable[..., Any], arity: int) -> Any:
    """Define an intrinsic whose IR is written by `emit(builder, *arguments)`; arrays are passed as vectors."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pairs = zip(signature.args, arguments, strict=True)
        return emit(
            builder, *(_load_argument(context, builder, value_type, value) for value_type, value in pairs)
        )

    if arity == 1:
        return intrinsic(lambda _, a: (result(a), generate))
    return intrinsic(lambda _, a, b: (result(a, b), generate))


def _load_argument(context: Any, builder: Any, value_type: Any, value: Any) -> Any:
    if not isinstance(value_type, types.Array):
        return value
    start = context.make_array(value_type)(context, builder, value).data
    vector = ir.VectorType(context.get_data_type(value_type.dtype), LANES)
    return builder.load(builder.bitcast(start, vector.as_pointer()), align=8)


def _define_comparison(operator: str) -> Callable[[Floats, float], int]:
    def emit(builder: Any, vector: Any, value: Any) -> Any:
        first_lane = builder.insert_element(ir.Constant(vector.type, None), value, _INTEGER(0))
        copies = builder.shuffle_vector(
            first_lane, first_lane, ir.Constant(ir.VectorType(ir.IntType(32), LANES), None)
        )
        return builder.bitcast(builder.fcmp_ordered(operator, vector, copies), _INTEGER)

    return cast(Callable[[Floats, float], int], _define_intrinsic(types.int64, emit, 2))


def _emit_nonzero(builder: Any, masks: Any) -> Any:
    return builder.bitcast(builder.icmp_signed("!=", masks, ir.Constant(masks.type, None)), _INTEGER)


def _emit_intersect(builder: Any, masks: Any, others: Any) -> Any:
    common = builder.and_(masks, others)
    builder.store(common, masks.operands[0], align=8)
    return _emit_nonzero(builder, common)


def _emit_min_nonnegative(builder: Any, vector: Any) -> Any:
    # Non-negative floats are ordered as their bits are, with NaN last.
    bits = builder.bitcast(vector, ir.VectorType(_INTEGER, LANES))
    signature = ir.FunctionType(_INTEGER, [bits.type])
    reduce = cgutils.get_or_insert_function(builder.module, signature, "llvm.vector.reduce.umin.v64i64")
    return builder.bitcast(builder.call(reduce, [bits]), ir.DoubleType())


def _emit_min(builder: Any, vector: Any) -> Any:
    signature = ir.FunctionType(ir.DoubleType(), [vector.type])
    reduce = cgutils.get_or_insert_function(builder.module, signature, "llvm.vector.reduce.fmin.v64f64")
    return builder.call(reduce, [vector])


#: The mask of the lanes that are `<`, `<=` or `==` a scalar. A NaN lane gives 0.
mask_less, mask_less_equal, mask_equal = (
    _define_comparison("<"),
    _define_comparison("<="),
    _define_comparison("=="),
)
#: The mask of the nonzero lanes of an integer vector.
mask_nonzero: Callable[[Ints], int] = _define_intrinsic(types.int64, _emit_nonzero, 1)
#: AND the second integer vector into the first, in place, and return the result's `mask_nonzero`.
intersect_masks: Callable[[Ints, Ints], int] = _define_intrinsic(types.int64, _emit_intersect, 2)
#: The minimum of a non-negative vector, ignoring NaN.
reduce_min_nonnegative: Callable[[Floats], float] = _define_intrinsic(types.float64, _emit_min_nonnegative, 1)
#: The minimum of any vector, ignoring NaN; slightly slower.
reduce_min: Callable[[Floats], float] = _define_intrinsic(types.float64, _emit_min, 1)
#: The number of set bits of a mask, and the index of the lowest set bit of a nonzero mask.
count_bits: Callable[[int], int] = _define_intrinsic(
    types.int64, lambda builder, mask: builder.ctpop(mask), 1
)
find_first_bit: Callable[[int], int] = _define_intrinsic(
    types.int64, lambda b, mask: b.cttz(mask, cgutils.true_bit), 1
)


def count_blocks(size: int) -> int:
    return -(-size // LANES)


def allocate_blocks(*shape: int) -> Floats:
    """Allocate an array of shape `(*shape, 64)`, aligned to a cache line: unaligned loads take twice as long."""
    size = math.prod(shape) * LANES
    buffer = np.empty(size + 8)
    start = -buffer.__array_interface__["data"][0] // 8 % 8
    return buffer[start : start + size].reshape(*shape, LANES)


def pack_masks(flags: np.ndarray[Any, Any], block_count: int) -> Ints:
    """Pack Booleans into `block_count` masks, padded with zeros."""
    packed = np.zeros(block_count * 8, np.uint8)
    packed[: -(-len(flags) // 8)] = np.packbits(flags, bitorder="little")
    return packed.view(np.int64)
