"""`Hyperbox`: an immutable box with the lattice operators. The arithmetic is in `formulas`."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar, Protocol, TypeAlias, TypeVar

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from boxlattice.algebra import formulas, svg, validation
from boxlattice.algebra.formulas import Floats


class _Series(Protocol):
    """A pandas or polars Series, without importing either library."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    def __iter__(self) -> Iterator[Any]: ...
    def __array__(self) -> NDArray[Any]: ...


Point: TypeAlias = Sequence[float] | NDArray[Any] | _Series
_Result = TypeVar("_Result")


def is_point(value: object) -> bool:
    """Return whether `value` is 1-D. A scalar is no point, so `a | b >> c`, parsed as `a | (b >> c)`, raises."""
    return isinstance(value, tuple | list) or len(getattr(value, "shape", ())) == 1


def _make_operator(method: Callable[[Hyperbox, BoxLike], _Result]) -> Callable[[Hyperbox, BoxLike], _Result]:
    """Wrap `method` as a binary operator that returns `NotImplemented` for unsupported types."""

    def apply_operator(self: Hyperbox, other: BoxLike) -> Any:
        return method(self, other) if isinstance(other, Hyperbox) or is_point(other) else NotImplemented

    apply_operator.__doc__ = method.__doc__
    return apply_operator


def _make_reflected_operator(
    method: Callable[[Hyperbox, BoxLike], _Result],
) -> Callable[[Hyperbox, BoxLike], _Result]:
    return _make_operator(lambda self, other: method(to_box(other), self))


