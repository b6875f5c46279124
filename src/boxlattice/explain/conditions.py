"""Convert box bounds to one condition per column, in the column's own units and categories."""

from __future__ import annotations

import re
from functools import cache, cached_property
from itertools import compress
from typing import Any, TypeAlias

import attrs
import numpy as np
import pandas as pd

from boxlattice.algebra import (
    Bools,
    Floats,
    Hyperbox,
    HyperboxArray,
    Indices,
    ignore_overflow,
    wrap_box_array,
)
from boxlattice.decisions import find_contained_categories
from boxlattice.explain.categories import find_nearest_categories
from boxlattice.explain.rounding import round_bound_up
from boxlattice.tabular import (
    Column,
    decode_quantity,
    format_value,
    get_missing_axes,
    get_value_axes,
    is_time,
)

_RULE_SYNTAX = re.compile(r"""[()<>=;'"]|(^| )(and|or|in|is|not|missing)( |$)""")


def format_token(value: Any) -> str:
    """Format a name, label or category of a rule list, in quotes if it could be read as part of the syntax."""
    return repr(str(value)) if _RULE_SYNTAX.search(str(value)) else format_value(value)


@attrs.frozen(repr=False)
class Condition:
    """A rule's constraint on one column: a closed interval or a set of categories.

    A missing value satisfies it if `allows_missing`. Any other value satisfies it if `allows_present` and
    the value lies within `lower`, `upper` and `categories`.

    Parameters
    ----------
    column : hashable
        Column name.
    text : str
        Printed form. Its bounds are rounded outward; the other fields are exact.
    lower, upper : float, pandas.Timestamp, pandas.Timedelta or None, default=None
        Closed bounds of a numeric, date or duration column. None means unbounded.
    categories : tuple or None, default=None
        Allowed values of a categorical column.
    allows_missing : bool, default=True
        Whether a missing value satisfies the condition.
    allows_present : bool, default=True
        Whether a non-missing value can satisfy the condition.

    Examples
    --------
    >>> from boxlattice import HyperboxClassifier
    >>> model = HyperboxClassifier().fit([[1], [2], [7]], ["low", "low", "high"])
    >>> condition = model.rules()[0].conditions[0]
    >>> condition, condition.lower, condition.upper
    (x0 <= 2, None, 2.0)
    """

    column: Any
    text: str
    lower: Any = None
    upper: Any = None
    categories: tuple[Any, ...] | None = None
    allows_missing: bool = True
    allows_present: bool = True

    def __repr__(self) -> str:
        return self.text


