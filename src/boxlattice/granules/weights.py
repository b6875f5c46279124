"""Conversion of sample weights and class weights to effective sample counts."""

import numpy as np

from boxlattice.algebra import Floats
from boxlattice.granules.granules import Granules


def are_copy_counts(weights: Floats) -> bool:
    """Return whether the positive `weights` count copies of their rows: they are integers with minimum 1."""
    return bool(weights.min(initial=np.inf) == 1 and (weights == np.floor(weights)).all())


def compute_sample_unit(samples: Granules) -> float:
    """Compute the weight that counts as one sample.

    Integers whose minimum is 1 are counts of copies. Any other weights are relative, and are scaled to
    Kish's effective sample size, `sum(w)**2 / sum(w**2)`.
    """
    weights = samples.support[samples.support > 0]
    if not len(weights) or are_copy_counts(weights):
        return 1.0
    # Relative to the maximum, so that no square overflows and equal weights give exactly their value.
    relative = weights / weights.max()
    return float(weights.max() * (relative @ relative / relative.sum()))


def compute_error_costs(samples: Granules) -> Floats:
    """Compute, for each class, the cost in samples of misclassifying one sample unit of weight.

    Class weights are relative too, so they are scaled to the effective sample size that they leave.
    """
    if samples.class_weights is None:
        return np.ones(len(samples.classes))
    relative = samples.class_weights / samples.class_weights.max()
    fractions = np.bincount(samples.codes, samples.support / samples.support.sum(), len(relative))
    return np.asarray(relative * (fractions @ relative / (fractions @ relative**2)))
