"""Appending samples to a `SampleIndex` by the logarithmic method of Bentley and Saxe.

Superblocks are independent of each other, so an extension can keep a prefix of them and reindex the rest with the
new samples. The prefix follows the binary representation of the superblock count: a full superblock is reindexed
O(log n) times, and the index consists of O(log n) k-d trees.
"""

import numpy as np

from boxlattice._kernels.index.bitmap_index import BitmapIndex, allocate_bitsets
from boxlattice._kernels.index.range_query import SampleIndex, build_sample_index
from boxlattice._kernels.jit import Floats, to_read_only
from boxlattice._kernels.signed_bounds import to_blocks
from boxlattice._kernels.simd import LANES, allocate_blocks

_SUPERBLOCK_SIZE = LANES * LANES


def extend_sample_index(index: SampleIndex, lower: Floats, upper: Floats) -> SampleIndex:
    """Return a new index of `lower` and `upper`, whose first rows are the samples of `index`."""
    old_count, new_count = len(index.rows) // _SUPERBLOCK_SIZE, len(lower) // _SUPERBLOCK_SIZE
    shift = (old_count ^ new_count).bit_length()
    kept_count = old_count >> shift << shift
    if kept_count == 0:
        return build_sample_index(lower, upper)
    kept_rows, tail_rows = np.split(index.rows, [kept_count * _SUPERBLOCK_SIZE])
    tail_rows = np.concatenate((tail_rows, np.arange(len(index.rows), len(lower))))
    if not len(tail_rows):
        return index
    uses_bitmap = len(index.bitmap.edges) > 0
    tail = build_sample_index(lower[tail_rows], upper[tail_rows], uses_bitmap)
    block_minima = _concatenate_blocks(index.block_minima[:kept_count], tail.block_minima)
    return SampleIndex(
        to_read_only(lower),
        to_read_only(upper),
        np.concatenate((kept_rows, tail_rows[tail.rows])),
        index.blocks if uses_bitmap else _concatenate_blocks(index.blocks[: kept_count * LANES], tail.blocks),
        block_minima,
        to_blocks(np.fmin.reduce(block_minima, 2)),
        _concatenate_bitmaps(index.bitmap, kept_count, tail.bitmap) if uses_bitmap else index.bitmap,
    )


def _concatenate_blocks(head: Floats, tail: Floats) -> Floats:
    return np.concatenate((head, tail), out=allocate_blocks(len(head) + len(tail), head.shape[1]))


def _concatenate_bitmaps(head: BitmapIndex, kept_count: int, tail: BitmapIndex) -> BitmapIndex:
    """Concatenate the first `kept_count` superblocks of `head` with `tail`."""
    edges = _concatenate_blocks(head.edges[:kept_count], tail.edges)
    head_edge_count, (tail_edge_count, tail_block_count) = head.bitsets.shape[2], tail.bitsets.shape[2:]
    # The padding stays uninitialized: its edges are NaN, and its blocks have no candidates.
    bitsets = allocate_bitsets((*edges.shape[:2], max(head_edge_count, tail_edge_count), LANES))
    bitsets[:kept_count, :, :head_edge_count] = head.bitsets[:kept_count]
    bitsets[kept_count:, :, :tail_edge_count, :tail_block_count] = tail.bitsets
    return BitmapIndex(edges, bitsets)