@attrs.frozen(eq=False, slots=False)
class NumericBounds:
    """The boxes' bounds on a column of numbers, dates or durations."""

    column: Column
    lower: Floats
    upper: Floats
    #: The width of the training range, which sets the number of printed digits.
    span: float

    @cached_property
    def _sorted_bounds(self) -> Floats:
        return np.unique(np.concatenate((self.lower, self.upper, [-np.inf, np.inf])))

    def contains(self, value: float) -> Bools:
        return (self.lower <= value) & (value <= self.upper)

    def make_conditions(self, box_indices: Indices) -> list[Condition | None]:
        lower, upper = self.lower[box_indices], self.upper[box_indices]
        previous_bounds = self._sorted_bounds.take(
            np.searchsorted(self._sorted_bounds, lower) - 1, mode="clip"
        )
        next_bounds = self._sorted_bounds.take(np.searchsorted(self._sorted_bounds, upper) + 1, mode="clip")
        return list(
            map(
                cache(self._make_condition),
                lower.tolist(),
                upper.tolist(),
                previous_bounds.tolist(),
                next_bounds.tolist(),
            )
        )

    def _make_condition(
        self, lower: float, upper: float, previous_bound: float, next_bound: float
    ) -> Condition | None:
        low = None if lower == -np.inf else self._format_bound(0.0 - self._round_up(-lower, -previous_bound))
        high = None if upper == np.inf else self._format_bound(self._round_up(upper, next_bound) + 0.0)
        if low is None and high is None:
            return None
        text = format_range(self._name, low, high)
        return Condition(self.column.name, text, self._decode_bound(lower), self._decode_bound(upper))

    @cached_property
    def _name(self) -> str:
        return format_value(self.column.name)

    def _round_up(self, bound: float, next_bound: float) -> float:
        # A span of at most 1e3 rounds a time by at most one second.
        return round_bound_up(bound, next_bound, min(self.span, 1e3) if is_time(self.column) else self.span)

    def _decode_bound(self, bound: float) -> Any:
        return None if abs(bound) == np.inf else decode_quantity(self.column, bound)

    def _format_bound(self, bound: float) -> str:
        return format_value(decode_quantity(self.column, bound))

    def make_frame_columns(self, box_indices: Indices) -> list[pd.Series[Any]]:
        return [
            pd.Series(self._decode_bounds(bounds[box_indices]), name=f"{self.column.name} {suffix}")
            for bounds, suffix in ((self.lower, "min"), (self.upper, "max"))
        ]

    def _decode_bounds(self, bounds: Floats) -> Any:
        if not is_time(self.column):
            return bounds
        return [pd.NaT if np.isinf(bound) else self._decode_bound(bound) for bound in bounds.tolist()]


def format_range(name: str, low: str | None, high: str | None) -> str:
    if low is None or high is None:
        return f"{name} <= {high}" if low is None else f"{name} >= {low}"
    return f"{name} = {low}" if low == high else f"{low} <= {name} <= {high}"


@attrs.frozen(eq=False, slots=False)
class CategoricalBounds:
    """The boxes' bounds on the axes of a categorical column."""

    column: Column
    lower: Floats
    upper: Floats

    @cached_property
    def _contained_mask(self) -> Bools:
        return find_contained_categories(self.column, self.lower, self.upper)

    def contains(self, category_index: float) -> Bools:
        return self._contained_mask[:, int(category_index)]

    def make_conditions(self, box_indices: Indices) -> list[Condition | None]:
        allowed = self._contained_mask[box_indices]
        is_empty = ~allowed.any(1, keepdims=True)
        nearest = find_nearest_categories(self.column, self.lower[box_indices], self.upper[box_indices])
        masks = map(bytes, np.where(is_empty, nearest, allowed))
        return list(map(cache(self._make_condition), masks, is_empty.ravel().tolist()))

    def _make_condition(self, mask: bytes, is_empty: bool) -> Condition | None:
        categories = tuple(compress(self.column.categories, mask))
        if is_empty:
            text = _format_empty(self.column, ", ".join(map(format_value, categories)))
            return Condition(self.column.name, text, categories=())
        return (
            None
            if all(mask)
            else Condition(self.column.name, self._format_categories(categories), categories=categories)
        )

    def _format_categories(self, selected: tuple[Any, ...]) -> str:
        name, categories = format_value(self.column.name), self.column.categories
        if len(selected) == 1:
            return f"{name} = {format_value(selected[0])}"
        if self.column.kind == "ordered":
            low = None if selected[0] is categories[0] else format_value(selected[0])
            return format_range(
                name, low, None if selected[-1] is categories[-1] else format_value(selected[-1])
            )
        # `not in` would be shorter, but would read as if an unseen category selected this rule.
        return f"{name} in {{{', '.join(map(format_value, selected))}}}"

    def make_frame_columns(self, box_indices: Indices) -> list[pd.Series[Any]]:
        category_sets = [
            self.column.categories if condition is None else condition.categories
            for condition in self.make_conditions(box_indices)
        ]
        return [pd.Series(category_sets, name=f"{self.column.name} in", dtype=object)]


def _format_empty(column: Column, nearest: str) -> str:
    """Format the condition of a box that contains none of the column's possible values."""
    return f"{format_value(column.name)} in {{}} (nearest: {nearest})"


