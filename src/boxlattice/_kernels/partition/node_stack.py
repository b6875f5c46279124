"""The stack of pending nodes of a top-down partition, and the choice of pivots.

A node is a range of the `own` rows (the granules being grouped) and a range of the `others` rows (the samples of
other classes). Both arrays are permuted in place, as in quicksort. A pivot splits a node into up to `2**ndim`
orthants. They are enumerated lazily, by a binary split on one axis after another, so empty orthants cost nothing.
Boxes are rows of signed bounds.
"""

from typing import NamedTuple

import numpy as np

from boxlattice._kernels.jit import Floats, Ints, jit_inline
from boxlattice._kernels.signed_bounds import copy, fill, join, select_max, select_min
from boxlattice._kernels.simd import LANES, mask_equal

MEET_CORNER, CENTER = range(2)


class Node(NamedTuple):
    start: int
    stop: int
    others_start: int
    others_stop: int
    axis: int  # The next axis to split; `ndim` if the node is a single orthant.
    depth: int


class NodeStack(NamedTuple):
    """The pending nodes and their pivots. Their own ranges are disjoint, so there is at most one per row."""

    nodes: Ints
    pivots: Floats
    size: Ints


def create_stack(own_count: int, other_count: int, ndim: int) -> NodeStack:
    stack = NodeStack(
        np.empty((own_count + 1, 6), np.int64), np.empty((own_count + 1, ndim)), np.ones(1, np.int64)
    )
    stack.nodes[0], stack.pivots[0] = (0, own_count, 0, other_count, ndim, 0), -np.inf
    return stack


@jit_inline
def push_node(stack: NodeStack, node: Node, pivot: Floats) -> None:
    if node.start < node.stop:
        for field in range(len(node)):
            stack.nodes[stack.size[0], field] = node[field]
        copy(pivot, stack.pivots[stack.size[0]])
        stack.size[0] += 1


@jit_inline
def pop_orthant(
    stack: NodeStack,
    bounds: Floats,
    own: Ints,
    samples: Floats,
    others: Ints,
    all_atomic: bool,
    pivot: Floats,
) -> Node:
    """Pop a node and split it down to one non-empty orthant, pushing the right halves."""
    stack.size[0] -= 1
    top = stack.nodes[stack.size[0]]
    start, stop, others_start, others_stop, depth = top[0], top[1], top[2], top[3], top[5]
    copy(stack.pivots[stack.size[0]], pivot)
    for axis in range(top[4], len(pivot)):
        if stop - start == 1:
            break
        middle = start + _partition_rows(bounds, own[start:stop], axis, pivot)
        other_rows = others[others_start:others_stop]
        if all_atomic:
            others_middle = others_start + _partition_rows(samples, other_rows, axis, pivot)
            if middle == start:
                others_start = others_middle
            else:
                push_node(stack, Node(middle, stop, others_middle, others_stop, axis + 1, depth), pivot)
                stop, others_stop = middle, others_middle
        else:
            # Boxes can straddle the pivot, so both halves may need the same others: each selects its own.
            if middle > start:
                push_node(stack, Node(middle, stop, others_start, others_stop, axis, depth), pivot)
                stop = middle
            others_stop = others_start + _select_relevant_others(
                bounds, own[start:stop], samples, other_rows, axis, pivot
            )
    return Node(start, stop, others_start, others_stop, len(pivot), depth)


@jit_inline
def is_left(box: Floats, axis: int, pivot: Floats) -> bool:
    """Return whether the box's lower corner is below `pivot` on `axis`."""
    return -box[len(pivot) + axis] < pivot[axis]  # type: ignore[no-any-return, unused-ignore]


@jit_inline
def _partition_rows(bounds: Floats, rows: Ints, axis: int, pivot: Floats) -> int:
    """Move the rows left of `pivot` to the front; return their count."""
    left = 0
    for position in range(len(rows)):
        row = rows[position]
        rows[position] = rows[left]
        rows[left] = row
        left += is_left(bounds[row], axis, pivot)
    return left


