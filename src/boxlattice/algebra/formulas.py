"""The arithmetic of boxes, shared by `Hyperbox` and `HyperboxArray`, whose methods document the formulas.

Each function takes corners whose last axis is the feature axis, and broadcasts over the other axes.
The empty box has `lower = +inf` and `upper = -inf` on every axis, which makes it the identity of
join and the bottom of the order without any special case.
"""

from collections.abc import Callable
from typing import Any, Literal, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Bools: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.intp]
Corners: TypeAlias = tuple[Floats, Floats]
DistanceName: TypeAlias = Literal["max", "mean", "sup"]
# A numpy scalar for one box and an array for many, which numpy's types cannot express.
PerBox: TypeAlias = Any

# Infinite bounds are valid, so overflow to infinity is correct. Each formula handles its own `inf - inf`.
ignore_overflow = np.errstate(over="ignore", under="ignore", invalid="ignore")


class HasCorners(Protocol):
    """One box or an array of boxes."""

    @property
    def lower(self) -> Floats: ...
    @property
    def upper(self) -> Floats: ...


def _reduce_any(flags: Bools) -> PerBox:
    # For one box, numpy's `any` would cost more than the rest of the operation.
    return 1 in flags.tobytes() if flags.ndim == 1 else flags.any(-1)


def is_empty(a: HasCorners) -> PerBox:
    return a.lower[..., 0] == np.inf


def join(a: HasCorners, b: HasCorners) -> Corners:
    return np.minimum(a.lower, b.lower), np.maximum(a.upper, b.upper)


def meet(a: HasCorners, b: HasCorners) -> Corners:
    lower, upper = np.maximum(a.lower, b.lower), np.minimum(a.upper, b.upper)
    is_disjoint = _reduce_any(lower > upper)
    if is_disjoint is not False:
        lower[is_disjoint], upper[is_disjoint] = np.inf, -np.inf
    return lower, upper


def hull(a: HasCorners) -> Corners:
    return _reduce_rows(np.minimum, a.lower, np.inf), _reduce_rows(np.maximum, a.upper, -np.inf)


def compute_finite_range(lower: Floats, upper: Floats) -> Corners:
    """Return the minimum and maximum finite bound on each axis, or 0 for an axis without one."""
    bounds = np.vstack((lower, upper))
    finite = np.isfinite(bounds)
    low, high = bounds.min(0, where=finite, initial=np.inf), bounds.max(0, where=finite, initial=-np.inf)
    return np.where(low <= high, low, 0.0), np.where(low <= high, high, 0.0)


def _reduce_rows(ufunc: np.ufunc, table: Floats, identity: float) -> Floats:
    # numpy reduces a narrow array ten times slower than a wide one, so it is first reshaped to be wide.
    fold_factor, ndim = 64, table.shape[1]
    folded_count = len(table) // fold_factor * fold_factor
    if folded_count > fold_factor:
        folded = ufunc.reduce(table[:folded_count].reshape(-1, fold_factor * ndim))
        table = np.concatenate([folded.reshape(-1, ndim), table[folded_count:]])
    return np.asarray(ufunc.reduce(table, initial=identity))


def is_inside(a: HasCorners, b: HasCorners) -> PerBox:
    return _reduce_any((a.lower < b.lower) | (b.upper < a.upper)) ^ True


def is_equal(a: HasCorners, b: HasCorners) -> PerBox:
    return ((a.lower == b.lower) & (a.upper == b.upper)).all(-1)


def compute_axis_excess(
    query_lower: Floats | float,
    query_upper: Floats | float,
    lower: Floats,
    upper: Floats,
    weights: Floats | None = None,
) -> Floats:
    """Per axis, `weights * max(lower - query_lower, query_upper - upper, 0)`. For points, pass them twice.

    A NaN (a missing value, `inf - inf` or `0 * inf`) gives 0. Call under `ignore_overflow` if bounds can be
    infinite.
    """
    excess = np.fmax(lower - query_lower, query_upper - upper)
    return np.fmax(excess if weights is None else excess * weights, 0.0)


