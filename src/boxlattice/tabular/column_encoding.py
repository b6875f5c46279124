"""Encoding of one column's values as coordinates on its axes, with NaN for a missing value."""

from typing import Any

import attrs
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from boxlattice.algebra import Floats
from boxlattice.tabular.categories import match_categories
from boxlattice.tabular.column_inference import (
    KINDS_BY_INFERRED_DTYPE,
    detect_time_zone,
    mask_empty_strings,
)
from boxlattice.tabular.errors import append_training_advice
from boxlattice.tabular.schema import Column
from boxlattice.tabular.type_inference import TextColumn, TextFormat, parse_text_format


def encode_column(column: Column, values: pd.Series) -> Floats:
    """Encode `values` as an array of shape `(len(values), column.ndim)`; missing or unseen values are NaN."""
    if column.kind == "empty":
        return np.full((len(values), 1), np.nan)
    if not column.categories:
        return _encode_quantities(column, values)[:, None]
    codes, distinct = pd.factorize(values)
    matches = match_categories(column.name, column.categories, list(distinct))
    indices = np.array([*matches, None], np.float64)
    if column.kind == "ordered":
        return indices[codes, None]
    one_hot = np.where(np.isnan(indices), np.nan, indices == np.arange(column.ndim)[:, None])
    return one_hot.take(codes, axis=1).T


def _encode_quantities(column: Column, values: pd.Series) -> Floats:
    """Encode numbers as themselves, durations as seconds, and dates as seconds since 1970 in UTC."""
    if column.kind == "number" and isinstance(values.dtype, np.dtype) and values.dtype.kind in "iuf":
        return values.to_numpy(np.float64)
    if isinstance(values.dtype, pd.CategoricalDtype):
        values = values.astype(object)
    values = mask_empty_strings(values)
    if not (is_present := values.notna().to_numpy()).any():
        return np.full(len(values), np.nan)
    inferred_dtype = pd.api.types.infer_dtype(values[is_present])
    if (kind := KINDS_BY_INFERRED_DTYPE.get(inferred_dtype, column.kind)) != column.kind:
        raise ValueError(
            f"column {column.name!r} contained {column.kind}s in training, but now contains {kind}s"
        )
    if kind != "duration" and inferred_dtype not in (*KINDS_BY_INFERRED_DTYPE, "boolean"):
        values = _parse_text(column, values)
        is_present = values.notna().to_numpy()
    if kind == "number":
        converted = pd.to_numeric(values, errors="coerce")
    elif kind == "duration":
        converted = pd.to_timedelta(values, errors="coerce").dt.total_seconds()
    else:
        _check_time_zone(column, values[is_present])
        dates = pd.to_datetime(values, errors="coerce", utc=True)
        converted = (dates - pd.Timestamp("1970-01-01", tz="UTC").as_unit("s")).dt.total_seconds()
    coordinates: Floats = converted.to_numpy(np.float64, na_value=np.nan)
    if (is_invalid := is_present & np.isnan(coordinates)).any():
        row = is_invalid.argmax()
        raise ValueError(
            f"column {column.name!r} contains {kind}s, but row {row} is {values.iloc[row]!r}; "
            "correct it or make it missing"
        )
    return coordinates


def _parse_text(column: Column, values: pd.Series) -> pd.Series:
    """Parse text in the training format. `values` must determine whatever that format leaves unspecified."""
    text = TextColumn(values.rename(column.name))
    training_format = None if column.text_format is None else parse_text_format(column.text_format)
    with append_training_advice():
        if column.kind == "number":
            has_comma = not training_format and any("," in syntax.digits for syntax in text.numbers.syntaxes)
            decimal_mark = text.infer_format(kind="number").decimal_mark if has_comma else "."
            return text.parse(training_format or TextFormat("number", decimal_mark))
        batch_format = text.infer_format(kind="date")
        dates = text.parse(
            attrs.evolve(
                batch_format,
                date_order=(training_format and training_format.date_order) or batch_format.date_order,
            )
        )
    return dates.dt.tz_localize("UTC") if batch_format.has_time_zone else dates


def _check_time_zone(column: Column, present: pd.Series) -> None:
    if column.has_time_zone is None or present.empty:
        return
    if detect_time_zone(column.name, present) != column.has_time_zone:
        raise ValueError(
            f"column {column.name!r} had a time zone in training, but now has none; set one with tz_localize"
            if column.has_time_zone
            else f"column {column.name!r} had no time zone in training, but now has one; convert it to the "
            "training data's zone, and remove the zone with tz_localize(None)"
        )


def find_missing(column: Column, values: pd.Series) -> NDArray[np.bool_]:
    """Return a mask of the nulls and empty strings, and of markers such as "n/a" among numbers and dates."""
    if column.kind in ("number", "date") and values.dtype.kind not in "biufM":
        return np.isnan(encode_column(column, values)[:, 0])
    return (values if "" in column.categories else mask_empty_strings(values)).isna().to_numpy()


def check_resolution(name: Any, values: pd.Series, coordinates: Floats) -> None:
    """Raise `ValueError` if rounding to float64 has mapped distinct `values` to equal `coordinates`."""
    is_exact = values.dtype.kind == "f" or (
        values.dtype.kind != "M" and not (np.abs(coordinates) >= 2**53).any()
    )
    is_present = ~np.isnan(coordinates.ravel())
    if not is_exact and pd.Series(values)[is_present].nunique() > pd.Series(coordinates.ravel()).nunique():
        raise ValueError(
            f"column {name!r} has values that differ by less than float64 resolution (one part in 2**53); "
            "subtract its minimum, or round it"
        )
