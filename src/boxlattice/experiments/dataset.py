"""The `Dataset` container, and the lookup of its columns by name or position."""

import unicodedata
from collections.abc import Iterable
from typing import Self

import attrs
import pandas as pd

from boxlattice.tabular import TextFormat

Column = str | int
"""A column's name, or its 1-based position."""


@attrs.frozen(eq=False)
class Dataset:
    """A classification data set: features, labels, attribution and loading notes.

    Parameters
    ----------
    name : str
        Name shown in reports.
    X : pandas.DataFrame of shape (n_samples, n_features)
        Features.
    y : pandas.Series of shape (n_samples,)
        Class labels.
    credit : str, default=""
        Authors and source of the data.
    notes : tuple of str, default=()
        Changes made while reading the file, such as a dropped identifier column.
    sample_weight : pandas.Series of shape (n_samples,) or None, default=None
        Instance weights, such as those of an ARFF file. None means equal weights.
    text_formats : dict, default={}
        How a file wrote its numbers and dates, by column name. ``boxlattice fit`` saves them with the model.

    Attributes
    ----------
    classes : dict of str to int
        Number of rows in each class.
    missing : int
        Number of missing values in `X`.

    Examples
    --------
    >>> data = Dataset("tiny", pd.DataFrame({"x": [1.0, None, 3.0]}), pd.Series(["b", "a", "b"]))
    >>> data.classes, data.missing
    ({'a': 1, 'b': 2}, 1)
    """

    name: str
    X: pd.DataFrame = attrs.field(repr=False)
    y: pd.Series = attrs.field(repr=False)
    credit: str = ""
    notes: tuple[str, ...] = ()
    sample_weight: pd.Series | None = attrs.field(default=None, repr=False)
    text_formats: dict[str, TextFormat] = attrs.field(factory=dict, repr=False)

    @property
    def classes(self) -> dict[str, int]:
        """Number of rows in each class, keyed by the label as a string."""
        return {
            str(target_name): int(count) for target_name, count in self.y.value_counts().sort_index().items()
        }

    @property
    def missing(self) -> int:
        """Number of missing values in `X`."""
        return int(self.X.isna().to_numpy().sum())

    def select(self, target: Column | None = None, ignore: Iterable[Column] = ()) -> Self:
        """Return the data set with another target column, or without some columns.

        A column is given by its name or its 1-based position. `y` counts as the last column.

        Parameters
        ----------
        target : str, int or None, default=None
            Column of class labels. None keeps `y`; otherwise `y` becomes a feature.
        ignore : iterable of str or int, default=()
            Columns to drop.

        Returns
        -------
        Dataset
            The same rows, with the selected columns.
        """
        table = pd.concat([self.X, self.y], axis="columns")
        target_name = find_column(table.shape[1] if target is None else target, table.columns)
        ignored = find_columns(ignore, table.columns)
        features = list_feature_columns(table.columns, target_name, ignored)
        if target_name != self.y.name and (
            table[target_name].isna().any()
            or (table[target_name].dtype.kind == "f" and (table[target_name] % 1).any())
        ):
            raise ValueError(
                f"column {target_name!r} has fractional or missing values, so it cannot be `target`"
            )
        return attrs.evolve(self, X=table[features], y=table[target_name].astype(str))


def find_column(column: Column, names: Iterable[str]) -> str:
    """Resolve `column` by exact name, then by 1-based position, then by case-insensitive name.

    >>> find_column("2", ["age", "class"]), find_column("2", ["2", "class"])
    ('class', '2')
    """
    names, requested = list(names), unicodedata.normalize("NFC", str(column).strip())
    if isinstance(column, str) and requested in names:
        return requested
    if requested.isdecimal() and 1 <= int(requested) <= len(names):
        return names[int(requested) - 1]
    if (
        len(case_insensitive_matches := [name for name in names if name.casefold() == requested.casefold()])
        == 1
    ):
        return case_insensitive_matches[0]
    name_list = ", ".join(map(repr, names if len(names) <= 12 else [*names[:8], "...", *names[-3:]]))
    raise ValueError(
        f"there is no column {column!r}; give a position from 1 to {len(names)}, or one of {name_list}"
    )


def find_columns(columns: Iterable[Column], names: Iterable[str]) -> set[str]:
    """Resolve each of `columns` with `find_column`; a string is a single column."""
    names = list(names)
    return {find_column(column, names) for column in ([columns] if isinstance(columns, str) else columns)}


def list_feature_columns(names: Iterable[str], target_name: str, ignored: set[str]) -> list[str]:
    """Return `names` without `target_name` and `ignored`, or raise if no feature remains."""
    if target_name in ignored:
        raise ValueError(
            f"column {target_name!r} is the class, so it cannot be ignored; name another `target`"
        )
    features = [name for name in names if name != target_name and name not in ignored]
    if not features:
        raise ValueError(f"no feature is left beside the class column {target_name!r}")
    return features
