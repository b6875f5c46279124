"""Removal of rows and columns that are not data: totals, unlabeled rows and row identifiers."""

import re

import pandas as pd

from boxlattice.experiments.readers.columns import find_missing_labels
from boxlattice.experiments.readers.raw_table import RawTable, strip_values

Notes = tuple[str, ...]

_TOTAL = re.compile(r"((grand )?totals?|sum):?", re.IGNORECASE)
_IDENTIFIER_NAME = re.compile(
    r"(?i:unnamed: 0|id|index|row([ _]?(names?|number|no))?|(s\.? ?)?no\.?|#|.*[ _.-]id|id[ _.-].*)|.*[a-z]I[dD]"
)
_MIN_IDENTIFIER_ROW_COUNT = 10


def select_rows(table: RawTable, target: str) -> tuple[pd.DataFrame, Notes]:
    """Drop a final row of totals, or the unlabeled rows if the format allows those."""
    values = table.values
    if table.allows_unlabeled_rows:
        unlabeled = values.index[find_missing_labels(table, target)]
        if len(unlabeled) == len(values):
            raise ValueError(f"no row has a class in column {target!r}; name another `target`")
        if len(unlabeled):
            count = f"{len(unlabeled):,} row{'s' * (len(unlabeled) > 1)}"
            return values.drop(index=unlabeled), (
                f"left out {count} without a class, the first on line {unlabeled[0]}",
            )
    elif (
        values.columns[0] != target and len(values) > 2 and _TOTAL.fullmatch(str(values.iloc[-1, 0]).strip())
    ):
        labels = strip_values(values[target])
        if (labels == labels.iloc[-1]).sum() == 1:
            return values.iloc[:-1], (f"left out the totals in {values.index.name} {values.index[-1]}",)
    return values, ()


def drop_identifiers(X: pd.DataFrame) -> tuple[pd.DataFrame, Notes]:
    """Drop the columns that number the rows: in a file sorted by class, they leak the class."""
    if X.shape[1] < 2 or len(X) < _MIN_IDENTIFIER_ROW_COUNT:
        return X, ()
    names = [name for name in X.columns if _IDENTIFIER_NAME.fullmatch(name) and _has_unique_integers(X[name])]
    first_name, first = X.columns[0], X.iloc[:, 0]
    notes: Notes = ()
    if first_name not in names and _has_unique_integers(first) and first.max() - first.min() == len(X) - 1:
        if first_name == "column 1":
            names.insert(0, first_name)
        else:
            notes = (f"{first_name!r} may only number the rows; if so, pass it to `ignore`",)
    if not names:
        return X, notes
    names = names[: X.shape[1] - 1]
    return X.drop(columns=names), (
        *(f"left out {name!r}, which only numbers the rows" for name in names),
        *notes,
    )


def _has_unique_integers(values: pd.Series) -> bool:
    return bool(
        values.dtype == float
        and values.iloc[:200].is_unique
        and (values == values.round()).all()
        and values.is_unique
    )
