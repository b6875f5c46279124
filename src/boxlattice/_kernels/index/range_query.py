"""Range queries for a *witness*: a sample of another class that intersects a box, and so makes it impure.

The samples' thresholds (see `signed_bounds`) are stored in k-d order, in a tree of three levels with 64 children
per node: samples, blocks and superblocks. Each node has the column minima of its samples. A box with a signed bound
below such a minimum intersects no sample of the node, and one SIMD comparison per bound tests 64 nodes. In many
dimensions the minima prune little, so a `BitmapIndex` filters the samples of each superblock instead.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boxlattice._kernels.index.bitmap_index import (
    BitmapIndex,
    build_bitmap_index,
    create_empty_bitmap_index,
    filter_by_bitmap,
)
from boxlattice._kernels.index.kd_order import compute_kd_order
from boxlattice._kernels.jit import Floats, Ints, jit_inline, jit_without_allocation, to_read_only
from boxlattice._kernels.signed_bounds import (
    copy,
    filter_contained,
    is_inside,
    load_signed_bounds,
    select_max,
    to_blocks,
    to_signed_blocks,
)
from boxlattice._kernels.simd import LANES, find_first_bit, mask_nonzero, pack_masks

# From this many axes and rows, the bitmap index is faster than the minima.
_BITMAP_MIN_NDIM, _BITMAP_MIN_ROW_COUNT = 5, 512


class SampleIndex(NamedTuple):
    """The immutable index of all samples, shared by all classes and threads."""

    lower: Floats
    upper: Floats
    rows: Ints  # The sample's row at each position of the k-d order.
    blocks: Floats  # Empty if the bitmap replaces them.
    block_minima: Floats  # (superblock, bound, 64): the column minima of each block.
    root_minima: Floats  # (root, bound, 64): the column minima of each superblock.
    bitmap: BitmapIndex


def build_sample_index(lower: Floats, upper: Floats, uses_bitmap: bool | None = None) -> SampleIndex:
    if uses_bitmap is None:
        uses_bitmap = lower.shape[1] >= _BITMAP_MIN_NDIM and len(lower) >= _BITMAP_MIN_ROW_COUNT
    rows = compute_kd_order(lower, LANES * LANES if uses_bitmap else LANES)
    blocks, minima = to_signed_blocks(upper, lower, rows)
    block_minima = to_blocks(minima)
    minima = np.fmin.reduce(block_minima, 2)
    bitmap = build_bitmap_index(blocks, minima) if uses_bitmap else create_empty_bitmap_index()
    if uses_bitmap:
        blocks = blocks[:0].copy()
    return SampleIndex(
        to_read_only(lower), to_read_only(upper), rows, blocks, block_minima, to_blocks(minima), bitmap
    )


class WitnessSearch(NamedTuple):
    """The mutable state of the queries for one class. It is not thread-safe."""

    other_class: Ints  # (superblock, block): masks of the samples of other classes.
    candidate_masks: Ints
    region: Floats  # The signed bounds of the box being searched.
    witness: Floats  # The thresholds of the sample found.
    start_block: Ints  # The block at which queries start.


def create_search(index: SampleIndex, other_class: NDArray[np.bool_]) -> WitnessSearch:
    superblock_count, bound_count, _ = index.block_minima.shape
    masks = pack_masks(other_class[index.rows], superblock_count * LANES).reshape(superblock_count, LANES)
    region, witness = np.empty(bound_count), np.empty(bound_count)
    return WitnessSearch(masks, np.empty(LANES, np.int64), region, witness, np.zeros(1, np.int64))


def find_box_witness(index: SampleIndex, search: WitnessSearch, lower: Floats, upper: Floats) -> int:
    """Return the row of a sample of another class that intersects the box, or -1."""
    box = np.concatenate((upper, -lower))
    return find_witness(index, search, box, box)


def find_box_witnesses(index: SampleIndex, search: WitnessSearch, boxes: Floats) -> Ints:
    """Return `find_box_witness` for each row of signed bounds in `boxes`."""
    rows = np.empty(len(boxes), np.int64)
    for start in range(0, len(boxes), 256):
        _find_witnesses(index, search, boxes[start : start + 256], rows[start : start + 256])
    return rows


@jit_without_allocation
def _find_witnesses(index: SampleIndex, search: WitnessSearch, boxes: Floats, rows: Ints) -> None:
    for position in range(len(boxes)):
        rows[position] = find_witness(index, search, boxes[position], boxes[position])


@jit_without_allocation
def find_witness(index: SampleIndex, search: WitnessSearch, box: Floats, joined: Floats) -> int:
    """Return the row of a sample of another class that intersects `joined`, or -1.

    `joined` contains `box`. A witness nearer to `box` excludes more join candidates, so each hit shrinks the query
    region to the join of `box` and that hit, and the search continues there. A query with `joined == box` returns
    its first hit, and sets the block at which later queries start.
    """
    copy(joined, search.region)
    witness, start_block, is_initial_query = -1, search.start_block[0], is_inside(joined, box)
    for offset in range(len(index.root_minima)):
        root = (offset + (start_block >> 12)) % len(index.root_minima)
        superblocks = filter_contained(index.root_minima[root], search.region, -1)
        while superblocks:
            lane = _find_next_bit(superblocks, start_block >> 6)
            superblocks ^= 1 << lane
            superblock, uses_bitmap = root * LANES + lane, len(index.bitmap.edges) > 0
            if is_initial_query:
                search.start_block[0] = superblock * LANES
            found = (
                _search_superblock_by_bitmap(index, search, superblock)
                if uses_bitmap
                else _search_superblock(index, search, superblock, box, is_initial_query)
            )
            if found >= 0 and (uses_bitmap or is_initial_query):
                return found
            if found >= 0:
                witness = found
                superblocks = filter_contained(index.root_minima[root], search.region, superblocks)
    return witness


@jit_inline
def _find_next_bit(mask: int, start: int) -> int:
    """Return the first set bit of `mask` at or after `start`, cyclically."""
    later_bits = mask & -1 << (start & 63)
    return find_first_bit(later_bits if later_bits else mask)


@jit_inline
def _search_superblock(
    index: SampleIndex, search: WitnessSearch, superblock: int, box: Floats, is_initial_query: bool
) -> int:
    region, witness = search.region, -1
    blocks = filter_contained(
        index.block_minima[superblock], region, mask_nonzero(search.other_class[superblock])
    )
    while blocks:
        lane = _find_next_bit(blocks, search.start_block[0])
        blocks ^= 1 << lane
        block = superblock * LANES + lane
        if is_initial_query:
            search.start_block[0] = block
        hits = filter_contained(index.blocks[block], region, search.other_class[superblock, lane])
        if hits:
            while hits:
                witness = int(index.rows[block * LANES + find_first_bit(hits)])
                if not _shrink_region(search, box, index.blocks[block, :, find_first_bit(hits)]):
                    return witness
                hits = filter_contained(index.blocks[block], region, hits ^ 1 << find_first_bit(hits))
            blocks = filter_contained(index.block_minima[superblock], region, blocks)
    return witness


@jit_inline
def _shrink_region(search: WitnessSearch, box: Floats, thresholds: Floats) -> bool:
    """Record the witness and shrink the query region to it; return whether the region changed."""
    shrunk = False
    for bound in range(len(box)):
        search.witness[bound] = thresholds[bound]
        shrunk |= search.region[bound] > select_max(box[bound], thresholds[bound])
        search.region[bound] = select_max(box[bound], thresholds[bound])
    return shrunk


@jit_inline
def _search_superblock_by_bitmap(index: SampleIndex, search: WitnessSearch, superblock: int) -> int:
    candidate_masks = search.candidate_masks
    for block in range(LANES):
        candidate_masks[block] = search.other_class[superblock, block]
    blocks = filter_by_bitmap(index.bitmap, superblock, search.region, candidate_masks)
    while blocks:
        block = find_first_bit(blocks)
        blocks ^= 1 << block
        while candidate_masks[block]:
            row = index.rows[(superblock * LANES + block) * LANES + find_first_bit(candidate_masks[block])]
            candidate_masks[block] ^= 1 << find_first_bit(candidate_masks[block])
            load_signed_bounds(index.upper[row], index.lower[row], search.witness)
            if is_inside(search.witness, search.region):
                return row  # type: ignore[no-any-return, unused-ignore]
    return -1
