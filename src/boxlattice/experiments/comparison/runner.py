"""Cross-validate several classifiers on several data sets."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from numbers import Integral

import numpy as np
import pandas as pd

from boxlattice.algebra import Floats
from boxlattice.estimators import RandomStateLike
from boxlattice.experiments.comparison.inputs import DatasetLike, Scorer, resolve_datasets, resolve_metrics
from boxlattice.experiments.comparison.result import FAILURE_COLUMNS, SCORE_COLUMNS, ModelComparison
from boxlattice.experiments.cross_validation import CrossValidation
from boxlattice.experiments.dataset import Dataset
from boxlattice.experiments.models import DEFAULT_MODEL_NAMES, resolve_models
from boxlattice.experiments.scoring import Labels, Model, Table
from boxlattice.experiments.seeding import resolve_seed
from boxlattice.experiments.tasks import run_tasks


def compare_models(
    datasets: Iterable[DatasetLike] | Mapping[str, DatasetLike],
    models: Iterable[str] | Mapping[str, Model | str] = DEFAULT_MODEL_NAMES,
    *,
    folds: int = 10,
    repeats: int = 1,
    metrics: Iterable[str] | Mapping[str, str | Scorer] = ("accuracy",),
    seed: RandomStateLike = 0,
    encode: bool = True,
    n_jobs: int | None = None,
    progress: bool | Callable[[str, int, int], None] = True,
) -> ModelComparison:
    """Cross-validate every model on every data set, on the same stratified folds.

    An exception in a model or a scorer is recorded in the result's `failures`, and the other scores are kept.

    Parameters
    ----------
    datasets : iterable or mapping
        Names for `load`, paths for `read`, `Dataset` objects or ``(X, y)`` pairs; or a mapping from result
        labels to any of these.
    models : iterable of str, or mapping of str to str or classifier
        Model names as in `evaluate`, or a mapping from result labels to names or scikit-learn classifiers.
    folds : int, default=10
        Number of folds, reduced to the size of the largest class if that is smaller.
    repeats : int, default=1
        Number of repetitions. Repetition ``r`` shuffles the folds with ``seed + r``.
    metrics : iterable of str, or mapping of str to str or callable, default=("accuracy",)
        Scikit-learn's scorer names, or a mapping from labels to scorers, for which higher is better.
        ``"fit_time"`` in seconds and ``"rule_count"`` are always recorded. The first metric is the default
        of the result's methods.
    seed : int, numpy.random.RandomState, numpy.random.Generator or None, default=0
        Seeds the shuffling of the folds, and the randomized models that are given by name.
    encode : bool, default=True
        Whether to encode categories, dates and missing values, within each fold, for the classifiers that
        need numbers. If False, every classifier object receives the original DataFrame.
    n_jobs : int, default=None
        Number of joblib workers. None means 1, unless `joblib.parallel_config` sets it; -1 means all.
    progress : bool or callable, default=True
        Whether to show a progress bar in a terminal or a notebook. A callable is called before each pair of
        a data set and a model, as ``progress(description, done_count, total_count)``.

    Returns
    -------
    ModelComparison
        The scores of each fold, with ranks, significance tests, a LaTeX table and a diagram.

    Examples
    --------
    >>> result = compare_models(["iris", "wine"], ["tree", "svm"], folds=3)
    >>> result.ranks["accuracy"].to_dict()
    {'tree': 2.0, 'svm': 1.0}
    """
    for name, value, minimum in (("folds", folds, 2), ("repeats", repeats, 1)):
        if not isinstance(value, Integral) or value < minimum:
            raise ValueError(f"{name} must be an integer >= {minimum}, got {value!r}")
    models, scorers, seed = resolve_models(models), resolve_metrics(metrics), resolve_seed(seed)
    validations = {
        name: _split_dataset(name, data, folds, repeats, seed)
        for name, data in resolve_datasets(datasets).items()
    }
    if not validations or not models:
        raise ValueError(f"{'datasets' if models else 'models'} is empty")
    pairs = [(name, label) for name in validations for label in models]
    tasks = [
        (f"{name}: {label}", partial(_score_model, validations[name], models[label], scorers, encode))
        for name, label in pairs
    ]
    scores, failures = [], []
    for pair, (values, errors) in zip(pairs, run_tasks(tasks, n_jobs, progress), strict=True):
        for split_key, row in zip(validations[pair[0]].splits, values.to_dict("records"), strict=True):
            scores += [(*pair, *split_key, metric, value) for metric, value in row.items()]
        failures += [(*pair, metric, error) for metric, error in errors.items()]
    return ModelComparison(
        pd.DataFrame(scores, columns=SCORE_COLUMNS), pd.DataFrame(failures, columns=FAILURE_COLUMNS)
    )


def _split_dataset(
    name: str, data: Dataset, fold_count: int, repeat_count: int, seed: int
) -> CrossValidation:
    try:
        return CrossValidation.from_dataset(data, fold_count, repeat_count, seed)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from error


def _score_model(
    validation: CrossValidation, model: Model | str, scorers: dict[str, Scorer | None], encode: bool
) -> tuple[pd.DataFrame, dict[str, str]]:
    """Return the scores, of shape (n_splits, n_metrics), and an error message for each failed metric."""
    errors: dict[str, str] = {}

    def apply_scorers(model: Model, X: Table, y: Labels, weights: Floats | None) -> dict[str, float]:
        values, options = {}, {} if weights is None else {"sample_weight": weights}
        for metric, scorer in scorers.items():
            try:
                if scorer is not None:
                    values[f"test {metric}"] = float(scorer(model, X, y, **options))
            except Exception as error:
                errors.setdefault(metric, _format_error(error))
        return values

    try:
        scores = validation.score_model(model, encode=encode, score=apply_scorers)
    except Exception as error:
        scores = pd.DataFrame(np.empty((len(validation.splits), 0)))
        errors = dict.fromkeys(scorers, _format_error(error))
    cost_columns = {"fit_time": "fit seconds", "rule_count": "boxes"}
    columns = [cost_columns.get(metric, f"test {metric}") for metric in scorers]
    return scores.reindex(columns=columns).set_axis(list(scorers), axis="columns").astype(float), errors


def _format_error(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())}"
