"""Coordinate descent on the bounds of one rule, with all other rules fixed.

A rule is a row of signed bounds, as in `_kernels.signed_bounds`. `values[bound_index, sample_index]` is the
sample's coordinate with the sign of that bound, so the distance from a sample to a rule is the sum of
`max(value - bound, 0)` over the bounds. The loss is the weighted `compute_soft_error` plus a price for each
finite bound.
"""

from typing import Any, NamedTuple, TypeVar

import numpy as np
from numba import types
from numba.extending import intrinsic

from boxlattice._kernels.excess import compute_bound_excess
from boxlattice._kernels.jit import Floats, Ints, jit_inline, jit_without_allocation
from boxlattice._kernels.signed_bounds import select_max, select_min
from boxlattice._kernels.simd import LANES, count_blocks, find_first_bit, mask_less

#: The candidates for a bound exclude these weighted fractions of the samples that the rule can classify correctly.
EXCLUDED_FRACTIONS = np.array([0, 0.004, 0.01, 0.02, 0.04, 0.07, 0.11, 0.17, 0.25, 0.36])
#: Distances and losses that differ by less are equal.
TOLERANCE = 1e-9
#: The rows of a `context`, which holds for each sample what determines how one rule affects its loss. The rules of
#: the sample's class form one side, and all others the other side. `SAME_SIDE` is the distance to the nearest other
#: rule on this rule's side. `SIGNED_WEIGHT` is the sample's weight, negated if the rule has another class.
SAME_SIDE, OTHER_SIDE, SIGNED_WEIGHT = range(3)
# The further rows of `Workspace.active`. The residual is the distance to the rule without the current bound.
_VALUE, _RESIDUAL, _OPEN_ERROR, _CUMULATIVE_WEIGHT = range(3, 7)
_KEPT, _OPENED = -1, -2
_Distance = TypeVar("_Distance", float, Floats)


class SortedValues(NamedTuple):
    """Arrays of shape `(bound_count, sample_count)`."""

    values: Floats
    #: The sample indices by descending value, and the inverse permutations.
    orders: Ints
    ranks: Ints


class Workspace(NamedTuple):
    """Buffers for the active samples of a bound: those whose loss depends on it."""

    active: Floats
    active_indices: Ints
    #: For each sample, a number that is negative if it is active. Padded with zeros to whole vectors.
    margins: Floats
    #: A bit set of the ranks of the active samples; zero between uses.
    rank_masks: Ints


