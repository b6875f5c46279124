"""The candidate conditions (literals) of a rule list, in groups: one side of an axis, or one categorical column."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from boxlattice.algebra import Bools, Floats, HyperboxArray, Indices
from boxlattice.tabular import Column, get_missing_axes, get_value_axes

_MAX_THRESHOLD_COUNT = 48
#: Every subset of up to this many categories is a candidate.
_MAX_EXHAUSTIVE_COUNT = 5


class Bound(NamedTuple):
    """A closed bound on one axis."""

    axis: int
    is_upper: bool
    value: float

    def match_samples(self, boxes: HyperboxArray) -> Bools:
        if self.is_upper:
            return boxes.upper[:, self.axis] <= self.value
        return boxes.lower[:, self.axis] >= self.value


class Literal(NamedTuple):
    """The bounds of one condition, and the logarithm of the number of choices like it in its group."""

    bounds: tuple[Bound, ...]
    choice_cost: float


def match_bounds(bounds: Sequence[Bound], boxes: HyperboxArray) -> Bools:
    """Return the mask of the `boxes` that lie within all `bounds`."""
    mask = np.ones(len(boxes), np.bool_)
    for bound in bounds:
        mask &= bound.match_samples(boxes)
    return mask


def generate_literal_groups(
    points: Floats, codes: Indices, weights: Floats, columns: Sequence[Column]
) -> Iterator[list[Literal]]:
    """Yield the groups of literals. The group of a constant column is empty."""
    for column, axes in zip(columns, get_value_axes(columns), strict=True):
        if column.kind == "unordered":
            subsets = _list_subsets(points[:, axes].argmax(1), column.ndim, codes, weights)
            yield [_create_subset_literal(subset, axes.start) for subset in subsets]
        else:
            yield from _generate_threshold_groups(points[:, axes.start], weights, axes.start)
    for axis in get_missing_axes(columns).values():
        yield from _generate_threshold_groups(points[:, axis], weights, axis)


def _generate_threshold_groups(values: Floats, weights: Floats, axis: int) -> Iterator[list[Literal]]:
    """Yield the upper and the lower bounds between distinct values, at quantiles if there are many."""
    distinct, inverse = np.unique(values, return_inverse=True)
    indices = np.arange(len(distinct) - 1)
    if len(indices) > _MAX_THRESHOLD_COUNT:
        cumulative = np.bincount(inverse, weights).cumsum()
        levels = np.linspace(0, cumulative[-1], _MAX_THRESHOLD_COUNT + 2)[1:-1]
        indices = np.unique(np.searchsorted(cumulative, levels).clip(max=len(indices) - 1))
    cost = math.log(max(len(indices), 1))
    for is_upper, thresholds in ((True, distinct[indices]), (False, distinct[indices + 1])):
        yield [Literal((Bound(axis, is_upper, value),), cost) for value in thresholds.tolist()]


def _list_subsets(categories: Indices, category_count: int, codes: Indices, weights: Floats) -> Bools:
    """Return masks of single categories, of those richest in each class, and of their complements."""
    if category_count <= _MAX_EXHAUSTIVE_COUNT:
        return np.asarray(
            np.arange(1, 2**category_count - 1)[:, None] >> np.arange(category_count) & 1, np.bool_
        )
    counts = np.zeros((category_count, codes.max() + 1))
    np.add.at(counts, (categories, codes), weights)
    totals = counts.sum(1)
    rates = (counts + counts.sum(0) / totals.sum()) / (totals[:, None] + 1)
    sizes = np.unique(np.geomspace(1, category_count - 1, 16).round())
    ranks = np.argsort(np.argsort(-rates.T, kind="stable"), kind="stable")
    frequent = np.argsort(-totals, kind="stable")[:_MAX_THRESHOLD_COUNT]
    singles = frequent[:, None] == np.arange(category_count)
    subsets = np.vstack((singles, (ranks[:, None] < sizes[:, None]).reshape(-1, category_count)))
    return np.vstack((subsets, ~subsets))


def _create_subset_literal(subset: Bools, first_axis: int) -> Literal:
    cost = math.log(math.comb(len(subset), size := int(subset.sum())))
    if size == 1:
        return Literal((Bound(first_axis + int(subset.argmax()), False, 1.0),), cost)
    return Literal(
        tuple(Bound(first_axis + index, True, 0.0) for index in np.flatnonzero(~subset).tolist()), cost
    )
