"""The compiled form of `strategies.shared_top_down` under the `Gini` pivot: a CART-style partition.

A node is split at the axis-parallel threshold with the best Gini score, until the hulls of its classes are
pairwise disjoint. The rows are presorted once per axis. A node is the same range of each of these orders, and a
split partitions each stably, so no node is sorted again. Nodes are disjoint ranges, so threads can process
different subtrees.
"""

from typing import NamedTuple

import numpy as np

from boxlattice._kernels.jit import Floats, Ints, jit_inline, jit_without_allocation, to_read_only
from boxlattice._kernels.partition.class_summary import (
    MAX_GREEDY_DEPTH,
    ClassSummary,
    allocate_class_summary,
    has_intersecting_hulls,
    summarize_classes,
)
from boxlattice._kernels.partition.split_score import compute_gini_score
from boxlattice._kernels.signed_bounds import to_signed_bounds
from boxlattice._parallel import Job, run_jobs, thread_count

#: Splits whose scores differ by less than this fraction of the node's weight are tied.
GINI_TOLERANCE = 1e-10
_TERMS_PER_CALL = 2**23
# Below this many rows, starting threads takes longer than it saves.
_MIN_THREADED_SIZE = 10_000


class _TrainingData(NamedTuple):
    bounds: Floats
    columns: Floats  # (axis, row): the lower corners.
    codes: Ints
    weights: Floats
    orders: Ints  # (ndim + 1, position). The last order lists the node's rows: a constant axis's is stale.
    stops: Ints  # (position,): the end of the node that starts at this position.
    depths: Ints  # (position,): the depth of that node.


class _Workspace(NamedTuple):
    classes: ClassSummary
    left_weights: Floats  # (class,): the weight left of the threshold.
    scores: Floats  # (axis,): the score of the best split.
    rows: Ints


