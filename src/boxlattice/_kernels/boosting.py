"""Boxes on one-byte bins: find boxes that separate gradients, and sum over the rows that a box contains.

`bins` is an `(axis, row)` table, padded to a multiple of 64 rows. A box is a row of *bounds*. The bound
`512 * axis + 2 * threshold + is_upper` requires `bin < threshold` if `is_upper`, and `bin >= threshold` otherwise,
so the bound 0 always holds and serves as padding. A row's *derivatives* are its gradients, then its Hessians.

`find_boxes` keeps both sides of each split, which gives a partition. `fit_single_boxes` keeps one side.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numpy.typing import NDArray

from boxlattice._kernels.jit import Floats, Ints, jit_inline, jit_without_allocation
from boxlattice._kernels.simd import LANES, _define_intrinsic, find_first_bit

Bins: TypeAlias = NDArray[np.uint8]
Float32Array: TypeAlias = NDArray[np.float32]
Derivatives: TypeAlias = Float32Array | Floats

BIN_COUNT = 256
BOUNDS_PER_AXIS = 2 * BIN_COUNT
#: A large node tries more thresholds, up to one for this many rows, so that it can locate a sharp boundary.
_ROWS_PER_THRESHOLD = 8
MAX_NEWTON_STEP = 4.0
#: The gain that each bound of a single box after the first must add, in samples.
_MIN_BOUND_GAIN = 0.5
#: A single box's gradient is reduced by this many standard deviations, which drops boxes that fit noise.
_NOISE_THRESHOLD = 1.2


class SearchWorkspace(NamedTuple):
    """The settings and buffers of the search for splits."""

    #: The number of non-constant axes that each split tries.
    axis_count: int
    #: Each split tries the thresholds that are at most `2 ** stride_bits` bins apart, from a random offset.
    stride_bits: int
    regularization: float
    #: A permutation of the axes, which each split reshuffles in part.
    axes: Ints
    #: The `(cell, derivative)` sums and the row count of each cell; all 0 between uses.
    histogram: Floats
    counts: Ints
    #: The sums of the derivatives in a node, and below a threshold.
    totals: Floats
    partial_sums: Floats
    #: The start and stop in `rows`, and the number of bounds, of each box.
    nodes: Ints
    #: The summed gains of the splits on each axis.
    gains: Floats


class SoftmaxState(NamedTuple):
    """The rows' current class scores in `fit_single_boxes`, and its buffers."""

    codes: Ints
    weights: Floats
    #: The `(class, row)` exponentials of the scores, and their sum for each row.
    odds: Floats
    total_odds: Floats
    #: The `(row, derivative)` table for the current class, and the rows inside the current box.
    derivatives: Floats
    rows: Ints


class SingleBoxRounds(NamedTuple):
    """The inputs and outputs of `fit_single_boxes`."""

    learning_rate: float
    #: Each round searches on `search_count` consecutive `shuffled_rows`, at an offset given by its seed.
    shuffled_rows: Ints
    search_count: int
    #: Each round's positive seed and class.
    seeds: Ints
    codes: Ints
    #: The outputs, initially 0: each round's box and score.
    bounds: Ints
    scores: Floats


def allocate_workspace(
    axis_count: int,
    output_count: int,
    regularization: float,
    *,
    feature_fraction: float,
    threshold_count: int = 16,
    max_boxes: int = 1,
) -> SearchWorkspace:
    """Create the workspace for bins of `axis_count` axes and the derivatives of `output_count` outputs."""
    return SearchWorkspace(
        axis_count=math.ceil(feature_fraction * axis_count),
        stride_bits=int(math.log2(BIN_COUNT / threshold_count)),
        regularization=float(regularization),
        axes=np.arange(axis_count),
        histogram=np.zeros((BIN_COUNT + 1, 2 * output_count)),
        counts=np.zeros(BIN_COUNT + 1, np.int64),
        totals=np.zeros((1, 2 * output_count)),
        partial_sums=np.zeros(2 * output_count),
        nodes=np.zeros((max_boxes, 3), np.int64),
        gains=np.zeros(axis_count),
    )


