"""The search of agglomerative joining: the earlier nodes whose join with a node is smallest and passes a criterion."""

from typing import NamedTuple

import numpy as np

from boxlattice._kernels.jit import Floats, Ints, jit_inline, jit_without_allocation
from boxlattice._kernels.join.criterion import PASSED, CompiledCriterion, check_join
from boxlattice._kernels.signed_bounds import join, select_max

#: Sizes are rounded to multiples of the reciprocal of this, so that ties do not depend on the unit of measurement.
SIZE_RESOLUTION = 2.0**32


class Nodes(NamedTuple):
    """The leaves of a hierarchy, followed by its joins."""

    bounds: Floats
    codes: Ints  # The class of each node, or -1 once it has been joined.
    weights: Floats  # (axis,)
    joined: Floats  # A scratch row.


@jit_without_allocation
def find_partners(
    nodes: Nodes,
    criterion: CompiledCriterion,
    node: int,
    previous_size: float,
    previous_partner: int,
    sizes: Floats,
    partners: Ints,
) -> int:
    """Write the first pairs `(size, -partner)` after the previous one, in ascending order; return their number."""
    box, count = nodes.bounds[node], 0
    for partner in range(node - 1, -1, -1):
        if nodes.codes[partner] != nodes.codes[node]:
            continue
        size = _compute_join_size(box, nodes.bounds[partner], nodes.weights)
        if count == len(sizes) and size >= sizes[count - 1]:
            continue
        if size < previous_size or (size == previous_size and partner >= previous_partner):
            continue
        join(box, nodes.bounds[partner], nodes.joined)
        if check_join(criterion, nodes.joined, nodes.joined) == PASSED:
            count = min(count + 1, len(sizes))
            rank = count - 1
            while rank and sizes[rank - 1] > size:
                sizes[rank], partners[rank] = sizes[rank - 1], partners[rank - 1]
                rank -= 1
            sizes[rank], partners[rank] = size, partner
    return count


@jit_inline
def _compute_join_size(first: Floats, second: Floats, weights: Floats) -> float:
    total, ndim = 0.0, len(weights)
    for axis in range(ndim):
        if weights[axis] > 0:
            upper = select_max(first[axis], second[axis])
            total += (upper + select_max(first[ndim + axis], second[ndim + axis])) * weights[axis]
    return float(np.rint(total * SIZE_RESOLUTION)) / SIZE_RESOLUTION
