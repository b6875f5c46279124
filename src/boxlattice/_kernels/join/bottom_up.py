"""Greedy bottom-up joining: the compiled form of `strategies.bottom_up` under `Pure` and `MaxGranularity`.

The first uncovered granule seeds a box. Every later uncovered granule is then joined to it, in queue order, if
the join is pure and within the granularity limit. This repeats until all granules are covered.

The result equals the reference implementation's, but candidates that are certain to be rejected are skipped, 64
at a time. `index.range_query` finds the witness that rejects a join, `exclusion_regions` caches what that witness
excludes, and `candidate_queue` prunes the queue with the cache.
"""

import math
from typing import NamedTuple

import numpy as np

from boxlattice._kernels.index.range_query import SampleIndex, WitnessSearch, find_witness
from boxlattice._kernels.jit import Floats, Ints, jit_inline, jit_without_allocation
from boxlattice._kernels.join.candidate_queue import (
    CandidateBatch,
    CandidateQueue,
    QueueIndex,
    allocate_batch,
    build_queue,
    build_queue_index,
    create_empty_queue_index,
    is_suffix_excluded,
    load_next_batch,
    mark_remaining_candidates,
)
from boxlattice._kernels.join.exclusion_regions import (
    ExclusionRegions,
    add_exclusion_region,
    create_exclusion_regions,
    filter_excluded_candidates,
    update_exclusion_regions,
)
from boxlattice._kernels.signed_bounds import copy, is_inside, join, load_signed_bounds
from boxlattice._kernels.simd import LANES, find_first_bit
from boxlattice._parallel import Job

# Indexing pays off only for a long queue with many boxes, and compaction only for a long queue.
_MIN_INDEXED_SIZE, _BOXES_BEFORE_INDEXING, _MIN_COMPACTED_SIZE = 4096, 64, 1024
# Indices into `_GrowthState.counters`.
_SEED, _BLOCK, _IS_MARKED, _IS_FROZEN, _BOX_COUNT, _UNCOVERED_COUNT = range(6)


class GranularityLimit(NamedTuple):
    """A box is admitted if the sum of its squared weighted widths is at most `square`."""

    weights: Floats
    square: float


class _Criterion(NamedTuple):
    samples: SampleIndex
    search: WitnessSearch
    limit: GranularityLimit


class _GrowthState(NamedTuple):
    """The state of the current box, which persists between kernel calls."""

    box: Floats
    joined: Floats
    regions: ExclusionRegions
    batch: CandidateBatch
    counters: Ints


def is_join_compiled() -> bool:
    """Return whether this process has compiled the kernel, or loaded it from the cache."""
    return bool(_grow_boxes.signatures)  # type: ignore[attr-defined]