@attrs.frozen(eq=False)
class NullableBounds:
    """The boxes' bounds on a column that had missing values in training."""

    values: NumericBounds | CategoricalBounds
    allows_missing: Bools
    allows_present: Bools
    #: Whether a box's interval on the indicator axis is nearer to 1 than to 0.
    is_nearer_missing: Bools

    def make_conditions(self, box_indices: Indices) -> list[Condition | None]:
        masks = self.allows_missing, self.allows_present, self.is_nearer_missing
        return list(
            map(
                self._make_condition,
                self.values.make_conditions(box_indices),
                *(mask[box_indices].tolist() for mask in masks),
            )
        )

    def _make_condition(
        self, condition: Condition | None, allows_missing: bool, allows_present: bool, is_nearer_missing: bool
    ) -> Condition | None:
        column = self.values.column
        name = format_value(column.name)
        if not allows_present:
            nearest = "missing" if is_nearer_missing else condition.text if condition else "not missing"
            text = f"{name} is missing" if allows_missing else _format_empty(column, nearest)
            return Condition(column.name, text, allows_missing=allows_missing, allows_present=False)
        if allows_missing:
            return condition and attrs.evolve(condition, text=f"({condition.text} or missing)")
        return attrs.evolve(
            condition or Condition(column.name, f"{name} is not missing"), allows_missing=False
        )

    def make_frame_columns(self, box_indices: Indices) -> list[pd.Series[Any]]:
        column = self.values.column
        flags = [pd.Series(self.allows_missing[box_indices], name=f"{column.name} allows missing")]
        if column.has_missing_axis:
            flags.append(pd.Series(self.allows_present[box_indices], name=f"{column.name} allows present"))
        return self.values.make_frame_columns(box_indices) + flags


ColumnBounds: TypeAlias = NumericBounds | CategoricalBounds | NullableBounds


def open_inactive_bounds(
    boxes: HyperboxArray, weights: Floats | float = 1.0, clips_queries: bool = True
) -> HyperboxArray:
    """Return `boxes` with each bound that cannot exclude a query set to infinity.

    These are the bounds on axes of weight 0 and, if `clips_queries`, the bounds on the hull of `boxes`.
    """
    hull = boxes.hull()
    lower, upper = (
        np.where((weights == 0) | (clips_queries & (bounds == limit)), infinity, bounds)
        for bounds, limit, infinity in ((boxes.lower, hull.lower, -np.inf), (boxes.upper, hull.upper, np.inf))
    )
    return wrap_box_array(lower, upper)


@ignore_overflow
def split_by_column(boxes: HyperboxArray, columns: tuple[Column, ...], hull: Hyperbox) -> list[ColumnBounds]:
    """Split the bounds of `boxes` by column; `hull` is the hull of the training rows."""
    column_bounds: list[ColumnBounds] = []
    spans, missing_axes = hull.upper - hull.lower, get_missing_axes(columns)
    for index, (column, axes) in enumerate(zip(columns, get_value_axes(columns), strict=True)):
        if column.kind == "empty":
            continue
        lower, upper = boxes.lower[:, axes], boxes.upper[:, axes]
        values = (
            CategoricalBounds(column, lower, upper)
            if column.categories
            else NumericBounds(column, lower[:, 0], upper[:, 0], float(spans[axes.start]))
        )
        if column.fill_value is None:
            column_bounds.append(values)
            continue
        low, high = np.zeros(len(boxes)), np.ones(len(boxes))
        if index in missing_axes:
            low, high = boxes.lower[:, missing_axes[index]], boxes.upper[:, missing_axes[index]]
        allows_missing = values.contains(column.fill_value) & (low <= 1) & (high >= 1)
        column_bounds.append(NullableBounds(values, allows_missing, (low <= 0) & (high >= 0), low > 1 - high))
    return column_bounds
