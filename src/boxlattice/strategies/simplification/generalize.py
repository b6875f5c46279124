"""Remove the bounds of a box that purity does not need, by greedy set cover."""

import attrs
import numpy as np
from numpy.typing import NDArray

from boxlattice._kernels.signed_bounds import to_signed_bounds
from boxlattice._parallel import Job, run_jobs
from boxlattice.algebra import Bools, Floats, HyperboxArray, Indices
from boxlattice.granules import Granules, find_first_duplicates
from boxlattice.strategies.base import Strategy


@attrs.frozen
class Generalize(Strategy):
    """Set to infinity each bound that purity does not need, which shortens the rules.

    Each bound excludes some samples of other classes. A box keeps the bounds of a greedy set cover of those
    samples, so it gains none of them. The time is proportional to granules times samples, so apply `Prune` first
    on large, noisy tables.

    Examples
    --------
    >>> from boxlattice.strategies import Join
    >>> samples = Granules.atoms([[0, 0], [1, 3], [4, 1], [5, 2]], ["a", "a", "b", "b"])
    >>> Join().then(Generalize()).run(samples).boxes.upper.tolist()
    [[1.0, inf], [inf, inf]]
    """

    def __call__(self, granules: Granules, samples: Granules) -> Granules:
        bounds = to_signed_bounds(granules.boxes.lower, granules.boxes.upper)
        # Duplicates count once, so that copies and sample weights give the same rules.
        distinct = samples[np.unique(find_first_duplicates(samples.boxes, samples.codes))]

        def open_class_bounds(label: object, rows: Indices) -> Job:
            others = distinct.boxes[~distinct.is_of(label)]
            thresholds = to_signed_bounds(others.upper, others.lower).T.copy()
            for row in rows:
                excluded_samples = np.packbits(bounds[row, :, None] < thresholds, axis=1)
                bounds[row, ~_find_minimal_cover(excluded_samples)] = np.inf
                yield 1

        run_jobs("generalize", [open_class_bounds(*group) for group in granules.by_class()], len(granules))
        return granules.with_boxes(from_signed_bounds(bounds))


def from_signed_bounds(bounds: Floats) -> HyperboxArray:
    """Convert rows of signed bounds, `(upper, -lower)`, to boxes."""
    upper, negated_lower = np.hsplit(bounds, 2)
    return HyperboxArray(-negated_lower, upper)


def _find_minimal_cover(bitsets: NDArray[np.uint8]) -> Bools:
    """Select rows greedily until their union is that of all rows, and then drop the redundant ones."""
    selected_rows, uncovered = [], bitsets
    while (counts := np.bitwise_count(uncovered).sum(1)).any():
        selected_rows.append(counts.argmax())
        uncovered = uncovered & ~uncovered[selected_rows[-1]]
        uncovered = uncovered[:, uncovered.any(0)]
    is_required, union = np.isin(np.arange(len(bitsets)), selected_rows), np.bitwise_or.reduce(bitsets)
    for row in reversed(selected_rows):
        is_required[row] = False
        is_required[row] = (np.bitwise_or.reduce(bitsets[is_required]) != union).any()
    return is_required
