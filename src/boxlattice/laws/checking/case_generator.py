"""Random generation of correlated boxes; independent boxes rarely satisfy a premise such as `a <= b`."""

import itertools
import math
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeAlias, TypeVar

import numpy as np

from boxlattice.algebra import Floats, Hyperbox
from boxlattice.laws.checking.number_samplers import (
    IndexChooser,
    choose_option,
    make_bounded_sampler,
    make_sampler,
)
from boxlattice.laws.definition import Case, Domain, Law
from boxlattice.laws.piecewise_linear import PiecewiseLinear

if TYPE_CHECKING:
    from boxlattice.granules import Granules

_Intervals: TypeAlias = list[tuple[float, float]]
_T = TypeVar("_T")

_MAX_LIST_LENGTH, _MAX_KNOT_COUNT, _MAX_ROW_COUNTS = 6, 4, (4, 8, 16, 40)
# Products with these are exact.
_FACTORS = (1.0, 2.0, 0.5, 3.0, 4.0, 0.25, 16.0, 1 / 16)
_EXTREME_FLOATS = [
    0.0,
    math.ulp(0.0),
    sys.float_info.min,
    1e-9,
    1.0,
    1 + 2**-52,
    1e8 + 0.5,
    sys.float_info.max,
]


class CaseGenerator:
    """Generator of one case's arguments; a box is independent of, or related to, a previous one."""

    def __init__(
        self, choose_index: IndexChooser, ndim: int, domain: Domain, constants: Sequence[float] = ()
    ) -> None:
        self._choose_index, self._ndim, self._domain = choose_index, ndim, domain
        self._sample_number = make_sampler(choose_index, ndim, constants)
        # A sum over the axes is extreme where all axes agree, which independent draws miss as ndim grows.
        self._repeats_axes = ndim > 1 and choose_index(ndim + 8) >= 9
        self._uses_any_float = domain.floats and choose_index(2) == 1
        self._allows_infinity = domain.unbounded and choose_index(3) == 2
        self._draw_coordinate: Callable[[], float] = self._draw_scalar
        if domain.within:
            self._draw_coordinate = make_bounded_sampler(choose_index, self._draw_scalar, *domain.within)
        self._previous_boxes: list[_Intervals] = []

    def draw_case(self, law: Law) -> Case:
        return tuple(kind.draw(self) for kind in law.kinds)

    def draw_number(self) -> float:
        return self._draw_scalar() * self._choose_option((1, 1, -1)) + 0.0

    def draw_positive(self) -> float:
        return abs(self._draw_scalar()) or self._choose_option(_FACTORS)

    def draw_weights(self) -> Floats:
        draw = self._choose_option((self.draw_positive, lambda: self._choose_option(_FACTORS)))
        return make_weights(self._draw_axes(draw))

    def draw_increasing(self) -> PiecewiseLinear:
        knots = sorted({self._sample_number() for _ in range(1 + self._choose_index(_MAX_KNOT_COUNT))})
        rises = [(high - low) * self._choose_option(_FACTORS) for low, high in itertools.pairwise(knots)]
        return PiecewiseLinear(knots, itertools.accumulate(rises, initial=self._sample_number()))

    def draw_box_list(self) -> list[Hyperbox]:
        return [self.draw_box() for _ in range(1 + self._choose_index(_MAX_LIST_LENGTH))]

    def draw_granules(self) -> "Granules":
        return self._draw_samples(self._choose_option((self._draw_degenerate, self._draw_intervals)))

    def draw_point_granules(self) -> "Granules":
        return self._draw_samples(self._draw_degenerate)

    def _draw_samples(self, draw_row: Callable[[], _Intervals]) -> "Granules":
        from boxlattice.laws.checking.sample_granules import make_samples

        rows = range(1 + self._choose_index(self._choose_option(_MAX_ROW_COUNTS)))
        class_count, max_support = self._choose_option((2, 2, 2, 3, 3, 1)), self._choose_option((1, 1, 3))
        bounds = np.array([draw_row() for _ in rows])
        labels = [self._choose_index(class_count) for _ in rows]
        support = [1 + self._choose_index(max_support) for _ in rows]
        return make_samples(bounds[..., 0], bounds[..., 1], labels, support)

    def draw_box(self) -> Hyperbox:
        if self._domain.empty and self._choose_index(12) == 11:
            return Hyperbox.empty(self._ndim)
        return Hyperbox(*zip(*self._draw_intervals(), strict=True))

    def _draw_intervals(self) -> _Intervals:
        draw_methods = [self._draw_degenerate, self._draw_independent, self._draw_independent]
        if self._previous_boxes:
            draw_methods += [
                self._draw_equal,
                self._draw_touching,
                self._draw_one_axis_variant,
                *[self._draw_subset, self._draw_superset] * 2,
            ]
        self._previous_boxes.append(self._choose_option(draw_methods)())
        return self._previous_boxes[-1]

    def draw_point(self) -> tuple[float, ...]:
        self._previous_boxes.append(self._draw_degenerate())
        return tuple(low for low, _ in self._previous_boxes[-1])

    def _choose_option(self, options: Sequence[_T]) -> _T:
        return choose_option(self._choose_index, options)

    def _draw_scalar(self) -> float:
        if self._uses_any_float:
            return self._draw_any_float() * self._choose_option((1, -1))
        return self._sample_number()

    def _draw_any_float(self) -> float:
        kind = self._choose_index(8)
        if kind < 5:
            return self._choose_index(100) / 10
        return (
            self._choose_option(_EXTREME_FLOATS)
            if kind == 7
            else math.ldexp(self._choose_index(2**53), self._choose_index(120) - 110)
        )

    def _draw_interval(self) -> tuple[float, float]:
        low, high = sorted((self._draw_coordinate(), self._draw_coordinate()))
        # Drawing the width separately produces small boxes far from the origin.
        if not (self._uses_any_float or self._domain.within) and self._choose_index(3) == 2:
            low, high = high, high + abs(low)
        if self._allows_infinity:
            return self._choose_option((low, low, -math.inf)), self._choose_option((high, high, math.inf))
        return low, high

    def _draw_independent(self) -> _Intervals:
        return self._draw_axes(self._draw_interval)

    def _draw_axes(self, draw: Callable[[], _T]) -> list[_T]:
        return [draw()] * self._ndim if self._repeats_axes else [draw() for _ in range(self._ndim)]

    def _draw_degenerate(self) -> _Intervals:
        intervals = [(x, x) for x in self._draw_axes(self._draw_coordinate)]
        return (
            _clip_intervals(intervals, self._draw_equal())
            if self._previous_boxes and self._choose_index(2)
            else intervals
        )

    def _draw_equal(self) -> _Intervals:
        return list(self._choose_option(self._previous_boxes))

    def _draw_subset(self) -> _Intervals:
        return _clip_intervals(self._draw_independent(), self._draw_equal())

    def _draw_superset(self) -> _Intervals:
        pairs = zip(self._draw_independent(), self._draw_equal(), strict=True)
        return [(min(one[0], other[0]), max(one[1], other[1])) for one, other in pairs]

    def _draw_one_axis_variant(self) -> _Intervals:
        intervals = self._draw_equal()
        intervals[self._choose_index(self._ndim)] = self._draw_interval()
        return intervals

    def _draw_touching(self) -> _Intervals:
        intervals, axis = self._draw_superset(), self._choose_index(self._ndim)
        face = self._draw_equal()[axis][1]
        if face < math.inf:
            intervals[axis] = face, max(face, intervals[axis][1])
        return intervals


def make_weights(values: Sequence[float] | Floats) -> Floats:
    """Return a read-only array, so that a law cannot modify its own counterexample."""
    weights = np.array(values, float)
    weights.setflags(write=False)
    return weights


def _clip_intervals(intervals: _Intervals, limits: _Intervals) -> _Intervals:
    return [
        (min(max(low, minimum), maximum), min(max(high, minimum), maximum))
        for (low, high), (minimum, maximum) in zip(intervals, limits, strict=True)
    ]
