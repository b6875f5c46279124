"""Conversion of the input `X` to a table, and encoding of its rows as corners of boxes.

`to_table` normalizes the container. `Encoding` stores the training columns, aligns a later table with them,
and encodes it column by column.
"""

from __future__ import annotations

import math
import warnings
from functools import cached_property
from typing import Any, TypeAlias

import attrs
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import check_array

from boxlattice.algebra import Corners, Floats, Hyperbox, HyperboxArray
from boxlattice.tabular import column_encoding
from boxlattice.tabular.column_inference import infer_column
from boxlattice.tabular.column_widening import widen_column
from boxlattice.tabular.data_frames import convert_to_pandas, read_foreign_frame, split_columns
from boxlattice.tabular.schema import Column, get_value_axes

Table: TypeAlias = NDArray[Any] | pd.DataFrame | HyperboxArray
_NUMERIC_DTYPE_KINDS = "biuf"
#: Boxes are dense, so a sparse matrix is converted; at this size it takes 400 MB as float64.
MAX_SPARSE_VALUE_COUNT = 50_000_000


def to_table(X: Any) -> Table:
    """Convert `X` to a numeric array, a DataFrame or a `HyperboxArray` with at least one row and column."""
    if isinstance(X, list | tuple) and X and isinstance(X[0], Hyperbox):
        X = HyperboxArray.of(X)
    elif isinstance(X, list | tuple):
        X = _stack_rows(X)
    elif isinstance(X, np.ma.MaskedArray):
        X = pd.DataFrame(X) if X.ndim == 2 else np.asarray(X)
    elif not isinstance(X, np.ndarray | pd.DataFrame | HyperboxArray):
        X = _convert_container(X)
    is_numeric_matrix = (
        type(X) is np.ndarray and X.dtype.kind in _NUMERIC_DTYPE_KINDS and X.ndim == 2 and X.size
    )
    if is_numeric_matrix or (isinstance(X, pd.DataFrame | HyperboxArray) and all(X.shape)):
        return X  # type: ignore[no-any-return, unused-ignore]
    if isinstance(X, pd.DataFrame | HyperboxArray):
        X = np.empty(X.shape)
    array: NDArray[Any] = check_array(X, dtype=None, ensure_all_finite=False)
    return array if array.dtype.kind in _NUMERIC_DTYPE_KINDS else pd.DataFrame(array)


def _convert_container(X: Any) -> Any:
    """Convert a sparse matrix to an array, and another library's data frame to a pandas one."""
    if not sparse.issparse(X):
        return X if (frame := read_foreign_frame(X)) is None else convert_to_pandas(frame)
    if math.prod(X.shape) > MAX_SPARSE_VALUE_COUNT:
        raise ValueError(
            f"sparse X has shape {X.shape}, but boxes are dense, and at most {MAX_SPARSE_VALUE_COUNT:,} values "
            "are converted; select fewer features or rows, or pass X.toarray() if it fits in memory"
        )
    return X.toarray()


def _stack_rows(rows: Any) -> NDArray[Any]:
    """Stack a sequence of rows into an array, keeping the types of the values."""
    if rows and isinstance(rows[0], np.ma.MaskedArray):  # np.asarray would drop the masks.
        rows = [np.ma.asarray(row).tolist() for row in rows]
    try:
        array = np.asarray(rows)
    except ValueError:
        raise ValueError("the rows of X differ in length; each needs one value per feature") from None
    # If any value is text, numpy converts numbers and NaN to text too.
    return np.asarray(rows, dtype=object) if array.dtype.kind == "U" else array


