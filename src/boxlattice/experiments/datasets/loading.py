"""Load a data set by name from scikit-learn, a generator, the `$BOXLATTICE_DATA` directory, or a download."""

import os
from collections.abc import Callable
from http.client import HTTPException
from pathlib import Path

import attrs
import pandas as pd
from sklearn import datasets

from boxlattice.experiments.dataset import Dataset
from boxlattice.experiments.datasets.catalog import BUNDLED_DATASETS, CAR_CATEGORY_ORDERS, CATALOG
from boxlattice.experiments.datasets.downloads import download_dataset
from boxlattice.experiments.datasets.synthetic import ripley_mixture, two_spirals
from boxlattice.experiments.readers import read


class MissingDataError(OSError):
    """A benchmark data set has no local file, and its download failed.

    Examples
    --------
    >>> issubclass(MissingDataError, OSError)
    True
    """


def names() -> list[str]:
    """List the built-in data set names.

    `load` also accepts the stem of any other CSV file in the directory ``$BOXLATTICE_DATA``.

    Returns
    -------
    list of str
        The names, sorted.

    Examples
    --------
    >>> {"iris", "ripley", "two_spirals"} <= set(names())
    True
    """
    return sorted([*BUNDLED_DATASETS, *_DERIVED_DATASETS, *CATALOG])


def load(name: str) -> Dataset:
    """Load a data set by name.

    Data sets that are neither bundled with scikit-learn nor generated are read from
    ``$BOXLATTICE_DATA/{name}.csv`` if that file exists, and are otherwise downloaded and cached.

    Parameters
    ----------
    name : str
        One of `names()`, or the stem of a CSV file in ``$BOXLATTICE_DATA``.

    Returns
    -------
    Dataset
        Features, labels and attribution.

    Raises
    ------
    MissingDataError
        If there is no local file and the download fails.
    ValueError
        If `name` is unknown.

    Examples
    --------
    >>> iris = load("iris")
    >>> iris.X.shape, iris.credit
    ((150, 4), 'R. A. Fisher, 1936')
    """
    if name in BUNDLED_DATASETS:
        return _load_bundled(name)
    if name in _DERIVED_DATASETS:
        return attrs.evolve(_DERIVED_DATASETS[name](), name=name)
    path = find_local_file(name)
    if name not in CATALOG and path is None:
        raise ValueError(f"there is no data set named {name!r}; the names are {', '.join(names())}")
    data = read(path) if path else _download_or_raise(name)
    X = _order_car_categories(data.X) if name == "car" else data.X
    return attrs.evolve(data, name=name, X=X, credit=CATALOG[name].credit if name in CATALOG else "")


def find_local_file(name: str) -> Path | None:
    """Return the path `$BOXLATTICE_DATA/{name}.csv`, or None if that file does not exist."""
    directory = os.environ.get("BOXLATTICE_DATA")
    path = Path(directory or "", f"{name}.csv").expanduser()
    return path if directory and path.is_file() else None


def _load_bundled(name: str) -> Dataset:
    loader, credit = BUNDLED_DATASETS[name]
    bunch = getattr(datasets, loader)(as_frame=True)
    return Dataset(
        name, bunch.data, pd.Series(bunch.target_names[bunch.target], name="class").astype(str), credit
    )


def _load_ripley() -> Dataset:
    """Concatenate Ripley's 250 training rows and 1,000 test rows, in that order."""
    train, test = load("ripley_train"), load("ripley_test")
    X, y = pd.concat([train.X, test.X], ignore_index=True), pd.concat([train.y, test.y], ignore_index=True)
    return attrs.evolve(train, X=X, y=y)


def _download_or_raise(name: str) -> Dataset:
    try:
        return download_dataset(name)
    except (OSError, ValueError, HTTPException) as error:
        directory = os.environ.get("BOXLATTICE_DATA") or "a directory, and set BOXLATTICE_DATA to its path"
        raise MissingDataError(
            f"{name}.csv is needed and its download failed ({error}); "
            f"save it, with the class as its last column, in {directory}"
        ) from error


def _order_car_categories(X: pd.DataFrame) -> pd.DataFrame:
    """Convert the columns of the car data set to ordered categoricals."""
    orders = dict(zip(X.columns, CAR_CATEGORY_ORDERS, strict=False))
    if X.shape[1] != len(CAR_CATEGORY_ORDERS) or not all(
        X[name].isin(order).all() for name, order in orders.items()
    ):
        return X  # a user's car.csv with different categories
    return X.astype(str).astype(
        {name: pd.CategoricalDtype(order, ordered=True) for name, order in orders.items()}
    )


_DERIVED_DATASETS: dict[str, Callable[[], Dataset]] = {
    "cancer2": lambda: _load_bundled("breast_cancer"),
    "ripley": _load_ripley,
    "ripley_mixture": ripley_mixture,
    "two_spirals": two_spirals,
}
