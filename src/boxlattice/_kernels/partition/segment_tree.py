"""Repeated `MeetCorner` splits of a node of points, accelerated by a segment tree.

Where classes overlap, each such split removes only a few points from the boundary of a node, so recomputing the
hulls after each takes quadratic time. Here the points are the leaves of a segment tree whose inner nodes store
hulls. The root is the hull of the remaining points, and removing a point outside a box takes logarithmic time.
"""

from typing import NamedTuple

import numpy as np

from boxlattice._kernels.jit import Floats, Ints, jit_inline
from boxlattice._kernels.partition.node_stack import (
    MEET_CORNER,
    Node,
    NodeStack,
    choose_pivot,
    find_meet_corner,
    intersects,
    push_node,
)
from boxlattice._kernels.signed_bounds import copy, fill, is_inside, join, select_min

_MAX_POINTS_PER_CALL = 200_000


class SegmentTree(NamedTuple):
    """An implicit binary tree of n points: node k has children 2k and 2k + 1, and the leaves start at n."""

    hulls: Floats
    rows: Ints
    queue: Ints


def allocate_segment_tree(size: int, bound_count: int) -> SegmentTree:
    return SegmentTree(
        np.empty((2 * size, bound_count)), np.empty(size, np.int64), np.empty(2 * size, np.int64)
    )


@jit_inline
def _build_tree(tree: SegmentTree, bounds: Floats, rows: Ints) -> None:
    for leaf in range(len(rows)):
        tree.rows[leaf] = rows[leaf]
        copy(bounds[rows[leaf]], tree.hulls[len(rows) + leaf])
    for node in range(len(rows) - 1, 0, -1):
        join(tree.hulls[2 * node], tree.hulls[2 * node + 1], tree.hulls[node])


@jit_inline
def _remove_outside_points(tree: SegmentTree, kept_box: Floats, rows: Ints, removed_count: int) -> int:
    """Move the points outside `kept_box` to `rows[removed_count:]`; return the new `removed_count`."""
    tree.queue[0] = 1
    queue_start, queue_stop = 0, int(not is_inside(tree.hulls[1], kept_box))
    while queue_start < queue_stop:
        node = tree.queue[queue_start]
        queue_start += 1
        if node >= len(rows):
            rows[removed_count] = tree.rows[node - len(rows)]
            removed_count += 1
            fill(tree.hulls[node], -np.inf)
            continue
        for child in range(2 * node, 2 * node + 2):
            tree.queue[queue_stop] = child
            queue_stop += not is_inside(tree.hulls[child], kept_box)
    for position in range(queue_stop - 1, -1, -1):
        node = tree.queue[position]
        if node < len(rows):
            join(tree.hulls[2 * node], tree.hulls[2 * node + 1], tree.hulls[node])
    return removed_count


@jit_inline
def _collect_remaining_rows(tree: SegmentTree, rows: Ints, removed_count: int) -> None:
    for leaf in range(len(rows)):
        if tree.hulls[len(rows) + leaf, 0] > -np.inf:
            rows[removed_count] = tree.rows[leaf]
            removed_count += 1


@jit_inline
def split_boundary_points(
    stack: NodeStack,
    node: Node,
    bounds: Floats,
    own: Ints,
    samples: Floats,
    others: Ints,
    trees: tuple[SegmentTree, SegmentTree],
    kept_box: Floats,
    pivot: Floats,
) -> None:
    """Split off boundary points, until about half are removed; push each part, then the remainder."""
    _build_tree(trees[0], bounds, own)
    _build_tree(trees[1], samples, others)
    own_hull, other_hull = trees[0].hulls[1], trees[1].hulls[1]
    removed_count = others_removed_count = 0
    max_removed_count = min(_MAX_POINTS_PER_CALL, (len(own) + len(others)) // 2)
    while removed_count + others_removed_count < max_removed_count and intersects(own_hull, other_hull):
        corner = find_meet_corner(own_hull, other_hull)
        if corner < 0 and is_inside(other_hull, own_hull):
            break
        choose_pivot(MEET_CORNER, own_hull, other_hull, pivot)
        for bound in range(len(kept_box)):
            is_split_bound = corner < 0 or corner <= bound < corner + len(pivot)
            kept_box[bound] = select_min(own_hull[bound], other_hull[bound]) if is_split_bound else np.inf
        start, others_start = node.start + removed_count, node.others_start + others_removed_count
        removed_count = _remove_outside_points(trees[0], kept_box, own, removed_count)
        others_removed_count = _remove_outside_points(trees[1], kept_box, others, others_removed_count)
        stop, others_stop = node.start + removed_count, node.others_start + others_removed_count
        push_node(stack, Node(start, stop, others_start, others_stop, 0, 0), pivot)
    _collect_remaining_rows(trees[0], own, removed_count)
    _collect_remaining_rows(trees[1], others, others_removed_count)
    depth = node.depth if removed_count + others_removed_count >= max_removed_count else 0
    start, others_start = node.start + removed_count, node.others_start + others_removed_count
    push_node(stack, Node(start, node.stop, others_start, node.others_stop, len(pivot), depth), pivot)
