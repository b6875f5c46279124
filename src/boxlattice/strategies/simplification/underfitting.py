"""Detection of rules that miss a pattern which the nearest-neighbor classifier finds."""

import numpy as np
from scipy.spatial.distance import cdist

from boxlattice._kernels.bound_search import TOLERANCE
from boxlattice.algebra import Floats
from boxlattice.granules import Granules, compute_midpoints
from boxlattice.scaling import LogTailScaler

#: The test takes quadratic time, and in a larger table a box can have enough samples to pay its price.
_MAX_SAMPLE_COUNT = 1000
#: The number of standard errors by which the nearest neighbor must beat the majority class.
_MIN_Z_SCORE = 2.0


def is_underfitted(error_count: float, samples: Granules, error_weights: Floats) -> bool:
    """Return whether rules with `error_count` training errors miss a pattern in `samples`.

    They do if they make over half the errors of predicting the majority class, while the leave-one-out nearest
    neighbor makes fewer errors than they do, and significantly fewer than the majority class.
    """
    total = error_weights.sum()
    majority_errors = total - np.bincount(samples.codes, error_weights).max()
    if max(total, len(samples)) > _MAX_SAMPLE_COUNT or error_count <= majority_errors / 2 + TOLERANCE:
        return False
    standard_error = np.sqrt(max(majority_errors, 0) * (1 - majority_errors / total))
    max_errors = min(error_count, majority_errors - _MIN_Z_SCORE * standard_error)
    return bool(error_weights @ _compute_neighbor_errors(samples) < max_errors - TOLERANCE)


def _compute_neighbor_errors(samples: Granules) -> Floats:
    """Return for each sample the fraction of its nearest neighbors, copies excluded, that have another class."""
    points = compute_midpoints(samples.boxes)
    scaled = LogTailScaler.fit(samples).transform(np.hstack((points, -points)))[:, : points.shape[1]]
    distances = cdist(scaled, scaled, "cityblock")
    distances[distances <= TOLERANCE] = np.inf
    votes = (distances <= distances.min(1, keepdims=True) + TOLERANCE) * samples.support
    wrong_votes = (votes * (samples.codes[:, None] != samples.codes)).sum(1)
    return np.asarray(wrong_votes / np.maximum(votes.sum(1), np.finfo(float).tiny))
