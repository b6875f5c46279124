"""The per-axis excess, for kernels: the scalar counterpart of `algebra.formulas.compute_axis_excess`.

The excess is the distance by which a query extends beyond a box on one axis. Each box distance is a sum of
excesses. The result is float32 if all arguments are, and a NaN (a missing value, `inf - inf` or `0 * inf`)
gives 0.
"""

from typing import cast

import numpy as np

from boxlattice._kernels.jit import jit_inline
from boxlattice._kernels.signed_bounds import select_max

# A float64 literal would promote float32 arguments, and halve the speed of their loops.
_ZERO = cast(float, np.float32(0))


@jit_inline
def compute_interval_excess(
    query_lower: float, query_upper: float, lower: float, upper: float, weight: float
) -> float:
    """`weight * max(lower - query_lower, query_upper - upper, 0)`. For a point, pass its value twice."""
    return select_max((query_upper - upper) * weight, select_max((lower - query_lower) * weight, _ZERO))


@jit_inline
def compute_bound_excess(value: float, bound: float) -> float:
    """`max(value - bound, 0)`: the unweighted excess over one signed bound."""
    return compute_interval_excess(0.0, value, 0.0, bound, 1.0)
