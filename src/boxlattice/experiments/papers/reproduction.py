"""Run one of the papers' experiments."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from functools import partial

import pandas as pd

from boxlattice.estimators import HyperboxClassifier
from boxlattice.experiments.datasets.loading import MissingDataError
from boxlattice.experiments.papers import methods, statistics
from boxlattice.experiments.papers.comparison import compare_with_published
from boxlattice.experiments.papers.definitions import EXPERIMENTS, Comparison, Experiment
from boxlattice.experiments.papers.methods import Method
from boxlattice.experiments.papers.splits import SplitDataset
from boxlattice.experiments.scoring import Model
from boxlattice.experiments.tasks import run_tasks


class MissingDataWarning(UserWarning):
    """An experiment skipped a data set that could not be loaded."""


def reproduce(
    table: str,
    add: Mapping[str, Model] | None = None,
    *,
    data: Iterable[str] | None = None,
    only: Iterable[str] | None = None,
    n_jobs: int | None = None,
    progress: Callable[[str, int, int], None] | None = None,
) -> pd.DataFrame:
    """Run one of the papers' experiments, and return its published and measured results.

    A data set that cannot be loaded is skipped with a warning.

    Parameters
    ----------
    table : {"ripley", "spirals", "sensor2", "nphbgrc", "yeast", "ihbgrc", "readings"}
        The experiment, a key of `EXPERIMENTS`.
    add : mapping of str to strategy or classifier, default=None
        Additional methods to run on the same splits, keyed by their names in the results.
    data : iterable of str, default=None
        Names of the data sets to run. None runs all of the experiment's.
    only : iterable of str, default=None
        Names of the methods to run, as in the ``system`` column. None runs all. The paper's own method
        always runs.
    n_jobs : int, default=None
        Number of joblib processes. None means 1, and -1 means all processors.
    progress : callable, default=None
        Called before each run as ``progress(description, done_count, total_count)``.

    Returns
    -------
    pandas.DataFrame
        One row per ``experiment``, ``data``, ``fold``, ``system`` and ``measure``, with the ``published``
        and ``measured`` values. Accuracies are in percent, and ``fold`` is missing for a summary over folds.
        ``published_as``, ``source``, ``quoted``, ``note``, ``protocol`` and ``credit`` give the provenance.

    Raises
    ------
    MissingDataError
        If none of the data sets can be loaded.

    Examples
    --------
    >>> results = reproduce("ihbgrc", data=["iris"], only=["SVM"])
    >>> results.query("measure == 'accuracy'").set_index("system")["published"].to_dict()
    {'IHBGrC': 96.0, 'SVM': 98.0}
    """
    comparisons = _select_comparisons(table, data, only)
    extra_methods = _create_extra_methods(add or {}, comparisons)
    loaded = _load_datasets(comparisons)
    tasks = [
        (f"{comparison.data}: {method.name}", partial(_run_method, method, dataset))
        for comparison, dataset in loaded
        for method in (*comparison.methods, *extra_methods)
    ]
    scores = iter(run_tasks(tasks, n_jobs, progress or False))
    frames = []
    for comparison, dataset in loaded:
        runs = [(method, next(scores)) for method in (*comparison.methods, *extra_methods)]
        frames.append(compare_with_published(table, comparison, dataset, runs))
    return pd.concat(frames, ignore_index=True)


def find_experiment(table: str) -> Experiment:
    if table not in EXPERIMENTS:
        raise ValueError(f"there is no table named {table!r}; the names are {', '.join(EXPERIMENTS)}")
    return EXPERIMENTS[table]


def _select_comparisons(
    table: str, data: Iterable[str] | None, only: Iterable[str] | None
) -> list[Comparison]:
    comparisons = find_experiment(table).comparisons
    dataset_names = _select_names(
        data, (comparison.data for comparison in comparisons), f"the data sets of table {table!r}"
    )
    available = (method.name for comparison in comparisons for method in comparison.methods)
    names = _select_names(only, available, f"the systems of table {table!r}")
    if not dataset_names:
        raise ValueError("data is empty; name a data set, or pass None for all of the table's")
    return [
        comparison.select_methods(names) for comparison in comparisons if comparison.data in dataset_names
    ]


def _select_names(requested: Iterable[str] | None, available: Iterable[str], description: str) -> set[str]:
    names = list(dict.fromkeys(available))
    selected = set(names if requested is None else [requested] if isinstance(requested, str) else requested)
    if unknown := selected - set(names):
        raise ValueError(f"there is no {min(unknown)!r}; {description} are {', '.join(map(repr, names))}")
    return selected


def _create_extra_methods(add: Mapping[str, Model], comparisons: list[Comparison]) -> list[Method]:
    if duplicates := set(add) & {method.name for comparison in comparisons for method in comparison.methods}:
        raise ValueError(f"the table already has a system named {min(duplicates)!r}; use another key in add")
    return [_wrap_model(name, model) for name, model in add.items()]


def _wrap_model(name: str, model: Model) -> Method:
    if isinstance(model, type) or not (hasattr(model, "fit") or callable(model)):
        raise TypeError(
            f"{name!r} is {model!r}; add a strategy, such as Join(), or a classifier, such as SVC()"
        )
    return methods.make_method(name, lambda: model if hasattr(model, "fit") else HyperboxClassifier(model))


def _load_datasets(comparisons: list[Comparison]) -> list[tuple[Comparison, SplitDataset]]:
    """Load and split each data set. Warn about unavailable ones, and raise if all are unavailable."""
    loaded, missing = [], {}
    for comparison in comparisons:
        try:
            if comparison.data not in missing:
                loaded.append((comparison, comparison.split(comparison.data)))
        except MissingDataError as error:
            missing[comparison.data] = error
    errors = list(missing.values())
    for missing_error in errors if loaded else errors[:-1]:
        warnings.warn(str(missing_error), MissingDataWarning, stacklevel=3)
    if not loaded:
        raise errors[-1]
    return loaded


def _run_method(method: Method, dataset: SplitDataset) -> pd.DataFrame:
    if method.run is None:
        return pd.DataFrame()
    return statistics.convert_to_percent(method.run(dataset), dataset.classes)
