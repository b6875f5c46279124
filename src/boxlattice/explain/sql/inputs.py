"""The table's columns in SQL: their values, their coordinates on the model's axes, and conditions on them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import attrs
import numpy as np

from boxlattice.algebra import Floats
from boxlattice.decisions import ColumnTest, find_contained_categories
from boxlattice.explain.sql.syntax import Syntax, format_float
from boxlattice.tabular import Column, get_missing_axes, get_value_axes


@attrs.frozen
class InputColumn:
    """A column of the query's first step, which converts the table's values and makes missing ones NULL."""

    column: Column
    #: The quoted name, which is that of the table's column.
    name: str
    #: The expression that defines it.
    value: str
    category_literals: list[str]
    value_axes: slice
    missing_axis: int | None

    @property
    def axes(self) -> list[int]:
        indicator = [] if self.missing_axis is None else [self.missing_axis]
        return [*range(self.value_axes.start, self.value_axes.stop), *indicator]

    def generate_coordinates(self) -> Iterator[tuple[int, str, str | None]]:
        """Each axis, its coordinate (NULL where `predict` has NaN), and that with the fill value, if any."""
        fills = self._encode_fill_value()
        for offset in range(self.column.ndim):
            coordinate, filled = self._format_coordinate(offset), None
            if not np.isnan(fills[offset]):
                is_filled = f"{self.name if self.missing_axis is not None else coordinate} IS NULL"
                filled = f"CASE WHEN {is_filled} THEN {format_float(fills[offset])} ELSE {coordinate} END"
            yield self.value_axes.start + offset, coordinate, filled
        if self.missing_axis is not None:
            yield self.missing_axis, f"CASE WHEN {self.name} IS NULL THEN 1e0 ELSE 0e0 END", None

    def format_condition(self, test: ColumnTest) -> str:
        """`test.match_rows`, in which an unseen category counts as missing."""
        name = self.name
        if self.column.categories:
            is_allowed = find_contained_categories(self.column, test.lower[None], test.upper[None])[0]
            indices = np.flatnonzero((is_allowed & test.allows_present) != test.allows_missing)
            if not len(indices):
                return "TRUE" if test.allows_missing else "FALSE"
            literals = ", ".join(self.category_literals[index] for index in indices)
            present = f"{name} {'NOT IN' if test.allows_missing else 'IN'} ({literals})"
        elif not test.allows_present:
            return f"{name} IS NULL" if test.allows_missing else "FALSE"
        else:
            bounds = (">=", test.lower[0], -np.inf), ("<=", test.upper[0], np.inf)
            comparisons = [
                f"{name} {sign} {format_float(bound)}" for sign, bound, limit in bounds if bound != limit
            ]
            present = " AND ".join(comparisons) or f"{name} IS NOT NULL"
        return f"({present} OR {name} IS NULL)" if test.allows_missing else present

    def _format_coordinate(self, offset: int) -> str:
        if not (literals := self.category_literals):
            return self.name
        if self.column.kind == "ordered":
            cases = " ".join(f"WHEN {literal} THEN {index}e0" for index, literal in enumerate(literals))
            return f"CASE {self.name} {cases} END"
        is_known = f"{self.name} IN ({', '.join(literals)})"
        return f"CASE WHEN {self.name} = {literals[offset]} THEN 1e0 WHEN {is_known} THEN 0e0 END"

    def _encode_fill_value(self) -> Floats:
        column = self.column
        if column.fill_value is None:
            return np.full(column.ndim, np.nan)
        return np.array(
            np.arange(column.ndim) == column.fill_value
            if column.kind == "unordered"
            else [column.fill_value],
            float,
        )


def create_input_columns(columns: Sequence[Column], syntax: Syntax) -> list[InputColumn]:
    """The columns, read from the table with the alias `source`."""
    inputs, missing_axes = [], get_missing_axes(columns)
    for index, (column, axes) in enumerate(zip(columns, get_value_axes(columns), strict=True)):
        name = syntax.quote_name(column.name)
        # SQLite would read an unqualified name that the table lacks as a string.
        reference = f"source.{name}"
        literals: list[str] = []
        if column.kind == "empty":
            value = "CAST(NULL AS DOUBLE)"
        elif column.categories:
            value, literals = syntax.format_categories(column.categories, reference, column.name)
        else:
            value = syntax.format_quantity(column.kind, reference, column.name)
        inputs.append(InputColumn(column, name, value, literals, axes, missing_axes.get(index)))
    return inputs
