"""An extremely randomized tree (Geurts et al., 2006), grown until each leaf has one class or one point.

Each node draws some features and, on each, evenly spaced thresholds with a random offset. It takes the split
that reduces the Gini impurity most. The random numbers are a hash of the seed and of the node's rows, so they
depend neither on the row order nor on the order in which nodes are visited. The plain definition is
`strategies.RandomSplit`.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boxlattice._kernels.jit import Floats, Ints, jit_inline, jit_without_allocation, to_read_only
from boxlattice._kernels.partition.split_score import compute_gini_score

#: A split replaces an earlier candidate only if it gains this fraction of the node's weight more.
GAIN_TOLERANCE = 1e-10
#: The minimum half range of a feature in a node, which keeps its inverse finite.
MIN_HALF_RANGE = 1e-300
_MAX_HASHED_COLUMNS = 64
_VALUES_PER_CALL = 2**24


class Partition(NamedTuple):
    """The leaves of a tree. Leaf indices are below the row count, and need not be consecutive."""

    leaf_indices: Ints  # (row,)
    gains: Floats  # (axis,): the weighted Gini impurity that the splits on each axis removed.
    has_split_bound: NDArray[np.bool_]  # (leaf, axis, side): whether a split bounds it from below, and above.

    @staticmethod
    def allocate(row_count: int, ndim: int) -> "Partition":
        """Create the partition of a tree without splits."""
        return Partition(np.zeros(row_count, np.int64), np.zeros(ndim), np.zeros((row_count, ndim, 2), bool))


class _Workspace(NamedTuple):
    columns: Floats  # (axis, row)
    codes: Ints
    weights: Floats
    row_hashes: Ints
    rows: Ints  # A node is a slice of this permutation.
    stops: Ints  # The stop of each node's slice, stored at its start.
    axes: Ints
    histogram: Floats  # (bin, class): the weight between two thresholds.
    class_totals: Floats  # (class,): the weight in the node.


def partition_randomly(
    points: Floats, codes: Ints, weights: Floats, feature_count: int, threshold_count: int, seed: int
) -> Partition:
    """Grow the tree, trying `threshold_count` thresholds on `feature_count` non-constant features per node."""
    (row_count, ndim), class_count, max_weight = points.shape, int(codes.max()) + 1, weights.max() or 1.0
    workspace = _Workspace(
        to_read_only(clip_to_finite(points).T),
        to_read_only(codes),
        to_read_only(weights / max_weight),
        hash_rows(points),
        rows=np.arange(row_count),
        stops=np.full(row_count, row_count),
        axes=np.arange(ndim),
        histogram=np.empty((threshold_count + 1, class_count)),
        class_totals=np.empty(class_count),
    )
    partition, start = Partition.allocate(row_count, ndim), 0
    while start < row_count:
        start = _split_nodes(workspace, partition, start, int(feature_count), int(seed) % 2**32)
    return partition._replace(gains=partition.gains * max_weight)


def clip_to_finite(points: Floats) -> Floats:
    """Copy `points`, replacing infinite coordinates by the largest floats."""
    return np.asarray(points.copy(order="F") if np.isfinite(points).all() else np.nan_to_num(points))


def hash_rows(points: Floats) -> Ints:
    """Compute a 32-bit hash of each row from the upper half of each float, which rounding rarely changes."""
    # On a wide table, hashing every column would take longer than growing the tree.
    points = points[:, :: math.ceil(points.shape[1] / _MAX_HASHED_COLUMNS) or 1]
    multipliers = _HASH_MULTIPLIERS[: points.shape[1]]
    return np.asarray(_mix_bits.py_func((points.view(np.int64) >> 32) @ multipliers))  # type: ignore[attr-defined]


@jit_inline
def _mix_bits(value: int) -> int:
    value = value & 0xFFFFFFFF
    value = ((value >> 16) ^ value) * 0x45D9F3B & 0xFFFFFFFF
    value = ((value >> 16) ^ value) * 0x45D9F3B & 0xFFFFFFFF
    return (value >> 16) ^ value


_HASH_MULTIPLIERS = _mix_bits.py_func(np.arange(1, _MAX_HASHED_COLUMNS + 1)) | 1  # type: ignore[attr-defined]


@jit_without_allocation
def draw_uniform(key: int, counter: int) -> float:
    """Return number `counter` of the pseudorandom sequence `key`, in [0, 1)."""
    return _mix_bits(key + counter * 0x9E3779B9) / 2**32


@jit_without_allocation
def _split_nodes(
    workspace: _Workspace, partition: Partition, start: int, feature_count: int, seed: int
) -> int:
    """Process a bounded number of nodes depth-first, and return the start of the next node."""
    row_budget = _VALUES_PER_CALL // len(workspace.axes)
    while start < len(workspace.rows) and row_budget >= 0:
        stop = workspace.stops[start]
        rows = workspace.rows[start:stop]
        row_budget -= len(rows)
        axis, threshold = -1, 0.0
        is_mixed, node_hash = _summarize_node(workspace, rows)
        if is_mixed:
            axis, threshold = _find_split(workspace, rows, feature_count, seed + node_hash, partition.gains)
        if axis >= 0:
            middle = start + _partition_rows(rows, workspace.columns[axis], threshold)
            workspace.stops[start], workspace.stops[middle] = middle, stop
            _record_split_bounds(partition.has_split_bound[start], partition.has_split_bound[middle], axis)
        else:
            for row in rows:
                partition.leaf_indices[row] = start
            start = stop
    return start


@jit_inline
def _summarize_node(workspace: _Workspace, rows: Ints) -> tuple[bool, int]:
    """Fill `class_totals`; return whether the node has several classes, and the sum of its row hashes."""
    is_mixed, node_hash = False, 0
    for code in range(len(workspace.class_totals)):
        workspace.class_totals[code] = 0
    for row in rows:
        workspace.class_totals[workspace.codes[row]] += workspace.weights[row]
        is_mixed |= workspace.codes[row] != workspace.codes[rows[0]]
        node_hash += workspace.row_hashes[row]
    return is_mixed, node_hash


@jit_inline
def _find_split(
    workspace: _Workspace, rows: Ints, feature_count: int, key: int, gains: Floats
) -> tuple[int, float]:
    """Return the axis and threshold of the best candidate, and add its gain; axis -1 if the rows are equal."""
    axes, best_gain, best_axis, best_threshold, tolerance = workspace.axes, -np.inf, -1, 0.0, 0.0
    for axis in range(len(axes)):
        axes[axis] = axis
    for total in workspace.class_totals:
        tolerance += GAIN_TOLERANCE * total
    for index in range(len(axes)):
        # One step of a Fisher-Yates shuffle.
        drawn = index + int(draw_uniform(key, 2 * index) * (len(axes) - index))
        axes[index], axes[drawn] = axes[drawn], axes[index]
        values, low, high = workspace.columns[axes[index]], np.inf, -np.inf
        for row in rows:
            low, high = min(low, values[row]), max(high, values[row])
        if low < high:
            offset = draw_uniform(key, 2 * index + 1)
            gain, threshold = _find_threshold(workspace, rows, values, low, high, offset, tolerance)
            if gain > best_gain + tolerance:
                best_gain, best_axis, best_threshold = gain, axes[index], threshold
            feature_count -= 1
            if not feature_count:
                break
    gains[best_axis] += max(best_gain, 0)
    return best_axis, best_threshold


@jit_inline
def _find_threshold(
    workspace: _Workspace,
    rows: Ints,
    values: Floats,
    low: float,
    high: float,
    offset: float,
    tolerance: float,
) -> tuple[float, float]:
    """Return the gain and the value of the best evenly spaced threshold in `(low, high]`."""
    histogram, count = workspace.histogram, min(len(workspace.histogram), len(rows)) - 1
    # Halves keep the range finite. The offset avoids 0 and 1, so that rounding cannot overflow the histogram.
    density, offset = count / max(high / 2 - low / 2, MIN_HALF_RANGE), 0.001 + 0.998 * offset
    for index in range(count + 1):
        for code in range(histogram.shape[1]):
            histogram[index, code] = 0
    for row in rows:
        index = int((values[row] / 2 - low / 2) * density + offset)
        histogram[index, workspace.codes[row]] += workspace.weights[row]
    best_gain, best_index = 0.0, 0
    for index in range(count):
        gain = _accumulate_gain(histogram, index, workspace.class_totals)
        if gain > best_gain + tolerance:
            best_gain, best_index = gain, index
    threshold = (low / 2 + (best_index + 1 - offset) / density) * 2
    return best_gain, threshold if low < threshold <= high else high


@jit_inline
def _accumulate_gain(histogram: Floats, index: int, class_totals: Floats) -> float:
    """Add bin `index` to the next bin, and return the gain of the split between the two."""
    left_weight = right_weight = left_squares = right_squares = node_squares = 0.0
    for code in range(len(class_totals)):
        left, right = histogram[index, code], max(class_totals[code] - histogram[index, code], 0)
        histogram[index + 1, code] += left
        left_weight, left_squares = left_weight + left, left_squares + left * left
        right_weight, right_squares = right_weight + right, right_squares + right * right
        node_squares += class_totals[code] * class_totals[code]
    score = compute_gini_score(left_squares, left_weight, right_squares, right_weight, 1e-300)
    return score - node_squares / max(left_weight + right_weight, 1e-300)


@jit_inline
def _partition_rows(rows: Ints, values: Floats, threshold: float) -> int:
    """Move the rows below `threshold` to the front (Lomuto's scheme), and return their count."""
    left_count = 0
    for index in range(len(rows)):
        row = rows[index]
        rows[index], rows[left_count] = rows[left_count], row
        left_count += values[row] < threshold
    return left_count


@jit_inline
def _record_split_bounds(left: NDArray[np.bool_], right: NDArray[np.bool_], split_axis: int) -> None:
    for axis in range(len(left)):
        right[axis, 0], right[axis, 1] = left[axis, 0], left[axis, 1]
    left[split_axis, 1] = right[split_axis, 0] = True
