"""Random subsets of samples: subsampling, weighted resampling and cross-validation folds."""

import numpy as np

from boxlattice.algebra import Floats, Indices
from boxlattice.granules.granules import Granules


def subsample_granules(samples: Granules, max_count: int) -> Granules:
    """Select at most `max_count` samples, independently of their order."""
    if len(samples) <= max_count:
        return samples
    return samples[np.random.default_rng(0).choice(samples.ranking(), max_count, replace=False)]


def resample_systematically(weights: Floats, count: int, generator: np.random.Generator) -> Indices:
    """Draw `count` indices in random order, each in proportion to its weight, to within one draw."""
    cumulative = np.cumsum(weights)
    positions = (np.arange(count) + generator.random()) * (cumulative[-1] / max(count, 1))
    return generator.permutation(np.searchsorted(cumulative[:-1], positions))


def assign_folds(strata: Indices, fold_count: int) -> Indices:
    """Give each of some shuffled rows a fold index, round-robin within each stratum.

    Unlike scikit-learn's `StratifiedKFold`, this accepts fewer rows than folds.
    """
    fold_indices = np.empty(len(strata), np.intp)
    fold_indices[np.argsort(strata, kind="stable")] = np.arange(len(strata)) % fold_count
    return fold_indices
