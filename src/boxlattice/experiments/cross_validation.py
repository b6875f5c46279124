"""A data set with fixed folds, on which any number of models are scored."""

from typing import Any, Self

import attrs
import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from boxlattice.algebra import Floats
from boxlattice.experiments import encoding
from boxlattice.experiments.dataset import Dataset
from boxlattice.experiments.models import create_model
from boxlattice.experiments.scoring import (
    Labels,
    Model,
    ScoreFunction,
    Split,
    Table,
    compute_accuracies,
    make_stratified_folds,
    score_folds,
)


@attrs.frozen(eq=False)
class CrossValidation:
    """Features, integer labels, and splits keyed by (repeat, fold). `codes` maps each class to its label."""

    X: pd.DataFrame
    y: Labels
    codes: dict[Any, int]
    sample_weight: Floats | None
    splits: dict[tuple[int, int], Split]
    seed: int

    @classmethod
    def from_dataset(cls, data: Dataset, fold_count: int, repeat_count: int, seed: int) -> Self:
        """Split the rows of nonzero weight into stratified folds, shuffled with `seed` plus the repeat index."""
        classes, y = np.unique(data.y, return_inverse=True)
        if len(classes) == 1:
            raise ValueError(
                f"every row has the class {classes[0]!r}, but classification needs at least 2 classes; "
                f"if column {data.y.name!r} is not the class column, set `target`"
            )
        # Integers keep string sorting out of the fit times, and scorers such as "f1" require them.
        labels = classes if classes.dtype.kind in "iu" else np.arange(len(classes))
        weights = None if data.sample_weight is None else np.asarray(data.sample_weight, dtype=float)
        indices = np.arange(len(y)) if weights is None else np.flatnonzero(weights)
        splits = {
            (repeat, fold): (indices[train], indices[test])
            for repeat in range(repeat_count)
            for fold, (train, test) in enumerate(make_stratified_folds(y[indices], fold_count, seed + repeat))
        }
        return cls(data.X, labels[y], dict(zip(classes, labels.tolist(), strict=True)), weights, splits, seed)

    def score_model(
        self, model: Model | str, *, encode: bool, score: ScoreFunction = compute_accuracies
    ) -> pd.DataFrame:
        """Return one row of scores per split. `encode` applies to classifiers; named models always encode."""
        model, X = self._prepare_model_and_input(model, encode)
        splits = list(self.splits.values())
        return score_folds(model, X, self.y, splits, score=score, sample_weight=self.sample_weight)

    def _prepare_model_and_input(self, model: Model | str, encode: bool) -> tuple[Model, Table]:
        is_numeric = encoding.is_complete_numeric(self.X)
        if isinstance(model, str):
            model = create_model(model, self.X, self.seed)
        else:
            model = self._encode_class_weights(model)
            if not encode or encoding.accepts_tables(model):
                return model, self.X
            if not is_numeric:
                impute = not encoding.accepts_missing_values(model)
                model = make_pipeline(*encoding.create_encoding_steps(impute), model)
        # On small data, scikit-learn's validation of a DataFrame takes longer than the fit.
        return model, np.ascontiguousarray(self.X, dtype=float) if is_numeric else self.X

    def _encode_class_weights(self, model: Model) -> Model:
        """Return a clone of `model` whose `class_weight` dictionaries are keyed by the integer labels."""
        model = clone(model)
        for name, value in model.get_params().items():
            if name.endswith("class_weight") and isinstance(value, dict):
                model.set_params(**{name: {self.codes.get(key, key): value[key] for key in value}})
        return model
