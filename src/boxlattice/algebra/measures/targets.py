"""A `Measure` from many queries to fixed boxes: the matrix, the nearest boxes and Lipschitz constants."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from boxlattice.algebra.formulas import Corners, Floats, Indices, ignore_overflow
from boxlattice.algebra.measures.bounds import bound_slopes, has_finite_bounds
from boxlattice.algebra.measures.measure import Measure, compute_terms, make_nan_error, reduce_terms
from boxlattice.algebra.measures.tracing import Interval

if TYPE_CHECKING:
    from boxlattice._kernels.measure_search import MeasureTree

# Below this many per-axis terms, numpy is about as fast as a kernel call, and needs no compilation.
_MIN_COMPILED_TERM_COUNT = 4096
# Below this many, deciding whether pruning is valid takes longer than visiting every box.
_MIN_PRUNED_TERM_COUNT = 2**18


class MeasureTargets:
    """`weights` multiply the coordinates. An axis is skipped if its weight is 0, or if the query is NaN on it."""

    @ignore_overflow
    def __init__(self, measure: Measure, boxes: Corners, weights: Floats) -> None:
        self._measure, self._weights = measure, np.where(weights > 0, weights, np.nan)
        self._boxes = boxes[0] * weights, boxes[1] * weights

    @ignore_overflow
    def _scale_queries(self, queries: Corners) -> Corners:
        lower = queries[0] * self._weights
        return lower, lower if queries[0] is queries[1] else queries[1] * self._weights

    def compute_matrix(self, queries: Corners) -> Floats:
        """The `(query, box)` values."""
        lower, upper = self._scale_queries(queries)
        if len(lower) * self._boxes[0].size >= _MIN_COMPILED_TERM_COUNT:
            matrix, has_nan = self._tree.compute_matrix(lower, upper)
        else:
            matrix = reduce_terms(self._measure, (lower[:, None], upper[:, None]), self._boxes)
            has_nan = bool(np.isnan(matrix).any())
        if has_nan:
            raise make_nan_error(self._measure)
        return matrix

    def find_k_nearest(
        self, queries: Corners, neighbor_count: int, tolerance: float = 0.0
    ) -> tuple[Indices, Floats]:
        """The `(query, neighbor_count)` boxes of lowest value, and those values.

        Values within the relative `tolerance` are tied, and a tie goes to the lowest index.
        """
        scaled = self._scale_queries(queries)
        bound = self._measure._lower_bound_program if self._can_prune(scaled) else None
        indices, values = self._tree.find_k_nearest(*scaled, neighbor_count, tolerance, bound)
        if np.isnan(values).any():
            raise make_nan_error(self._measure)
        return indices, values

    def _can_prune(self, queries: Corners) -> bool:
        """Whether the interval bounds are valid for every pair, which also excludes a NaN in a pruned box."""
        if len(queries[0]) * self._boxes[0].size < _MIN_PRUNED_TERM_COUNT:
            return False
        ranges = [*map(_compute_ranges, queries), *self._box_ranges]
        is_used = ~np.isnan(ranges[0].lower)
        inputs = [Interval(low[is_used], high[is_used]) for low, high in ranges]
        return has_finite_bounds(self._measure._program, inputs)

    def compute_axis_terms(self, point: Floats, index: int) -> Floats:
        """The value on each axis from `point` to the box `index`, or NaN on a skipped axis."""
        scaled, (lower, upper) = self._scale_queries((point, point)), self._boxes
        terms = compute_terms(self._measure, scaled, (lower[index], upper[index]))
        return np.where(np.isnan(scaled[0]), np.nan, terms)

    def compute_slopes(self, point: Floats, max_move: float) -> Floats:
        """For each box, a Lipschitz constant in the weighted L1 norm, valid within `max_move` of `point`."""
        scaled = self._scale_queries((point, point))[0]
        points = Interval(scaled - max_move, scaled + max_move)
        slopes = bound_slopes(self._measure._program, points, *self._boxes)
        return np.asarray(slopes.max(1, where=~np.isnan(scaled), initial=0.0))

    @cached_property
    def _box_ranges(self) -> list[Interval]:
        return [_compute_ranges(corner) for corner in self._boxes]

    @cached_property
    def _tree(self) -> MeasureTree:
        from boxlattice._kernels.measure_search import MeasureTree

        return MeasureTree(self._measure._program, self._measure.reduction, *self._boxes)


def _compute_ranges(corners: Floats) -> Interval:
    return Interval(np.fmin.reduce(corners), np.fmax.reduce(corners))
