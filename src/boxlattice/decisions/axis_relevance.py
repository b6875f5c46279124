"""How much each axis separates the classes, from two measures that cover each other's blind spots.

The split gain looks at one axis at a time, so it misses interactions such as XOR. The separation of boxes sees
those, but finds nothing in a wide table, where the pure boxes of different classes intersect.
"""

import numpy as np

from boxlattice.algebra import Floats, Indices
from boxlattice.granules import Granules

#: Split points are half a standard deviation apart.
_BIN_COUNT = 8
#: Keeps the values of a symmetric discrete axis off the bin edges, where rounding would choose their bin.
_BIN_OFFSET = 0.0137
_MAX_COMPARED_BOX_COUNT = 64
_SEPARATION_WEIGHT = 0.3
#: Added to each gain, times the fraction of significant axes: where most axes matter, the rest probably do too.
_PRIOR_GAIN = 10.0
#: Containment is tested as a distance of 0, so no axis that varies may have the weight 0.
_MIN_RELEVANCE = 1e-4


def estimate_relevance(z_scores: Floats, codes: Indices, counts: Floats, largest_first: Granules) -> Floats:
    """A factor on the weight of each axis, from standardized samples with weights `counts`, and their boxes."""
    gains = _normalize(_compute_significant_gains(z_scores, codes, counts))
    separations = _normalize(_compute_separations(largest_first[:_MAX_COMPARED_BOX_COUNT]))
    return np.sqrt(_normalize(gains + _SEPARATION_WEIGHT * separations + _MIN_RELEVANCE**2))


def _normalize(values: Floats) -> Floats:
    return np.asarray(values / (values.max() or 1.0))


def _compute_significant_gains(z_scores: Floats, codes: Indices, counts: Floats) -> Floats:
    """Each axis's best Gini gain as a chi-squared statistic, less the gain that irrelevant axes reach by chance."""
    class_counts, ndim = np.bincount(codes, counts), z_scores.shape[1]
    total, degrees_of_freedom = class_counts.sum(), np.count_nonzero(class_counts) - 1
    priors = class_counts / total
    if (impurity := 1 - priors @ priors) < 1e-12:
        return np.zeros(ndim)
    bins = (2 * z_scores + (_BIN_COUNT // 2 + _BIN_OFFSET)).clip(0, _BIN_COUNT - 1).astype(np.intp)
    cells = (bins + np.arange(ndim) * _BIN_COUNT) * len(priors) + codes[:, None]
    histogram = np.bincount(cells.ravel(), np.repeat(counts / total, ndim), ndim * _BIN_COUNT * len(priors))
    left = histogram.reshape(ndim, _BIN_COUNT, -1).cumsum(1)
    left_fractions = left.sum(2)
    deviations = np.square(left - left_fractions[..., None] * priors).sum(2)
    gains = (deviations / np.maximum(left_fractions * (1 - left_fractions), 1e-9)).max(1)
    statistics = gains * min(total, 1e100) * degrees_of_freedom / impurity
    # The Benjamini-Hochberg step-up procedure, on the Laurent-Massart bound of the chi-squared tail.
    log_ranks = np.log(ndim / np.arange(1, ndim + 1))
    thresholds = degrees_of_freedom + 2 * np.sqrt(degrees_of_freedom * log_ranks) + 2 * log_ranks
    count = np.flatnonzero(np.sort(statistics)[::-1] > thresholds).max(initial=0) + 1
    return np.asarray(np.maximum(statistics - thresholds[count - 1], 0) + _PRIOR_GAIN * (count / ndim) ** 2)


def _compute_separations(granules: Granules) -> Floats:
    """Each pair of boxes of different classes shares the product of its supports among the axes that separate it."""
    first, second = np.nonzero(granules.codes[:, None] < granules.codes)
    is_above = granules.boxes.lower[:, None] > granules.boxes.upper
    is_separating, support = is_above[first, second] | is_above[second, first], _normalize(granules.support)
    return np.asarray(support[first] * support[second] / np.maximum(is_separating.sum(1), 1) @ is_separating)
