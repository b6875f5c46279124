"""The three box distances, vectorized over blocks of 64 boxes.

Each is built from sums of per-axis excesses, as in `algebra.formulas`, which is the reference implementation.
"""

import numpy as np

from boxlattice._kernels.excess import compute_interval_excess
from boxlattice._kernels.jit import Floats, jit_inline, jit_without_allocation, to_read_only
from boxlattice._kernels.signed_bounds import select_max, to_blocks
from boxlattice._kernels.simd import LANES
from boxlattice._parallel import run_in_blocks

MAX, MEAN, SUP = range(3)
# The number of per-axis terms in one kernel call: about 50 ms.
TERMS_PER_CALL = 2**27


def select_distance_code(name: str, lower: Floats, upper: Floats) -> int:
    """Return the code of the distance `name`. For point queries all three are equal, and `SUP` is fastest."""
    # The identity test only skips the comparison.
    atomic = lower is upper or np.array_equal(lower, upper)
    return SUP if atomic else ("max", "mean", "sup").index(name)


@jit_inline
def compute_block_distances(
    query_lower: Floats,
    query_upper: Floats,
    lower: Floats,
    upper: Floats,
    weights: Floats,
    code: int,
    out: Floats,
    scratch: Floats,
) -> None:
    """Write into `out` the distances from one query box to a block of boxes."""
    if code == SUP:
        _sum_excess(query_lower, query_upper, lower, upper, weights, out)
        for lane in range(LANES):
            out[lane] *= 2
        return
    _sum_excess(query_lower, query_lower, lower, upper, weights, out)
    _sum_excess(query_upper, query_upper, lower, upper, weights, scratch)
    for lane in range(LANES):
        out[lane] = out[lane] + scratch[lane] if code == MEAN else 2 * select_max(out[lane], scratch[lane])


@jit_inline
def _sum_excess(
    query_lower: Floats, query_upper: Floats, lower: Floats, upper: Floats, weights: Floats, out: Floats
) -> None:
    for lane in range(len(out)):
        out[lane] = 0.0
    for axis in range(len(weights)):
        start, end, weight = query_lower[axis], query_upper[axis], weights[axis]
        for lane in range(len(out)):
            out[lane] += compute_interval_excess(start, end, lower[axis, lane], upper[axis, lane], weight)


def compute_distance_matrix(
    query_lower: Floats, query_upper: Floats, lower: Floats, upper: Floats, weights: Floats, name: str
) -> Floats:
    """Return the distance from each query box to each box, with shape `(query_count, box_count)`."""
    matrix, code = (
        np.empty((len(query_lower), len(lower))),
        select_distance_code(name, query_lower, query_upper),
    )
    boxes = to_blocks(lower), to_blocks(upper), to_read_only(weights)

    def fill_block(rows: slice) -> None:
        _fill_rows(
            to_read_only(query_lower[rows]),
            to_read_only(query_upper[rows]),
            *boxes,
            code,
            matrix[rows],
            np.empty((2, LANES)),
        )

    run_in_blocks("distances", len(query_lower), 1 + TERMS_PER_CALL // boxes[0].size, fill_block)
    return matrix


@jit_without_allocation
def _fill_rows(
    query_lower: Floats,
    query_upper: Floats,
    lower: Floats,
    upper: Floats,
    weights: Floats,
    code: int,
    matrix: Floats,
    workspace: Floats,
) -> None:
    for query in range(len(query_lower)):
        for block in range(len(lower)):
            compute_block_distances(
                query_lower[query],
                query_upper[query],
                lower[block],
                upper[block],
                weights,
                code,
                workspace[0],
                workspace[1],
            )
            target = matrix[query, block * LANES : (block + 1) * LANES]
            for lane in range(len(target)):
                target[lane] = workspace[0, lane]
