"""The first box that contains each indexed sample, by one range query per box.

A query removes its hits from the search, so each sample is reported once. This is much faster than one search
among the boxes per sample when boxes are thin, since their hulls then prune little.
"""

from boxlattice._kernels.index.bitmap_index import filter_by_bitmap
from boxlattice._kernels.index.range_query import SampleIndex, WitnessSearch
from boxlattice._kernels.jit import Floats, Ints, jit_inline, jit_without_allocation
from boxlattice._kernels.signed_bounds import filter_contained
from boxlattice._kernels.simd import LANES, find_first_bit, mask_nonzero
from boxlattice._parallel import Job

_BOXES_PER_CALL = 256


def assign_samples(
    index: SampleIndex, search: WitnessSearch, boxes: Floats, box_ids: Ints, assignments: Ints
) -> Job:
    """Set `assignments` of each sample of `search` to the id of the first of `boxes` that contains it."""
    for start in range(0, len(boxes), _BOXES_PER_CALL):
        rows = slice(start, start + _BOXES_PER_CALL)
        _assign_boxes(index, search, boxes[rows], box_ids[rows], assignments)
        yield len(box_ids[rows])


@jit_without_allocation
def _assign_boxes(
    index: SampleIndex, search: WitnessSearch, boxes: Floats, box_ids: Ints, assignments: Ints
) -> None:
    for position in range(len(boxes)):
        for root in range(len(index.root_minima)):
            superblocks = filter_contained(index.root_minima[root], boxes[position], -1)
            while superblocks:
                lane = find_first_bit(superblocks)
                superblocks ^= 1 << lane
                superblock = root * LANES + lane
                _assign_superblock(index, search, superblock, boxes[position], box_ids[position], assignments)


@jit_inline
def _assign_superblock(
    index: SampleIndex, search: WitnessSearch, superblock: int, box: Floats, box_id: int, assignments: Ints
) -> None:
    unassigned, candidate_masks = search.other_class[superblock], search.candidate_masks
    for lane in range(LANES):
        candidate_masks[lane] = unassigned[lane]
    uses_bitmap = len(index.bitmap.edges) > 0
    if uses_bitmap:
        blocks = filter_by_bitmap(index.bitmap, superblock, box, candidate_masks)
    else:
        blocks = filter_contained(index.block_minima[superblock], box, mask_nonzero(unassigned))
    while blocks:
        lane = find_first_bit(blocks)
        blocks ^= 1 << lane
        block, hits = superblock * LANES + lane, candidate_masks[lane]
        if hits and not uses_bitmap:
            hits = filter_contained(index.blocks[block], box, hits)
        while hits:
            bit = find_first_bit(hits)
            hits ^= 1 << bit
            row = index.rows[block * LANES + bit]
            if _contains_sample(box, index.lower[row], index.upper[row]):
                unassigned[lane] ^= 1 << bit
                assignments[row] = box_id


@jit_inline
def _contains_sample(box: Floats, lower: Floats, upper: Floats) -> bool:
    axis, ndim = 0, len(lower)
    while axis < ndim and upper[axis] <= box[axis] and -lower[axis] <= box[ndim + axis]:
        axis += 1
    return axis == ndim
