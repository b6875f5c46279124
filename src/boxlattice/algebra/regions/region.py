"""`Region`: an immutable finite union of boxes, with the Boolean operators of sets."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from numbers import Integral
from typing import Any, ClassVar

import attrs
import numpy as np
from numpy.typing import ArrayLike

from boxlattice.algebra import validation
from boxlattice.algebra.array import HyperboxArray
from boxlattice.algebra.formulas import Bools, Floats
from boxlattice.algebra.hyperbox import BoxLike, Hyperbox, to_box
from boxlattice.algebra.regions import queries
from boxlattice.algebra.regions.diagram import Diagram, Operator, build_diagram, combine_diagrams, make_cuts
from boxlattice.algebra.regions.outline import Outline, compute_outline, render_region_svg

_MAX_DISPLAYED_BOX_COUNT = 10_000


def _make_operator(operator: Operator) -> Callable[[Region, Region | Hyperbox], Region]:
    def apply_operator(self: Region, other: Region | Hyperbox) -> Any:
        if not isinstance(other, Region | Hyperbox):
            return NotImplemented
        return _wrap_diagram(combine_diagrams(self._diagram, self._read_operand(other)._diagram, operator))

    return apply_operator


def _make_comparison(
    compare: Callable[[Region, Region], bool],
) -> Callable[[Region, Region | Hyperbox], bool]:
    def apply_comparison(self: Region, other: Region | Hyperbox) -> Any:
        is_supported = isinstance(other, Region | Hyperbox)
        return compare(self, self._read_operand(other)) if is_supported else NotImplemented

    return apply_comparison


@attrs.frozen(init=False, eq=False, repr=False)
class Region:
    """A finite union of axis-parallel boxes, whose faces may be open or unbounded.

    Regions are immutable sets of real points, and form an exact Boolean algebra under `|`, `&`, `-`, `^`, `~`
    and `<=`. Equal point sets are equal and hash alike. Either operand may be a `Hyperbox`; `|` is then the
    union, whereas between two boxes it is the hull. An operation that needs over 5,000,000 boxes raises
    `ValueError`.

    Parameters
    ----------
    boxes : iterable of Hyperbox, or HyperboxArray
        Closed boxes, which may overlap. For open faces, see `from_bounds`.
    ndim : int, default=None
        The number of axes. Required if `boxes` has no element.

    Examples
    --------
    >>> ring = Region([Hyperbox([0, 0], [3, 3])]) - Hyperbox([1, 1], [2, 2])
    >>> ring.volume, (0, 0) in ring, (1, 1) in ring
    (8.0, True, False)
    """

    _diagram: Diagram

    # Makes numpy defer to the reflected operators instead of broadcasting.
    __array_ufunc__: ClassVar[None] = None

    def __init__(self, boxes: Iterable[Hyperbox] | HyperboxArray, ndim: int | None = None) -> None:
        object.__setattr__(self, "_diagram", _build_from_bounds(*_read_boxes(boxes, ndim), False, False))

    @staticmethod
    def from_bounds(
        lower: ArrayLike, upper: ArrayLike, lower_open: ArrayLike = False, upper_open: ArrayLike = False
    ) -> Region:
        """Create the union of boxes whose faces may be open.

        Parameters
        ----------
        lower, upper : array-like of shape (ndim,) or (n_boxes, ndim)
            The bounds of one box or of several, which may be infinite.
        lower_open, upper_open : bool or array-like of bool, default=False
            Whether each bound is excluded. Broadcast to the shape of the bounds.

        Returns
        -------
        Region
            The union of the boxes.

        Examples
        --------
        >>> (1,) in Region.from_bounds([0], [1], upper_open=True)
        False
        """
        boxes = HyperboxArray(np.atleast_2d(lower), np.atleast_2d(upper))
        return _wrap_diagram(_build_from_bounds(boxes.lower, boxes.upper, lower_open, upper_open))

    def to_bounds(self) -> tuple[Floats, Floats, Bools, Bools]:
        """List the disjoint boxes of the canonical form, as the arguments of `from_bounds`.

        Returns
        -------
        lower, upper : ndarray of shape (box_count, ndim)
            The bounds.
        lower_open, upper_open : ndarray of bool of shape (box_count, ndim)
            Whether each bound is excluded, as every infinite bound is.
        """
        lower, upper = queries.list_boxes(self._diagram)
        return lower.real.copy(), upper.real.copy(), lower.imag == 1, upper.imag == 0

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self._diagram)

    @property
    def box_count(self) -> int:
        """The number of disjoint boxes in the canonical form."""
        return queries.count_boxes(self._diagram)

    @property
    def volume(self) -> float:
        """The Lebesgue measure, which may be infinite."""
        return queries.compute_volume(self._diagram)

    def contains_points(self, points: ArrayLike) -> Bools:
        """Test the membership of many points.

        Parameters
        ----------
        points : array-like of shape (n_points, ndim)
            Finite points.

        Returns
        -------
        ndarray of bool of shape (n_points,)
            True for each point in the region.
        """
        coordinates = HyperboxArray.points(points).lower
        if coordinates.shape[1] != self.ndim:
            raise validation.make_dimension_error(self.ndim, coordinates.shape[1])
        return queries.compute_membership(self._diagram, coordinates)

    def sample_points(self, count: int, random_state: int | np.random.Generator | None = None) -> Floats:
        """Draw points uniformly from a region of finite, positive volume.

        Parameters
        ----------
        count : int
            The number of points.
        random_state : int or numpy.random.Generator, default=None
            The seed or the generator.

        Returns
        -------
        ndarray of shape (count, ndim)
            Points of the region.
        """
        if not isinstance(count, Integral) or count < 0:
            raise ValueError(f"count must be an integer >= 0, got {count!r}")
        return queries.draw_points(self._diagram, count, np.random.default_rng(random_state))

    def _read_operand(self, other: Region | Hyperbox) -> Region:
        if other.ndim != self.ndim:
            raise validation.make_dimension_error(self.ndim, other.ndim)
        return other if isinstance(other, Region) else Region([other])

    __or__, __ror__ = _make_operator(np.bitwise_or), _make_operator(np.bitwise_or)
    __and__, __rand__ = _make_operator(np.bitwise_and), _make_operator(np.bitwise_and)
    __xor__, __rxor__ = _make_operator(np.bitwise_xor), _make_operator(np.bitwise_xor)
    __sub__, __rsub__ = _make_operator(np.greater), _make_operator(np.less)
    __le__ = _make_comparison(lambda a, b: not a - b)
    __ge__ = _make_comparison(lambda a, b: not b - a)
    __lt__ = _make_comparison(lambda a, b: a != b and not a - b)
    __gt__ = _make_comparison(lambda a, b: a != b and not b - a)

    def __invert__(self) -> Region:
        return _wrap_diagram(combine_diagrams(self._diagram, self._diagram, lambda inside, _: 1 - inside))

    def __contains__(self, other: Region | BoxLike) -> bool:
        if isinstance(other, Region | Hyperbox):
            return self >= other
        return bool(self.contains_points(to_box(other).lower[None])[0])

    def __bool__(self) -> bool:
        return bool(self._diagram[-1].children.any())

    def __eq__(self, other: object) -> bool:
        return self._to_bytes() == other._to_bytes() if isinstance(other, Region) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._to_bytes())

    def _to_bytes(self) -> tuple[bytes, ...]:
        return tuple(array.tobytes() for level in self._diagram for array in level)

    def _repr_svg_(self) -> str | None:
        is_drawable = self.ndim == 2 and 0 < self.box_count <= _MAX_DISPLAYED_BOX_COUNT
        return render_region_svg(self._diagram) if is_drawable else None

    def __repr__(self) -> str:
        if not self:
            return f"Region([], ndim={self.ndim})"
        if (box_count := self.box_count) > _MAX_DISPLAYED_BOX_COUNT:
            return f"<Region of {box_count:,} boxes in {self.ndim} dimensions>"
        lower, upper, lower_open, upper_open = self.to_bounds()
        if np.isinf(lower[lower_open]).all() and np.isinf(upper[upper_open]).all():
            return f"Region({list(HyperboxArray(lower, upper))})"
        return (
            f"Region.from_bounds({lower.tolist()}, {upper.tolist()}, "
            f"lower_open={lower_open.tolist()}, upper_open={upper_open.tolist()})"
        ).replace("inf", "float('inf')")


def _wrap_diagram(diagram: Diagram) -> Region:
    region = object.__new__(Region)
    object.__setattr__(region, "_diagram", diagram)
    return region


def _read_boxes(boxes: Iterable[Hyperbox] | HyperboxArray, ndim: int | None) -> tuple[Floats, Floats]:
    """Return the bounds of `boxes`, which must have `ndim` axes if that is given."""
    if not isinstance(boxes, Iterable):
        raise TypeError(f"boxes must be an iterable of Hyperbox, such as [box], got {boxes!r}")
    items: list[Any] = [boxes] if isinstance(boxes, HyperboxArray) else list(boxes)
    if not items and ndim is None:
        raise ValueError("a region without boxes requires ndim, as in Region([], ndim=2)")
    for item in items:
        if not isinstance(item, Hyperbox | HyperboxArray):
            raise TypeError(f"each element of boxes must be a Hyperbox, got {item!r}")
    ndim = items[0].ndim if ndim is None else validation.read_ndim(ndim)
    if other_dimensions := {item.ndim for item in items} - {ndim}:
        raise validation.make_dimension_error(ndim, min(other_dimensions))
    items = items or [Hyperbox.empty(ndim)]
    lower, upper = [item.lower.ravel() for item in items], [item.upper.ravel() for item in items]
    return np.concatenate(lower).reshape(-1, ndim), np.concatenate(upper).reshape(-1, ndim)


def _read_flags(name: str, value: ArrayLike, shape: tuple[int, ...]) -> Bools:
    flags = np.asarray(value)
    if flags.shape not in ((), shape[1:], shape, (shape[0], 1)) or not np.isin(flags, (0, 1)).all():
        raise ValueError(f"{name} must be a bool, or bools of shape {shape[1:]} or {shape}, got {value!r}")
    return flags.astype(bool)


def _build_from_bounds(lower: Floats, upper: Floats, lower_open: ArrayLike, upper_open: ArrayLike) -> Diagram:
    return build_diagram(
        make_cuts(lower, _read_flags("lower_open", lower_open, lower.shape)),
        make_cuts(upper, ~_read_flags("upper_open", upper_open, upper.shape)),
    )


def compute_region_outline(region: Region) -> Outline:
    """Compute the shapes that draw a two-dimensional region."""
    if region.ndim != 2:
        raise ValueError(f"only a region in 2 dimensions can be drawn, got {region.ndim} dimensions")
    return compute_outline(region._diagram)
