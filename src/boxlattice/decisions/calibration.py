"""Probability calibration: the temperature of a softmax over box distances, without a validation set."""

import numpy as np
from scipy.special import softmax

from boxlattice.algebra import Floats, ignore_overflow
from boxlattice.decisions.metrics import BuiltinMetric
from boxlattice.granules import (
    Granules,
    compute_midpoints,
    compute_sample_unit,
    scale_to_range,
    subsample_granules,
)
from boxlattice.scaling import clip_outliers

#: In mean margins. Scores on training samples are optimistic, so no candidate is near 0.
_TEMPERATURE_GRID = np.geomspace(0.2, 4, 24)
_MAX_SAMPLE_COUNT = 4000


def estimate_temperature(
    granules: Granules, samples: Granules, weights: Floats, overlap_factor: float
) -> float:
    """`overlap_factor` times the class overlap, or a fitted value for boxes that were trained by an optimizer.

    The size of a prototype, or of a box with learned axis weights, does not measure the overlap.
    """
    if granules.are_prototypes or granules.axis_weights is not None:
        return fit_temperature(granules, clip_outliers(samples), weights)
    return overlap_factor * estimate_class_overlap(granules, samples, weights)


@ignore_overflow
def estimate_class_overlap(granules: Granules, samples: Granules, weights: Floats) -> float:
    """The weighted distance over which classes overlap, from the boxes' diagonals and the boxes per sample."""
    unit = samples.unit_weights
    ranges = np.divide(weights, unit, where=unit > 0, out=np.zeros(len(unit)))
    # An infinite bound is clipped to the samples' hull.
    hull = samples.boxes.hull()
    lower, upper = np.maximum(granules.boxes.lower, hull.lower), np.minimum(granules.boxes.upper, hull.upper)
    diagonals = np.fmin(scale_to_range(np.maximum(upper, lower), lower, unit), 1) @ ranges
    # A sample that no granule's support includes counts as one more granule.
    total_weight = samples.support.sum()
    uncovered_weight = max(total_weight - granules.support.sum(), 0.0)
    box_ratio = min(1.0, (len(granules) * compute_sample_unit(samples) + uncovered_weight) / total_weight)
    size = granules.support / total_weight @ diagonals + box_ratio * box_ratio * ranges.sum()
    overlap = float(size * np.sqrt(box_ratio / max(1, int(np.count_nonzero(ranges)))))
    return overlap if 0 < overlap < np.inf else 1.0


@ignore_overflow
def fit_temperature(granules: Granules, samples: Granules, weights: Floats) -> float:
    """The temperature in `_TEMPERATURE_GRID` with the lowest Brier score on the samples."""
    samples = subsample_granules(samples, _MAX_SAMPLE_COUNT)
    points, codes = compute_midpoints(samples.boxes), np.unique(granules.codes)
    metric = BuiltinMetric("mean", granules, weights, granules.boxes.hull())
    searches = (metric.create_search(np.flatnonzero(granules.codes == code)) for code in codes)
    distances = np.column_stack([search.find_nearest((points, points))[1] for search in searches])
    margin = float(np.average(np.ptp(np.sort(distances)[:, :2], axis=1), weights=samples.support))
    if not 0 < margin < np.inf:
        return 1.0
    targets = samples.codes[:, None] == codes
    brier_scores = [
        samples.support @ ((softmax(-distances / margin / temperature, 1) - targets) ** 2).sum(1)
        for temperature in _TEMPERATURE_GRID
    ]
    return margin * float(_TEMPERATURE_GRID[np.argmin(brier_scores)])
