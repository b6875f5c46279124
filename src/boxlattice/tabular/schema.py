"""The columns of a table, and their mapping to the axes of boxes."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, Literal, TypeAlias

import attrs
import numpy as np

from boxlattice.algebra import Indices

ColumnKind: TypeAlias = Literal["number", "date", "duration", "ordered", "unordered", "empty"]


@attrs.frozen
class Column:
    """One column of a table.

    A number is its own coordinate. A date is encoded as seconds since 1970 (UTC), and a duration as seconds. An
    ordered category or a Boolean is encoded as its index in `categories`. An unordered category is one-hot
    encoded, with one axis per category. A column that was empty in training is the constant 0.
    """

    name: Any
    kind: ColumnKind = "number"
    categories: tuple[Any, ...] = ()
    #: Whether a date column's training values had a time zone; `None` if that is unknown.
    has_time_zone: bool | None = None
    #: Whether the column has an indicator axis, with 1 for a missing value. These follow all the value axes.
    has_missing_axis: bool = False
    #: The coordinate, or the category index, that replaces a missing value; `None` if training had none.
    fill_value: float | None = None
    #: How the column's text was parsed into numbers or dates in training; `None` for plain numerals and ISO 8601.
    text_format: str | None = None
    #: The indices of the samples whose value was imputed. Only `partial_fit` needs them.
    missing_rows: Indices = attrs.field(default=np.empty(0, np.intp), eq=False, repr=False)

    @property
    def ndim(self) -> int:
        """The number of value axes of the column."""
        return len(self.categories) if self.kind == "unordered" else 1


def get_value_axes(columns: Sequence[Column]) -> list[slice]:
    """Return the slice of value axes of each column."""
    stops = accumulate(column.ndim for column in columns)
    return [slice(stop - column.ndim, stop) for column, stop in zip(columns, stops, strict=True)]


def get_missing_axes(columns: Sequence[Column]) -> dict[int, int]:
    """Map the index of each column that has a missing indicator to the indicator's axis."""
    indices = [index for index, column in enumerate(columns) if column.has_missing_axis]
    first_axis = sum(column.ndim for column in columns)
    return {index: first_axis + offset for offset, index in enumerate(indices)}


def count_axes(columns: Sequence[Column]) -> int:
    """Count the value axes and the indicator axes."""
    return sum(column.ndim + column.has_missing_axis for column in columns)
