"""The centroid of each box's training samples, and axis weights from the variance between those centroids."""

from typing import NamedTuple

import numpy as np

from boxlattice.algebra import Floats, Indices, ignore_overflow
from boxlattice.decisions.metrics import BuiltinMetric
from boxlattice.granules import (
    Granules,
    compute_group_means,
    compute_midpoints,
    find_containing_boxes,
    scale_to_range,
)

#: The relevance of an axis on which the boxes explain none of the variance.
_MIN_RELEVANCE = 0.3


class CentroidStatistics(NamedTuple):
    centroids: Floats
    axis_weights: Floats
    #: The mean over the axes of the samples' standard deviation about their centroids, under `axis_weights`.
    deviation: float


@ignore_overflow
def fit_centroids(
    granules: Granules, samples: Granules, clipped_samples: Granules, is_scaled: bool
) -> CentroidStatistics:
    """Assign each sample to a box, and average the assigned `clipped_samples`, which have no outliers."""
    unit, hull = clipped_samples.unit_weights, clipped_samples.boxes.hull()
    groups = _assign_samples(granules, samples, unit)
    fractions = samples.support / samples.support.sum()
    # Offsets are measured from a point of the box, in ranges, so that no sum overflows or loses precision.
    origins = compute_midpoints(granules.boxes).clip(hull.lower, hull.upper)
    offsets = scale_to_range(compute_midpoints(clipped_samples.boxes), origins[groups], unit)
    means, group_fractions = compute_group_means(offsets, fractions, groups, len(granules))
    within_variances = fractions @ (offsets - means[groups]) ** 2
    centroids = origins + np.divide(means, unit, where=unit > 0, out=np.zeros_like(means))
    if is_scaled and granules.axis_weights is None:
        scaled_centroids = scale_to_range(origins, origins[0], unit) + means
        weights = unit * _compute_relevance(within_variances, scaled_centroids, group_fractions)
    else:
        weights = (
            granules.axis_weights if is_scaled and granules.axis_weights is not None else np.ones(len(unit))
        )
    varies = unit > 0
    deviations = np.nan_to_num(np.sqrt(within_variances[varies]) * (weights[varies] / unit[varies]))
    return CentroidStatistics(centroids, weights, float(deviations.sum()) / max(1, len(deviations)))


def _assign_samples(granules: Granules, samples: Granules, weights: Floats) -> Indices:
    """The first box of its class that contains each sample, or else the nearest of any class."""
    if granules.assignments is not None and len(granules.assignments) == len(samples):
        return granules.assignments
    ranking = granules.ranking()
    positions = find_containing_boxes(samples, granules[ranking])
    groups = ranking[positions]
    if len(outside := np.flatnonzero(positions < 0)):
        metric = BuiltinMetric("mean", granules, weights, granules.boxes.hull())
        points = compute_midpoints(samples.boxes[outside])
        groups[outside] = metric.create_search(ranking).find_nearest((points, points))[0]
    return groups


def _compute_relevance(within_variances: Floats, centroids: Floats, fractions: Floats) -> Floats:
    """From `_MIN_RELEVANCE` to 1, increasing with the fraction of an axis's variance between the centroids."""
    between_variances = fractions @ (centroids - fractions @ centroids) ** 2
    explained = between_variances / np.maximum(between_variances + within_variances, 1e-300)
    return np.asarray(np.sqrt(_MIN_RELEVANCE**2 + (1 - _MIN_RELEVANCE**2) * explained))