def _emit_mask_at_least(builder: Any, vector: Any, value: Any) -> Any:
    index = ir.IntType(LANES)
    first_lane = builder.insert_element(ir.Constant(vector.type, None), value, index(0))
    copies = builder.shuffle_vector(
        first_lane, first_lane, ir.Constant(ir.VectorType(ir.IntType(32), LANES), None)
    )
    return builder.bitcast(builder.icmp_unsigned(">=", vector, copies), index)


_mask_at_least: Callable[[Bins, np.uint8], int] = _define_intrinsic(types.int64, _emit_mask_at_least, 2)


@jit_inline
def _mask_contained(bins: Bins, start: int, row_count: int, bounds: Ints) -> int:
    """Return the mask of the rows from `start` to `start + 64` that satisfy all `bounds`."""
    mask = -1 if row_count - start >= LANES else (1 << (row_count - start)) - 1
    for slot in range(len(bounds)):
        bound = bounds[slot]
        mask &= _mask_at_least(bins[np.uint64(bound >> 9), start:], np.uint8(bound >> 1)) ^ -(bound & 1)
    return mask


@jit_without_allocation
def add_box_scores(bins: Bins, bounds: Ints, box_scores: Float32Array, row_scores: Float32Array) -> None:
    """Add the scores of each box to those of each row that it contains."""
    output_count = np.uint64(box_scores.shape[1])
    for start in range(0, len(row_scores), LANES):
        for box in range(len(bounds)):
            mask = _mask_contained(bins, start, len(row_scores), bounds[box])
            while mask:
                row = np.uint64(start + find_first_bit(mask))
                mask &= mask - 1
                if output_count == 1:
                    row_scores[row, 0] += box_scores[box, 0]
                    continue
                for output in range(output_count):
                    row_scores[row, output] += box_scores[box, output]


@jit_without_allocation
def sum_derivatives(bins: Bins, bounds: Ints, derivatives: Float32Array, sums: Floats) -> None:
    """Add the derivatives of each row to the `sums` of each box that contains it."""
    for start in range(0, len(derivatives), LANES):
        for box in range(len(bounds)):
            mask = _mask_contained(bins, start, len(derivatives), bounds[box])
            while mask:
                _add_row(sums, box, derivatives, start + find_first_bit(mask))
                mask &= mask - 1


@jit_inline
def _add_row(sums: Floats, target: int, derivatives: Derivatives, source: int) -> None:
    # Unsigned indices need no test for a negative value, and two classes need no loop.
    cell, row = np.uint64(target), np.uint64(source)
    if derivatives.shape[1] == 2:
        sums[cell, 0] += derivatives[row, 0]
        sums[cell, 1] += derivatives[row, 1]
    else:
        for index in range(np.uint64(derivatives.shape[1])):
            sums[cell, index] += derivatives[row, index]


