"""Imputation of missing values, and the indicator axes that record which values were missing."""

from __future__ import annotations

from collections.abc import Sequence

import attrs
import numpy as np

from boxlattice.algebra import Bools, Corners, Floats, Indices, wrap_box_array
from boxlattice.granules import wrap_granules
from boxlattice.tabular.missingness_tests import find_informative_columns, find_separating_columns
from boxlattice.tabular.schema import Column, get_missing_axes, get_value_axes


def find_nan_columns(points: Floats, columns: Sequence[Column]) -> Bools:
    """Return the `(row, column)` mask of the columns whose value axes are NaN."""
    return np.isnan(points[:, [axes.start for axes in get_value_axes(columns)]])


def append_missing_indicators(
    points: Floats, columns: Sequence[Column], missing_mask: Bools | None = None
) -> Floats:
    """Extend points on the value axes to the model's axes. A missing value stays NaN.

    `missing_mask` has shape `(row, column)`. By default every NaN is a missing value, not an unseen category.
    """
    if not (indices := list(get_missing_axes(columns))):
        return points
    missing_mask = find_nan_columns(points, columns) if missing_mask is None else missing_mask
    return np.ascontiguousarray(np.hstack((points, missing_mask[:, indices])))


@attrs.frozen(eq=False)
class Imputer:
    """The columns' fill values on the model's axes, prepared once for all queries."""

    #: NaN on indicator axes, and on the axes of a column without a fill value.
    fill_point: Floats
    #: The axes of the columns that have an indicator axis, and the indicator axis of each.
    indicated_axes: Indices
    indicator_axes: Indices

    @staticmethod
    def from_columns(columns: Sequence[Column]) -> Imputer:
        value_axes, indicators = get_value_axes(columns), get_missing_axes(columns)
        fill_point = np.full(value_axes[-1].stop + len(indicators), np.nan)
        indicator_axes = np.zeros(len(fill_point), np.intp)
        for index, (column, axes) in enumerate(zip(columns, value_axes, strict=True)):
            if (value := column.fill_value) is not None:
                fill_point[axes] = np.arange(column.ndim) == value if column.kind == "unordered" else value
                indicator_axes[axes] = indicators.get(index, 0)
        indicated_axes = np.flatnonzero(indicator_axes)
        return Imputer(fill_point, indicated_axes, indicator_axes[indicated_axes])

    def fill_points(self, points: Floats) -> Floats:
        """Replace each NaN by its fill value, except where an indicator marks it as an unseen category."""
        is_missing = np.isnan(points)
        if len(self.indicated_axes):
            is_missing[:, self.indicated_axes] &= points[:, self.indicator_axes] == 1
        return np.where(is_missing, self.fill_point, points)


def fill_missing_values(points: Floats, columns: Sequence[Column]) -> Floats:
    """Impute `points`, which are on the model's axes, as for a containment test."""
    return Imputer.from_columns(columns).fill_points(points)


def encode_missing_values(
    corners: Corners,
    columns: Sequence[Column],
    codes: Indices,
    support: Floats,
    keep_estimates: bool = False,
) -> tuple[tuple[Column, ...], Corners]:
    """Fit the columns to training rows with NaN on their value axes, and return the rows without NaN.

    With `keep_estimates`, a column keeps the fill value and the indicator axis that it already has.
    """
    lower, upper = corners
    missing_mask = find_nan_columns(lower, columns)
    columns = [
        _fit_fill_value(column, lower[:, axes], support, missing_mask[:, index], keep_estimates)
        for index, (column, axes) in enumerate(zip(columns, get_value_axes(columns), strict=True))
    ]
    # Only an empty column has no fill value, and it is the constant 0.
    fill_point = np.nan_to_num(Imputer.from_columns(columns).fill_point[: lower.shape[1]])
    sides = [np.where(np.isnan(side), fill_point, side) for side in ([lower] if lower is upper else corners)]
    columns = _select_indicators(columns, sides[0], missing_mask, codes, support)
    sides = [append_missing_indicators(side, columns, missing_mask) for side in sides]
    return tuple(columns), (sides[0], sides[-1])


def _fit_fill_value(
    column: Column, values: Floats, support: Floats, is_missing: Bools, keep_estimates: bool
) -> Column:
    """Record the missing rows, and fit the weighted median, or the mode of an unordered column."""
    if not is_missing.any():
        return column
    if is_missing.all():
        return Column(column.name, "empty")
    values, weights, fill_value = values[~is_missing], support[~is_missing], column.fill_value
    if fill_value is None or not keep_estimates:
        fill_value = float(
            np.argmax(weights @ values)
            if column.kind == "unordered"
            else np.quantile(values[:, 0], 0.5, weights=weights, method="inverted_cdf")
        )
    return attrs.evolve(
        column,
        fill_value=fill_value,
        has_missing_axis=keep_estimates and column.has_missing_axis,
        missing_rows=np.flatnonzero(is_missing),
    )


def _select_indicators(
    columns: list[Column], points: Floats, missing_mask: Bools, codes: Indices, support: Floats
) -> list[Column]:
    """Add the indicator axes that the labels depend on. Any other would only add noise to distances."""
    has_axis = np.array([column.has_missing_axis for column in columns])
    is_candidate = np.array([column.fill_value is not None for column in columns]) & ~has_axis
    if not is_candidate.any():
        return columns
    indices, has_missing = np.arange(len(columns)), is_candidate | has_axis
    feature_columns = np.append(np.repeat(indices, [column.ndim for column in columns]), indices[has_missing])
    features = np.hstack((points, missing_mask[:, has_missing].astype(float)))
    samples = wrap_granules(wrap_box_array(features, features), support, np.arange(codes.max() + 1), codes)
    is_tested_pair = indices[is_candidate, None] != feature_columns
    has_axis[is_candidate] = find_informative_columns(missing_mask[:, is_candidate], samples, is_tested_pair)
    is_candidate &= ~has_axis
    has_axis[is_candidate] = find_separating_columns(
        missing_mask[:, is_candidate], np.hstack((points, missing_mask[:, has_axis])), codes
    )
    return [
        attrs.evolve(column, has_missing_axis=True) if is_selected else column
        for column, is_selected in zip(columns, has_axis, strict=True)
    ]