@attrs.frozen(init=False, eq=False, repr=False)
class Hyperbox:
    """A closed axis-parallel box: the set of points between `lower` and `upper`.

    Boxes are immutable and hashable, and form a lattice under join (`|`), meet (`&`) and inclusion (`<=`).
    A point is converted to its atomic box on either side of `|`, `&`, `>>` and `@`. Paper 1 and paper 2 are
    identified in `docs/notation.md`.

    Parameters
    ----------
    lower : array-like of shape (ndim,)
        The lower bounds, which may be `-inf`.
    upper : array-like of shape (ndim,)
        The upper bounds, which may be `inf`. Each must be at least its lower bound.

    Attributes
    ----------
    lower, upper : ndarray of shape (ndim,)
        Read-only float64 copies of the bounds.

    Examples
    --------
    >>> a, b = Hyperbox([0, 0], [2, 2]), Hyperbox([1, 1], [3, 4])
    >>> a & b <= a <= a | b and (1, 2) in a
    True
    """

    lower: Floats
    upper: Floats

    # Makes numpy defer to the reflected operators instead of broadcasting.
    __array_ufunc__: ClassVar[None] = None
    # The same for a pandas Series, whose priority is 3000.
    __pandas_priority__: ClassVar[int] = 5000

    def __init__(self, lower: Point, upper: Point) -> None:
        _set_corners(self, *validation.read_corners(lower, upper, 1))

    @staticmethod
    def point(p: Point) -> Hyperbox:
        """Create the atomic box that contains only `p`.

        Parameters
        ----------
        p : array-like of shape (ndim,)
            A finite point.

        Returns
        -------
        Hyperbox
            The box with `lower == upper == p`.
        """
        corner = validation.read_point(p)
        return wrap_box(corner, corner)

    @staticmethod
    def around(*points: Point) -> Hyperbox:
        """Create the smallest box that contains the points (paper 2, eq. 4).

        Parameters
        ----------
        *points : array-like of shape (ndim,)
            One or more finite points.

        Returns
        -------
        Hyperbox
            The bounding box.

        Examples
        --------
        >>> Hyperbox.around((3, 0), (1, 2))
        Hyperbox([1.0, 0.0], [3.0, 2.0])
        """
        if not points:
            raise ValueError("around requires at least one point; for no points, use Hyperbox.empty(ndim)")
        coordinates = validation.read_point(points, 2)  # type: ignore[arg-type]
        return wrap_box(coordinates.min(0), coordinates.max(0))

    @staticmethod
    def empty(ndim: int) -> Hyperbox:
        """Create the empty box, the bottom of the lattice.

        Parameters
        ----------
        ndim : int
            The number of axes, at least 1.

        Returns
        -------
        Hyperbox
            A falsy box that is the identity of join and is included in every box.
        """
        return wrap_box(np.full(validation.read_ndim(ndim), np.inf), np.full(ndim, -np.inf))

    @staticmethod
    def universe(ndim: int) -> Hyperbox:
        """Create the box of all points, the top of the lattice.

        Parameters
        ----------
        ndim : int
            The number of axes, at least 1.

        Returns
        -------
        Hyperbox
            The box whose bounds are all infinite.
        """
        return wrap_box(np.full(validation.read_ndim(ndim), -np.inf), np.full(ndim, np.inf))

    def _read_operand(self, other: BoxLike) -> Hyperbox:
        box = other if isinstance(other, Hyperbox) else to_box(other)
        if len(box.lower) != len(self.lower):
            raise validation.make_dimension_error(self.ndim, box.ndim)
        return box

    def join(self, other: BoxLike) -> Hyperbox:
        """Compute `self | other` (paper 1, eq. 1).

        Parameters
        ----------
        other : Hyperbox or array-like of shape (ndim,)
            The other box, or a point.

        Returns
        -------
        Hyperbox
            The smallest box that contains both.

        Examples
        --------
        >>> Hyperbox([0], [1]) | (3,)
        Hyperbox([0.0], [3.0])
        """
        return wrap_box(*formulas.join(self, self._read_operand(other)))

    def meet(self, other: BoxLike) -> Hyperbox:
        """Compute `self & other` (paper 1, eq. 2).

        Parameters
        ----------
        other : Hyperbox or array-like of shape (ndim,)
            The other box, or a point.

        Returns
        -------
        Hyperbox
            The intersection: degenerate if the boxes only touch, and empty if they are disjoint.

        Examples
        --------
        >>> Hyperbox([0], [1]) & Hyperbox([2], [3])
        Hyperbox.empty(1)
        """
        return wrap_box(*formulas.meet(self, self._read_operand(other)))

    def max_corner_distance(self, other: BoxLike) -> float:
        """Compute `self >> other` (paper 1, Definition 2).

        D(p, b) is twice the Manhattan distance from the point p to the nearest point of the box b.

        Parameters
        ----------
        other : Hyperbox or array-like of shape (ndim,)
            The other box, or a point.

        Returns
        -------
        float
            The maximum of D(`lower`, `other`) and D(`upper`, `other`); 0 if and only if `self <= other`.

        Examples
        --------
        >>> Hyperbox([0], [1]) >> Hyperbox([2], [5])
        4.0
        """
        return float(formulas.max_corner_distance(self, self._read_operand(other)))

    def mean_corner_distance(self, other: BoxLike) -> float:
        """Compute `self @ other` (paper 2, eq. 3).

        Parameters
        ----------
        other : Hyperbox or array-like of shape (ndim,)
            The other box, or a point.

        Returns
        -------
        float
            The mean of `lower >> other` and `upper >> other`; 0 if and only if `self <= other`.

        Examples
        --------
        >>> Hyperbox([0], [1]) @ Hyperbox([2], [5])
        3.0
        """
        return float(formulas.mean_corner_distance(self, self._read_operand(other)))

    def sup_distance(self, other: BoxLike) -> float:
        """Compute twice the directed Hausdorff distance to `other`, in the Manhattan metric.

        Parameters
        ----------
        other : Hyperbox or array-like of shape (ndim,)
            The other box, or a point.

        Returns
        -------
        float
            The supremum of `p >> other` over the points p of this box.

        Examples
        --------
        >>> Hyperbox([0, 0], [1, 1]).sup_distance((1, 0))
        4.0
        """
        return float(formulas.sup_distance(self, self._read_operand(other)))

    def gap(self, other: BoxLike) -> float:
        """Compute the minimum Euclidean distance between the two boxes (paper 2, eq. 1).

        Parameters
        ----------
        other : Hyperbox or array-like of shape (ndim,)
            The other box, or a point.

        Returns
        -------
        float
            The distance; 0 if and only if the boxes intersect.

        Examples
        --------
        >>> Hyperbox([0, 0], [1, 1]).gap((4, 5))
        5.0
        """
        return float(formulas.gap(self, self._read_operand(other)))

    def inclusion(self, other: BoxLike) -> float:
        """Compute the inclusion measure of fuzzy lattice reasoning.

        Parameters
        ----------
        other : Hyperbox or array-like of shape (ndim,)
            The other box, or a point.

        Returns
        -------
        float
            The ratio v(`other`) / v(`self | other`), where v is `ndim + diagonal`; 1 if `self <= other`.

        Examples
        --------
        >>> Hyperbox.point([3]).inclusion(Hyperbox([0], [1]))
        0.5
        """
        return float(formulas.inclusion(self, self._read_operand(other)))

    __or__, __ror__ = _make_operator(join), _make_reflected_operator(join)
    __and__, __rand__ = _make_operator(meet), _make_reflected_operator(meet)
    __rshift__, __rrshift__ = (
        _make_operator(max_corner_distance),
        _make_reflected_operator(max_corner_distance),
    )
    __matmul__, __rmatmul__ = (
        _make_operator(mean_corner_distance),
        _make_reflected_operator(mean_corner_distance),
    )

    def __contains__(self, other: BoxLike) -> bool:
        return bool(formulas.is_inside(self._read_operand(other), self))

    def __le__(self, other: Hyperbox) -> bool:
        if not isinstance(other, Hyperbox):
            return NotImplemented
        return bool(formulas.is_inside(self, self._read_operand(other)))

    def __ge__(self, other: Hyperbox) -> bool:
        return other in self if isinstance(other, Hyperbox) else NotImplemented

    def __lt__(self, other: Hyperbox) -> bool:
        return self <= other and self != other if isinstance(other, Hyperbox) else NotImplemented

    def __gt__(self, other: Hyperbox) -> bool:
        return self >= other and self != other if isinstance(other, Hyperbox) else NotImplemented

    def __eq__(self, other: object) -> bool:
        return self._to_bytes() == other._to_bytes() if isinstance(other, Hyperbox) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._to_bytes())

    def _to_bytes(self) -> bytes:
        return self.lower.tobytes() + self.upper.tobytes()

    def __bool__(self) -> bool:
        return not formulas.is_empty(self)

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.lower)

    @property
    def widths(self) -> Floats:
        """The width on each axis."""
        return formulas.widths(self)

    @property
    def center(self) -> Floats:
        """The midpoint. Raises `ValueError` for an empty or unbounded box."""
        return formulas.center(self)

    @property
    def volume(self) -> float:
        """The product of the widths; 0 if any width is 0, even if another is infinite."""
        return float(formulas.volume(self))

    @property
    def diagonal(self) -> float:
        """The sum of the widths: the Manhattan distance between the corners."""
        return float(formulas.diagonal(self))

    @property
    def granularity(self) -> float:
        """The Euclidean distance between the corners (paper 2)."""
        return float(formulas.granularity(self))

    def expand(self, margin: ArrayLike) -> Hyperbox:
        """Move every bound outward by `margin` (paper 2, eq. 5).

        Parameters
        ----------
        margin : float or array-like of shape (ndim,)
            The non-negative distance by which each bound moves outward.

        Returns
        -------
        Hyperbox
            The expanded box. The empty box stays empty.

        Examples
        --------
        >>> Hyperbox.point([1]).expand(0.5)
        Hyperbox([0.5], [1.5])
        """
        return wrap_box(*formulas.expand(self, validation.read_margin(margin, self.ndim)))

    def vertices(self) -> Iterator[tuple[float, ...]]:
        """Iterate lazily over the vertices (paper 2, S7).

        Returns
        -------
        iterator of tuple of float
            The `2**ndim` vertices, or none for the empty box.

        Examples
        --------
        >>> list(Hyperbox([0, 2], [1, 3]).vertices())
        [(0.0, 2.0), (0.0, 3.0), (1.0, 2.0), (1.0, 3.0)]
        """
        intervals = zip(self.lower.tolist(), self.upper.tolist(), strict=True)
        return itertools.product(*intervals) if self else iter(())

    def split(self, pivot: Point) -> Iterator[Hyperbox]:
        """Split the box into the orthants of `pivot`, lazily (paper 2, S8).

        Parameters
        ----------
        pivot : array-like of shape (ndim,)
            A point inside the box.

        Returns
        -------
        iterator of Hyperbox
            The `2**ndim` boxes between `pivot` and each vertex.

        Examples
        --------
        >>> list(Hyperbox([0], [3]).split([1]))
        [Hyperbox([0.0], [1.0]), Hyperbox([1.0], [3.0])]
        """
        atom = Hyperbox.point(pivot)
        if atom not in self:
            raise ValueError(
                f"the pivot {atom.lower.tolist()} lies outside {self}; it must be inside the box"
            )
        pivot_point = atom.lower
        return (
            wrap_box(np.minimum(pivot_point, vertex), np.maximum(pivot_point, vertex))
            for vertex in self.vertices()
        )

    def __reduce__(self) -> tuple[Any, ...]:
        # Rebuilt from lists, since unpickled arrays would be writable.
        if not self:
            return Hyperbox.empty, (self.ndim,)
        return Hyperbox, (self.lower.tolist(), self.upper.tolist())

    def _repr_svg_(self) -> str | None:
        return svg.render_box_svg(self)

    def __repr__(self) -> str:
        if not self:
            return f"Hyperbox.empty({self.ndim})"
        return f"Hyperbox({self.lower.tolist()}, {self.upper.tolist()})".replace("inf", "float('inf')")


BoxLike: TypeAlias = Hyperbox | Point

# The slot descriptors bypass the frozen `__setattr__`, at half the cost of `object.__setattr__`.
_set_lower, _set_upper = vars(Hyperbox)["lower"].__set__, vars(Hyperbox)["upper"].__set__


def _set_corners(box: Hyperbox, lower: Floats, upper: Floats) -> Hyperbox:
    # By keyword, `write=False` takes twice as long.
    lower.setflags(False)  # type: ignore[call-arg]
    upper.setflags(False)  # type: ignore[call-arg]
    _set_lower(box, lower)
    _set_upper(box, upper)
    return box


def wrap_box(lower: Floats, upper: Floats) -> Hyperbox:
    """Create a box from trusted arrays, without copying or validating them. They become read-only."""
    return _set_corners(object.__new__(Hyperbox), lower, upper)


def to_box(value: BoxLike) -> Hyperbox:
    """Return a box unchanged, or convert a point to its atomic box."""
    if isinstance(value, Hyperbox):
        return value
    if is_point(value):
        return Hyperbox.point(value)
    raise TypeError(f"expected a Hyperbox or a point (a tuple, list, 1-D array or Series), not {value!r}")
