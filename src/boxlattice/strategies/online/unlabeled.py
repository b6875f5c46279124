"""The labelled part of the samples, for the steps of a classifier that follow a semi-supervised strategy."""

import numpy as np

from boxlattice.granules import Granules, wrap_granules
from boxlattice.strategies.base import Chain


def drop_unlabeled(samples: Granules, strategy: object) -> Granules:
    """Remove the samples and the class whose label is the `unlabeled_value` of `strategy` or of one of its steps.

    The result keeps the `unit_weights` of all the samples, in which the boxes were learned.
    """
    steps = strategy.strategies if isinstance(strategy, Chain) else (strategy,)
    values = [value for step in steps if (value := getattr(step, "unlabeled_value", None)) is not None]
    if (
        not values
        or (is_class := np.array([label not in values for label in samples.classes.tolist()])).all()
    ):
        return samples
    kept = samples[is_class[samples.codes]]
    codes = (np.cumsum(is_class) - 1)[kept.codes]
    labeled = wrap_granules(kept.boxes, kept.support, samples.classes[is_class], codes)
    vars(labeled)["unit_weights"] = samples.unit_weights
    return labeled
