"""`HyperboxArray`: an immutable sequence of boxes with elementwise operators. The arithmetic is in `formulas`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, ClassVar, TypeAlias, TypeVar, overload

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from boxlattice.algebra import formulas, pairwise, validation
from boxlattice.algebra.formulas import Bools, DistanceName, Floats, HasCorners, Indices
from boxlattice.algebra.hyperbox import BoxLike, Hyperbox, is_point, to_box, wrap_box
from boxlattice.algebra.measures.measure import Measure, evaluate_measure

Selection: TypeAlias = slice | Sequence[int] | NDArray[np.integer[Any]] | Bools
_Result = TypeVar("_Result")
_MAX_REPR_LENGTH = 6


def _make_operator(
    method: Callable[[HyperboxArray, Operand], _Result], points: bool = True
) -> Callable[[HyperboxArray, Operand], _Result]:
    """Wrap `method` as a binary operator that returns `NotImplemented` for unsupported types."""

    def apply_operator(self: HyperboxArray, other: Operand) -> Any:
        is_supported = isinstance(other, HyperboxArray | Hyperbox) or (points and is_point(other))
        return method(self, other) if is_supported else NotImplemented

    return apply_operator


def _make_reflected_operator(
    formula: Callable[[HasCorners, HasCorners], Floats],
) -> Callable[[HyperboxArray, Operand], Floats]:
    return _make_operator(lambda self, other: formula(self._read_operand(other), self))


@attrs.frozen(init=False, eq=False, repr=False)
class HyperboxArray(Sequence[Hyperbox]):
    """An immutable sequence of boxes, stored as two arrays.

    The operators and measures of `Hyperbox` apply elementwise, against an array of equal length or against one
    box or point. Integers, slices, index arrays and Boolean masks select boxes.

    Parameters
    ----------
    lower : array-like of shape (box_count, ndim)
        The lower bounds, which may be `-inf`.
    upper : array-like of shape (box_count, ndim)
        The upper bounds, which may be `inf`. Each must be at least its lower bound.

    Attributes
    ----------
    lower, upper : ndarray of shape (box_count, ndim)
        Read-only float64 copies of the bounds.

    Examples
    --------
    >>> boxes = HyperboxArray([[0], [4]], [[1], [6]])
    >>> (boxes >> Hyperbox([0], [5])).tolist()
    [0.0, 2.0]
    """

    lower: Floats
    upper: Floats
    _hull: Hyperbox | None

    __array_ufunc__: ClassVar[None] = None
    __pandas_priority__: ClassVar[int] = Hyperbox.__pandas_priority__

    def __init__(self, lower: ArrayLike, upper: ArrayLike) -> None:
        _set_corners(self, *validation.read_corners(lower, upper, 2))

    @staticmethod
    def points(X: ArrayLike) -> HyperboxArray:
        """Create one atomic box per row of `X`.

        Parameters
        ----------
        X : array-like of shape (box_count, ndim)
            Finite points.

        Returns
        -------
        HyperboxArray
            The boxes with `lower == upper == X`.
        """
        coordinates = validation.read_point(X, 2)
        return wrap_box_array(coordinates, coordinates)

    @staticmethod
    def of(boxes: Iterable[BoxLike]) -> HyperboxArray:
        """Create an array from individual boxes.

        Parameters
        ----------
        boxes : iterable of Hyperbox or array-like of shape (ndim,)
            One or more boxes or points of the same dimension. Empty boxes are allowed.

        Returns
        -------
        HyperboxArray
            The boxes, in order.
        """
        operands = list(boxes)
        validation.check_label_order(*operands)
        converted = [to_box(box) for box in operands]
        if not converted:
            raise ValueError("cannot infer ndim from no boxes; use HyperboxArray.points(np.empty((0, ndim)))")
        for box in converted:
            if box.ndim != converted[0].ndim:
                raise validation.make_dimension_error(converted[0].ndim, box.ndim)
        return wrap_box_array(
            np.array([box.lower for box in converted]), np.array([box.upper for box in converted])
        )

    def __len__(self) -> int:
        return len(self.lower)

    @overload
    def __getitem__(self, index: int | np.integer[Any]) -> Hyperbox: ...
    @overload
    def __getitem__(self, index: Selection) -> HyperboxArray: ...
    def __getitem__(self, index: Any) -> Hyperbox | HyperboxArray:
        # scikit-learn selects rows as `X[rows, ...]`.
        if isinstance(index, tuple) and len(index) == 2 and index[1] in (..., slice(None)):
            index = index[0]
        lower = self.lower[index]
        if isinstance(index, int | np.integer) and lower.ndim == 1:
            return wrap_box(lower.copy(), self.upper[index].copy())
        if isinstance(index, tuple) or lower.shape[1:] != (self.ndim,):
            raise IndexError(
                f"{index!r} does not select whole boxes; index `lower` or `upper` for coordinates"
            )
        # Sharing one array between the corners of points only saves memory and time.
        return wrap_box_array(lower, lower if self.upper is self.lower else self.upper[index])

    def __iter__(self) -> Iterator[Hyperbox]:
        return map(wrap_box, self.lower, self.upper)

    def __contains__(self, box: object) -> bool:
        if is_point(box):
            raise TypeError("`in` tests for an equal box; to test a point, use Hyperbox.point(p) <= boxes")
        return isinstance(box, Hyperbox) and bool((self == box).any())

    def _read_operand(self, other: Operand) -> HyperboxArray | Hyperbox:
        operand = other if isinstance(other, HyperboxArray) else to_box(other)
        if operand.ndim != self.ndim:
            raise validation.make_dimension_error(self.ndim, operand.ndim)
        if isinstance(operand, HyperboxArray) and len(operand) != len(self):
            raise ValueError(f"the lengths differ ({len(self)}, {len(operand)}); for all pairs use pairwise")
        return operand

    def _apply_formula(
        self, formula: Callable[[HasCorners, HasCorners], Any], other: Operand
    ) -> NDArray[Any]:
        return np.asarray(formula(self, self._read_operand(other)))

    def _evaluate_measure(self, measure: Measure, a: Operand, b: Operand) -> Floats:
        return evaluate_measure(measure, self._read_operand(a), self._read_operand(b))

    def join(self, other: Operand) -> HyperboxArray:
        """Compute `self | other` elementwise.

        Parameters
        ----------
        other : HyperboxArray, Hyperbox or array-like of shape (ndim,)
            An array of the same length, or one box or point, which is broadcast.

        Returns
        -------
        HyperboxArray
            The smallest box that contains each pair.
        """
        return wrap_box_array(*formulas.join(self, self._read_operand(other)))

    def meet(self, other: Operand) -> HyperboxArray:
        """Compute `self & other` elementwise.

        Parameters
        ----------
        other : HyperboxArray, Hyperbox or array-like of shape (ndim,)
            An array of the same length, or one box or point, which is broadcast.

        Returns
        -------
        HyperboxArray
            The intersection of each pair.
        """
        return wrap_box_array(*formulas.meet(self, self._read_operand(other)))

    def max_corner_distance(self, other: Operand) -> Floats:
        """Compute `self >> other` elementwise.

        Parameters
        ----------
        other : HyperboxArray, Hyperbox or array-like of shape (ndim,)
            An array of the same length, or one box or point, which is broadcast.

        Returns
        -------
        ndarray of shape (box_count,)
            The `Hyperbox.max_corner_distance` of each pair.
        """
        return self._apply_formula(formulas.max_corner_distance, other)

    def mean_corner_distance(self, other: Operand) -> Floats:
        """Compute `self @ other` elementwise.

        Parameters
        ----------
        other : HyperboxArray, Hyperbox or array-like of shape (ndim,)
            An array of the same length, or one box or point, which is broadcast.

        Returns
        -------
        ndarray of shape (box_count,)
            The `Hyperbox.mean_corner_distance` of each pair.
        """
        return self._apply_formula(formulas.mean_corner_distance, other)

    def sup_distance(self, other: Operand) -> Floats:
        """Compute twice the directed Manhattan Hausdorff distance elementwise.

        Parameters
        ----------
        other : HyperboxArray, Hyperbox or array-like of shape (ndim,)
            An array of the same length, or one box or point, which is broadcast.

        Returns
        -------
        ndarray of shape (box_count,)
            The `Hyperbox.sup_distance` of each pair.
        """
        return self._apply_formula(formulas.sup_distance, other)

    def gap(self, other: Operand) -> Floats:
        """Compute the minimum Euclidean distance elementwise.

        Parameters
        ----------
        other : HyperboxArray, Hyperbox or array-like of shape (ndim,)
            An array of the same length, or one box or point, which is broadcast.

        Returns
        -------
        ndarray of shape (box_count,)
            The `Hyperbox.gap` of each pair.
        """
        return self._apply_formula(formulas.gap, other)

    def inclusion(self, other: Operand) -> Floats:
        """Compute the inclusion measure elementwise.

        Parameters
        ----------
        other : HyperboxArray, Hyperbox or array-like of shape (ndim,)
            An array of the same length, or one box or point, which is broadcast.

        Returns
        -------
        ndarray of shape (box_count,)
            The `Hyperbox.inclusion` of each pair.
        """
        return self._apply_formula(formulas.inclusion, other)

    def _is_inside(self, other: Operand) -> Bools:
        return self._apply_formula(formulas.is_inside, other)

    def _contains_operand(self, other: Operand) -> Bools:
        return np.asarray(formulas.is_inside(self._read_operand(other), self))

    __or__ = __ror__ = _make_operator(join)
    __and__ = __rand__ = _make_operator(meet)
    __rshift__, __rrshift__ = (
        _make_operator(max_corner_distance),
        _make_reflected_operator(formulas.max_corner_distance),
    )
    __matmul__, __rmatmul__ = (
        _make_operator(mean_corner_distance),
        _make_reflected_operator(formulas.mean_corner_distance),
    )
    __le__ = _make_operator(_is_inside, points=False)
    __ge__ = _make_operator(_contains_operand, points=False)
    __lt__ = _make_operator(
        lambda self, other: self._is_inside(other) & ~self._contains_operand(other), points=False
    )
    __gt__ = _make_operator(
        lambda self, other: self._contains_operand(other) & ~self._is_inside(other), points=False
    )

    def __eq__(self, other: object) -> Bools:  # type: ignore[override]
        if not isinstance(other, HyperboxArray | Hyperbox):
            return NotImplemented
        return (
            self._apply_formula(formulas.is_equal, other)
            if other.ndim == self.ndim
            else np.zeros(len(self), bool)
        )

    def __ne__(self, other: object) -> Bools:  # type: ignore[override]
        return ~(self == other) if isinstance(other, HyperboxArray | Hyperbox) else NotImplemented

    def equals(self, other: object) -> bool:
        """Compare two whole arrays, whereas `==` is elementwise.

        Parameters
        ----------
        other : object
            The value to compare with.

        Returns
        -------
        bool
            Whether `other` is a `HyperboxArray` of the same boxes in the same order.
        """
        return isinstance(other, HyperboxArray) and self.shape == other.shape and bool((self == other).all())

    def hull(self) -> Hyperbox:
        """Compute the join of all the boxes. The result is cached.

        Returns
        -------
        Hyperbox
            The bounding box, which is empty if the array has length 0.

        Examples
        --------
        >>> HyperboxArray.points([[0, 3], [2, 1]]).hull()
        Hyperbox([0.0, 1.0], [2.0, 3.0])
        """
        hull = wrap_box(*formulas.hull(self)) if self._hull is None else self._hull
        object.__setattr__(self, "_hull", hull)
        return hull

    def concatenated(self, other: HyperboxArray) -> HyperboxArray:
        """Concatenate two arrays.

        Parameters
        ----------
        other : HyperboxArray
            Boxes of the same dimension.

        Returns
        -------
        HyperboxArray
            A new array with these boxes followed by those of `other`.
        """
        lower = upper = np.concatenate((self.lower, other.lower))
        if not (self.all_atomic and other.all_atomic):
            upper = np.concatenate((self.upper, other.upper))
        hull = None if self._hull is None else self._hull | other.hull()
        return _set_corners(object.__new__(HyperboxArray), lower, upper, hull)

    def pairwise(
        self, other: HyperboxArray, distance: DistanceName | Measure = "max", weights: ArrayLike | None = None
    ) -> Floats:
        """Compute the distance from each box to each box of `other`.

        Parameters
        ----------
        other : HyperboxArray of length other_count
            The target boxes.
        distance : {"max", "mean", "sup"} or Measure, default="max"
            A name selects `max_corner_distance` (`>>`), `mean_corner_distance` (`@`) or `sup_distance`.
        weights : array-like of shape (ndim,) or None, default=None
            Finite non-negative factors for the axes. None means 1 for every axis.

        Returns
        -------
        ndarray of shape (box_count, other_count)
            The distance matrix.

        Examples
        --------
        >>> HyperboxArray.points([[0], [3]]).pairwise(HyperboxArray([[0], [5]], [[1], [6]])).tolist()
        [[0.0, 10.0], [4.0, 4.0]]
        """
        return pairwise.compute_pairwise_distances(self, other, distance, self._read_weights(other, weights))

    def nearest(
        self, other: HyperboxArray, distance: DistanceName | Measure = "max", weights: ArrayLike | None = None
    ) -> tuple[Indices, Floats]:
        """Find the nearest box of `other` for each box, without storing the distance matrix.

        Parameters
        ----------
        other : HyperboxArray of length other_count
            The target boxes.
        distance : {"max", "mean", "sup"} or Measure, default="max"
            A name selects `max_corner_distance` (`>>`), `mean_corner_distance` (`@`) or `sup_distance`.
        weights : array-like of shape (ndim,) or None, default=None
            Finite non-negative factors for the axes. None means 1 for every axis.

        Returns
        -------
        indices : ndarray of shape (box_count,)
            Indices into `other`. Ties go to the lowest index.
        distances : ndarray of shape (box_count,)
            The distance to each of those boxes.

        Examples
        --------
        >>> HyperboxArray.points([[0], [4]]).nearest(HyperboxArray([[0], [5]], [[1], [6]]))
        (array([0, 1]), array([0., 2.]))
        """
        return pairwise.find_nearest_boxes(self, other, distance, self._read_weights(other, weights))

    def _read_weights(self, other: HyperboxArray, weights: ArrayLike | None) -> Floats:
        if not isinstance(other, HyperboxArray):
            raise TypeError(f"expected a HyperboxArray, not {type(other).__name__}; see HyperboxArray.of")
        if other.ndim != self.ndim:
            raise validation.make_dimension_error(self.ndim, other.ndim)
        return validation.read_weights(weights, self.ndim)

    def expand(self, margin: ArrayLike) -> HyperboxArray:
        """Move every bound outward by `margin`.

        Parameters
        ----------
        margin : float or array-like of shape (ndim,)
            The non-negative distance by which each bound moves outward.

        Returns
        -------
        HyperboxArray
            The expanded boxes. Empty boxes stay empty.
        """
        return wrap_box_array(*formulas.expand(self, validation.read_margin(margin, self.ndim)))

    @property
    def shape(self) -> tuple[int, int]:
        """The tuple `(box_count, ndim)`."""
        return len(self), self.ndim

    @property
    def ndim(self) -> int:
        """The number of axes of each box."""
        return int(self.lower.shape[1])

    @property
    def is_empty(self) -> Bools:
        """A Boolean mask of the empty boxes."""
        return np.asarray(formulas.is_empty(self))

    @property
    def all_atomic(self) -> bool:
        """Whether every box is a point."""
        return self.lower is self.upper or np.array_equal(self.lower, self.upper)

    @property
    def widths(self) -> Floats:
        """The widths, of shape `(box_count, ndim)`."""
        return formulas.widths(self)

    @property
    def center(self) -> Floats:
        """The midpoints, of shape `(box_count, ndim)`."""
        return formulas.center(self)

    @property
    def volume(self) -> Floats:
        """Each box's volume."""
        return np.asarray(formulas.volume(self))

    @property
    def diagonal(self) -> Floats:
        """Each box's sum of widths."""
        return np.asarray(formulas.diagonal(self))

    @property
    def granularity(self) -> Floats:
        """Each box's Euclidean diagonal."""
        return np.asarray(formulas.granularity(self))

    def __reduce__(self) -> tuple[Any, ...]:
        # Unpickled arrays would be writable.
        return wrap_box_array, (self.lower, self.upper)

    def __repr__(self) -> str:
        if 0 < len(self) <= _MAX_REPR_LENGTH:
            return f"HyperboxArray.of({list(self)})"
        return f"<HyperboxArray of {len(self)} boxes in {self.ndim} dimensions>"


Operand: TypeAlias = HyperboxArray | BoxLike


def _set_corners(
    boxes: HyperboxArray, lower: Floats, upper: Floats, hull: Hyperbox | None = None
) -> HyperboxArray:
    object.__setattr__(boxes, "_hull", hull)
    for name, corner in (("lower", lower), ("upper", upper)):
        corner = np.ascontiguousarray(corner)
        corner.setflags(write=False)
        object.__setattr__(boxes, name, corner)
    return boxes


def wrap_box_array(lower: Floats, upper: Floats) -> HyperboxArray:
    """Create an array from trusted bounds, without validating them. They become read-only."""
    return _set_corners(object.__new__(HyperboxArray), lower, upper)
