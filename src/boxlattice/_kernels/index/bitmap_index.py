"""A range-encoded bitmap index over sample thresholds, for range queries in many dimensions.

For each superblock (4,096 samples) and each column, up to 64 sampled values are the bin *edges*, and the bitset of
an edge marks the samples whose value is `<=` that edge. A query rounds each of its signed bounds up to an edge, and
ANDs those bitsets. The result is a superset of the samples that intersect the box, so the caller verifies each.
"""

import math
from typing import NamedTuple

import numpy as np

from boxlattice._kernels.jit import Floats, Ints, jit_inline, jit_without_allocation
from boxlattice._kernels.simd import (
    LANES,
    allocate_blocks,
    count_bits,
    intersect_masks,
    mask_less,
    mask_less_equal,
)


class BitmapIndex(NamedTuple):
    edges: Floats  # (superblock, bound, 64): strictly increasing, padded with NaN.
    bitsets: Ints  # (superblock, bound, edge, block)


def create_empty_bitmap_index() -> BitmapIndex:
    return BitmapIndex(np.empty((0, 0, LANES)), np.empty((0, 0, 0, 0), np.int64))


def allocate_bitsets(shape: tuple[int, ...]) -> Ints:
    # A bitset is always read as 64 masks, so the buffer is padded after the last one.
    buffer = allocate_blocks(math.prod(shape) // LANES + 2).view(np.int64).ravel()
    return buffer[: math.prod(shape)].reshape(shape)


def build_bitmap_index(blocks: Floats, minima: Floats) -> BitmapIndex:
    """Build the index from the blocks of thresholds and the column minima of each superblock."""
    edges = allocate_blocks(*minima.shape)
    _sample_edges(blocks, minima, edges)
    edges.sort()
    edges[..., 1:][edges[..., 1:] == edges[..., :-1]] = np.nan
    edges.sort()
    shape = (*minima.shape, int((~np.isnan(edges)).any((0, 1)).sum()), min(LANES, len(blocks)))
    bitmap = BitmapIndex(edges, allocate_bitsets(shape))
    for superblock in range(len(edges)):
        _fill_bitsets(
            blocks[superblock * LANES : (superblock + 1) * LANES],
            edges[superblock],
            bitmap.bitsets[superblock],
        )
    return bitmap


@jit_without_allocation
def _sample_edges(blocks: Floats, minima: Floats, edges: Floats) -> None:
    for superblock in range(len(edges)):
        size = min(LANES, len(blocks) - superblock * LANES)
        for bound in range(edges.shape[1]):
            for lane in range(LANES):
                edges[superblock, bound, lane] = blocks[superblock * LANES + lane % size, bound, lane]
            edges[superblock, bound, 0] = minima[superblock, bound]


@jit_without_allocation
def _fill_bitsets(blocks: Floats, edges: Floats, bitsets: Ints) -> None:
    for bound in range(len(edges)):
        for block in range(len(blocks)):
            for edge in range(bitsets.shape[1]):
                bitsets[bound, edge, block] = mask_less_equal(blocks[block, bound], edges[bound, edge])


@jit_inline
def filter_by_bitmap(bitmap: BitmapIndex, superblock: int, box: Floats, candidate_masks: Ints) -> int:
    """Clear in `candidate_masks` samples that cannot intersect `box`; return the mask of non-empty blocks."""
    edges, bitsets, blocks = bitmap.edges[superblock], bitmap.bitsets[superblock], -1
    for bound in range(len(box)):
        edge = count_bits(mask_less(edges[bound], box[bound]))
        if edge < bitsets.shape[1] and box[bound] <= edges[bound, edge]:
            blocks = intersect_masks(candidate_masks, bitsets[bound, edge])
            if not blocks:
                break
    return blocks
