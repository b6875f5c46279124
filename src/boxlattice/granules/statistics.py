"""Midpoints of boxes, and weighted means of groups of points."""

import numpy as np
from scipy import sparse

from boxlattice.algebra import Floats, HyperboxArray, Indices

#: Below this many values, constructing a sparse matrix takes longer than summing with `bincount`.
_MIN_SPARSE_SIZE = 8192


def compute_midpoints(boxes: HyperboxArray) -> Floats:
    """Compute the midpoint of each box; an unbounded interval gives its finite bound, or 0 if it has none."""
    if boxes.all_atomic:
        return boxes.lower
    lower, upper = boxes.lower, boxes.upper
    low = np.where(np.isfinite(lower), lower, np.where(np.isfinite(upper), upper, 0.0))
    return np.clip(low / 2 + np.where(np.isfinite(upper), upper, low) / 2, lower, upper)


def compute_group_means(
    points: Floats, weights: Floats, groups: Indices, group_count: int
) -> tuple[Floats, Floats]:
    """Compute the weighted mean and the total weight of each group of `points`.

    `groups` has a value in `range(group_count)` for each point. The results have shapes `(group_count, ndim)`
    and `(group_count,)`. A group of total weight 0 has mean 0.
    """
    totals = np.bincount(groups, weights, group_count).astype(float, copy=False)
    if points.size < _MIN_SPARSE_SIZE:
        ndim = points.shape[1]
        flat_indices = (groups[:, None] * ndim + np.arange(ndim)).ravel()
        sums = np.bincount(flat_indices, (points * weights[:, None]).ravel(), group_count * ndim)
        sums = sums.reshape(group_count, ndim)
    else:
        column_starts = np.arange(len(groups) + 1)
        sums = sparse.csc_array((weights, groups, column_starts), shape=(group_count, len(groups))) @ points
    return sums / np.where(totals > 0, totals, 1)[:, None], totals
