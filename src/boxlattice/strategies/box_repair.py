"""Splitting the boxes that a batch contradicts, without searching the earlier samples.

The hull of some samples of a pure box is pure with respect to the earlier samples. Only the batch can contradict it.
"""

import numpy as np

from boxlattice.algebra import Indices
from boxlattice.granules import Granules, compute_group_means, find_witness_indices


def split_contradicted_groups(points: Granules, groups: Indices, batch: Granules) -> Granules:
    """Return hulls that cover `points`: those of `groups`, split until they are pure in `batch` or are points."""
    finished = points[:0]
    while len(points):
        groups = np.unique(groups, return_inverse=True)[1]
        hulls = points.joined(groups)
        witnesses = find_witness_indices(hulls, batch)
        is_splittable = hulls.boxes.lower < hulls.boxes.upper
        is_finished = (witnesses < 0) | ~is_splittable.any(1)
        finished += hulls[is_finished]
        points, groups = points[~is_finished[groups]], groups[~is_finished[groups]]
        values, thresholds = points.boxes.lower, batch.boxes.lower[witnesses[groups]]
        sides = (values > thresholds).astype(float) - (values < thresholds)
        # The most unbalanced split leaves the largest part of the box intact.
        imbalances = np.abs(compute_group_means(sides, points.support, groups, len(hulls))[0]).round(9)
        axes = np.where(is_splittable, imbalances, -1).argmax(1)
        groups = 3 * groups + 1 + sides[np.arange(len(points)), axes[groups]].astype(np.intp)
    return finished
