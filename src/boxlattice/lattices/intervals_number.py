"""Intervals' Numbers: fuzzy numbers represented by nested intervals."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import TypeAlias

import attrs
import numpy as np
from numpy.typing import ArrayLike

from boxlattice._display.html import render_container, render_table
from boxlattice.algebra import Floats
from boxlattice.lattices.order import PartialOrderMixin

Level: TypeAlias = tuple[float, float] | None


@attrs.frozen(init=False, repr=False)
class IntervalsNumber(PartialOrderMixin):
    """A fuzzy number as nested intervals: `|`, `&` and `<=` apply to each level.

    Of `n` levels, the one at index `i` is the cut at height ``(i + 1) / n``.

    Parameters
    ----------
    levels : iterable
        Finite ``(lower, upper)`` pairs, widest first. None is an empty level.

    Examples
    --------
    >>> IntervalsNumber([(0, 4), (1, 2)]) & IntervalsNumber([(2, 6), (3, 5)])
    IntervalsNumber([(2.0, 4.0), None])
    """

    levels: tuple[Level, ...]

    def __init__(self, levels: Iterable[Sequence[float] | None]) -> None:
        parsed = tuple(map(_parse_level, levels))
        if not parsed:
            raise ValueError("levels must contain at least one level")
        for index, (outer, inner) in enumerate(pairwise(parsed)):
            if not _is_inside(inner, outer):
                raise ValueError(
                    f"levels must be nested: level {index + 1}, {inner}, is not inside level {index}, {outer}"
                )
        object.__setattr__(self, "levels", parsed)

    @staticmethod
    def from_samples(samples: ArrayLike, level_count: int = 8) -> IntervalsNumber:
        """Create the number whose cut at height `h` spans the quantiles ``h / 2`` to ``1 - h / 2``.

        Parameters
        ----------
        samples : array-like of shape (n_samples,)
            Finite measurements of one quantity.
        level_count : int, default=8
            The number of levels.

        Returns
        -------
        IntervalsNumber
            The number, whose top level is the median.
        """
        values, heights = np.asarray(samples, float), _compute_heights(level_count)
        if values.ndim != 1 or not values.size or not np.isfinite(values).all():
            raise ValueError(f"samples must be a non-empty 1-D sequence of finite numbers, got {values!r}")
        lower, upper = np.quantile(values, [heights / 2, 1 - heights / 2]).tolist()
        return IntervalsNumber(zip(lower, upper, strict=True))

    @staticmethod
    def from_trapezoid(
        lower: float, core_lower: float, core_upper: float, upper: float, level_count: int = 8
    ) -> IntervalsNumber:
        """Create a trapezoidal fuzzy number.

        Parameters
        ----------
        lower, core_lower, core_upper, upper : float
            The vertices, in ascending order. Membership is 1 from `core_lower` to `core_upper`.
        level_count : int, default=8
            The number of levels.

        Returns
        -------
        IntervalsNumber
            The cuts of the trapezoid.
        """
        if not -math.inf < lower <= core_lower <= core_upper <= upper < math.inf:
            vertices = (lower, core_lower, core_upper, upper)
            raise ValueError(f"the vertices must be finite and in ascending order, got {vertices}")
        return IntervalsNumber(
            (core_lower - depth * (core_lower - lower), core_upper + depth * (upper - core_upper))
            for depth in 1 - _compute_heights(level_count)
        )

    @staticmethod
    def from_triangle(lower: float, peak: float, upper: float, level_count: int = 8) -> IntervalsNumber:
        """Create a triangular fuzzy number.

        Parameters
        ----------
        lower, peak, upper : float
            The vertices, in ascending order.
        level_count : int, default=8
            The number of levels.

        Returns
        -------
        IntervalsNumber
            The cuts of the triangle.
        """
        return IntervalsNumber.from_trapezoid(lower, peak, peak, upper, level_count)

    @property
    def heights(self) -> Floats:
        """The height of each level."""
        return _compute_heights(len(self.levels))

    def compute_membership(self, values: ArrayLike) -> Floats:
        """Compute the height of the highest level that contains each value.

        Parameters
        ----------
        values : array-like
            The numbers to evaluate.

        Returns
        -------
        ndarray
            Memberships in [0, 1] with the shape of `values`; NaN where the value is NaN.
        """
        points = np.asarray(values, float)
        counts = np.where(np.isnan(points), np.nan, 0.0)
        for lower, upper in filter(None, self.levels):
            counts += (lower <= points) & (points <= upper)
        return counts / len(self.levels)

    def _pair_levels(self, other: IntervalsNumber) -> Iterator[tuple[Level, Level]]:
        if len(self.levels) != len(other.levels):
            raise ValueError(f"the level counts differ: {len(self.levels)} and {len(other.levels)}")
        return zip(self.levels, other.levels, strict=True)

    def __or__(self, other: IntervalsNumber) -> IntervalsNumber:
        if not isinstance(other, IntervalsNumber):
            return NotImplemented
        pairs = self._pair_levels(other)
        return _wrap_levels((min(a[0], b[0]), max(a[1], b[1])) if a and b else a or b for a, b in pairs)

    def __and__(self, other: IntervalsNumber) -> IntervalsNumber:
        if not isinstance(other, IntervalsNumber):
            return NotImplemented
        return _wrap_levels(_intersect_levels(a, b) for a, b in self._pair_levels(other))

    def __le__(self, other: IntervalsNumber) -> bool:
        if not isinstance(other, IntervalsNumber):
            return NotImplemented
        return all(_is_inside(a, b) for a, b in self._pair_levels(other))

    def __bool__(self) -> bool:
        return self.levels[0] is not None

    def __repr__(self) -> str:
        return f"IntervalsNumber({list(self.levels)})"

    def _repr_html_(self) -> str:
        cuts = [f"[{level[0]:g}, {level[1]:g}]" if level else "empty" for level in self.levels]
        rows = [(f"{height:.3g}", cut) for height, cut in zip(self.heights, cuts, strict=True)]
        return render_container(render_table({"height": "right", "interval": "center"}, rows[::-1]))


def _compute_heights(level_count: int) -> Floats:
    if not isinstance(level_count, int | np.integer) or level_count < 1:
        raise ValueError(f"level_count must be a positive integer, got {level_count!r}")
    return np.arange(1, level_count + 1, dtype=np.float64) / level_count


def _parse_level(level: Sequence[float] | None) -> Level:
    if level is None:
        return None
    if np.shape(level) != (2,) or not -math.inf < float(level[0]) <= float(level[1]) < math.inf:
        raise ValueError(f"a level must be None or a finite pair with lower <= upper, got {level!r}")
    return float(level[0]), float(level[1])


def _is_inside(inner: Level, outer: Level) -> bool:
    return inner is None or (outer is not None and outer[0] <= inner[0] and inner[1] <= outer[1])


def _intersect_levels(a: Level, b: Level) -> Level:
    return (max(a[0], b[0]), min(a[1], b[1])) if a and b and a[0] <= b[1] and b[0] <= a[1] else None


def _wrap_levels(levels: Iterable[Level]) -> IntervalsNumber:
    """Create a number from levels that are known to be nested."""
    number = object.__new__(IntervalsNumber)
    object.__setattr__(number, "levels", tuple(levels))
    return number
