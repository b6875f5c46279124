"""The leaf order of a k-d tree: a permutation of the rows in which nearby points are adjacent.

The tree is implicit. Each node is a range of the permutation, which quickselect splits on the node's widest axis,
estimated from a sample. The indexes use this order to get blocks with small hulls; it affects only their speed.
"""

import numpy as np

from boxlattice._kernels.jit import Floats, Ints, jit_inline, jit_without_allocation, to_read_only
from boxlattice._kernels.signed_bounds import select_max, select_min

_SAMPLE_SIZE = 32
# Up to this many rows, the order does not affect the search time.
_MIN_ROW_COUNT = 128


def compute_kd_order(points: Floats, leaf_size: int, weights: Floats | None = None) -> Ints:
    """Return a permutation in which each aligned range of `leaf_size * 2**k` rows is one k-d tree node.

    `weights` scale the axes, and default to their inverse ranges. Small inputs keep their order.
    """
    order = np.arange(len(points))
    if len(points) > max(leaf_size, _MIN_ROW_COUNT):
        scale = _compute_inverse_ranges(points) if weights is None else weights
        _split_nodes(to_read_only(points), to_read_only(scale), leaf_size, order, np.empty(len(points)))
    return order


def _compute_inverse_ranges(points: Floats) -> Floats:
    with np.errstate(all="ignore"):
        spread = np.ptp(points[:: max(1, len(points) // _SAMPLE_SIZE)], axis=0)
        return np.where(spread > 0, 1 / spread, 0.0)


@jit_without_allocation
def _split_nodes(points: Floats, weights: Floats, leaf_size: int, order: Ints, keys: Floats) -> None:
    half_size = leaf_size
    while 2 * half_size < len(order):
        half_size *= 2
    while half_size >= leaf_size:
        for start in range(0, len(order) - half_size, 2 * half_size):
            node = order[start : start + 2 * half_size]
            axis = _find_widest_axis(points, weights, node)
            for position in range(len(node)):
                keys[position] = points[node[position], axis]
            _quickselect(keys, node, half_size)
        half_size //= 2


@jit_inline
def _find_widest_axis(points: Floats, weights: Floats, node: Ints) -> int:
    widest, width = 0, 0.0
    for axis in range(points.shape[1]):
        low, high = np.inf, -np.inf
        for position in range(0, len(node), 1 + len(node) // _SAMPLE_SIZE):
            low, high = (
                select_min(low, points[node[position], axis]),
                select_max(high, points[node[position], axis]),
            )
        if (high - low) * weights[axis] > width:
            widest, width = axis, (high - low) * weights[axis]
    return widest


@jit_inline
def _quickselect(keys: Floats, rows: Ints, rank: int) -> None:
    """Permute `keys` and `rows` together, so that the `rank` smallest keys come first."""
    start, stop = 0, len(rows)
    while start < rank < stop:
        pivot = keys[start + (start + 7919 * stop) * 104729 % 1000003 % (stop - start)]
        middle = _partition(keys, rows, start, stop, pivot, False)
        if rank <= middle:
            stop = middle
        elif middle > start:
            start = middle
        else:  # The pivot is the minimum, so progress requires skipping all keys equal to it.
            start = _partition(keys, rows, start, stop, pivot, True)


@jit_inline
def _partition(keys: Floats, rows: Ints, start: int, stop: int, pivot: float, include_ties: bool) -> int:
    """Move the keys below `pivot` to the front of the range (Lomuto's scheme); return where they end."""
    # An unconditional swap is faster than an unpredictable branch.
    for position in range(start, stop):
        key, row = keys[position], rows[position]
        keys[position], rows[position] = keys[start], rows[start]
        keys[start], rows[start] = key, row
        start += (key < pivot) | (include_ties & (key == pivot))
    return start