@jit_inline
def _select_relevant_others(
    bounds: Floats, own: Ints, samples: Floats, others: Ints, axis: int, pivot: Floats
) -> int:
    """Move to the front the `others` that on `axis` are on the side of `own` or overlap it; count them."""
    low, high, opposite, kept_count = np.inf, -np.inf, len(pivot) + axis, 0
    for row in own:
        low, high = select_min(low, -bounds[row, opposite]), select_max(high, bounds[row, axis])
    for position in range(len(others)):
        row = others[position]
        others[position] = others[kept_count]
        others[kept_count] = row
        overlaps = (samples[row, axis] >= low) & (-samples[row, opposite] <= high)
        kept_count += overlaps | (is_left(samples[row], axis, pivot) == (low < pivot[axis]))
    return kept_count


@jit_inline
def is_same_orthant(a: Floats, b: Floats, pivot: Floats) -> bool:
    axis = 0
    while axis < len(pivot) and is_left(a, axis, pivot) == is_left(b, axis, pivot):
        axis += 1
    return axis == len(pivot)


@jit_inline
def is_separating(bounds: Floats, rows: Ints, pivot: Floats) -> bool:
    """Return whether `rows` occupy more than one orthant of `pivot`."""
    position = 1
    while position < len(rows) and is_same_orthant(bounds[rows[position]], bounds[rows[0]], pivot):
        position += 1
    return position < len(rows)


@jit_inline
def compute_hull(bounds: Floats, rows: Ints, box: Floats) -> None:
    fill(box, -np.inf)
    for row in rows:
        join(bounds[row], box, box)


@jit_inline
def intersects(a: Floats, b: Floats) -> bool:
    ndim, is_disjoint = len(a) // 2, False
    for axis in range(ndim):
        is_disjoint |= select_min(a[axis], b[axis]) < -select_min(a[ndim + axis], b[ndim + axis])
    return not is_disjoint


@jit_inline
def choose_pivot(pivot_kind: int, own: Floats, others: Floats, pivot: Floats) -> None:
    """Write into `pivot` the `Centre` or `MeetCorner` pivot of the hulls `own` and `others`."""
    ndim = len(pivot)
    if pivot_kind == CENTER:
        for axis in range(ndim):
            low, high = (
                -select_max(own[ndim + axis], others[ndim + axis]),
                select_max(own[axis], others[axis]),
            )
            bounded = low > -np.inf and high < np.inf
            pivot[axis] = select_min(select_max(low / 2 + high / 2, low), high) if bounded else -np.inf
        return
    corner = find_meet_corner(own, others)
    for axis in range(ndim):
        bound = select_min(own[max(corner, 0) + axis], others[max(corner, 0) + axis])
        pivot[axis] = -np.inf if corner < 0 else -bound if corner else np.nextafter(bound, np.inf)


@jit_inline
def find_meet_corner(own: Floats, others: Floats) -> int:
    """Return the offset in the signed bounds of the meet's corner that differs from `own`'s, or -1.

    The lower corner, at offset `ndim`, is preferred to the upper corner, at offset 0.
    """
    ndim = len(own) // 2
    if intersects(own, others):
        for bound in range(len(own) - 1, -1, -1):
            if others[bound] < own[bound]:
                return ndim if bound >= ndim else 0
    return -1


@jit_inline
def choose_median(bounds: Floats, rows: Ints, values: Floats, pivot: Floats) -> None:
    """Write into `pivot` the upper median of the distinct lower bounds on each axis."""
    for axis in range(len(pivot)):
        fill(values[:LANES], np.nan)
        size = 0
        for row in rows:
            # The median is the fallback for tied data, so skipping duplicates saves most of the sort.
            if not mask_equal(values, -bounds[row, len(pivot) + axis]):
                values[size] = -bounds[row, len(pivot) + axis]
                size += 1
        pivot[axis] = values[_sort_unique(values[:size]) // 2]


@jit_inline
def _sort_unique(values: Floats) -> int:
    """Sort and deduplicate in place; return the count. Shell sort, since numba's sort compiles slowly."""
    gap = len(values)
    while gap > 1:
        gap = max(1, gap * 5 // 11)
        for start in range(gap, len(values)):
            position, value = start, values[start]
            while position >= gap and values[position - gap] > value:
                values[position] = values[position - gap]
                position -= gap
            values[position] = value
    size = 1
    for position in range(1, len(values)):
        values[size] = values[position]
        size += values[position] != values[size - 1]
    return size
