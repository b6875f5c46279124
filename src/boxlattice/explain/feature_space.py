"""The feature space of a table: valid values per column, and the cost of changing them."""

from functools import cached_property
from itertools import compress
from typing import Any

import attrs
import numpy as np

from boxlattice.algebra import (
    Bools,
    Floats,
    Hyperbox,
    HyperboxArray,
    Indices,
    compute_axis_excess,
    ignore_overflow,
)
from boxlattice.explain.categories import find_nearest_categories
from boxlattice.explain.column_resolution import compute_grid_origins
from boxlattice.tabular import Column, get_missing_axes, get_value_axes, round_to_time_resolution

#: Missing values, open bounds and constant columns give NaN and infinities, which the callers handle.
ignore_float_errors = np.errstate(all="ignore")
#: A second, a minute, an hour and a day.
_TIME_UNITS = np.array([1.0, 60.0, 3600.0, 86400.0])
_TIME_RESOLUTION = 1e-6


@attrs.frozen(slots=False)
class FeatureSpace:
    """A table's schema and training ranges.

    A *point* has one coordinate per axis, so an unordered category is one-hot encoded. A *row* has one entry
    per column (for a categorical column, the category index), followed by one per missing-value indicator.
    In both a missing value is NaN, except that a row stores the fill value where the indicator is 1, so that
    clearing the indicator gives a valid row.
    """

    columns: tuple[Column, ...]
    #: The hull of the training rows.
    hull: Hyperbox
    #: The reciprocal of each axis's training range, or 0 for a constant axis.
    unit_weights: Floats = attrs.field(eq=False)
    #: The spacing of each column's values, as from `infer_steps`; `None` makes all of them continuous.
    steps: Floats | None = attrs.field(default=None, eq=False)

    @cached_property
    def nullable_indices(self) -> Indices:
        """The indices of the columns that have an indicator, in the order of the indicators."""
        return np.array(list(get_missing_axes(self.columns)), np.intp)

    @cached_property
    def indicator_indices(self) -> Indices:
        """The indices of the indicators in a row."""
        return len(self.columns) + np.arange(len(self.nullable_indices))

    @cached_property
    def row_columns(self) -> tuple[Column, ...]:
        """The column of each row entry: `columns`, then a Boolean column per indicator."""
        names = (self.columns[index].name for index in self.nullable_indices)
        return (*self.columns, *(Column(name, "ordered", (False, True)) for name in names))

    @cached_property
    def axes(self) -> list[slice]:
        return get_value_axes(self.row_columns)

    @cached_property
    def first_axes(self) -> Indices:
        """The first axis of each row entry."""
        return np.array([axes.start for axes in self.axes])

    @cached_property
    def axis_owners(self) -> Indices:
        """The index of the row entry that each axis belongs to."""
        return np.repeat(np.arange(len(self.row_columns)), [column.ndim for column in self.row_columns])

    @cached_property
    def _axis_offsets(self) -> Indices:
        """The index of each axis within its column; for a one-hot axis, that of its category."""
        return np.arange(len(self.axis_owners)) - self.first_axes[self.axis_owners]

    @cached_property
    def _kinds(self) -> np.typing.NDArray[np.str_]:
        return np.array([column.kind for column in self.row_columns])

    @cached_property
    def is_unordered(self) -> Bools:
        return np.isin(self._kinds, ["unordered"])

    @cached_property
    def is_categorical(self) -> Bools:
        return np.isin(self._kinds, ["unordered", "ordered"])

    @cached_property
    def is_time(self) -> Bools:
        return np.isin(self._kinds, ["date", "duration"])

    @cached_property
    def unit_costs(self) -> Floats:
        """For each row entry, the size of a change by one unit or to another category."""
        prices: Floats = np.maximum.reduceat(self.unit_weights, self.first_axes)
        prices[self.indicator_indices] = 1.0
        return prices

    def sum_per_column(self, terms: Floats) -> Floats:
        """Sum per-axis `terms` over the axes of each row entry."""
        return np.add.reduceat(terms, self.first_axes, -1)

    def merge_indicators(self, terms: Floats | Bools) -> Floats:
        """Add each indicator's term to its column's, giving one term per column."""
        merged: Floats = terms[: len(self.columns)].astype(float)
        merged[self.nullable_indices] += terms[self.indicator_indices]
        return merged

    def mask_missing(self, rows: Floats) -> Floats:
        """Return `rows` with NaN for each value whose indicator is 1."""
        if not len(self.nullable_indices):
            return rows
        rows, is_missing = rows.copy(), rows[..., self.indicator_indices] == 1
        rows[..., self.nullable_indices] = np.where(is_missing, np.nan, rows[..., self.nullable_indices])
        return rows

    def to_points(self, rows: Floats) -> Floats:
        """Encode rows as points."""
        rows = self.mask_missing(rows)
        if not self.is_unordered.any():
            return rows
        points = rows[:, self.axis_owners]
        is_one_hot = self.is_unordered[self.axis_owners] & ~np.isnan(points)
        return np.where(is_one_hot, points == self._axis_offsets, points)

    def to_row(self, point: Floats) -> Floats:
        """Decode a point to a row."""
        row = self.sum_per_column(
            point * np.where(self.is_unordered[self.axis_owners], self._axis_offsets, 1)
        )
        for index in self.nullable_indices[row[self.indicator_indices] == 1]:
            row[index] = self.columns[index].fill_value
        return row

    @ignore_overflow
    def compute_change_sizes(self, row: Floats, others: Floats) -> Floats:
        """Compute the change of each entry from `row` to `others`, in units of the training range.

        Changing an unordered category counts 1, and so does filling or removing a value.
        """
        sizes = np.abs(others / 2 - row / 2) * self.unit_costs * 2
        sizes = np.where(self.is_unordered, others != row, sizes)
        sizes = np.where(np.isnan(row), ~np.isnan(others), sizes)
        return np.where(self.find_changed_values(row, others), sizes, 0.0)

    def find_changed_values(self, row: Floats, others: Floats) -> Bools:
        """Return the mask of the values of `others` that differ from `row`.

        The comparison is exact, since a change's size can underflow to 0. Filling or removing a value that
        has an indicator changes only the indicator.
        """
        is_changed: Bools = (others != row) & ~np.isnan(others)
        is_missing = (row[self.indicator_indices] == 1) | (others[..., self.indicator_indices] == 1)
        is_changed[..., self.nullable_indices] &= ~is_missing
        return is_changed

    @cached_property
    def _grid(self) -> tuple[Floats, Floats, Floats]:
        """For each row entry, the minimum, maximum and step of its valid values."""
        steps = np.zeros(len(self.row_columns))
        steps[: len(self.columns)] = 0.0 if self.steps is None else self.steps
        last_indices = [len(column.categories) - 1 for column in self.row_columns]
        return (
            np.where(self.is_unordered, 0.0, self.hull.lower[self.first_axes]),
            np.where(self.is_unordered, last_indices, self.hull.upper[self.first_axes]),
            np.where(self.is_categorical, 1.0, steps),
        )

    @ignore_float_errors
    def snap_values(
        self, values: Floats, indices: Indices | slice = slice(None), rounding: np.ufunc = np.rint
    ) -> Floats:
        """Round the values of the entries at `indices` to their steps, and clip them to the training range."""
        minimum, maximum, steps = (part[indices] for part in self._grid)
        origins = compute_grid_origins(minimum, steps)
        snapped = np.where(steps > 0, origins + rounding((values - origins) / steps) * steps, values)
        if self.is_time.any():
            snapped = np.where(self.is_time[indices], round_to_time_resolution(snapped), snapped)
        return np.asarray(np.clip(snapped, minimum, maximum) + 0.0)

    def list_adjacent_values(self, bounds: Floats, index: int) -> Floats:
        """List the valid values of entry `index` that are nearest to each of `bounds`, on it and on both sides."""
        step = max(self._grid[2][index], _TIME_RESOLUTION * self.is_time[index])
        below, above = np.nextafter(bounds, -np.inf), np.nextafter(bounds, np.inf)
        values = np.concatenate((bounds, below, above, bounds - step, bounds + step))
        return np.unique(self.snap_values(values, np.array([index])))

    @ignore_float_errors
    def round_values(self, values: Floats, spacing: Floats, indices: Indices) -> Floats:
        """Round the values of the entries at `indices` to a power of ten or time unit <= `spacing`."""
        is_time = self.is_time[indices]
        decimals = np.where(self.is_categorical[indices], 0, -np.floor(np.log10(spacing)))
        multiplier, divisor = 10 ** np.maximum(decimals, 0), 10 ** np.maximum(-decimals, 0)
        divisor = np.where(
            is_time & (spacing >= 1), _TIME_UNITS[np.searchsorted(_TIME_UNITS, spacing, "right") - 1], divisor
        )
        rounded_values = np.rint(values * multiplier / divisor) * divisor / multiplier
        return self.snap_values(
            np.where(np.isfinite(rounded_values), rounded_values, np.nan_to_num(values)), indices
        )

    @ignore_overflow
    def find_out_of_range_columns(self, point: Floats) -> list[Any]:
        """Return the names of the columns in which `point` lies outside the training range."""
        axis_excess = compute_axis_excess(point, point, self.hull.lower, self.hull.upper, self.unit_weights)
        excess = self.sum_per_column(axis_excess)
        return [column.name for column in compress(self.columns, self.merge_indicators(excess))]

    def project_rows(self, rows: Floats, boxes: HyperboxArray) -> Floats:
        """Project each row onto its box, as closely as categories, steps and training ranges allow."""
        lower, upper = boxes.lower[:, self.first_axes], boxes.upper[:, self.first_axes]
        projected = np.where(rows < lower, self.snap_values(lower, rounding=np.ceil), rows)
        projected = np.where(rows > upper, self.snap_values(upper, rounding=np.floor), projected)
        for index in np.flatnonzero(self.is_categorical):
            axes = self.axes[index]
            allowed = find_nearest_categories(
                self.row_columns[index], boxes.lower[:, axes], boxes.upper[:, axes]
            )
            distances = np.abs(np.arange(allowed.shape[1]) - np.nan_to_num(rows[:, index, None]))
            projected[:, index] = np.where(allowed, distances, np.inf).argmin(1)
        return np.where(np.isnan(rows), np.nan, projected)
