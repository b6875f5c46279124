"""Validation and encoding of class labels, sample weights and group numbers."""

from typing import Any, TypeAlias

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from boxlattice.algebra import Floats, Indices

Labels: TypeAlias = NDArray[Any]


def _find_null_rows(values: Any) -> Indices:
    """Find the masked rows, or the nulls of a Series or Arrow array, which `np.asarray` may fill in."""
    if isinstance(values, np.ma.MaskedArray):
        return np.nonzero(np.atleast_1d(np.ma.getmaskarray(values)))[0]
    if isinstance(values, np.ndarray | list | tuple | pd.Series):
        return np.empty(0, np.intp)
    series = nw.from_native(values, pass_through=True, series_only=True)
    return np.flatnonzero(series.is_null().to_numpy() if isinstance(series, nw.Series) else [])


def to_labels(labels: ArrayLike) -> Labels:
    """Convert `labels` to an array without changing their types. Raise `ValueError` for a masked label."""
    if len(null_rows := _find_null_rows(labels)):
        raise _make_missing_label_error(null_rows[0])
    column = np.asarray(labels)
    # numpy would turn the NaN in a list of strings into the text "nan".
    if (
        column.dtype.kind == "U"
        and isinstance(labels, list | tuple)
        and not all(isinstance(x, str) for x in labels)
    ):
        return np.asarray(labels, dtype=object)
    return column


def _make_missing_label_error(row: int) -> ValueError:
    return ValueError(f"the label of row {row} is missing (None or NaN); drop or label such rows")


def encode_labels(labels: ArrayLike, row_count: int) -> tuple[Labels, Indices]:
    """Return the sorted distinct labels, and the index of each row's label among them."""
    column = to_labels(labels)
    if column.shape != (row_count,):
        raise ValueError(
            f"{row_count} rows need {row_count} labels in one column, but the labels have shape {column.shape}"
        )
    if column.dtype.kind in "biu":  # Neither missing nor mixed, and fast to sort.
        return (classes := np.unique(column)), np.searchsorted(classes, column)
    codes, distinct = pd.factorize(column)
    if (codes < 0).any():
        raise _make_missing_label_error(int(codes.argmin()))
    try:
        classes, class_indices = np.unique(np.asarray(distinct, column.dtype), return_inverse=True)
    except TypeError:
        type_names = sorted({type(label).__name__ for label in distinct})
        raise ValueError(f"the labels mix the types {type_names}; give them all one type") from None
    return classes, class_indices[codes]


def merge_classes(first: Labels, second: Labels) -> Labels:
    """Return the sorted union of two sorted label arrays; `first` itself if it contains `second`."""
    if first is second or np.isin(second, first).all():
        return first
    # Through lists, since numpy would turn numbers into text when it concatenates them with text.
    return encode_labels(labels := [*first.tolist(), *second.tolist()], len(labels))[0]


def read_sample_weight(weights: ArrayLike | None, row_count: int) -> Floats:
    """Return `weights` as a new array of `row_count` finite, non-negative floats; `None` gives ones."""
    if weights is None:
        return np.ones(row_count)
    column = np.array(np.asarray(weights), dtype=np.float64)
    if column.ndim == 0:
        column = np.full(row_count, column)
    if column.shape != (row_count,):
        raise ValueError(
            f"{row_count} rows need {row_count} weights, but sample_weight has shape {column.shape}"
        )
    column[_find_null_rows(weights)] = np.nan
    is_valid = (column >= 0) & (column < np.inf)
    if not is_valid.all():
        row = is_valid.argmin()
        raise ValueError(f"sample_weight must be finite and not negative, but is {column[row]} in row {row}")
    return column


def encode_groups(groups: ArrayLike, granule_count: int) -> tuple[Indices, int]:
    """Renumber `groups` consecutively from 0, keeping their order; also return the number of groups."""
    numbers = np.asarray(groups)
    is_invalid = numbers.size and (numbers.dtype.kind not in "iu" or numbers.min() < 0)
    if numbers.shape != (granule_count,) or is_invalid:
        raise ValueError(f"groups must be {granule_count} non-negative integers, one for each granule")
    numbers = numbers.astype(np.intp, copy=False)
    ranks = np.cumsum(np.bincount(numbers) > 0)
    return (ranks - 1)[numbers], int(ranks[-1]) if len(ranks) else 0
