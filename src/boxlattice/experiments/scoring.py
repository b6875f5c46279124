"""Stratified folds, and the loop that fits and scores a model on each, which all experiments share."""

import inspect
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from time import perf_counter
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier

from boxlattice.algebra import Floats, Indices

Model: TypeAlias = Any
"""A scikit-learn classifier."""
Table: TypeAlias = pd.DataFrame | npt.NDArray[Any]
Labels: TypeAlias = npt.NDArray[Any]
Split: TypeAlias = tuple[Indices, Indices]
"""Training indices and test indices."""
ScoreFunction: TypeAlias = Callable[[Model, Table, Labels, Floats | None], dict[str, Any]]
"""Maps a fitted model and the test rows, labels and weights to named scores."""


def make_stratified_folds(y: npt.ArrayLike, fold_count: int = 10, seed: int = 0) -> list[Split]:
    """Return shuffled stratified folds, at most as many as the largest class has rows.

    Each row is tested once, so a class with fewer than `fold_count` rows is absent from some test folds.

    >>> [len(test) for _, test in make_stratified_folds(list("aaabb"), fold_count=10)]
    [2, 2, 1]
    """
    if fold_count < 2:
        raise ValueError(f"folds must be at least 2, got {fold_count}")
    _, codes, class_sizes = np.unique(y, return_inverse=True, return_counts=True)
    if class_sizes.max(initial=0) < 2:
        raise ValueError("no class has two rows, so none can be in both a training and a test fold")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        warnings.filterwarnings("ignore", "The number of unique classes")
        splitter = StratifiedKFold(min(fold_count, class_sizes.max()), shuffle=True, random_state=seed)
        return list(splitter.split(codes, codes))


def compute_accuracies(model: Model, X: Table, y: Labels, weights: Floats | None) -> dict[str, float]:
    """Return the accuracy, the recall of each class, and the geometric mean of the recalls."""
    is_correct, weights = model.predict(X) == y, np.ones(len(y)) if weights is None else weights
    recalls = {
        f"recall of {label}": np.average(is_correct, weights=weights * (y == label)) for label in np.unique(y)
    }
    gmean = np.prod(np.power(list(recalls.values()), 1 / len(recalls)))
    return {"accuracy": np.average(is_correct, weights=weights), **recalls, "gmean": gmean}


def score_folds(
    model: Model,
    X: Table,
    y: Labels,
    splits: Sequence[Split],
    *,
    score: ScoreFunction = compute_accuracies,
    timer: Callable[[], float] = perf_counter,
    include_train_score: bool = False,
    warm_up: bool = True,
    sample_weight: Floats | None = None,
) -> pd.DataFrame:
    """Fit a clone of `model` on each split, and return one row of scores per split.

    The columns are those of `score`, box counts, and times measured with `timer`.

    >>> from sklearn.dummy import DummyClassifier
    >>> y = np.array(list("aaaabb"))
    >>> scores = score_folds(DummyClassifier(), np.zeros((6, 1)), y, make_stratified_folds(y, 2))
    >>> scores[["recall of a", "recall of b", "gmean"]].mean().tolist()
    [1.0, 0.0, 0.0]
    """
    if warm_up:
        warm_up_model(model, X, y, splits[0][0])

    def score_split(split: Split) -> dict[str, Any]:
        (X_train, y_train), (X_test, y_test) = ((take_rows(X, indices), y[indices]) for indices in split)
        train_weights, test_weights = split_weights(sample_weight, split)
        fold_model, fit_parameters = clone(model), make_fit_parameters(model, train_weights)
        start = timer()
        fold_model.fit(X_train, y_train, **fit_parameters)
        fit_end = timer()
        scores = score(fold_model, X_test, y_test, test_weights) if len(y_test) else {}
        seconds = {"fit seconds": fit_end - start, "seconds": timer() - start}
        if include_train_score:
            scores["train"] = np.average(fold_model.predict(X_train) == y_train, weights=train_weights)
        return scores | _get_model_statistics(fold_model) | seconds

    return pd.DataFrame([score_split(split) for split in splits])


def warm_up_model(model: Model, X: Table, y: Labels, indices: Indices) -> None:
    """Fit and predict on about 300 of `indices`, so that later timings exclude JIT compilation."""
    _, first_index_per_class = np.unique(y[indices], return_index=True)
    subsample_indices = np.union1d(indices[:: len(indices) // 300 + 1], indices[first_index_per_class])
    # The subsample may be invalid where the full data is not; real errors recur on the folds.
    with warnings.catch_warnings(action="ignore"), suppress(ValueError):
        clone(model).fit(take_rows(X, subsample_indices), y[subsample_indices]).predict(
            take_rows(X, subsample_indices)
        )


def split_weights(sample_weight: Floats | None, split: Split) -> tuple[Floats | None, Floats | None]:
    return (None, None) if sample_weight is None else (sample_weight[split[0]], sample_weight[split[1]])


def make_fit_parameters(model: Model, weights: Floats | None) -> dict[str, Floats]:
    """Return the keyword arguments that pass `weights` through `model.fit` to the final classifier."""
    if weights is None or (isinstance(model, KNeighborsClassifier) and model.n_neighbors == 1):
        return {}  # a positive weight does not change which row is nearest
    if hasattr(model, "steps"):
        name, classifier = model.steps[-1]
        return {f"{name}__{key}": value for key, value in make_fit_parameters(classifier, weights).items()}
    signature = inspect.getfullargspec(inspect.unwrap(model.fit))
    if "sample_weight" not in signature.args + signature.kwonlyargs and not signature.varkw:
        raise ValueError(
            f"the data set has instance weights, but {type(model).__name__}.fit has no sample_weight"
        )
    return {"sample_weight": weights}


def _get_model_statistics(model: Model) -> dict[str, float]:
    """Return a fitted model's box or leaf counts, summed over an ensemble, and any selected `rho`."""
    if hasattr(model, "steps"):
        return _get_model_statistics(model[-1])
    if hasattr(model, "best_estimator_"):
        return _get_model_statistics(model.best_estimator_)
    if hasattr(model, "rho_"):
        return {"rho": model.rho_} | _get_model_statistics(model.model_)
    if hasattr(model, "granules_"):
        by_class = {
            f"boxes of class {class_number}": np.sum(model.granules_.labels == label)
            for class_number, label in enumerate(model.classes_, start=1)
        }
        return {"boxes": len(model.granules_.labels), **by_class}
    if hasattr(model, "box_count_"):
        return {"boxes": model.box_count_}
    if hasattr(model, "get_n_leaves"):
        return {"boxes": model.get_n_leaves()}
    members = [
        _get_model_statistics(member).get("boxes", np.nan) for member in getattr(model, "estimators_", [])
    ]
    return {"boxes": sum(members)} if members else {}


def take_rows(X: Table, indices: Indices) -> Table:
    return X.iloc[indices] if isinstance(X, pd.DataFrame) else X[indices]
