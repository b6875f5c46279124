"""Convert the `datasets` and `metrics` arguments of `compare_models` to data sets and scorers."""

from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import narwhals as nw
import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.metrics import get_scorer

from boxlattice.experiments.comparison.result import COST_METRICS
from boxlattice.experiments.dataset import Dataset
from boxlattice.experiments.datasets.loading import find_local_file, load, names
from boxlattice.experiments.readers import read

DatasetLike: TypeAlias = str | PathLike[str] | Dataset | tuple[Any, Any]
Scorer: TypeAlias = Callable[..., float]


def resolve_datasets(datasets: Iterable[DatasetLike] | Mapping[str, DatasetLike]) -> dict[str, Dataset]:
    """Load each of `datasets`, keyed by its name in the results."""
    if isinstance(datasets, Mapping):
        return {name: _resolve_dataset(name, source) for name, source in datasets.items()}
    is_pair = isinstance(datasets, tuple) and len(datasets) == 2 and hasattr(datasets[0], "shape")
    sources: list[Any] = (
        [datasets] if is_pair or isinstance(datasets, str | PathLike | Dataset) else [*datasets]
    )
    resolved: dict[str, Dataset] = {}
    for number, source in enumerate(sources, start=1):
        data = _resolve_dataset(f"data set {number}", source)
        if resolved.setdefault(data.name, data) is not data or len(resolved) < number:
            raise ValueError(f"two data sets are named {data.name!r}; pass a mapping with distinct names")
    return resolved


def _resolve_dataset(name: str, source: DatasetLike) -> Dataset:
    if isinstance(source, Dataset):
        return source
    if isinstance(source, str) and not Path(source).expanduser().is_file():
        if source in names() or find_local_file(source):
            return load(source)
        raise ValueError(
            f"{source!r} is neither a file that exists nor a named data set: {', '.join(names())}"
        )
    if isinstance(source, str | PathLike):
        return read(source)
    if not isinstance(source, tuple | list) or len(source) != 2:
        raise TypeError(f"{name!r} is a {type(source).__name__}; pass a name, a path, a Dataset or (X, y)")
    return _convert_arrays(name, *source)


def _convert_arrays(name: str, X: Any, y: Any) -> Dataset:
    if issparse(X):
        raise TypeError(f"{name}: X is sparse; pass X.toarray()")
    table = nw.from_native(X, eager_only=True, pass_through=True)
    X = pd.DataFrame(table.to_pandas() if isinstance(table, nw.DataFrame) else X).infer_objects()
    if np.shape(y) not in ((len(X),), (len(X), 1)):
        raise ValueError(f"{name}: X has {len(X)} rows, but y has shape {np.shape(y)}")
    labels = pd.Series(np.ravel(y), name="y").infer_objects()
    if labels.isna().any() or (labels.dtype.kind == "f" and (labels % 1).any()):
        raise ValueError(f"{name}: y has missing or fractional values, but must hold class labels")
    return Dataset(name, X, labels)


def resolve_metrics(metrics: Iterable[str] | Mapping[str, str | Scorer]) -> dict[str, Scorer | None]:
    """Return each metric's scorer, in order. Those of `COST_METRICS` are always present, with None."""
    if not isinstance(metrics, Mapping):
        metrics = {name: name for name in ([metrics] if isinstance(metrics, str) else metrics)}
    scorers = {name: None if name in COST_METRICS else _find_scorer(value) for name, value in metrics.items()}
    return scorers | dict.fromkeys(COST_METRICS)


def _find_scorer(metric: str | Scorer) -> Scorer:
    try:
        scorer: Scorer = get_scorer(metric)
    except ValueError:
        raise ValueError(
            f"there is no metric named {metric!r}; use {', '.join(COST_METRICS)}, or a name from "
            "sklearn.metrics.get_scorer_names(), such as accuracy, balanced_accuracy, f1_macro or neg_log_loss"
        ) from None
    return scorer
