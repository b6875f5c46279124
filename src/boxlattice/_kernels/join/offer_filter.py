"""The search for the next join candidates that pass the compiled part of a criterion.

The caller decides on each offer, so the box changes only between calls. As in `bottom_up`, the exclusion regions of
the witnesses found so far skip candidates that are certain to be rejected.
"""

from typing import NamedTuple

import numpy as np

from boxlattice._kernels.jit import Floats, Ints, jit_inline, jit_without_allocation
from boxlattice._kernels.join.bottom_up import initialize_bound_limits, is_within_limit
from boxlattice._kernels.join.candidate_queue import CandidateQueue
from boxlattice._kernels.join.criterion import HAS_WITNESS, PASSED, CompiledCriterion, check_join
from boxlattice._kernels.join.exclusion_regions import (
    ExclusionRegions,
    add_exclusion_region,
    create_exclusion_regions,
    filter_excluded_candidates,
    update_exclusion_regions,
)
from boxlattice._kernels.signed_bounds import is_inside, join, load_signed_bounds
from boxlattice._kernels.simd import LANES, find_first_bit

#: The relation of a candidate to the box. `RESUME` marks no offer, but the position at which a search ended.
EQUAL, INSIDE, OUTSIDE, RESUME = range(4)
#: The maximum number of offers per call.
MAX_OFFER_COUNT = 256
# Bounds the duration of a call, so that Ctrl-C works.
_MAX_TEST_COUNT = 2048


class FilterState(NamedTuple):
    """The current box, and the output buffer."""

    box: Floats
    joined: Floats
    regions: ExclusionRegions
    offers: Ints  # (offer, 2): the queue position and its relation to the box.


def create_filter_state(bound_count: int) -> FilterState:
    offers = np.empty((MAX_OFFER_COUNT + 1, 2), np.int64)
    regions = create_exclusion_regions(bound_count)
    return FilterState(np.empty(bound_count), np.empty(bound_count), regions, offers)


@jit_without_allocation
def find_offers(
    queue: CandidateQueue,
    criterion: CompiledCriterion,
    state: FilterState,
    group_ids: Ints,
    seed: int,
    start: int,
    max_outside_count: int,
) -> int:
    """Write the offers from position `start` on and a final `RESUME` entry; return the number of entries.

    A `start` just after `seed` begins a box. If the candidate just before `start` is in the seed's group, the box
    first joins it.
    """
    box, regions, count, test_count = state.box, state.regions, 0, 0
    _update_box(queue, criterion, state, group_ids, seed, start - 1)
    is_box_admitted, end = check_join(criterion, box, box) == PASSED, len(queue.rows)
    for block in range(start // LANES, len(queue.blocks)):
        mask = queue.uncovered[block] & (-1 << max(0, start - block * LANES))
        mask = filter_excluded_candidates(regions, queue.blocks[block], mask, np.int64(0))
        while mask:
            lane = find_first_bit(mask)
            mask &= mask - 1
            position = block * LANES + lane
            if group_ids[queue.rows[position]] >= 0:
                queue.uncovered[block] ^= 1 << lane
                continue
            if count == MAX_OFFER_COUNT or not max_outside_count or test_count == _MAX_TEST_COUNT:
                end = position
                break
            relation = _join_candidate(queue, state, queue.rows[position])
            is_offered = relation == EQUAL or is_box_admitted
            if relation == OUTSIDE:
                result = check_join(criterion, box, state.joined)
                is_offered, test_count = result == PASSED, test_count + 1
                max_outside_count -= is_offered
                # The region of a witness inside the box would also exclude the box's duplicates.
                if result == HAS_WITNESS and not is_inside(criterion.search.witness, box):
                    first_region = regions.size[0]
                    add_exclusion_region(regions, box, criterion.search.witness)
                    mask = filter_excluded_candidates(regions, queue.blocks[block], mask, first_region)
            if is_offered:
                state.offers[count, 0], state.offers[count, 1] = position, relation
                count += 1
        if end < len(queue.rows):
            break
    state.offers[count, 0], state.offers[count, 1] = end, RESUME
    return count + 1


@jit_inline
def _update_box(
    queue: CandidateQueue,
    criterion: CompiledCriterion,
    state: FilterState,
    group_ids: Ints,
    seed: int,
    position: int,
) -> None:
    row, box = queue.rows[position], state.box
    if position == seed:
        load_signed_bounds(queue.lower[row], queue.upper[row], box)
        state.regions.size[0] = 0
        # No join removes a witness, so such a box admits only its duplicates.
        is_frozen = check_join(criterion, box, box) == HAS_WITNESS or not is_within_limit(
            box, criterion.limit
        )
        initialize_bound_limits(box, criterion.limit, is_frozen, state.regions.bound_limits)
    elif group_ids[row] == queue.rows[seed]:
        load_signed_bounds(queue.lower[row], queue.upper[row], state.joined)
        join(box, state.joined, box)
        update_exclusion_regions(state.regions, box)


@jit_inline
def _join_candidate(queue: CandidateQueue, state: FilterState, row: int) -> int:
    """Return the relation of a candidate to the box; if it is `OUTSIDE`, `state.joined` is their join."""
    load_signed_bounds(queue.lower[row], queue.upper[row], state.joined)
    if is_inside(state.joined, state.box):
        return EQUAL if is_inside(state.box, state.joined) else INSIDE
    join(state.box, state.joined, state.joined)
    return OUTSIDE
