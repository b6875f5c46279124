"""The compiled form of `strategies.online.reference.learn_online`, for the built-in roles.

The boxes are stored twice as signed bounds: in the user's units, so that the result has exact coordinates, and
scaled to the unit cube in blocks of 64, so that one SIMD comparison filters a block. A box's *size* is the sum of
its scaled widths.
"""

from typing import NamedTuple

import numpy as np

from boxlattice._kernels.distances import TERMS_PER_CALL
from boxlattice._kernels.jit import Floats, Ints, jit_inline, jit_without_allocation
from boxlattice._kernels.signed_bounds import copy, fill, is_inside, join, select_max, select_min
from boxlattice._kernels.simd import (
    LANES,
    allocate_blocks,
    count_blocks,
    find_first_bit,
    mask_equal,
    mask_less,
    mask_less_equal,
)
from boxlattice._parallel import Job

#: Scores and sizes that differ by less are equal; otherwise rounding would make the boxes depend on the units.
TOLERANCE = 1e-12
#: The increase in vigilance after a box of another class matched (MT+).
MATCH_TRACKING_EPSILON = 1e-10
INCLUSION_CHOICE, MEMBERSHIP_CHOICE, WEBER_CHOICE = range(3)
MIN_INCLUSION, MAX_WIDTH, MIN_MATCH = range(3)


class OnlineSettings(NamedTuple):
    choice: int
    choice_parameter: float
    criterion: int
    threshold: float
    contracts: bool
    tracks_matches: bool
    #: The class code of unlabelled granules, or -1.
    unlabeled_code: int


class OnlineState(NamedTuple):
    #: One row per input granule. The first `box_count` rows are overwritten by the boxes.
    bounds: Floats
    #: Class codes, as floats with padding for `mask_equal`, and supports; overwritten likewise.
    codes: Floats
    support: Floats
    #: The input row that started each box.
    first_rows: Ints
    blocks: Floats
    sizes: Floats
    #: The signed bounds of a point in the samples' range, and the weight of each signed bound.
    origin: Floats
    weights: Floats
    #: Scratch space: the scaled granule, and the index, score and joined size of each admitted box.
    granule: Floats
    candidates: Ints
    scores: Floats
    joined_sizes: Floats
    block_sizes: Floats


def create_state(
    bounds: Floats, codes: Ints, support: Floats, origin: Floats, weights: Floats
) -> OnlineState:
    """Allocate the state for the granules with the signed `bounds`; it overwrites those and `support`."""
    count, bound_count = bounds.shape
    return OnlineState(
        bounds=bounds,
        codes=np.concatenate((codes, np.zeros(LANES))),
        support=support,
        first_rows=np.full(count, -1),
        blocks=allocate_blocks(count_blocks(count), bound_count),
        sizes=np.empty(count),
        origin=np.concatenate((origin, -origin)),
        weights=np.concatenate((weights, weights)),
        granule=np.empty(bound_count),
        candidates=np.empty(count, np.int64),
        scores=np.empty(count),
        joined_sizes=np.empty(count),
        block_sizes=np.zeros(LANES),
    )


