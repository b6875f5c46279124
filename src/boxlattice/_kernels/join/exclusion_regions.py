"""A cache of the regions in which join candidates are known to be rejected.

A box only grows. So a witness (a sample of another class) that has blocked one join also blocks every candidate
whose join with the box would reach it. That set of candidates is the witness's *exclusion region*. It is stored as
the `(bound, threshold)` pairs that the box has not reached yet, and a candidate is excluded if it reaches all of
them. A region with a single pair is a half-space, and is stored as a *bound limit* instead.
"""

from typing import NamedTuple

import numpy as np

from boxlattice._kernels.jit import Floats, Ints, jit_inline
from boxlattice._kernels.signed_bounds import select_min
from boxlattice._kernels.simd import mask_less

# The maximum number of entries. Regions only save work, so those that do not fit are dropped.
_CAPACITY = 4096


class ExclusionRegions(NamedTuple):
    """The regions of one box, in compressed sparse row format."""

    bound_limits: Floats  # (bound,): a candidate that reaches any of these is excluded.
    bound_indices: Ints  # (entry,)
    thresholds: Floats
    starts: Ints  # Region r has the entries from starts[r] to starts[r + 1].
    size: Ints


def create_exclusion_regions(bound_count: int) -> ExclusionRegions:
    capacity = _CAPACITY + bound_count
    bound_indices, starts = np.empty(capacity, np.int64), np.zeros(capacity, np.int64)
    return ExclusionRegions(
        np.empty(bound_count), bound_indices, np.empty(capacity), starts, np.zeros(1, np.int64)
    )


@jit_inline
def add_exclusion_region(regions: ExclusionRegions, box: Floats, witness: Floats) -> None:
    """Add the region of the witness with the thresholds `witness`, unless the cache is full."""
    end = regions.starts[regions.size[0]]
    if end < _CAPACITY:
        for bound in range(len(box)):
            regions.bound_indices[end], regions.thresholds[end] = bound, witness[bound]
            end += box[bound] < witness[bound]
        _commit_region(regions, end)


@jit_inline
def _commit_region(regions: ExclusionRegions, end: int) -> None:
    """Store the entries between the last region and `end` as a new region, or as a bound limit."""
    start = regions.starts[regions.size[0]]
    if end == start + 1:
        bound = regions.bound_indices[start]
        regions.bound_limits[bound] = select_min(regions.bound_limits[bound], regions.thresholds[start])
    else:
        regions.size[0] += 1
        regions.starts[regions.size[0]] = end


@jit_inline
def update_exclusion_regions(regions: ExclusionRegions, box: Floats) -> None:
    """After `box` has grown, drop the entries that it has reached and the regions that a limit implies."""
    size, stop = regions.size[0], 0
    regions.size[0] = 0
    for region in range(size):
        start, stop = stop, regions.starts[region + 1]
        end, is_redundant = regions.starts[regions.size[0]], False
        for entry in range(start, stop):
            bound, threshold = regions.bound_indices[entry], regions.thresholds[entry]
            regions.bound_indices[end], regions.thresholds[end] = bound, threshold
            end += box[bound] < threshold
            is_redundant |= regions.bound_limits[bound] <= threshold
        if not is_redundant:
            _commit_region(regions, end)


@jit_inline
def filter_excluded_candidates(
    regions: ExclusionRegions, candidates: Floats, mask: int, first_region: int | np.int64
) -> int:
    """Return the lanes of `mask` that are below all limits and outside the regions from `first_region` on."""
    for bound in range(len(regions.bound_limits)):
        if regions.bound_limits[bound] < np.inf:
            mask &= mask_less(candidates[bound], regions.bound_limits[bound])
            if not mask:
                return 0
    for region in range(first_region, regions.size[0]):
        outside_mask = 0
        for entry in range(regions.starts[region], regions.starts[region + 1]):
            outside_mask |= mask_less(candidates[regions.bound_indices[entry]], regions.thresholds[entry])
        mask &= outside_mask
        if not mask:
            return 0
    return mask
