"""Grid search over the threshold `rho` of HBGrC and fuzzy lattice reasoning."""

from collections.abc import Callable, Sequence
from typing import Self

import numpy as np
import numpy.typing as npt
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin

from boxlattice import presets
from boxlattice.algebra import Floats
from boxlattice.experiments.scoring import (
    Labels,
    Model,
    Split,
    Table,
    make_fit_parameters,
    make_stratified_folds,
    split_weights,
    take_rows,
)

HBGRC_THRESHOLDS = tuple(step / 100 for step in range(51))
"""Paper 1's 51 thresholds for HBGrC."""

FLR_THRESHOLDS = (0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95)
"""Our thresholds for fuzzy lattice reasoning, which neither paper runs."""

Preset = Callable[[float], Model]


def score_thresholds(
    preset: Preset,
    thresholds: Sequence[float],
    X: Table,
    y: Labels,
    split: Split,
    sample_weight: Floats | None = None,
) -> Floats:
    """Return the test accuracy of `preset(rho)` for each of `thresholds`, which must be ascending."""
    (X_train, y_train), (X_test, y_test) = ((take_rows(X, indices), y[indices]) for indices in split)
    train_weights, test_weights = split_weights(sample_weight, split)
    accuracies = np.empty(len(thresholds))
    for index in reversed(range(len(thresholds))):
        model = preset(thresholds[index])
        model = model.fit(X_train, y_train, **make_fit_parameters(model, train_weights))
        accuracies[: index + 1] = np.average(model.predict(X_test) == y_test, weights=test_weights)
        if preset is presets.hbgrc and not model.granules_.boxes.diagonal.any():
            break  # no two rows were joined, and a lower threshold joins no more
    return accuracies


def select_best_threshold(thresholds: Sequence[float], accuracies: Floats) -> float:
    """Return the threshold with the highest accuracy; among ties, the middle one.

    >>> select_best_threshold((0.1, 0.2, 0.3, 0.4), np.array([0.8, 0.9, 0.9, 0.9]))
    0.3
    """
    best_indices = np.flatnonzero(np.isclose(accuracies, accuracies.max(), rtol=0, atol=1e-12))
    return thresholds[int(best_indices[len(best_indices) // 2])]


class ThresholdSearch(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Select `rho` on a validation third of the training set, then refit `preset(rho)` on all of it.

    The selection uses a random subsample of at most `max_row_count` rows.

    >>> from sklearn.datasets import load_iris
    >>> search = ThresholdSearch(presets.hbgrc, (0.1, 0.3)).fit(*load_iris(return_X_y=True))
    >>> search.rho_ in (0.1, 0.3)
    True
    """

    def __init__(self, preset: Preset, thresholds: Sequence[float], max_row_count: int | None = None) -> None:
        self.preset = preset
        self.thresholds = thresholds
        self.max_row_count = max_row_count

    def fit(self, X: Table, y: npt.ArrayLike, sample_weight: Floats | None = None) -> Self:
        X, y = X if isinstance(X, pd.DataFrame) else np.asarray(X), np.asarray(y)
        accuracies = score_thresholds(
            self.preset, self.thresholds, X, y, self._make_validation_split(y), sample_weight
        )
        self.rho_ = select_best_threshold(self.thresholds, accuracies)
        model = self.preset(self.rho_)
        self.model_ = model.fit(X, y, **make_fit_parameters(model, sample_weight))
        self.classes_ = self.model_.classes_
        return self

    def predict(self, X: Table) -> Labels:
        return np.asarray(self.model_.predict(X))

    def _make_validation_split(self, y: Labels) -> Split:
        indices = np.sort(np.random.default_rng(0).permutation(len(y))[: self.max_row_count])
        if len(np.unique(y[indices])) == len(indices):
            return indices, indices  # each class has one row, so none can be held out
        train, test = make_stratified_folds(y[indices], fold_count=3)[0]
        return indices[train], indices[test]