def _sum_excess(lower: Floats, upper: Floats, b: HasCorners, weights: Floats | None) -> PerBox:
    """The excess of `[lower, upper]` over `b`, summed over the axes: for a point, half of the papers' D.

    The papers' own formula cancels large terms, and so is rarely exactly 0 inside a box.
    """
    return np.add.reduce(compute_axis_excess(lower, upper, b.lower, b.upper, weights), -1)


def _mask_empty_queries(a: HasCorners, distance: PerBox) -> PerBox:
    return np.where(is_empty(a), 0.0, distance)


@ignore_overflow
def max_corner_distance(a: HasCorners, b: HasCorners, weights: Floats | None = None) -> PerBox:
    max_excess = np.maximum(
        _sum_excess(a.lower, a.lower, b, weights), _sum_excess(a.upper, a.upper, b, weights)
    )
    return _mask_empty_queries(a, 2 * max_excess)


@ignore_overflow
def mean_corner_distance(a: HasCorners, b: HasCorners, weights: Floats | None = None) -> PerBox:
    return _mask_empty_queries(
        a, _sum_excess(a.lower, a.lower, b, weights) + _sum_excess(a.upper, a.upper, b, weights)
    )


@ignore_overflow
def sup_distance(a: HasCorners, b: HasCorners, weights: Floats | None = None) -> PerBox:
    return 2 * _sum_excess(a.lower, a.upper, b, weights)


DISTANCES: dict[str, Callable[[HasCorners, HasCorners, Floats | None], PerBox]] = {
    "max": max_corner_distance,
    "mean": mean_corner_distance,
    "sup": sup_distance,
}


@ignore_overflow
def gap(a: HasCorners, b: HasCorners) -> PerBox:
    separation = np.fmax(np.fmax(b.lower - a.upper, a.lower - b.upper), 0.0)
    return np.where(is_empty(a) | is_empty(b), np.inf, np.hypot.reduce(separation, -1))


def _compute_valuation(lower: Floats, upper: Floats) -> PerBox:
    # Only ratios are used, so scaling by a power of two prevents overflow without rounding.
    unit = 2.0**-64
    return lower.shape[-1] * unit + (upper * unit - lower * unit).sum(-1)


@ignore_overflow
def inclusion(a: HasCorners, b: HasCorners) -> PerBox:
    joined = _compute_valuation(*join(a, b))
    degree = np.where(is_empty(b) | np.isinf(joined), 0.0, _compute_valuation(b.lower, b.upper) / joined)
    return np.where(is_inside(a, b), 1.0, degree)


@ignore_overflow
def widths(a: HasCorners) -> Floats:
    return np.maximum(a.upper - a.lower, 0.0)


@ignore_overflow
def diagonal(a: HasCorners) -> PerBox:
    return widths(a).sum(-1)


@ignore_overflow
def granularity(a: HasCorners) -> PerBox:
    return np.hypot.reduce(widths(a), -1)


@ignore_overflow
def volume(a: HasCorners) -> PerBox:
    box_widths = widths(a)
    return np.where(
        box_widths.all(-1), np.where(np.isinf(box_widths).any(-1), np.inf, box_widths.prod(-1)), 0.0
    )


@ignore_overflow
def center(a: HasCorners) -> Floats:
    if not (np.isfinite(a.lower).all() and np.isfinite(a.upper).all()):
        raise ValueError("an empty or unbounded box has no center")
    # Halving first cannot overflow, but it can round a tiny coordinate out of the box.
    return np.clip(a.lower / 2 + a.upper / 2, a.lower, a.upper)


@ignore_overflow
def expand(a: HasCorners, margin: Floats) -> Corners:
    empty = is_empty(a)[..., None]
    return np.where(empty, a.lower, a.lower - margin), np.where(empty, a.upper, a.upper + margin)
