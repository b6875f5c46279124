"""Costs that are linear in the sum and in the maximum of a query's weighted excess over a box's signed bounds."""

from typing import NamedTuple

import numpy as np

from boxlattice._kernels.jit import Floats, Ints, jit_inline, jit_without_allocation
from boxlattice._kernels.signed_bounds import fill, select_max, select_min
from boxlattice._kernels.simd import LANES

_TIE_TOLERANCE = 1e-9


class ExcessCosts(NamedTuple):
    """`cost = (offset + sum(excess)) * sum_factors[box] + max(excess) * max_factor`; NaN adds no excess."""

    blocks: Floats
    weights: Floats
    offset: float
    sum_factors: Floats
    max_factor: float


@jit_without_allocation
def fill_cost_matrix(costs: ExcessCosts, queries: Floats, maxima: Floats, matrix: Floats) -> None:
    """Write the `(query, box)` costs of the signed bounds `queries`. `maxima` is scratch space for 64 lanes."""
    for query in range(len(queries)):
        _fill_costs(costs, queries[query], maxima, matrix[query])


@jit_without_allocation
def find_lowest_costs(
    costs: ExcessCosts, queries: Floats, maxima: Floats, row: Floats, indices: Ints, minima: Floats
) -> None:
    """Write each query's first box of lowest cost, and that cost. `row` is scratch space, one value per box."""
    for query in range(len(queries)):
        _fill_costs(costs, queries[query], maxima, row)
        minimum, index = np.inf, 0
        for box in range(len(row)):
            minimum = select_min(row[box], minimum)
        while row[index] > minimum * (1 + _TIE_TOLERANCE):
            index += 1
        indices[query], minima[query] = index, minimum


@jit_inline
def _fill_costs(costs: ExcessCosts, query: Floats, maxima: Floats, row: Floats) -> None:
    ndim = len(costs.weights)
    for block_index in range(len(costs.blocks)):
        block, first = costs.blocks[block_index], block_index * LANES
        sums, factors = row[first : first + LANES], costs.sum_factors[first : first + LANES]
        fill(sums, costs.offset)
        fill(maxima, 0.0)
        for axis in range(ndim):
            upper, negated, weight = query[axis], query[ndim + axis], costs.weights[axis]
            uppers, negateds = block[axis], block[ndim + axis]
            for lane in range(len(sums)):
                above = select_max((upper - uppers[lane]) * weight, 0.0)
                below = select_max((negated - negateds[lane]) * weight, 0.0)
                sums[lane] += above + below
                if costs.max_factor > 0:
                    maxima[lane] = select_max(select_max(above, below), maxima[lane])
        for lane in range(len(sums)):
            sums[lane] = sums[lane] * factors[lane] + maxima[lane] * costs.max_factor