@jit_inline
def _score_split(
    totals: Floats, below: Floats, regularization: float, is_one_sided: bool
) -> tuple[float, int]:
    """Return twice the decrease of the loss by a Newton step on each side, and 0.

    If `is_one_sided`, only the side with the best positive step counts, and 1 means that it is the lower one.
    """
    if is_one_sided:
        low_score = -below[0] * abs(below[0]) / (below[1] + regularization)
        remainder = totals[0] - below[0]
        high_score = -remainder * abs(remainder) / (totals[1] - below[1] + regularization)
        return max(low_score, high_score), int(low_score > high_score)
    output_count, score = np.uint64(len(totals) // 2), 0.0
    for output in range(output_count):
        gradient, hessian = below[output], below[output_count + output]
        low, high = hessian + regularization, totals[output_count + output] - hessian + regularization
        score += (gradient**2 * high + (totals[output] - gradient) ** 2 * low) / (low * high)
    return score, 0


@jit_inline
def _search_axis(
    column: Bins,
    derivatives: Derivatives,
    rows: Ints,
    seed: int,
    workspace: SearchWorkspace,
    is_one_sided: bool,
) -> tuple[float, int]:
    """Return the best score and its bound on axis 0, which is 0 if all rows are in one cell."""
    histogram, counts, below = workspace.histogram, workspace.counts, workspace.partial_sums
    bits = workspace.stride_bits
    while bits and len(rows) >= _ROWS_PER_THRESHOLD * (BIN_COUNT >> (bits - 1)):
        bits -= 1
    offset = seed & ((1 << bits) - 1)
    for index in range(len(rows)):
        cell = (column[np.uint64(rows[index])] + offset) >> bits
        counts[np.uint64(cell)] = 1
        _add_row(histogram, cell, derivatives, rows[index])
    for index in range(len(below)):
        below[index] = 0
    best_score, best_bound, previous = -np.inf, 0, -1
    for cell in range(((BIN_COUNT - 1 + offset) >> bits) + 1):
        if not counts[cell]:
            continue
        if previous >= 0:
            score, is_upper = _score_split(workspace.totals[0], below, workspace.regularization, is_one_sided)
            if score > best_score:
                threshold = ((previous + 1 + cell) << bits) // 2 - offset
                best_score, best_bound = score, 2 * threshold + is_upper
        for index in range(len(below)):
            below[index] += histogram[cell, index]
            histogram[cell, index] = 0
        counts[cell], previous = 0, cell
    return best_score, best_bound


@jit_inline
def _partition_rows(bins: Bins, rows: Ints, bound: int) -> int:
    """Move the rows that satisfy `bound` to the front, without branches, and return their number."""
    column, threshold, is_upper, count = bins[bound >> 9], (bound >> 1) % BIN_COUNT, bound & 1, np.uint64(0)
    for index in range(len(rows)):
        row = rows[index]
        rows[index], rows[count] = rows[count], row
        count += np.uint64((column[np.uint64(row)] < threshold) == is_upper)
    return np.int64(count)  # type: ignore[return-value]


@jit_inline
def _find_split(
    bins: Bins,
    derivatives: Derivatives,
    rows: Ints,
    seed: int,
    workspace: SearchWorkspace,
    min_gain: float,
    is_one_sided: bool,
) -> int:
    """Return a bound of the best split and record its gain, or return 0 if none exceeds `min_gain`.

    It is the bound of the better side if `is_one_sided`, and otherwise the lower bound of the upper side.
    """
    axes, totals = workspace.axes, workspace.totals
    for index in range(totals.shape[1]):
        totals[0, index] = 0
    for index in range(len(rows)):
        _add_row(totals, 0, derivatives, rows[index])
    hessian = 0.0
    for index in range(totals.shape[1] // 2, totals.shape[1]):
        hessian += totals[0, index]
    if hessian < workspace.regularization and not is_one_sided:  # The rows are few or already fitted.
        return 0
    unsplit_score = _score_split(totals[0], totals[0], workspace.regularization, is_one_sided)[0]
    best_score, best_bound, remaining = unsplit_score + min_gain, 0, workspace.axis_count
    for index in range(len(axes)):
        seed = seed * 48271 % 2147483647  # The MINSTD generator.
        drawn = index + (seed >> 8) % (len(axes) - index)
        axes[index], axes[drawn] = axes[drawn], axes[index]
        score, bound = _search_axis(bins[axes[index]], derivatives, rows, seed, workspace, is_one_sided)
        if score > best_score:
            best_score, best_bound = score, BOUNDS_PER_AXIS * axes[index] + bound
        remaining -= bound > 0
        if not remaining:
            break
    if best_bound:
        workspace.gains[best_bound >> 9] += best_score - unsplit_score
    return best_bound


@jit_without_allocation
def find_boxes(
    bins: Bins, derivatives: Float32Array, rows: Ints, seeds: Ints, workspace: SearchWorkspace, bounds: Ints
) -> int:
    """Partition the space into boxes by greedy splits of `rows`, and return the number of boxes.

    `bounds` is all 0, of shape `(2 ** max_bounds, max_bounds)`. `seeds` has one positive integer per box.
    """
    nodes, box, box_count = workspace.nodes, 0, 1
    nodes[0, 0], nodes[0, 1], nodes[0, 2] = 0, len(rows), 0
    while box < box_count:
        start, stop, depth = nodes[box, 0], nodes[box, 1], nodes[box, 2]
        bound = 0
        if depth < bounds.shape[1] and stop - start > 1:
            seed = seeds[box_count - 1] + box
            bound = _find_split(bins, derivatives, rows[start:stop], seed, workspace, 1e-6, False)
        if not bound:
            box += 1
            continue
        middle = start + _partition_rows(bins, rows[start:stop], bound + 1)
        for slot in range(depth):
            bounds[box_count, slot] = bounds[box, slot]
        bounds[box, depth], bounds[box_count, depth] = bound + 1, bound
        nodes[box, 1], nodes[box, 2] = middle, depth + 1
        nodes[box_count, 0], nodes[box_count, 1], nodes[box_count, 2] = middle, stop, depth + 1
        box_count += 1
    return box_count


@jit_without_allocation
def fit_single_boxes(
    bins: Bins,
    state: SoftmaxState,
    rounds: SingleBoxRounds,
    workspace: SearchWorkspace,
    start: int,
    stop: int,
) -> None:
    """Run the rounds `start:stop`. Each grows one box greedily, and adds its score to one class."""
    for index in range(start, stop):
        code, seed, bounds = rounds.codes[index], rounds.seeds[index], rounds.bounds[index]
        count = rounds.search_count
        offset = seed % (len(rounds.shuffled_rows) - count)
        for position in range(count):
            row = state.rows[position] = rounds.shuffled_rows[offset + position]
            state.derivatives[row, 0], state.derivatives[row, 1] = _compute_derivatives(state, code, row)
        for slot in range(len(bounds)):
            rows, min_gain = state.rows[:count], _MIN_BOUND_GAIN if slot else 1e-6
            bounds[slot] = _find_split(bins, state.derivatives, rows, seed + slot, workspace, min_gain, True)
            if not bounds[slot]:
                break
            count = _partition_rows(bins, rows, bounds[slot])
        rows = state.rows[: _find_contained_rows(bins, bounds, state.rows)]
        rounds.scores[index] = _take_step(state, code, rows, rounds.learning_rate, workspace.regularization)


@jit_inline
def _compute_derivatives(state: SoftmaxState, code: int, row: int) -> tuple[float, float]:
    probability, weight = state.odds[code, row] / state.total_odds[row], state.weights[row]
    return weight * (probability - (state.codes[row] == code)), weight * probability * (1 - probability)


@jit_inline
def _find_contained_rows(bins: Bins, bounds: Ints, rows: Ints) -> int:
    """Write the indices below `len(rows)` that satisfy `bounds` to the front of `rows`; return their number."""
    count = 0
    for start in range(0, len(rows), LANES):
        mask = _mask_contained(bins, start, len(rows), bounds)
        while mask:
            rows[count] = start + find_first_bit(mask)
            count, mask = count + 1, mask & (mask - 1)
    return count


@jit_inline
def _take_step(
    state: SoftmaxState, code: int, rows: Ints, learning_rate: float, regularization: float
) -> float:
    """Add a damped Newton step to the score of class `code` in `rows`, and return it. It is never negative."""
    total_gradient, total_hessian = 0.0, 0.0
    for row in rows:
        gradient, hessian = _compute_derivatives(state, code, row)
        total_gradient, total_hessian = total_gradient + gradient, total_hessian + hessian
    total_gradient += _NOISE_THRESHOLD * np.sqrt(max(total_hessian, 0.0))
    score = learning_rate * min(max(-total_gradient / (total_hessian + regularization), 0.0), MAX_NEWTON_STEP)
    growth = np.expm1(score)
    for row in rows:
        state.total_odds[row] += growth * state.odds[code, row]
        state.odds[code, row] += growth * state.odds[code, row]
    return score
