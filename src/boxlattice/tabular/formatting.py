"""Decoding of coordinates to table values, and formatting of values as text."""

from typing import Any

import numpy as np
import pandas as pd

from boxlattice.algebra import Floats, ignore_overflow
from boxlattice.tabular.schema import Column


def is_time(column: Column) -> bool:
    """Return whether `column` contains dates or durations."""
    return column.kind in ("date", "duration")


@ignore_overflow
def round_to_time_resolution(seconds: Floats) -> Floats:
    """Round `seconds` to the nearest times that survive a round trip through pandas."""
    return np.where(np.abs(seconds) < 1e6, np.round(seconds, 9), np.round(seconds, 6))


def decode_value(column: Column, number: float) -> Any:
    """Decode a finite `number`, which in a categorical column is the category's index."""
    return column.categories[int(number)] if column.categories else decode_quantity(column, number)


def decode_quantity(column: Column, coordinate: float) -> Any:
    """Decode a finite `coordinate` as a number, a duration or a timezone-naive date in UTC."""
    if not is_time(column):
        return coordinate
    ticks: Any = np.timedelta64(round(coordinate * 1e6), "us")
    if abs(coordinate) < 9e9 and round(coordinate * 1e6) / 1e6 != coordinate:
        ticks = np.timedelta64(round(coordinate * 1e9), "ns")
    return pd.Timedelta(ticks) if column.kind == "duration" else pd.Timestamp(np.datetime64(0, "s") + ticks)


def format_value(value: Any) -> str:
    """Format a name, label or value losslessly on one line, quoting text only where it is ambiguous."""
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return "missing"
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    if isinstance(value, pd.Timestamp | pd.Timedelta):
        return str(value).removesuffix(" 00:00:00")
    text = str(value)
    is_plain = text and text.isprintable() and text == text.strip()
    return text if is_plain and not (isinstance(value, str) and set(text) & set(",{}")) else repr(text)
