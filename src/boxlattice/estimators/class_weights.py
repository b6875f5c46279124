"""The `class_weight` parameter as one factor per class."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from boxlattice.algebra import Floats
from boxlattice.granules import Granules


def compute_class_weights(class_weight: Any, samples: Granules) -> Floats:
    """One factor for each of `samples.classes`; 1 for a class that `class_weight` does not list."""
    factors, totals = np.ones(len(samples.classes)), np.bincount(samples.codes, samples.support)
    present = np.flatnonzero(totals)
    if isinstance(class_weight, str) and class_weight == "balanced":
        factors[present] = totals[present].mean() / totals[present]
        return np.minimum(factors, np.finfo(float).max)
    if not isinstance(class_weight, Mapping):
        raise ValueError(f"class_weight must be None, 'balanced' or a dict of labels, got {class_weight!r}")
    if not all(isinstance(weight, Real) and 0 <= float(weight) < np.inf for weight in class_weight.values()):
        raise ValueError(f"class weights must be finite numbers >= 0, got {class_weight!r}")
    factors[:] = [class_weight.get(label, 1) for label in samples.classes.tolist()]
    return factors if factors[present].any() else np.ones(len(factors))


def check_class_weight_labels(class_weight: Any, classes: list[Any]) -> None:
    """Reject a `class_weight` that looks misspelled, once all the `classes` are known.

    As in scikit-learn, unknown labels are accepted if every class is listed too, since a fold may lack a class.
    """
    if not isinstance(class_weight, Mapping):
        return
    unknown_labels = [label for label in class_weight if label not in classes]
    if unknown_labels and any(label not in class_weight for label in classes):
        raise ValueError(f"class_weight has the labels {unknown_labels}, but the classes are {classes}")
    if not any(class_weight.get(label, 1) for label in classes):
        raise ValueError(f"class weights must not all be 0, got {class_weight!r}")
