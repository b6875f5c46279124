"""Alternative interpretations of the papers' ambiguous steps, compared by the `readings` experiment."""

from collections.abc import Iterator
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, clone

from boxlattice import presets
from boxlattice.algebra import Bools, Floats, Hyperbox, HyperboxArray
from boxlattice.estimators import HyperboxClassifier
from boxlattice.experiments.papers.methods import (
    RELAXATION_FACTOR,
    Method,
    make_method,
    score_thresholds_on_test,
)
from boxlattice.experiments.scoring import Labels, Model
from boxlattice.granules import compute_unit_weights
from boxlattice.strategies import Granules, Isolate, Join


def store_rejected_samples(granules: Granules, samples: Granules) -> Granules:
    """Apply paper 1's step S7 literally: grow one box per class, and store each rejected sample as a box."""
    parts = []
    for label in np.unique(granules.labels):
        class_samples = granules[granules.labels == label]
        joined = Join()(class_samples, samples)[:1]
        parts += [joined, class_samples[~(class_samples.boxes <= joined.boxes[0])]]
    boxes = HyperboxArray.of([box for part in parts for box in part.boxes])
    labels, support = zip(*((part.labels, part.support) for part in parts), strict=True)
    return Granules(boxes, np.concatenate(labels), np.concatenate(support))


def choose_printed_pivot(class_samples: Granules, other_samples: Granules) -> Floats:
    """Apply paper 2's S8 and S9: the meet's lower corner if it equals the hull's, else its upper corner."""
    hull = class_samples.boxes.hull()
    meet = hull & other_samples.boxes.hull()
    return meet.lower if np.array_equal(meet.lower, hull.lower) else np.nextafter(meet.upper, np.inf)


def isolate_whole_cells(granules: Granules, samples: Granules) -> Granules:
    """Apply paper 2 literally, and store each pure cell without shrinking it to its samples.

    Hulls are expanded by the relaxation factor before the meet, and only samples in a cell are split further.
    """
    points, labels = samples.boxes.lower, samples.labels
    labeled_cells = [
        (cell, label, np.count_nonzero(_is_inside(points[labels == label], cell)))
        for label in np.unique(labels)
        for cell in _iter_pure_cells(points[labels == label], points[labels != label])
    ]
    cells, cell_labels, support = zip(*labeled_cells, strict=True)
    return Granules(HyperboxArray.of(cells), np.array(cell_labels), np.array(support, dtype=float))


def _iter_pure_cells(class_samples: Floats, other_samples: Floats) -> Iterator[Hyperbox]:
    """Recursively split the hull of `class_samples`, and yield the nonempty cells without `other_samples`."""
    hull = Hyperbox.around(*class_samples).expand(RELAXATION_FACTOR)
    if (
        not len(other_samples)
        or (class_samples == class_samples[0]).all()
        or not (meet := hull & Hyperbox.around(*other_samples).expand(RELAXATION_FACTOR))
    ):
        yield hull
        return
    cells = list(hull.split(meet.upper if np.array_equal(meet.lower, hull.lower) else meet.lower))
    if any(_is_inside(class_samples, cell).all() and _is_inside(other_samples, cell).all() for cell in cells):
        cells = list(hull.split(hull.center))  # the published steps would not terminate
    for cell in cells:
        class_inside = class_samples[_is_inside(class_samples, cell)]
        others_inside = other_samples[_is_inside(other_samples, cell)]
        if len(class_inside):
            yield from _iter_pure_cells(class_inside, others_inside) if len(others_inside) else [cell]


def _is_inside(points: Floats, box: Hyperbox) -> Bools:
    return HyperboxArray.points(points) <= box


class FirstNearestClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Wrap `model` so that distance ties go to the first box instead of the one with the most support."""

    def __init__(self, model: Model) -> None:
        self.model = model

    def fit(self, X: Floats, y: Labels) -> Self:
        fitted = clone(self.model).fit(X, y)
        self.granules_, self.classes_ = fitted.granules_, fitted.classes_
        self.weights_ = compute_unit_weights(X.min(axis=0), X.max(axis=0))
        return self

    def predict(self, X: Floats) -> Labels:
        nearest_indices, _ = HyperboxArray.points(X).nearest(self.granules_.boxes, weights=self.weights_)
        return np.asarray(self.granules_.labels[nearest_indices])


def make_unscaled_hbgrc(rho: float) -> Method:
    strategy = Join(admit=lambda offer: offer.joined.granularity <= rho)
    note = "the published ρ, with granularity and distance in the data's own units"
    return make_method("HBGrC, raw units", lambda: HyperboxClassifier(strategy, scale=None), "HBGrC", note)


HBGRC_BEST_PER_FOLD = Method(
    "HBGrC, best per fold",
    lambda dataset: pd.DataFrame({"accuracy": score_thresholds_on_test(dataset)[0].max(axis=1)}),
    "HBGrC",
    "the best of 51 thresholds on each fold's test rows: the most optimistic variant",
)
NPHBGRC_VARIANTS = (
    make_method(
        "raw units", lambda: presets.nphbgrc().set_params(scale=None), "NPHBGrC", "features are not scaled"
    ),
    make_method(
        "first box",
        lambda: FirstNearestClassifier(presets.nphbgrc()),
        "NPHBGrC",
        "a tie goes to the first box",
    ),
    make_method(
        "refused stored",
        lambda: HyperboxClassifier(store_rejected_samples),
        "NPHBGrC",
        "S7 stores each rejected sample",
    ),
)
IHBGRC_VARIANTS = (
    make_method(
        "raw units",
        lambda: presets.ihbgrc(RELAXATION_FACTOR).set_params(scale=None),
        "IHBGrC",
        "features are not scaled",
    ),
    make_method(
        "first box",
        lambda: FirstNearestClassifier(presets.ihbgrc(RELAXATION_FACTOR)),
        "IHBGrC",
        "a tie goes to the first box",
    ),
    make_method(
        "printed pivots",
        lambda: HyperboxClassifier(Isolate(RELAXATION_FACTOR, choose_printed_pivot)),
        "IHBGrC",
        "S8 and S9 as printed",
    ),
    make_method(
        "whole cells",
        lambda: HyperboxClassifier(isolate_whole_cells),
        "IHBGrC",
        "widened hulls, and whole sub-boxes",
    ),
)