def partition_by_gini(lower: Floats, upper: Floats, codes: Ints, support: Floats, group_ids: Ints) -> Job:
    """Partition the boxes; `group_ids` gets one representative row per class and leaf."""
    size, columns = len(lower), lower.T.copy()
    data = _TrainingData(
        to_signed_bounds(lower, upper),
        columns,
        to_read_only(codes),
        support / (support.max() or 1),
        np.vstack((np.argsort(columns), np.arange(size))),
        np.full(size, size),
        np.zeros(size, np.int64),
    )
    class_count = int(codes.max()) + 1
    if thread_count.get() == 1 or size < _MIN_THREADED_SIZE:
        yield from _process_range(data, class_count, 0, size, 0, group_ids)
        return
    # Only the nodes that exceed one thread's share of the rows are split serially.
    for _ in _process_range(data, class_count, 0, size, size // thread_count.get(), group_ids):
        yield 0
    ranges, start = [], 0
    while start < size:
        ranges.append(range(start, start := int(data.stops[start])))
    ranges.sort(key=len, reverse=True)
    jobs = [_process_range(data, class_count, rows.start, rows.stop, 0, group_ids) for rows in ranges]
    run_jobs("isolate", jobs, size)


def _process_range(
    data: _TrainingData, class_count: int, start: int, end: int, max_skipped_size: int, group_ids: Ints
) -> Job:
    """Process the nodes from position `start` to `end`, except those of at most `max_skipped_size` rows."""
    ndim = len(data.columns)
    classes = allocate_class_summary(class_count, 2 * ndim)
    workspace = _Workspace(classes, np.empty(class_count), np.empty(ndim), np.empty(end - start, np.int64))
    while start < end:
        next_start = _process_nodes(data, workspace, start, end, max_skipped_size, group_ids)
        yield next_start - start
        start = next_start


@jit_without_allocation
def _process_nodes(
    data: _TrainingData, workspace: _Workspace, start: int, end: int, max_skipped_size: int, group_ids: Ints
) -> int:
    """Process nodes from left to right until the budget is spent; return the start of the next node."""
    budget, stops = _TERMS_PER_CALL // len(data.columns), data.stops
    while start < end and budget >= 0:
        stop = stops[start]
        if stop - start <= max_skipped_size:
            start = stop
            continue
        budget -= stop - start
        rows, classes = data.orders[-1, start:stop], workspace.classes
        present_count = summarize_classes(classes, data.bounds, data.codes, data.weights, rows, group_ids)
        present = classes.present[:present_count]
        needs_split = has_intersecting_hulls(classes.hulls, present)
        middle = _split_node(data, workspace, present, start, stop) if needs_split else stop
        if middle < stop:
            stops[start], stops[middle] = middle, stop
            data.depths[start] = data.depths[middle] = data.depths[start] + 1
        else:
            start = stop
    return start


@jit_inline
def _split_node(data: _TrainingData, workspace: _Workspace, present: Ints, start: int, stop: int) -> int:
    """Apply the first of the best splits; return the start of the right child, or `stop` if there is none."""
    best, total = -1.0, 0.0
    for axis in range(len(data.columns)):
        workspace.scores[axis] = _scan_axis(data, workspace, present, axis, start, stop, np.inf)[0]
        best = max(best, workspace.scores[axis])
    if best < 0:
        return stop
    for code in present:
        total += workspace.classes.weights[code]
    axis, target_score = 0, max(best - GINI_TOLERANCE * total, 0.0)
    while workspace.scores[axis] < target_score:
        axis += 1
    if data.depths[start] < MAX_GREEDY_DEPTH:
        middle = _scan_axis(data, workspace, present, axis, start, stop, target_score)[1]
    else:
        middle = start + _find_median_position(
            data.columns[axis], data.orders[axis, start:stop], workspace.rows
        )
    pivot = data.columns[axis, data.orders[axis, middle]]
    for other in range(len(data.orders)):
        if other == len(data.columns) or workspace.scores[other] >= 0:
            _partition_stably(data.orders[other, start:stop], data.columns[axis], pivot, workspace.rows)
    return middle


@jit_inline
def _scan_axis(
    data: _TrainingData,
    workspace: _Workspace,
    present: Ints,
    axis: int,
    start: int,
    stop: int,
    target_score: float,
) -> tuple[float, int]:
    """Return the best score on `axis` (-1 if constant), or the first to reach `target_score` and its position."""
    values, order = data.columns[axis], data.orders[axis]
    class_weights, left_weights = workspace.classes.weights, workspace.left_weights
    best, left, right, left_squares, right_squares = -1.0, 0.0, 0.0, 0.0, 0.0
    for code in present:
        left_weights[code] = 0.0
        right += class_weights[code]
        right_squares += class_weights[code] * class_weights[code]
    # The running right weight can cancel to a rounding error, which must not be a divisor.
    min_weight = GINI_TOLERANCE * right + 1e-300
    for position in range(start + 1, stop if values[order[start]] < values[order[stop - 1]] else start):
        row = order[position - 1]
        code, weight = data.codes[row], data.weights[row]
        left_squares += weight * (2 * left_weights[code] + weight)
        left_weights[code] += weight
        right_squares -= weight * (2 * (class_weights[code] - left_weights[code]) + weight)
        left, right = left + weight, right - weight
        if values[row] < values[order[position]]:
            best = max(best, compute_gini_score(left_squares, left, right_squares, right, min_weight))
            if best >= target_score:
                return best, position
    return best, stop


@jit_inline
def _find_median_position(values: Floats, order: Ints, run_starts: Ints) -> int:
    """Return the first position in the sorted `order` of the upper median of its distinct values."""
    run_count = 1
    for position in range(1, len(order)):
        run_starts[run_count] = position
        run_count += values[order[position - 1]] < values[order[position]]
    return int(run_starts[run_count // 2])


@jit_inline
def _partition_stably(rows: Ints, values: Floats, pivot: float, scratch: Ints) -> None:
    left = right = 0
    # Writing to both sides is faster than an unpredictable branch.
    for row in rows:
        rows[left] = scratch[right] = row
        is_left = values[row] < pivot
        left, right = left + is_left, right + 1 - is_left
    for position in range(right):
        rows[left + position] = scratch[position]
