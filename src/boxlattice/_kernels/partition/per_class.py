"""Top-down isolation of one class: the compiled form of `strategies.top_down` under `MeetCorner` and `Centre`.

If the hull of a node's own granules is disjoint from the hull of its other-class samples, the granules form one
group. Otherwise the node is split into the orthants of a pivot. If the pivot separates nothing, the fallbacks are,
in order: discard irrelevant samples, split at the median, and emit each granule as a group of its own.
"""

from typing import NamedTuple

import numpy as np

from boxlattice._kernels.jit import Floats, Ints, jit_inline, jit_without_allocation
from boxlattice._kernels.partition.node_stack import (
    MEET_CORNER,
    Node,
    NodeStack,
    choose_median,
    choose_pivot,
    compute_hull,
    create_stack,
    intersects,
    is_same_orthant,
    is_separating,
    pop_orthant,
    push_node,
)
from boxlattice._kernels.partition.segment_tree import (
    SegmentTree,
    allocate_segment_tree,
    split_boundary_points,
)
from boxlattice._kernels.signed_bounds import fill
from boxlattice._kernels.simd import LANES
from boxlattice._parallel import Job

# A node that is still this large at this depth is likely to need many more splits.
_SEGMENT_TREE_MIN_SIZE, _SEGMENT_TREE_MIN_DEPTH = 64, 6
_TERMS_PER_CALL = 2**25


class _Workspace(NamedTuple):
    own_hull: Floats
    other_hull: Floats
    pivot: Floats
    values: Floats
    trees: tuple[SegmentTree, SegmentTree]


def isolate_class(
    bounds: Floats,
    own: Ints,
    samples: Floats,
    others: Ints,
    pivot_kind: int,
    all_atomic: bool,
    group_ids: Ints,
) -> Job:
    """Group the granules at `own` so that they avoid the samples at `others`, and write `group_ids`."""
    bound_count = bounds.shape[1]
    trees = allocate_segment_tree(len(own), bound_count), allocate_segment_tree(len(others), bound_count)
    hulls = np.empty(bound_count), np.empty(bound_count)
    workspace = _Workspace(*hulls, np.empty(bound_count // 2), np.empty(len(own) + LANES), trees)
    stack, own, others = create_stack(len(own), len(others), bound_count // 2), own.copy(), others.copy()
    while stack.size[0]:
        yield _process_nodes(
            stack, bounds, own, samples, others, pivot_kind, all_atomic, workspace, group_ids
        )


@jit_without_allocation
def _process_nodes(
    stack: NodeStack,
    bounds: Floats,
    own: Ints,
    samples: Floats,
    others: Ints,
    pivot_kind: int,
    all_atomic: bool,
    workspace: _Workspace,
    group_ids: Ints,
) -> int:
    """Process nodes until the budget is spent; return the number of granules assigned to groups."""
    own_hull, other_hull, pivot = workspace.own_hull, workspace.other_hull, workspace.pivot
    emitted_count, budget = 0, _TERMS_PER_CALL // bounds.shape[1]
    while stack.size[0] and budget >= 0:
        node = pop_orthant(stack, bounds, own, samples, others, all_atomic, pivot)
        own_rows, other_rows = own[node.start : node.stop], others[node.others_start : node.others_stop]
        budget -= len(own_rows) + len(other_rows)
        is_one_group = True
        if len(own_rows) > 1 and len(other_rows) > 0:
            is_slow_node = node.depth >= _SEGMENT_TREE_MIN_DEPTH and len(own_rows) >= _SEGMENT_TREE_MIN_SIZE
            if is_slow_node and all_atomic and pivot_kind == MEET_CORNER:
                split_boundary_points(
                    stack, node, bounds, own_rows, samples, other_rows, workspace.trees, own_hull, pivot
                )
                budget -= 16 * (len(own_rows) + len(other_rows))
                continue
            compute_hull(bounds, own_rows, own_hull)
            if not all_atomic:  # Boxes can straddle a pivot, so `pop_orthant` kept too many others.
                kept_count = _filter_others(samples, other_rows, own_hull, bounds[own_rows[0]], pivot, True)
                other_rows = other_rows[:kept_count]
            compute_hull(samples, other_rows, other_hull)
            if intersects(own_hull, other_hull) and not _is_point(own_hull):
                if _split_node(stack, node, bounds, own_rows, samples, other_rows, pivot_kind, workspace):
                    continue
                is_one_group = False
        for row in own_rows:
            group_ids[row] = own_rows[0] if is_one_group else row
        emitted_count += len(own_rows)
    return emitted_count


@jit_inline
def _split_node(
    stack: NodeStack,
    node: Node,
    bounds: Floats,
    own: Ints,
    samples: Floats,
    others: Ints,
    pivot_kind: int,
    workspace: _Workspace,
) -> bool:
    """Push the node with a separating pivot or with fewer `others`; return False if neither is possible."""
    pivot, size, axis = workspace.pivot, len(others), 0
    choose_pivot(pivot_kind, workspace.own_hull, workspace.other_hull, pivot)
    if not is_separating(bounds, own, pivot):
        axis = len(pivot)
        size = _filter_others(samples, others, workspace.own_hull, bounds[own[0]], pivot, True)
        if size == len(others):
            size = _filter_others(samples, others, workspace.own_hull, bounds[own[0]], pivot, False)
        fill(pivot, -np.inf)
        if size == len(others):
            axis = 0
            choose_median(bounds, own, workspace.values, pivot)
            if not is_separating(bounds, own, pivot):
                return False
    start = node.others_start
    push_node(stack, Node(node.start, node.stop, start, start + size, axis, node.depth + 1), pivot)
    return True


@jit_inline
def _filter_others(
    samples: Floats, others: Ints, own_hull: Floats, member: Floats, pivot: Floats, keep_orthant: bool
) -> int:
    """Move to the front the `others` that intersect `own_hull` or, optionally, share `member`'s orthant."""
    kept_count = 0
    for position in range(len(others)):
        row = others[position]
        sample = samples[row]
        if (keep_orthant and is_same_orthant(sample, member, pivot)) or intersects(sample, own_hull):
            others[position], others[kept_count] = others[kept_count], row
            kept_count += 1
    return kept_count


@jit_inline
def _is_point(box: Floats) -> bool:
    axis, ndim = 0, len(box) // 2
    while axis < ndim and box[axis] == -box[ndim + axis]:
        axis += 1
    return axis == ndim
