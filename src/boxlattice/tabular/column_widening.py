"""Widening of a column between the batches of `partial_fit`.

A later batch may add categories, give an empty column its first values, or show that numbers were category
codes. The coordinates of the previous rows are then converted to the axes of the widened column.
"""

import attrs
import numpy as np
import pandas as pd

from boxlattice.algebra import Floats
from boxlattice.tabular.categories import find_new_categories, match_categories
from boxlattice.tabular.column_encoding import encode_column
from boxlattice.tabular.column_inference import (
    MIN_DISTINCT_NUMBERS,
    drop_missing,
    infer_column,
    make_unordered_column,
)
from boxlattice.tabular.errors import ColumnValueError
from boxlattice.tabular.schema import Column


def widen_column(column: Column, previous_coordinates: Floats, values: pd.Series) -> Column:
    """Return a column that can encode both the batch `values` and the previous rows."""
    if column.kind == "empty":
        widened = infer_column(column.name, values, is_stream=True)
    elif column.kind == "number":
        widened = _widen_numbers(column, previous_coordinates[:, 0], values)
    else:
        widened = _widen_categories(column, values) if column.categories else column
    if (widened.kind, widened.categories) == (column.kind, column.categories):
        return column
    return attrs.evolve(
        column,
        kind=widened.kind,
        categories=widened.categories,
        has_time_zone=widened.has_time_zone,
        text_format=widened.text_format,
        fill_value=_convert_fill_value(column, widened),
    )


def _widen_numbers(column: Column, previous_coordinates: Floats, values: pd.Series) -> Column:
    """Convert a numeric column to categories if the batch has text, as when "5more" follows 2 and 4."""
    try:
        encode_column(column, values)
    except ColumnValueError:
        numbers = [
            int(number) if number.is_integer() else number
            for number in previous_coordinates[~np.isnan(previous_coordinates)].tolist()
        ]
        widened = infer_column(column.name, pd.Series([*numbers, *values], dtype=object), is_stream=True)
        if widened.kind != "unordered":
            raise
        return widened
    return column


def _widen_categories(column: Column, values: pd.Series) -> Column:
    """Add the new categories of the batch. An ordered column accepts only an extension of its order."""
    name, categories = column.name, column.categories
    distinct = drop_missing(values).unique().tolist()
    if not (new := find_new_categories(name, categories, distinct)):
        return column
    is_declared = isinstance(values.dtype, pd.CategoricalDtype)
    if not is_declared and _has_few_numerals(column):
        return infer_column(name, pd.Series([*categories, *new], dtype=object), is_stream=True)
    if column.kind == "unordered" or all(isinstance(category, bool) for category in categories):
        return make_unordered_column(name, [*categories, *new], None)
    widened = infer_column(name, values, is_stream=True)
    indices = [index for index in match_categories(name, widened.categories, categories) if index is not None]
    if widened.kind != "ordered" or len(indices) < len(categories) or indices != sorted(indices):
        raise ValueError(
            f"column {name!r} has the unknown category {new[0]!r}; expected one of {categories}, "
            "or an ordered categorical dtype that extends them"
        )
    return widened


def _has_few_numerals(column: Column) -> bool:
    """Return whether the column is categorical only because it has too few distinct numerals so far."""
    are_numerals = all(isinstance(category, str) and category.isdecimal() for category in column.categories)
    return column.kind == "unordered" and are_numerals and len(column.categories) < MIN_DISTINCT_NUMBERS


def _convert_fill_value(original: Column, widened: Column) -> float | None:
    """Express the fill value of `original` as a coordinate or category index of `widened`."""
    if original.fill_value is None or original.kind == "empty":
        return original.fill_value
    value = original.categories[int(original.fill_value)] if original.categories else original.fill_value
    converted = encode_column(widened, pd.Series([value]))[0]
    return float(converted.argmax() if widened.kind == "unordered" else converted[0])


def convert_coordinates(original: Column, widened: Column, coordinates: Floats) -> Floats:
    """Convert `coordinates` from the axes of `original` to those of `widened`."""
    if (original.kind, original.categories) == (widened.kind, widened.categories):
        return coordinates
    if not original.categories:
        return encode_column(widened, pd.Series(coordinates[:, 0]))
    indices = coordinates.argmax(1) if original.kind == "unordered" else coordinates[:, 0]
    indices = np.where(np.isnan(coordinates[:, 0]), -1, indices).astype(np.intp)
    return encode_column(widened, pd.Series([*original.categories, None], dtype=object))[indices]
