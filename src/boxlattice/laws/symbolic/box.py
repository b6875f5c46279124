"""The symbolic counterpart of `Hyperbox`; property tests compare each operation with the concrete one."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any, ClassVar

import numpy as np

from boxlattice.algebra import Hyperbox
from boxlattice.laws.symbolic.array import SymbolicArray, convert_to_items
from boxlattice.laws.symbolic.axes import FIXED_AXES, GENERIC_AXES, FixedAxes, read_corner, require_same_axes
from boxlattice.laws.symbolic.generic_array import GenericVector
from boxlattice.laws.symbolic.logic import Condition, make_conjunction, make_disjunction, negate_condition
from boxlattice.laws.symbolic.mask import SymbolicMask
from boxlattice.laws.symbolic.number import (
    INFINITY,
    ZERO,
    SymbolicNumber,
    compute_maximum,
    compute_minimum,
    reject_concretization,
    select_number,
    to_number,
)
from boxlattice.laws.symbolic.paths import UnsupportedOperation, current_path, decide_condition

Interval = tuple[SymbolicNumber, SymbolicNumber]
_EMPTY_INTERVAL = INFINITY, -INFINITY


def _reflect_operator(method: Callable[[SymbolicBox, Any], Any]) -> Callable[[SymbolicBox, Any], Any]:
    return lambda self, other: method(to_symbolic_box(other), self)


class SymbolicBox:
    """A box stored as one (lower, upper) interval per axis; the empty box has (inf, -inf) on each.

    In an unknown dimension a single interval, whose terms mention `AXIS`, stands for all of them.
    """

    __array_ufunc__ = None

    def __init__(self, lower: Iterable[Any], upper: Iterable[Any]) -> None:
        (self._axes, lows), (upper_axes, highs) = read_corner(lower), read_corner(upper)
        require_same_axes(self._axes, upper_axes)
        self._intervals = list(zip(lows, highs, strict=True))
        self._is_empty: Condition = False
        if not lows or not decide_condition(self._axes.reduce_all(map(is_valid_interval, self._intervals))):
            raise ValueError("lower and upper must be non-empty and satisfy lower <= upper")

    @staticmethod
    def point(p: Any) -> SymbolicBox:
        return SymbolicBox(p, p)

    @staticmethod
    def around(*points: Any) -> SymbolicBox:
        return functools.reduce(SymbolicBox.join, map(SymbolicBox.point, points))

    @staticmethod
    def empty(ndim: int) -> SymbolicBox:
        return _make_constant_box(Hyperbox.empty, ndim)

    @staticmethod
    def universe(ndim: int) -> SymbolicBox:
        return _make_constant_box(Hyperbox.universe, ndim)

    def _zip_intervals(self, other: Any) -> Iterator[tuple[Interval, Interval]]:
        box = to_symbolic_box(other)
        require_same_axes(self._axes, box._axes)
        return zip(self._intervals, box._intervals, strict=True)

    #: Called by a `Measure` that `rebind_names` did not reach, such as one in a list. `rebinding` assigns it,
    #: since that module depends on this one.
    _evaluate_measure: ClassVar[Callable[..., Any]]

    def join(self, other: Any) -> SymbolicBox:
        box = to_symbolic_box(other)
        pairs = self._zip_intervals(box)
        intervals = [(compute_minimum(a, c), compute_maximum(b, d)) for (a, b), (c, d) in pairs]
        return make_box(self._axes, intervals, make_conjunction(self._is_empty, box._is_empty))

    def meet(self, other: Any) -> SymbolicBox:
        intervals = [
            (compute_maximum(a, c), compute_minimum(b, d)) for (a, b), (c, d) in self._zip_intervals(other)
        ]
        overlaps = self._axes.reduce_all(low.is_at_most(high) for low, high in intervals)
        return make_box(self._axes, intervals, negate_condition(overlaps))

    def _compute_excess(self, other: Any, lower_index: int, upper_index: int) -> SymbolicNumber:
        """Sum over the axes how far one corner is below `other`, or one above it; 0 indexes `lower`."""
        pairs = self._zip_intervals(other)
        excess = self._axes.sum_lengths(
            [
                compute_maximum(
                    low.compute_excess_over(own[lower_index]), own[upper_index].compute_excess_over(high)
                )
                for own, (low, high) in pairs
            ]
        )
        return select_number(self._is_empty, ZERO, excess)

    def max_corner_distance(self, other: Any) -> SymbolicNumber:
        half = compute_maximum(self._compute_excess(other, 0, 0), self._compute_excess(other, 1, 1))
        return half.add_unchecked(half)

    def mean_corner_distance(self, other: Any) -> SymbolicNumber:
        return self._compute_excess(other, 0, 0).add_unchecked(self._compute_excess(other, 1, 1))

    def sup_distance(self, other: Any) -> SymbolicNumber:
        half = self._compute_excess(other, 0, 1)
        return half.add_unchecked(half)

    def gap(self, other: Any) -> SymbolicNumber:
        gaps = [
            compute_maximum(c.compute_excess_over(b), a.compute_excess_over(d))
            for (a, b), (c, d) in self._zip_intervals(other)
        ]
        return self._axes.compute_norm(gaps) if self and to_symbolic_box(other) else INFINITY

    def inclusion(self, other: Any) -> Any:
        box = to_symbolic_box(other)
        if self <= box:
            return to_number(1)
        joined = (self | box).diagonal
        return (
            ZERO
            if not box or decide_condition(joined.is_positive_infinity)
            else (box.diagonal + self.ndim) / (joined + self.ndim)
        )

    __or__, __ror__ = join, _reflect_operator(join)
    __and__, __rand__ = meet, _reflect_operator(meet)
    __rshift__, __rrshift__ = max_corner_distance, _reflect_operator(max_corner_distance)
    __matmul__, __rmatmul__ = mean_corner_distance, _reflect_operator(mean_corner_distance)

    def _make_containment_condition(self, other: Any) -> Condition:
        pairs = self._zip_intervals(other)
        return self._axes.reduce_all(
            make_conjunction(a.is_at_most(c), d.is_at_most(b)) for (a, b), (c, d) in pairs
        )

    def __contains__(self, other: Any) -> bool:
        return decide_condition(self._make_containment_condition(other))

    def __le__(self, other: Any) -> bool:
        return self in _require_box(other)

    def __ge__(self, other: Any) -> bool:
        return _require_box(other) in self

    def __lt__(self, other: Any) -> bool:
        return self <= other and not self >= other

    def __gt__(self, other: Any) -> bool:
        return self >= other and not self <= other

    def __eq__(self, other: object) -> bool:
        box = _require_box(other)
        require_same_axes(self._axes, box._axes)
        return len(self._intervals) == len(box._intervals) and decide_condition(
            make_conjunction(self._make_containment_condition(box), box._make_containment_condition(self))
        )

    def __bool__(self) -> bool:
        return not decide_condition(self._is_empty)

    __hash__ = __repr__ = __format__ = reject_concretization

    @property
    def ndim(self) -> Any:
        return self._axes.count_axes(self._intervals)

    @property
    def lower(self) -> Any:
        return self._axes.make_array(low for low, _ in self._intervals)

    @property
    def upper(self) -> Any:
        return self._axes.make_array(high for _, high in self._intervals)

    @property
    def widths(self) -> Any:
        return self._axes.make_array(self._list_widths())

    def _list_widths(self) -> list[SymbolicNumber]:
        return [high.compute_excess_over(low) for low, high in self._intervals]

    @property
    def center(self) -> Any:
        if decide_condition(
            self._axes.reduce_any(make_disjunction(a.is_infinite, b.is_infinite) for a, b in self._intervals)
        ):
            raise ValueError("an empty or unbounded box has no center")
        return (self.lower + self.upper) / 2

    @property
    def volume(self) -> Any:
        self._axes.require_fixed("`volume`")
        widths = self._list_widths()
        is_flat = decide_condition(make_disjunction(*(width.equals(ZERO) for width in widths)))
        return ZERO if is_flat else math.prod(widths)

    @property
    def diagonal(self) -> SymbolicNumber:
        return self._axes.sum_lengths(self._list_widths())

    @property
    def granularity(self) -> SymbolicNumber:
        return self._axes.compute_norm(self._list_widths())

    def expand(self, margin: Any) -> SymbolicBox:
        if isinstance(margin, GenericVector):
            axes, terms = read_corner(margin)
            require_same_axes(self._axes, axes)
            margins, has_valid_shape = axes.make_array(terms), True
        else:
            margins = SymbolicArray(convert_to_items(margin))
            if margins.ndim:
                require_same_axes(self._axes, FIXED_AXES)
            has_valid_shape = margins.shape in ((), (len(self._intervals),))
        if not has_valid_shape or not np.all(margins >= 0):
            raise ValueError("margin must be one non-negative number, or one for each axis")
        return SymbolicBox(self.lower - margins, self.upper + margins) if self else self

    def vertices(self) -> Iterator[tuple[SymbolicNumber, ...]]:
        self._axes.require_fixed("`vertices`")
        return itertools.product(*self._intervals) if self else iter(())

    def split(self, pivot: Any) -> Iterator[SymbolicBox]:
        pivot_box = SymbolicBox.point(pivot)
        if pivot_box not in self:
            raise ValueError("the pivot lies outside the box")
        return (
            pivot_box | make_box(FIXED_AXES, zip(vertex, vertex, strict=True)) for vertex in self.vertices()
        )


def _make_constant_box(constructor: Callable[[int], Hyperbox], ndim: Any) -> SymbolicBox:
    if not isinstance(ndim, SymbolicNumber):
        return to_symbolic_box(constructor(ndim))
    abstraction = current_path.get().abstraction
    if abstraction is None or ndim is not abstraction.dimension:
        reject_concretization()
    box = to_symbolic_box(constructor(1))
    return make_box(GENERIC_AXES, box._intervals, box._is_empty)


def is_valid_interval(interval: Interval) -> Condition:
    low, high = interval
    return make_conjunction(
        low.is_at_most(high),
        negate_condition(low.is_positive_infinity),
        negate_condition(high.is_negative_infinity),
    )


def make_box(axes: FixedAxes, intervals: Iterable[Interval], empty_if: Condition = False) -> SymbolicBox:
    """Create a box from `intervals` without validation; it is empty when `empty_if` holds."""
    box = object.__new__(SymbolicBox)
    box._axes, box._is_empty = axes, empty_if
    box._intervals = [
        (select_number(empty_if, _EMPTY_INTERVAL[0], low), select_number(empty_if, _EMPTY_INTERVAL[1], high))
        for low, high in intervals
    ]
    return box


def to_symbolic_box(value: Any) -> SymbolicBox:
    return (
        SymbolicBox.point(value)
        if isinstance(value, tuple | list | np.ndarray | SymbolicArray | SymbolicMask | GenericVector)
        else _require_box(value)
    )


def _require_box(value: Any) -> SymbolicBox:
    # A subclass may have changed any operation.
    if type(value) is Hyperbox:
        intervals = zip(read_corner(value.lower)[1], read_corner(value.upper)[1], strict=True)
        return make_box(FIXED_AXES, intervals, not value)
    if not isinstance(value, SymbolicBox):
        raise UnsupportedOperation(f"the law combines a box with a {type(value).__name__}")
    return value