def learn_boxes(state: OnlineState, settings: OnlineSettings, initial_count: int) -> Job:
    """Learn from the granules in order; the first `initial_count` are existing boxes.

    Afterwards, the boxes are the rows of `state` whose `first_rows` is not -1.
    """
    (count, bound_count), box_count, start = state.bounds.shape, 0, 0
    while start < count:
        stop = min(count, start + 1 + TERMS_PER_CALL // (bound_count * (box_count + 1024)))
        box_count = _learn_granules(state, settings, start, stop, initial_count, box_count)
        yield stop - start
        start = stop


@jit_without_allocation
def _learn_granules(
    state: OnlineState, settings: OnlineSettings, start: int, stop: int, initial_count: int, box_count: int
) -> int:
    """Join each granule to a box or start a new box; return the new `box_count`."""
    bounds, codes = state.bounds, state.codes
    for row in range(start, stop):
        box = -1
        if row >= initial_count:
            box = _select_box(
                state, settings, codes[row], _collect_candidates(state, settings, row, box_count)
            )
        if box < 0:
            if box_count % LANES == 0:  # Uninitialized lanes could be subnormal numbers, which are slow.
                for bound in range(bounds.shape[1]):
                    fill(state.blocks[box_count >> 6, bound], 0.0)
            copy(bounds[row], bounds[box_count])
            codes[box_count], state.support[box_count] = codes[row], state.support[row]
            state.first_rows[box_count] = row
            _store_scaled(state, box_count)
            box_count += 1
            continue
        state.support[box] += state.support[row]
        if codes[box] == settings.unlabeled_code:
            codes[box] = codes[row]
        if not is_inside(bounds[row], bounds[box]):
            join(bounds[row], bounds[box], bounds[box])
            _store_scaled(state, box)
            if settings.contracts:
                _contract_overlaps(state, settings, box, box_count)
    return box_count


@jit_inline
def _scale_bound(state: OnlineState, row: int, bound: int) -> float:
    return float((state.bounds[row, bound] / 2 - state.origin[bound] / 2) * state.weights[bound] * 2)


@jit_inline
def _store_scaled(state: OnlineState, box: int) -> None:
    size = 0.0
    for bound in range(len(state.origin)):
        value = _scale_bound(state, box, bound)
        state.blocks[box >> 6, bound, box & 63] = value
        size += value
    state.sizes[box] = size


@jit_inline
def _mask_used_lanes(block_index: int, box_count: int) -> int:
    lane_count = box_count - block_index * LANES
    return -1 if lane_count >= LANES else (1 << lane_count) - 1


@jit_inline
def _collect_candidates(state: OnlineState, settings: OnlineSettings, row: int, box_count: int) -> int:
    """Write the admitted boxes to the scratch arrays, in order of creation, and return their count."""
    granule, code, own_size, count = state.granule, state.codes[row], 0.0, 0
    for bound in range(len(granule)):
        granule[bound] = _scale_bound(state, row, bound)
        own_size += granule[bound]
    ndim = len(granule) // 2
    max_size = ndim * (1 - settings.threshold + TOLERANCE)
    if settings.criterion == MIN_INCLUSION:
        max_size = (ndim + own_size) / (settings.threshold + TOLERANCE) - ndim
    for block_index in range((box_count + LANES - 1) >> 6):
        block, first = state.blocks[block_index], block_index * LANES
        mask = _mask_used_lanes(block_index, box_count)
        if not settings.tracks_matches and code != settings.unlabeled_code:
            codes = state.codes[first:]
            mask &= mask_equal(codes, code) | mask_equal(codes, float(settings.unlabeled_code))
        if settings.criterion == MAX_WIDTH:
            mask = _filter_by_width(granule, block, mask, settings.threshold + TOLERANCE, state.block_sizes)
        elif mask:
            _sum_joined_sizes(granule, block, min(LANES, box_count - first), state.block_sizes)
            mask &= mask_less_equal(state.block_sizes, max_size)
        while mask:
            lane = find_first_bit(mask)
            mask &= mask - 1
            state.candidates[count], state.joined_sizes[count] = first + lane, state.block_sizes[lane]
            state.scores[count] = _compute_score(state, settings, first + lane, state.block_sizes[lane])
            count += 1
    return count


@jit_inline
def _sum_joined_sizes(granule: Floats, block: Floats, lane_count: int, sizes: Floats) -> None:
    ndim = len(granule) // 2
    fill(sizes, 0.0)
    # A multiple of 16 lanes avoids the vectorized loop's scalar remainder; the extra lanes are masked out.
    lane_count = (lane_count + 15) & -16
    for axis in range(ndim):
        upper, negated, uppers, negateds = (
            granule[axis],
            granule[ndim + axis],
            block[axis],
            block[ndim + axis],
        )
        for lane in range(lane_count):
            sizes[lane] += select_max(upper, uppers[lane]) + select_max(negated, negateds[lane])


@jit_inline
def _filter_by_width(granule: Floats, block: Floats, mask: int, max_width: float, sizes: Floats) -> int:
    """Return the lanes of `mask` whose join with `granule` is at most `max_width` wide, and write its size."""
    ndim = len(granule) // 2
    for axis in range(ndim):
        mask &= mask_less_equal(block[axis], max_width - granule[ndim + axis])
        mask &= mask_less_equal(block[ndim + axis], max_width - granule[axis])
        if not mask:
            break
    remaining = mask
    # The box or the granule itself may be too wide.
    while remaining:
        lane = find_first_bit(remaining)
        remaining &= remaining - 1
        sizes[lane] = 0.0
        for axis in range(ndim):
            width = select_max(granule[axis], block[axis, lane])
            width += select_max(granule[ndim + axis], block[ndim + axis, lane])
            sizes[lane] += width
            if width > max_width:
                mask &= ~(1 << lane)
    return mask


@jit_inline
def _compute_score(state: OnlineState, settings: OnlineSettings, box: int, joined_size: float) -> float:
    ndim = len(state.granule) // 2
    if settings.choice == INCLUSION_CHOICE:
        return float((ndim + state.sizes[box]) / (ndim + joined_size))
    if settings.choice == WEBER_CHOICE:
        return float((ndim - joined_size) / (settings.choice_parameter + ndim - state.sizes[box]))
    excess = 0.0
    for bound in range(2 * ndim):
        excess = select_max(state.granule[bound] - state.blocks[box >> 6, bound, box & 63], excess)
    return 1 - select_min(settings.choice_parameter * excess, 1.0)


@jit_inline
def _select_box(state: OnlineState, settings: OnlineSettings, code: float, candidate_count: int) -> int:
    """Return the compatible candidate of highest score after match tracking, or -1."""
    max_size, unlabeled_code = np.inf, settings.unlabeled_code
    while True:
        best, best_score = -1, -np.inf
        for index in range(candidate_count):
            if state.scores[index] > best_score + TOLERANCE and state.joined_sizes[index] <= max_size:
                best, best_score = index, state.scores[index]
        if best < 0:
            return -1
        box = state.candidates[best]
        if state.codes[box] == code or state.codes[box] == unlabeled_code or code == unlabeled_code:
            return int(box)
        max_size = state.joined_sizes[best] - MATCH_TRACKING_EPSILON * (len(state.granule) // 2)


@jit_inline
def _contract_overlaps(state: OnlineState, settings: OnlineSettings, box: int, box_count: int) -> None:
    """Contract `box` against each box that it must not overlap, in order of creation."""
    ndim, code, own = len(state.origin) // 2, state.codes[box], state.blocks[box >> 6, :, box & 63]
    for block_index in range((box_count + LANES - 1) >> 6):
        block, mask = state.blocks[block_index], _mask_used_lanes(block_index, box_count)
        if code != settings.unlabeled_code:
            mask &= ~mask_equal(state.codes[block_index * LANES :], code)
        for axis in range(ndim):
            mask &= ~(mask_less(block[axis], -own[ndim + axis]) | mask_less(block[ndim + axis], -own[axis]))
            if not mask:
                break
        while mask:
            other = block_index * LANES + find_first_bit(mask)
            mask &= mask - 1
            cut_axis = _find_contraction_axis(state.bounds[box], state.bounds[other], state.weights)
            if cut_axis >= 0:
                _contract_axis(state.bounds[box], state.bounds[other], cut_axis, state.weights[cut_axis])
                _store_scaled(state, box)
                _store_scaled(state, other)


@jit_inline
def _find_contraction_axis(a: Floats, b: Floats, weights: Floats) -> int:
    """Return the axis of the smallest overlap, or -1 if the overlap test fails on some axis."""
    ndim, best_axis, min_overlap = len(a) // 2, -1, np.inf
    for axis in range(ndim):
        if weights[axis] == 0:
            continue
        overlap = select_min(a[axis] / 2 + b[ndim + axis] / 2, b[axis] / 2 + a[ndim + axis] / 2)
        if overlap <= 0 or a[axis] == b[axis] or a[ndim + axis] == b[ndim + axis]:
            return -1
        if overlap * weights[axis] * 2 < min_overlap - TOLERANCE:
            best_axis, min_overlap = axis, overlap * weights[axis] * 2
    return best_axis


@jit_inline
def _contract_axis(a: Floats, b: Floats, axis: int, weight: float) -> None:
    negated = len(a) // 2 + axis
    is_partial = (a[axis] < b[axis]) == (a[negated] > b[negated])
    difference = ((b[axis] / 2 + a[negated] / 2) - (a[axis] / 2 + b[negated] / 2)) * weight * 2
    is_b_below = b[axis] < a[axis] if is_partial else difference < -TOLERANCE
    below, above = (b, a) if is_b_below else (a, b)
    if is_partial:
        below[axis] = below[axis] / 2 - above[negated] / 2
        above[negated] = -below[axis]
    elif below[axis] > above[axis]:
        below[axis] = -above[negated]
    else:
        above[negated] = -below[axis]