def join_class(
    lower: Floats,
    upper: Floats,
    rows: Ints,
    index: SampleIndex,
    search: WitnessSearch,
    limit: GranularityLimit,
    group_ids: Ints,
) -> Job:
    """Join the granules at `rows`, in order; `group_ids` gets the seed row of each one's box."""
    bound_count, criterion = 2 * lower.shape[1], _Criterion(index, search, limit)
    box, joined, counters = np.empty(bound_count), np.empty(bound_count), np.zeros(6, np.int64)
    state = _GrowthState(
        box, joined, create_exclusion_regions(bound_count), allocate_batch(bound_count), counters
    )
    budget = min(100_000, 64 + 2**34 // (index.blocks.size + len(rows) * bound_count))
    while len(rows):
        queue = build_queue(lower, upper, rows)
        is_long = len(rows) > _MIN_INDEXED_SIZE
        is_index_deferred = is_long and counters[_BOX_COUNT] < _BOXES_BEFORE_INDEXING
        uses_index = is_long and not is_index_deferred
        queue_index = build_queue_index(queue) if uses_index else create_empty_queue_index(queue)
        # The queue is compacted whenever half of it is covered.
        min_uncovered_count = len(rows) // 2 if len(rows) > _MIN_COMPACTED_SIZE else 0
        max_box_count = _BOXES_BEFORE_INDEXING if is_index_deferred else len(group_ids)
        counters[_SEED], counters[_BLOCK], counters[_UNCOVERED_COUNT] = 0, len(queue.blocks), len(rows)
        unfinished = True
        while unfinished:
            uncovered_count = counters[_UNCOVERED_COUNT]
            unfinished = _grow_boxes(
                queue, queue_index, criterion, state, group_ids, min_uncovered_count, max_box_count, budget
            )
            yield int(uncovered_count - counters[_UNCOVERED_COUNT])
        rows = rows[group_ids[rows] < 0]


@jit_without_allocation
def _grow_boxes(
    queue: CandidateQueue,
    queue_index: QueueIndex,
    criterion: _Criterion,
    state: _GrowthState,
    group_ids: Ints,
    min_uncovered_count: int,
    max_box_count: int,
    budget: int,
) -> bool:
    """Grow boxes until `min_uncovered_count` or `max_box_count` is reached; True if `budget` ran out first."""
    counters, batch = state.counters, state.batch
    while budget > 0:
        if counters[_BLOCK] == len(queue.blocks):
            if counters[_UNCOVERED_COUNT] <= min_uncovered_count or counters[_BOX_COUNT] >= max_box_count:
                return False
            _start_box(queue, criterion, state)
        block = counters[_BLOCK]
        if block < counters[_SEED] // LANES + queue_index.head_block_count:
            candidates, pending_mask = queue.blocks[block], queue.uncovered[block]
            counters[_BLOCK] = block + 1
            # The test is made once per box, after the seed's block and the next have set the limits.
            if block == counters[_SEED] // LANES + 2 and is_suffix_excluded(queue, state.regions, block):
                counters[_BLOCK] = len(queue.blocks)
        else:
            if not counters[_IS_MARKED]:
                mark_remaining_candidates(queue, queue_index, state.regions, block)
            candidates, counters[_IS_MARKED] = batch.block, True
            pending_mask, counters[_BLOCK] = load_next_batch(queue, queue_index, block, batch)
        budget -= 1
        pending_mask = filter_excluded_candidates(state.regions, candidates, pending_mask, np.int64(0))
        while pending_mask:
            lane = find_first_bit(pending_mask)
            pending_mask ^= 1 << lane
            position = batch.positions[lane] if counters[_IS_MARKED] else block * LANES + lane
            row = queue.rows[position]
            admitted, first_changed_region = _try_join(queue.lower[row], queue.upper[row], criterion, state)
            if admitted:
                queue.uncovered[position >> 6] ^= 1 << (position & 63)
                group_ids[row] = queue.rows[counters[_SEED]]
                counters[_UNCOVERED_COUNT] -= 1
            if first_changed_region >= 0:
                pending_mask = filter_excluded_candidates(
                    state.regions, candidates, pending_mask, first_changed_region
                )
                budget -= 1
    return True


@jit_inline
def _start_box(queue: CandidateQueue, criterion: _Criterion, state: _GrowthState) -> None:
    counters, box = state.counters, state.box
    block = counters[_SEED] // LANES
    while not queue.uncovered[block]:
        block += 1
    seed = block * LANES + find_first_bit(queue.uncovered[block])
    counters[_SEED], counters[_BLOCK], counters[_IS_MARKED] = seed, block, False
    counters[_BOX_COUNT] += 1
    load_signed_bounds(queue.lower[queue.rows[seed]], queue.upper[queue.rows[seed]], box)
    # A seed that violates the criterion is frozen: it admits only its duplicates.
    impure = find_witness(criterion.samples, criterion.search, box, box) >= 0
    counters[_IS_FROZEN] = impure or not is_within_limit(box, criterion.limit)
    state.regions.size[0] = 0
    initialize_bound_limits(box, criterion.limit, counters[_IS_FROZEN], state.regions.bound_limits)


@jit_inline
def initialize_bound_limits(
    box: Floats, limit: GranularityLimit, is_frozen: int, bound_limits: Floats
) -> None:
    """Set the bound limits that `limit` implies, with a margin so that rounding excludes no valid candidate."""
    ndim = len(limit.weights)
    for bound in range(len(box)):
        axis, opposite = (bound, bound + ndim) if bound < ndim else (bound - ndim, bound - ndim)
        max_bound = (
            box[bound]
            if is_frozen
            else math.sqrt(limit.square) / limit.weights[axis] * 1.000001 - box[opposite]
        )
        bound_limits[bound] = max_bound + 1e-12 * abs(max_bound) + 1e-150


@jit_inline
def _try_join(lower: Floats, upper: Floats, criterion: _Criterion, state: _GrowthState) -> tuple[bool, int]:
    """Try to join one candidate; return whether it was admitted, and the first changed region or -1."""
    box, joined, regions = state.box, state.joined, state.regions
    load_signed_bounds(lower, upper, joined)
    if is_inside(joined, box):
        return not state.counters[_IS_FROZEN] or is_inside(box, joined), -1
    join(box, joined, joined)
    if state.counters[_IS_FROZEN] or not is_within_limit(joined, criterion.limit):
        return False, -1
    if find_witness(criterion.samples, criterion.search, box, joined) >= 0:
        first_changed_region = regions.size[0]
        add_exclusion_region(regions, box, criterion.search.witness)
        return False, first_changed_region
    copy(joined, box)
    update_exclusion_regions(regions, box)
    return True, 0


@jit_inline
def is_within_limit(box: Floats, limit: GranularityLimit) -> bool:
    if limit.square == np.inf:
        return True
    total, ndim = 0.0, len(limit.weights)
    for axis in range(ndim):
        if limit.weights[axis] > 0:
            total += ((box[axis] + box[ndim + axis]) * limit.weights[axis]) ** 2
    return total <= limit.square
