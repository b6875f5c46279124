"""Inference of a training column's kind, categories and text format from its dtype and values."""

from datetime import date
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from boxlattice.tabular.categories import find_new_categories
from boxlattice.tabular.errors import append_training_advice
from boxlattice.tabular.schema import Column, ColumnKind
from boxlattice.tabular.type_inference import TextColumn, serialize_text_format

MAX_CATEGORY_COUNT = 256
# Text with fewer distinct integers than this contains category codes.
MIN_DISTINCT_NUMBERS = 5
KINDS_BY_INFERRED_DTYPE: dict[str, ColumnKind] = {
    **dict.fromkeys(("integer", "floating", "mixed-integer-float", "decimal"), "number"),
    **dict.fromkeys(("datetime64", "datetime", "date"), "date"),
    **dict.fromkeys(("timedelta64", "timedelta"), "duration"),
}


def infer_column(name: Any, values: pd.Series, is_stream: bool = False) -> Column:
    """Infer the kind and categories of a training column. With `is_stream`, `values` is one batch of it."""
    if isinstance(values.dtype, pd.CategoricalDtype) and values.dtype.ordered:
        return Column(name, "ordered", tuple(values.dtype.categories.tolist()))
    present = drop_missing(values)
    inferred_dtype = pd.api.types.infer_dtype(present)
    if present.empty:
        return Column(name, "empty")
    if inferred_dtype == "boolean":
        return Column(name, "ordered", (False, True))
    if KINDS_BY_INFERRED_DTYPE.get(inferred_dtype) == "date":
        return Column(name, "date", has_time_zone=detect_time_zone(name, present))
    if inferred_dtype in KINDS_BY_INFERRED_DTYPE:
        return Column(name, KINDS_BY_INFERRED_DTYPE[inferred_dtype])
    if inferred_dtype != "categorical" and (column := _infer_text_column(name, present)):
        return column
    categories = find_new_categories(name, (), present.unique().tolist())
    return make_unordered_column(name, categories, None if is_stream else len(present))


def _infer_text_column(name: Any, present: pd.Series) -> Column | None:
    """Infer the column of numbers or dates that text denotes; return `None` for categories."""
    distinct = _list_distinct_values(name, present)
    codes = [value.lstrip("0") for value in distinct if isinstance(value, str) and value.isdecimal()]
    if len(set(codes)) < len(codes):  # As numbers, "01" and "1" would merge.
        return None
    with append_training_advice():
        text_format = TextColumn(present.rename(name)).infer_format(min_distinct_numbers=MIN_DISTINCT_NUMBERS)
    if text_format.kind == "category":
        return None
    has_time_zone = text_format.has_time_zone if text_format.kind == "date" else None
    serialized = serialize_text_format(text_format)
    return Column(name, text_format.kind, has_time_zone=has_time_zone, text_format=serialized)


def _list_distinct_values(name: Any, present: pd.Series) -> list[Any]:
    """List the distinct values. Raise `TypeError` for one that is not a string, number or date."""
    try:
        values: list[Any] = present.unique().tolist()
    except TypeError:
        values = present.tolist()
    for value in values:
        if not isinstance(value, str | Number | np.bool_ | date):
            raise TypeError(
                f"column {name!r} contains {value!r}; each argument must be a string, a number or a date"
            )
    return values


def make_unordered_column(name: Any, categories: list[Any], row_count: int | None) -> Column:
    """Create an unordered column, or raise `ValueError` if it has too many categories.

    `row_count` is `None` in a stream, whose first rows cannot distinguish a category from an identifier.
    """
    limit = MAX_CATEGORY_COUNT if row_count is None else min(MAX_CATEGORY_COUNT, max(20, row_count / 2))
    if len(categories) > limit:
        rows = "the batches so far" if row_count is None else f"{row_count} rows"
        raise ValueError(
            f"column {name!r} has {len(categories)} different values in {rows}, so it looks like an "
            "identifier or free text; drop it, or convert it to numbers or dates (a column may have "
            f"{MAX_CATEGORY_COUNT} categories, and in fit, above 20, at most one for two rows)"
        )
    ordered = sorted(categories, key=lambda value: (type(value).__name__, value))
    return Column(name, "unordered", tuple(ordered))


def detect_time_zone(name: Any, present: pd.Series) -> bool:
    """Return whether the dates have a time zone. Raise `ValueError` if only some have one."""
    values = present if present.dtype == object else present.iloc[:1]
    flags = {getattr(value, "tzinfo", None) is not None for value in values}
    if len(flags) > 1:
        raise ValueError(f"column {name!r} mixes times with and without a time zone; give all or none a zone")
    return any(flags)


def mask_empty_strings(values: pd.Series) -> pd.Series:
    """Replace each empty string by a null."""
    return values.mask(values.isin([""])) if pd.api.types.is_string_dtype(values.dtype) else values


def drop_missing(values: pd.Series) -> pd.Series:
    """Drop the nulls and empty strings."""
    return mask_empty_strings(values).dropna()