@attrs.frozen(slots=False)
class Encoding:
    """The training columns. If `named` is true, the columns of a DataFrame are matched with them by name."""

    columns: tuple[Column, ...]
    named: bool

    @staticmethod
    def of(table: Table, is_stream: bool = False) -> Encoding:
        """Infer the columns of a training table, which with `is_stream` is the first of several batches."""
        named = _is_named(table)
        names = _get_unique_names(table) if named else [f"x{index}" for index in range(table.shape[1])]
        if _is_numeric_table(table):
            return Encoding(tuple(map(Column, names)), named)
        return Encoding(
            tuple(
                Column(name) if _is_numeric_dtype(values.dtype) else infer_column(name, values, is_stream)
                for name, values in zip(names, split_columns(table), strict=True)
            ),
            named,
        )

    @cached_property
    def names(self) -> list[Any]:
        return [column.name for column in self.columns]

    @cached_property
    def is_numeric(self) -> bool:
        return all(column.kind in ("number", "empty") for column in self.columns)

    def widen(self, table: Table, previous_points: Floats) -> Encoding:
        """Return the encoding of both an aligned batch and `previous_points`; `self` if it is unchanged."""
        if _is_numeric_table(table) and all(column.kind == "number" for column in self.columns):
            return self
        batch = split_columns(table.lower if isinstance(table, HyperboxArray) else table)
        columns = tuple(
            widen_column(column, previous_points[:, axes], values)
            for column, axes, values in zip(self.columns, get_value_axes(self.columns), batch, strict=True)
        )
        return self if columns == self.columns else attrs.evolve(self, columns=columns)

    def align(self, table: Table, estimator_name: str, warn: bool = True) -> Table:
        """Select the training columns in their order. With `warn`, warn if only one side has names."""
        if not self.named and isinstance(table, pd.DataFrame) and _has_permuted_positions(table):
            # Integer labels that permute the positions identify the training columns.
            table = table.sort_index(axis=1)
        if not self.named and isinstance(table, pd.DataFrame) and set(self.names) <= set(table.columns):
            # The rules call an array's columns x0, x1, ..., so a frame with those names is matched by name.
            table, warn = table[self.names], False
        if self.named and isinstance(table, pd.DataFrame) and self._needs_matching(table):
            if missing_names := [name for name in self.names if name not in table.columns]:
                raise ValueError(
                    f"X lacks the columns {missing_names}, which {estimator_name} was fitted with"
                )
            table = table[self.names]
            _get_unique_names(table)
        if table.shape[1] != len(self.columns):
            actual, expected = table.shape[1], len(self.columns)
            raise ValueError(
                f"X has {actual} features, but {estimator_name} is expecting {expected} features as input"
            )
        if warn:
            self._check_feature_names(table, estimator_name)
        return table

    def _check_feature_names(self, table: Table, estimator_name: str) -> None:
        """Warn with scikit-learn's messages, which users' warning filters match. Boxes have no names."""
        if isinstance(table, HyperboxArray) or self.named == _is_named(table):
            return
        if self.named and _has_only_strings(self.names):
            message = (
                f"X does not have valid feature names, but {estimator_name} was fitted with feature names"
            )
            warnings.warn(message, UserWarning, stacklevel=5)
        elif not self.named and _has_only_strings(pd.DataFrame(table).columns):
            message = f"X has feature names, but {estimator_name} was fitted without feature names"
            warnings.warn(message, UserWarning, stacklevel=5)

    def _needs_matching(self, frame: pd.DataFrame) -> bool:
        """Return whether to select columns by name. Default labels are names only if training used them."""
        actual = frame.columns.tolist()
        return actual != self.names and (_is_named(frame) or set(self.names) <= set(actual))

    def encode_corners(self, table: Table) -> Corners:
        """Encode the rows of an aligned table as lower and upper corners, with NaN for a missing value."""
        if isinstance(table, HyperboxArray):
            return self._encode_boxes(table)
        if self.is_numeric and _is_numeric_table(table):
            numbers = table.to_numpy(np.float64) if isinstance(table, pd.DataFrame) else table
            points = np.add(numbers, 0.0, dtype=np.float64, order="C", casting="unsafe")
        else:
            parts = list(map(column_encoding.encode_column, self.columns, split_columns(table)))
            # One transposition is faster than a strided write per column.
            points = np.ascontiguousarray(np.vstack([part.T for part in parts]).T)
            points += 0.0
        if np.isinf(points).any():
            row, axis = np.argwhere(np.isinf(points))[0]
            name = next(
                name
                for name, axes in zip(self.names, get_value_axes(self.columns), strict=True)
                if axis < axes.stop
            )
            raise ValueError(
                f"column {name!r} is infinite ({points[row, axis]}) in row {row}; use NaN if it is missing"
            )
        return points, points

    def find_missing(self, table: Table) -> NDArray[np.bool_]:
        """Return the `(row, column)` mask of an aligned table's missing values, excluding unseen categories."""
        if isinstance(table, HyperboxArray):
            return np.zeros(table.shape, np.bool_)
        if not isinstance(table, pd.DataFrame):
            return np.isnan(table)
        if _is_numeric_table(table):
            return table.isna().to_numpy()
        return np.column_stack(list(map(column_encoding.find_missing, self.columns, split_columns(table))))

    def _encode_boxes(self, boxes: HyperboxArray) -> Corners:
        if not self.is_numeric:
            raise ValueError("a model that was fitted on categories or dates cannot take a HyperboxArray")
        if boxes.is_empty.any():
            raise ValueError(
                f"row {boxes.is_empty.argmax()} of X is the empty box, which is not a valid sample"
            )
        return boxes.lower, boxes.lower if boxes.all_atomic else boxes.upper

    def check_resolution(self, table: Table, points: Floats) -> None:
        """Raise `ValueError` if distinct values of a column of `table` are equal in `points`."""
        if isinstance(table, HyperboxArray) or (isinstance(table, np.ndarray) and table.dtype.kind == "f"):
            return
        if self.is_numeric and not max(np.fmax.reduce(points, None), -np.fmin.reduce(points, None)) >= 2**53:
            return
        for column, axes, values in zip(
            self.columns, get_value_axes(self.columns), split_columns(table), strict=True
        ):
            if column.kind in ("number", "date", "duration"):
                column_encoding.check_resolution(column.name, values, points[:, axes])


def _is_named(table: Table) -> bool:
    """Return whether `table` is a DataFrame with column labels other than the default 0, 1, 2, ..."""
    return isinstance(table, pd.DataFrame) and (
        isinstance(table.columns[0], str) or not table.columns.equals(pd.RangeIndex(table.shape[1]))
    )


def _has_permuted_positions(frame: Any) -> bool:
    return _is_named(frame) and set(frame.columns) == set(range(frame.shape[1]))


def _has_only_strings(names: Any) -> bool:
    return all(isinstance(name, str) for name in names)


def _is_numeric_table(table: Table) -> bool:
    return not isinstance(table, pd.DataFrame) or all(map(_is_numeric_dtype, table.dtypes))


def _is_numeric_dtype(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "iuf"


def _get_unique_names(frame: Any) -> list[Any]:
    if not frame.columns.is_unique:
        duplicates = frame.columns[frame.columns.duplicated()].unique().tolist()
        raise ValueError(f"X has more than one column named {duplicates}; column names must be unique")
    return list(frame.columns)
