"""The compiled form of `strategies.shared_top_down` under `MeetCorner` and `Centre`.

All classes share one partition. A node whose class hulls are pairwise disjoint is a leaf, with one group per class.
Any other node is split into the orthants of a pivot, which is chosen from the hull of the majority class and the
hull of the other classes. If that pivot separates nothing, the median is used.
"""

import numpy as np

from boxlattice._kernels.jit import Floats, Ints, jit_inline, jit_without_allocation, to_read_only
from boxlattice._kernels.partition.class_summary import (
    MAX_GREEDY_DEPTH,
    ClassSummary,
    allocate_class_summary,
    has_intersecting_hulls,
    summarize_classes,
)
from boxlattice._kernels.partition.node_stack import (
    MEET_CORNER,
    Node,
    NodeStack,
    choose_median,
    choose_pivot,
    create_stack,
    is_separating,
    pop_orthant,
    push_node,
)
from boxlattice._kernels.signed_bounds import copy, fill, join
from boxlattice._kernels.simd import LANES
from boxlattice._parallel import Job

_TERMS_PER_CALL = 2**25


def partition_shared(bounds: Floats, codes: Ints, support: Floats, pivot_kind: int, group_ids: Ints) -> Job:
    """Partition the boxes; `group_ids` gets one representative row per class and leaf."""
    (size, bound_count), class_count = bounds.shape, int(codes.max()) + 1
    classes = allocate_class_summary(class_count, bound_count)
    stack, rows = create_stack(size, 0, bound_count // 2), np.arange(size)
    pivot, median = np.empty((2, bound_count // 2))
    workspace = np.empty(bound_count), pivot, median, np.empty(size + LANES)
    codes, support = to_read_only(codes), to_read_only(support)
    while stack.size[0]:
        yield _process_nodes(stack, bounds, rows, codes, support, pivot_kind, classes, workspace, group_ids)


@jit_without_allocation
def _process_nodes(
    stack: NodeStack,
    bounds: Floats,
    rows: Ints,
    codes: Ints,
    support: Floats,
    pivot_kind: int,
    classes: ClassSummary,
    workspace: tuple[Floats, Floats, Floats, Floats],
    group_ids: Ints,
) -> int:
    """Process nodes until the budget is spent; return the number of granules assigned to groups."""
    other_hull, pivot, median, values = workspace
    emitted_count, budget = 0, _TERMS_PER_CALL // bounds.shape[1]
    while stack.size[0] and budget >= 0:
        node = pop_orthant(stack, bounds, rows, bounds, rows, True, pivot)
        members = rows[node.start : node.stop]
        budget -= len(members)
        present = classes.present[: summarize_classes(classes, bounds, codes, support, members, group_ids)]
        if has_intersecting_hulls(classes.hulls, present):
            majority = _find_majority_class(classes, present, other_hull)
            choose_pivot(pivot_kind, classes.hulls[majority], other_hull, pivot)
            is_deep = pivot_kind == MEET_CORNER and node.depth >= MAX_GREEDY_DEPTH
            if is_deep or not is_separating(bounds, members, pivot):
                choose_median(bounds, members, values, median)
                for axis in range(len(pivot)):
                    if is_deep and pivot[axis] > -np.inf:
                        pivot[axis] = median[axis]
                if not is_separating(bounds, members, pivot):
                    copy(median, pivot)
            if is_separating(bounds, members, pivot):
                push_node(stack, Node(node.start, node.stop, 0, 0, 0, node.depth + 1), pivot)
                continue
        emitted_count += len(members)
    return emitted_count


@jit_inline
def _find_majority_class(classes: ClassSummary, present: Ints, other_hull: Floats) -> int:
    """Return the class of maximum weight, with ties broken by hull; write the others' hull to `other_hull`."""
    majority: int = present[0]
    for code in present[1:]:
        weight, max_weight = classes.weights[code], classes.weights[majority]
        tied = abs(weight - max_weight) <= 1e-12 * max_weight
        hull, majority_hull = classes.hulls[code], classes.hulls[majority]
        if _is_lexicographically_less(hull, majority_hull) if tied else weight > max_weight:
            majority = code
    fill(other_hull, -np.inf)
    for code in present:
        if code != majority:
            join(classes.hulls[code], other_hull, other_hull)
    return majority


@jit_inline
def _is_lexicographically_less(a: Floats, b: Floats) -> bool:
    """Compare two boxes by the lower corner, then by the upper corner."""
    ndim = len(a) // 2
    for position in range(len(a)):
        bound = (position + ndim) % len(a)
        if a[bound] != b[bound]:
            return bool(a[bound] > b[bound]) == (bound >= ndim)
    return False
