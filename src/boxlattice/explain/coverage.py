"""Count the training rows that satisfy each rule, with a range-encoded bitmap index."""

import attrs
import numpy as np
from numpy.typing import NDArray

from boxlattice.algebra import Floats, HyperboxArray, Indices
from boxlattice.granules import Granules, are_copy_counts

#: Thresholds per axis and side in the bitmap index, which then takes half the memory of the samples.
_THRESHOLD_COUNT = 16
#: Up to this many regions, as in a preview or an explanation, are counted without counting all the others.
_MAX_SUBSET_SIZE = 32


@attrs.define(eq=False)
class Coverage:
    """The row counts of some rules, computed from `samples` on first use unless `counts` is given."""

    #: The regions that the rules' conditions describe, with their classes.
    regions: Granules
    samples: Granules | None
    counts: Indices | None = None

    def get_counts(self, indices: Indices) -> Indices | None:
        """Return the rows of `count_covered_rows` for the regions at `indices`, or None if unknown."""
        if self.counts is None and self.samples is not None:
            if 0 < len(indices) <= _MAX_SUBSET_SIZE < len(self.regions):
                return count_covered_rows(self.regions[indices], self.samples)
            self.counts = count_covered_rows(self.regions, self.samples)
        return None if self.counts is None else self.counts[indices]


def count_covered_rows(regions: Granules, samples: Granules) -> Indices:
    """Count the samples in each region, and those of its class, as a `(region_count, 2)` array."""
    boxes, copy_counts = samples.boxes, _count_copies(samples.support)
    lower_bitmaps, lower_bins = _build_bitmaps(-regions.boxes.lower, -boxes.lower)
    upper_bitmaps, upper_bins = _build_bitmaps(regions.boxes.upper, boxes.upper)
    axes, counts = np.arange(boxes.ndim), np.empty((len(regions), 2), np.intp)
    for index, code in enumerate(regions.codes):
        bitmaps = lower_bitmaps[lower_bins[index], axes] & upper_bitmaps[upper_bins[index], axes]
        rows = np.flatnonzero(np.unpackbits(np.bitwise_and.reduce(bitmaps)).view(bool))
        rows = _select_contained(rows, boxes, regions.boxes.lower[index], regions.boxes.upper[index])
        counts[index] = copy_counts[rows].sum(), copy_counts[rows] @ (samples.codes[rows] == code)
    return counts


def count_decided_rows(rules: Granules, samples: Granules, winners: Indices) -> Indices:
    """Count the samples that each rule decides, and those of its class, as a `(rule_count, 2)` array."""
    copy_counts = _count_copies(samples.support)
    correct_counts = copy_counts * (rules.codes[winners] == samples.codes)
    sums = [np.bincount(winners, counts, len(rules)) for counts in (copy_counts, correct_counts)]
    return np.column_stack(sums).astype(np.intp)


def _count_copies(weights: Floats) -> Indices:
    """Return `weights` as integers if they are copy counts, and otherwise 1 for each row."""
    are_copies = are_copy_counts(weights) and weights.sum() < 2**53
    return weights.astype(np.intp) if are_copies else np.ones(len(weights), np.intp)


def _build_bitmaps(bounds: Floats, values: Floats) -> tuple[NDArray[np.uint8], Indices]:
    """Build bitmaps of `values <= threshold` at quantiles of `bounds`, and each bound's bitmap index."""
    thresholds = np.sort(bounds, 0)[:: -(len(bounds) // _THRESHOLD_COUNT + 1)]
    bitmaps = [np.packbits(np.ascontiguousarray((values <= threshold).T), 1) for threshold in thresholds]
    bins = np.full(bounds.shape, -1, np.intp)
    for threshold in thresholds:
        bins += bounds <= threshold
    return np.array(bitmaps), bins


def _select_contained(rows: Indices, boxes: HyperboxArray, lower: Floats, upper: Floats) -> Indices:
    is_contained = ((boxes.lower[rows] >= lower) & (boxes.upper[rows] <= upper)).all(1)
    return rows[np.asarray(is_contained)]
