"""The effect of class weights on boxes: which are kept, and which takes precedence where they overlap."""

import numpy as np

from boxlattice.algebra import Floats, Indices
from boxlattice.decisions.metrics import BuiltinMetric
from boxlattice.granules import Granules, compute_midpoints, compute_sample_unit

#: The fraction of a sample of the heaviest class that every box is presumed to contain.
_PRIOR_SAMPLE_COUNT = 0.01


def drop_outweighed_granules(granules: Granules, samples: Granules, class_weights: Floats) -> Granules:
    """The granules whose weighted support exceeds the prior of the heaviest class, or are of that class."""
    weights = class_weights[granules.codes]
    prior = _PRIOR_SAMPLE_COUNT * weights.max()
    is_kept = (weights == weights.max()) | (granules.support / compute_sample_unit(samples) * weights > prior)
    return granules if is_kept.all() else granules[is_kept]


def rank_by_class_weight(granules: Granules, samples: Granules, class_weights: Floats) -> Indices:
    """Granule indices by descending class weight, then by support.

    A granule moves to the end if its class is not the weighted majority of the samples that it is the first
    to contain, so that a slight difference in weights cannot outvote many samples.
    """
    ranking = granules.ranking()
    if (class_weights == class_weights[0]).all():
        return ranking
    ranking = ranking[np.argsort(-class_weights[granules.codes[ranking]], kind="stable")]
    points, relative_weights = compute_midpoints(samples.boxes), class_weights / class_weights.max()
    metric = BuiltinMetric("mean", granules, samples.unit_weights, granules.boxes.hull())
    for _ in range(len(class_weights) - 1):
        indices, distances = metric.create_zero_distance_search(ranking).find_nearest((points, points))
        inside = distances == 0
        votes = count_classes(indices[inside], samples[inside], len(granules)) * relative_weights
        is_outvoted = votes[np.arange(len(granules)), granules.codes] < votes.max(1) * (1 - 1e-9)
        if not is_outvoted.any():
            break
        ranking = ranking[np.argsort(is_outvoted[ranking], kind="stable")]
    return ranking


def count_classes(granule_indices: Indices, samples: Granules, granule_count: int) -> Floats:
    """The `(granule, class)` sums of sample weights, given each sample's granule."""
    shape = granule_count, len(samples.classes)
    flat_indices = granule_indices * shape[1] + samples.codes
    return np.bincount(flat_indices, samples.support, shape[0] * shape[1]).reshape(shape).astype(float)
