"""The queue of one class's join candidates, with a spatial index.

Each box must test the uncovered candidates in queue order. It scans the first `head_block_count` blocks linearly.
By then its exclusion regions cover most of the space, so it uses them to prune the `QueueIndex`, a copy of the
queue in k-d order, and marks the candidates that remain. Those are then loaded in queue order, in batches of 64.
"""

import math
from typing import NamedTuple

import numpy as np

from boxlattice._kernels.index.kd_order import compute_kd_order
from boxlattice._kernels.jit import Floats, Ints, jit_inline, to_read_only
from boxlattice._kernels.join.exclusion_regions import ExclusionRegions, filter_excluded_candidates
from boxlattice._kernels.signed_bounds import load_block, to_blocks, to_signed_blocks
from boxlattice._kernels.simd import LANES, allocate_blocks, find_first_bit, mask_nonzero, pack_masks

# A longer head leaves fewer candidates in the index; the costs balance near sqrt(block count).
_HEAD_FACTOR = 3


class CandidateQueue(NamedTuple):
    """Granules in the order in which they are offered to a box."""

    lower: Floats
    upper: Floats
    rows: Ints  # The granule's row at each queue position.
    blocks: Floats
    suffix_minima: Floats  # (block, bound): the column minima of this block and all later ones.
    uncovered: Ints  # Masks of the candidates that no box contains yet.


class QueueIndex(NamedTuple):
    """The queue's candidates in k-d order."""

    head_block_count: int  # The number of blocks that a box scans linearly.
    positions: Ints  # Queue positions, in k-d order.
    blocks: Floats
    block_minima: Floats  # (superblock, bound, 64): the column minima of each block.
    remaining: Ints  # Masks in queue order: the candidates that the current box still has to test.


class CandidateBatch(NamedTuple):
    """Up to 64 marked candidates, gathered into one block."""

    positions: Ints
    rows: Ints
    block: Floats


def build_queue(lower: Floats, upper: Floats, rows: Ints) -> CandidateQueue:
    blocks, minima = to_signed_blocks(lower, upper, rows)
    np.minimum.accumulate(minima[::-1], out=minima[::-1])
    uncovered = pack_masks(np.ones(len(rows), bool), len(blocks))
    return CandidateQueue(to_read_only(lower), to_read_only(upper), rows, blocks, minima, uncovered)


def create_empty_queue_index(queue: CandidateQueue) -> QueueIndex:
    """Return a placeholder index whose head is the whole queue, so that it is never read."""
    return QueueIndex(len(queue.blocks), queue.rows, queue.blocks, queue.blocks, queue.uncovered)


def build_queue_index(queue: CandidateQueue) -> QueueIndex:
    positions = compute_kd_order(queue.lower.take(queue.rows, 0), LANES)
    blocks, minima = to_signed_blocks(queue.lower, queue.upper, queue.rows[positions])
    remaining = np.zeros(len(blocks) + LANES, np.int64)
    return QueueIndex(_HEAD_FACTOR * math.isqrt(len(blocks)), positions, blocks, to_blocks(minima), remaining)


def allocate_batch(bound_count: int) -> CandidateBatch:
    return CandidateBatch(np.empty(LANES, np.int64), np.empty(LANES, np.int64), allocate_blocks(bound_count))


@jit_inline
def is_suffix_excluded(queue: CandidateQueue, regions: ExclusionRegions, block: int) -> bool:
    """Return whether one bound limit excludes all candidates from `block` on, as is usual in a sorted queue."""
    is_excluded = False
    for bound in range(len(regions.bound_limits)):
        is_excluded |= queue.suffix_minima[block, bound] >= regions.bound_limits[bound]
    return is_excluded


@jit_inline
def mark_remaining_candidates(
    queue: CandidateQueue, queue_index: QueueIndex, regions: ExclusionRegions, first_block: int
) -> None:
    """Mark the uncovered candidates outside all `regions`, from `first_block` of the queue on."""
    first_region = np.int64(0)  # A literal 0 would compile the filter a second time.
    for superblock in range(len(queue_index.block_minima)):
        used_lanes = _make_prefix_mask(len(queue_index.blocks) - superblock * LANES)
        blocks = filter_excluded_candidates(
            regions, queue_index.block_minima[superblock], used_lanes, first_region
        )
        while blocks:
            block = superblock * LANES + find_first_bit(blocks)
            blocks ^= 1 << find_first_bit(blocks)
            used_lanes = _make_prefix_mask(len(queue_index.positions) - block * LANES)
            candidates = filter_excluded_candidates(
                regions, queue_index.blocks[block], used_lanes, first_region
            )
            while candidates:
                position = queue_index.positions[block * LANES + find_first_bit(candidates)]
                candidates ^= 1 << find_first_bit(candidates)
                bit = (position >> 6 >= first_block) << (position & 63)
                queue_index.remaining[position >> 6] |= bit & queue.uncovered[position >> 6]


@jit_inline
def load_next_batch(
    queue: CandidateQueue, queue_index: QueueIndex, block: int, batch: CandidateBatch
) -> tuple[int, int]:
    """Move the next marked candidates into `batch`; return its mask and the block to continue from."""
    size = 0
    while size < LANES and block < len(queue.blocks):
        if queue_index.remaining[block]:
            lane = find_first_bit(queue_index.remaining[block])
            queue_index.remaining[block] ^= 1 << lane
            batch.positions[size], batch.rows[size] = block * LANES + lane, queue.rows[block * LANES + lane]
            size += 1
        else:
            marked = mask_nonzero(queue_index.remaining[block:])
            block += find_first_bit(marked) if marked else LANES
    load_block(queue.lower, queue.upper, batch.rows[:size], batch.block)
    return _make_prefix_mask(size), min(block, len(queue.blocks))


@jit_inline
def _make_prefix_mask(size: int) -> int:
    return -1 if size >= LANES else ~(-1 << size)
