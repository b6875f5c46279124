"""Validation of corners, margins and weights, and their conversion to float64 arrays."""

import reprlib

import numpy as np
from numpy.typing import ArrayLike

from boxlattice.algebra.formulas import Corners, Floats

_UNLABELED = (list, tuple, np.ndarray)
_SHAPES = {
    1: "a flat sequence, one number per axis",
    2: "a 2-D array, one row per box and one column per axis",
}


def read_coordinates(values: ArrayLike, rank: int, name: str) -> Floats:
    """Return a float64 copy with `rank` dimensions and without `-0.0`, so that equal boxes have equal bytes."""
    try:
        raw_array = np.asarray(values)
        if raw_array.dtype.kind not in "biufO":
            raise TypeError(f"its dtype is {raw_array.dtype}")
        array: Floats = np.add(raw_array.astype(np.float64, copy=False), 0.0, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must contain real numbers, as {_SHAPES[rank]}: {error}") from None
    if array.ndim != rank:
        raise ValueError(f"{name} must be {_SHAPES[rank]}, but has shape {array.shape}")
    if array.shape[-1] == 0:
        raise ValueError(f"{name} has no axes; a box requires at least one")
    if rank == 2 and isinstance(values, list | tuple) and hasattr(values[0], "axes"):
        check_label_order(*values)
    if type(values) is not np.ndarray and isinstance(values, np.ma.MaskedArray):
        array[np.ma.getmaskarray(values)] = np.nan
    return array


def check_label_order(*operands: object) -> None:
    """Raise if Series or data frames, which are paired by position, have common labels in different orders."""
    labeled = [labels for operand in operands if (labels := _get_labels(operand))]
    for labels in labeled[1:]:
        for first, other in zip(labeled[0], labels, strict=False):
            if first == other:
                continue
            common = set(first) & set(other)
            if _select_labels(first, common) != _select_labels(other, common):
                raise ValueError(
                    f"coordinates are paired by position, but their labels are in different orders, "
                    f"{reprlib.repr(first)} and {reprlib.repr(other)}; reorder one to match the other"
                )


def _get_first_rows(*corners: object) -> list[object]:
    """Each corner, or its first row if it is a list; `read_coordinates` compares the other rows with that."""
    return [corner[0] if isinstance(corner, list | tuple) else corner for corner in corners]


def _get_labels(operand: object) -> list[list[object]]:
    """The labels along each dimension that has any, from the last dimension to the first."""
    if hasattr(operand, "axes"):
        return [axis.tolist() for axis in reversed(operand.axes)]
    names = getattr(operand, "column_names", None) or getattr(operand, "columns", None)
    return [list(names)] if names else []


def _select_labels(labels: list[object], selected: set[object]) -> list[object]:
    return [label for label in dict.fromkeys(labels) if label in selected]


def _format_position(position: tuple[int, ...]) -> str:
    return f"on axis {position[-1]}" + (f" of box {position[0]}" if len(position) > 1 else "")


def read_point(values: ArrayLike, rank: int = 1) -> Floats:
    """Validate one finite point, or with `rank=2` one per row."""
    point = read_coordinates(values, rank, "a point" if rank == 1 else "the points")
    if not np.isfinite(point).all():
        position = tuple(np.argwhere(~np.isfinite(point))[0])
        raise ValueError(
            f"a point must be finite, with no NaN, but is {point[position]} {_format_position(position)}"
        )
    return point


def read_corners(lower: ArrayLike, upper: ArrayLike, rank: int) -> Corners:
    """Validate the corners of one non-empty box, or with `rank=2` of one per row."""
    low, high = read_coordinates(lower, rank, "lower"), read_coordinates(upper, rank, "upper")
    if rank == 2 or not isinstance(lower, _UNLABELED):
        check_label_order(*_get_first_rows(lower, upper))
    if low.shape != high.shape:
        raise ValueError(f"lower has shape {low.shape} and upper {high.shape}; their lengths must be equal")
    valid = (low <= high) & (low < np.inf) & (high > -np.inf)
    if not valid.all():
        position = tuple(np.argwhere(~valid)[0])
        raise ValueError(_describe_invalid_bounds(low[position], high[position], _format_position(position)))
    return low, high


def _describe_invalid_bounds(low: float, high: float, location: str) -> str:
    if np.isnan(low) or np.isnan(high):
        return f"a bound is NaN {location}; use -inf or inf for an unbounded side"
    if low > high:
        return f"lower exceeds upper {location} ({low} > {high}); Hyperbox.around takes corners in any order"
    return f"both bounds are {low} {location}; only lower may be -inf, and only upper inf"


def read_margin(margin: ArrayLike, ndim: int) -> Floats:
    values = np.asarray(margin, dtype=np.float64)
    if values.shape not in ((), (ndim,)) or not (values >= 0).all():
        raise ValueError(f"margin must be one non-negative number, or {ndim} of them, but is {margin!r}")
    return values


def read_weights(weights: ArrayLike | None, ndim: int) -> Floats:
    values = np.ones(ndim) if weights is None else read_coordinates(weights, 1, "weights")
    if values.shape != (ndim,) or not ((values >= 0) & (values < np.inf)).all():
        raise ValueError(f"weights must be {ndim} finite non-negative numbers, one per axis: got {weights!r}")
    return values


def read_ndim(ndim: int) -> int:
    if ndim < 1:
        raise ValueError(f"a box requires at least one axis, but ndim is {ndim}")
    return ndim


def make_dimension_error(left: int, right: int) -> ValueError:
    return ValueError(f"the dimensions differ: one operand has {left} axes and the other {right}")