def sort_values(values: Floats) -> SortedValues:
    """Sort the rows of `values`, whose second half is the negated first half."""
    ascending = np.argsort(values[: len(values) // 2])
    ranks = np.empty_like(ascending)
    np.put_along_axis(ranks, ascending, np.arange(values.shape[1]), 1)
    orders = np.vstack((ascending[:, ::-1], ascending))
    return SortedValues(values, orders, np.vstack((values.shape[1] - 1 - ranks, ranks)))


def create_workspace(sample_count: int) -> Workspace:
    """Allocate the buffers of `optimize_bounds`."""
    block_count = count_blocks(sample_count)
    return Workspace(
        np.empty((7, sample_count)),
        np.empty(sample_count, np.int64),
        np.zeros(block_count * LANES),
        np.zeros(block_count, np.int64),
    )


def compute_soft_error(correct: _Distance, incorrect: _Distance, softness: float) -> _Distance:
    """Smooth the 0-1 loss, shifted to (-1/2, 1/2), given the distances to the nearest correct and incorrect rule."""
    return 0.5 * (correct - incorrect) / (0.2 * (correct + incorrect) + softness + abs(correct - incorrect))


_compute_soft_error = jit_inline(compute_soft_error)


@intrinsic  # type: ignore[untyped-decorator, unused-ignore]
def _add_reassociating(_: Any, total: Any, term: Any) -> Any:
    """Add two floats, and allow LLVM to reorder the sum, which vectorizes a reduction."""
    return types.float64(total, term), lambda _, builder, __, terms: builder.fadd(*terms, flags=["reassoc"])


add_reassociating: Any = _add_reassociating


@jit_without_allocation
def compute_rule_gain(distances: Floats, context: Floats, softness: float) -> float:
    """Return the decrease in weighted soft error from adding a rule at these `distances` from the samples."""
    gain, same_side, other_side, weights = (
        0.0,
        context[SAME_SIDE],
        context[OTHER_SIDE],
        context[SIGNED_WEIGHT],
    )
    for row in range(len(distances)):
        without_rule = _compute_soft_error(same_side[row], other_side[row], softness)
        with_rule = _compute_soft_error(select_min(distances[row], same_side[row]), other_side[row], softness)
        gain = add_reassociating(gain, weights[row] * (without_rule - with_rule))
    return gain


@jit_without_allocation
def optimize_bounds(
    samples: SortedValues,
    original_values: Floats,
    rule: Floats,
    distances: Floats,
    context: Floats,
    price: float,
    softness: float,
    can_add_bounds: bool,
    workspace: Workspace,
) -> bool:
    """Set each bound in turn to its best candidate; return whether any changed.

    `rule[0]` holds the bounds in the units of `samples.values`, and `rule[1]` in those of `original_values`. Both are
    updated in place, as are the `distances` to the rule. Infinite bounds are skipped unless `can_add_bounds`.
    """
    bounds, has_changed = rule[0], False
    for index in range(len(bounds)):
        old, values = bounds[index], samples.values[index]
        if old == np.inf and not can_add_bounds:
            continue
        _mark_active_samples(values, samples.ranks[index], old, distances, context[SAME_SIDE], workspace)
        count = _gather_active_samples(values, samples.orders[index], old, distances, context, workspace)
        min_bound = -bounds[(index + len(bounds) // 2) % len(bounds)]
        move = _find_best_move(workspace.active, count, old, min_bound, price, softness)
        if move == _KEPT or (move == _OPENED and old == np.inf):
            continue
        row, has_changed = workspace.active_indices[max(move, 0)], True
        bounds[index] = new = np.inf if move == _OPENED else values[row]
        rule[1, index] = np.inf if move == _OPENED else original_values[index, row]
        for row in range(len(distances)):
            change = compute_bound_excess(values[row], new) - compute_bound_excess(values[row], old)
            distances[row] = select_max(distances[row] + change, 0.0)
    return has_changed


@jit_inline
def _mark_active_samples(
    values: Floats, ranks: Ints, bound: float, distances: Floats, same_side: Floats, workspace: Workspace
) -> None:
    """Set the bits of the samples for which the rule, without `bound`, is the nearest on its side."""
    margins, rank_masks = workspace.margins, workspace.rank_masks
    for row in range(len(values)):
        margins[row] = distances[row] - compute_bound_excess(values[row], bound) - same_side[row]
    for block in range(len(rank_masks)):
        mask = mask_less(margins[block * LANES :], -TOLERANCE)
        while mask:
            rank = ranks[np.uint64(block * LANES + find_first_bit(mask))]
            rank_masks[np.uint64(rank >> 6)] |= 1 << (rank & 63)
            mask &= mask - 1


@jit_inline
def _gather_active_samples(
    values: Floats, order: Ints, bound: float, distances: Floats, context: Floats, workspace: Workspace
) -> int:
    """Copy the marked samples by descending value, and clear the marks; return their count."""
    active, count, total_weight = workspace.active, 0, 0.0
    for block in range(len(workspace.rank_masks)):
        mask, workspace.rank_masks[block] = workspace.rank_masks[block], 0
        while mask:
            # An unsigned index skips the check for negative values.
            row, index = np.uint64(order[np.uint64(block * LANES + find_first_bit(mask))]), np.uint64(count)
            residual = select_max(distances[row] - compute_bound_excess(values[row], bound), 0.0)
            other_side, weight = context[OTHER_SIDE, row], context[SIGNED_WEIGHT, row]
            # The weight of the samples that the rule classifies correctly with the bound open.
            total_weight += select_max(weight, 0.0) * (residual <= other_side + TOLERANCE)
            active[SAME_SIDE, index], active[OTHER_SIDE, index] = context[SAME_SIDE, row], other_side
            active[SIGNED_WEIGHT, index], active[_CUMULATIVE_WEIGHT, index] = weight, total_weight
            active[_VALUE, index], active[_RESIDUAL, index] = values[row], residual
            workspace.active_indices[index] = row
            mask, count = mask & (mask - 1), count + 1
    return count


@jit_inline
def _find_best_move(
    active: Floats, count: int, bound: float, min_bound: float, price: float, softness: float
) -> int:
    """Compare the open bound, the current bound and the quantile candidates; a tie goes to the earlier one.

    Return `_OPENED`, `_KEPT` or the index of the active sample whose value is the best bound.
    """
    values, cumulative_weights = active[_VALUE], active[_CUMULATIVE_WEIGHT]
    for index in range(count):
        active[_OPEN_ERROR, index] = _compute_soft_error(
            active[_RESIDUAL, index], active[OTHER_SIDE, index], softness
        )
    excluded_count = 0
    while excluded_count < count and values[excluded_count] > bound:
        excluded_count += 1
    move, min_loss, loss = _OPENED, -price, _compute_bound_loss(active, excluded_count, bound, softness)
    if loss < min_loss - TOLERANCE:
        move, min_loss = _KEPT, loss
    index, previous = 0, np.inf
    for fraction in EXCLUDED_FRACTIONS[: len(EXCLUDED_FRACTIONS) if count else 0]:
        excluded_weight = (fraction + TOLERANCE) * cumulative_weights[count - 1]
        while index < count and cumulative_weights[index] <= excluded_weight:
            index += 1
        if index < count and min_bound <= values[index] < previous:
            previous = values[index]
            loss = _compute_bound_loss(active, index, previous, softness)
            if loss < min_loss - TOLERANCE:
                move, min_loss = index, loss
    return move


@jit_inline
def _compute_bound_loss(active: Floats, count: int, bound: float, softness: float) -> float:
    """Return the weighted soft error with a `bound` below the first `count` samples, minus that with none."""
    loss = 0.0
    for index in range(count):
        distance = active[_RESIDUAL, index] + (active[_VALUE, index] - bound)
        error = _compute_soft_error(
            select_min(distance, active[SAME_SIDE, index]), active[OTHER_SIDE, index], softness
        )
        loss = add_reassociating(loss, active[SIGNED_WEIGHT, index] * (error - active[_OPEN_ERROR, index]))
    return loss
