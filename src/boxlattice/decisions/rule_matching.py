"""The conditions of a rule list by column, with an explicit route for missing values, and first-match search."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from boxlattice.algebra import Bools, Corners, Floats, HyperboxArray, Indices
from boxlattice.tabular import Column, get_missing_axes, get_value_axes

#: Rows per block, so that a block stays in the processor's cache while the rules read its columns.
_BLOCK_SIZE = 16384


class ColumnTest(NamedTuple):
    """One rule's condition on one column. `lower` and `upper` are its closed bounds on the column's `axes`."""

    column_index: int
    axes: slice
    indicator_axis: int | None
    lower: Floats
    upper: Floats
    allows_missing: bool
    allows_present: bool

    def match_rows(self, queries: Corners, rows: Indices | slice = slice(None)) -> Bools:
        """Return whether each of `rows` meets the condition. NaN, a missing or unseen value, fails a bound."""
        is_present = ~np.isnan(queries[0][rows, self.axes.start])
        if self.indicator_axis is not None:
            is_present &= queries[0][rows, self.indicator_axis] != 1
        is_met = is_present.copy() if self.allows_present else np.zeros_like(is_present)
        for offset in np.flatnonzero(self.lower > -np.inf).tolist():
            is_met &= queries[0][:, self.axes.start + offset][rows] >= self.lower[offset]
        for offset in np.flatnonzero(self.upper < np.inf).tolist():
            is_met &= queries[1][:, self.axes.start + offset][rows] <= self.upper[offset]
        return is_met | ~is_present if self.allows_missing else is_met


def find_contained_categories(column: Column, lower: Floats, upper: Floats) -> Bools:
    """Return the `(box, category)` mask of the categories that boxes on the axes of `column` contain."""

    def contains(coordinate: Floats | float) -> Bools:
        return (lower <= coordinate) & (coordinate <= upper)

    if column.kind == "ordered":
        return contains(np.arange(float(len(column.categories))))
    excludes_zero = ~contains(0.0)
    return np.asarray(contains(1.0) & (excludes_zero.sum(1, keepdims=True) == excludes_zero))


def route_missing_values(boxes: HyperboxArray, columns: Sequence[Column]) -> Bools:
    """Return the `(box, column)` mask of the conditions that a missing value meets.

    It follows the training rows that had a missing value. If there were none, it meets only a condition
    that allows most of a column's unordered categories, which reads ``not in``.
    """
    mask, indicators = np.empty((len(boxes), len(columns)), np.bool_), get_missing_axes(columns)
    for index, (column, axes) in enumerate(zip(columns, get_value_axes(columns), strict=True)):
        lower, upper, fill_value = boxes.lower[:, axes], boxes.upper[:, axes], column.fill_value
        if column.kind == "unordered":
            allowed = find_contained_categories(column, lower, upper)
            mask[:, index] = allowed.mean(1) > 0.5 if fill_value is None else allowed[:, int(fill_value)]
        elif fill_value is None:
            mask[:, index] = (column.kind == "empty") | (np.isinf(lower) & np.isinf(upper))[:, 0]
        else:
            mask[:, index] = ((lower <= fill_value) & (fill_value <= upper))[:, 0]
        if (axis := indicators.get(index)) is not None:
            mask[:, index] &= (boxes.lower[:, axis] <= 1) & (boxes.upper[:, axis] >= 1)
    return mask


def create_column_tests(
    boxes: HyperboxArray, columns: Sequence[Column], allows_missing: Bools
) -> list[list[ColumnTest]]:
    """Return, for each box, a test for each column that it constrains."""
    tests: list[list[ColumnTest]] = [[] for _ in range(len(boxes))]
    indicators = get_missing_axes(columns)
    for index, axes in enumerate(get_value_axes(columns)):
        lower, upper, axis = boxes.lower[:, axes], boxes.upper[:, axes], indicators.get(index)
        allows_present = np.ones(len(boxes), np.bool_)
        if axis is not None:
            allows_present = (boxes.lower[:, axis] <= 0) & (boxes.upper[:, axis] >= 0)
        is_free = (np.isinf(lower) & np.isinf(upper)).all(1) & allows_missing[:, index] & allows_present
        for box in np.flatnonzero(~is_free).tolist():
            flags = bool(allows_missing[box, index]), bool(allows_present[box])
            tests[box].append(ColumnTest(index, axes, axis, lower[box], upper[box], *flags))
    return tests


def find_first_matches(tests: list[list[ColumnTest]], queries: Corners) -> Indices:
    """Return the index of the first rule that each query meets; the last rule takes all that remain."""
    winners = np.full(len(queries[0]), len(tests) - 1, np.intp)
    for start in range(0, len(winners), _BLOCK_SIZE):
        rows = slice(start, start + _BLOCK_SIZE)
        # Comparing whole contiguous columns is faster than gathering the undecided rows.
        lower = np.asfortranarray(queries[0][rows])
        block = lower, lower if queries[1] is queries[0] else np.asfortranarray(queries[1][rows])
        is_undecided = np.ones(len(lower), np.bool_)
        for index, rule_tests in enumerate(tests[:-1]):
            is_met = is_undecided.copy()
            for test in rule_tests:
                is_met &= test.match_rows(block)
            winners[start + np.flatnonzero(is_met)] = index
            is_undecided ^= is_met
            if not is_undecided.any():
                break
    return winners
