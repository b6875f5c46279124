"""Valuations, and the inclusion measures that they define."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import singledispatch
from typing import Any, Literal, TypeAlias

import attrs
import numpy as np
from numpy.typing import ArrayLike

from boxlattice.algebra import Floats, Hyperbox
from boxlattice.lattices.intervals_number import IntervalsNumber
from boxlattice.lattices.order import is_below
from boxlattice.lattices.product import Product

Valuation: TypeAlias = Callable[[Any], float]


@singledispatch
def compute_valuation(element: object) -> float:
    """Compute a size that is 0 for the bottom and strictly increasing on bounded elements.

    A box has ``ndim + diagonal``, a set its length, a product the sum over its components, and an Intervals'
    Number the mean over its levels. Add a type with ``compute_valuation.register``.

    Parameters
    ----------
    element : object
        An element of a registered type.

    Returns
    -------
    float
        The valuation.

    Examples
    --------
    >>> compute_valuation(Product(size=Hyperbox([1], [3]), color=frozenset({"red"})))
    4.0
    """
    name = type(element).__name__
    known = ", ".join(sorted(cls.__name__ for cls in compute_valuation.registry if cls is not object))
    raise TypeError(
        f"the type {name} has no valuation, unlike {known}; "
        f"pass valuation= or call compute_valuation.register({name}, function)"
    )


compute_valuation.register(Hyperbox, lambda box: box.ndim + box.diagonal if box else 0.0)
compute_valuation.register(frozenset, lambda items: float(len(items)))
compute_valuation.register(set, lambda items: float(len(items)))
compute_valuation.register(Product, lambda product: sum(map(compute_valuation, product.components.values())))


@compute_valuation.register
def _compute_mean_level_valuation(number: IntervalsNumber) -> float:
    return sum(1 + (upper - lower) for lower, upper in filter(None, number.levels)) / len(number.levels)


def compute_inclusion(
    a: Any, b: Any, kind: Literal["join", "meet"] = "join", valuation: Valuation | None = None
) -> float:
    """Compute the degree to which `a` is included in `b`, by one of Kaburlasos's two measures.

    Parameters
    ----------
    a, b : object
        Elements of one lattice.
    kind : {"join", "meet"}, default="join"
        ``v(b) / v(a | b)`` or ``v(a & b) / v(a)``.
    valuation : callable, default=None
        The valuation `v`. If None, `compute_valuation`.

    Returns
    -------
    float
        A degree in [0, 1], which is 1 exactly when ``a <= b``.

    Examples
    --------
    >>> compute_inclusion({1, 2}, {2, 3, 4}), compute_inclusion({1, 2}, {2, 3, 4}, "meet")
    (0.75, 0.5)
    """
    if kind not in ("join", "meet"):
        raise ValueError(f"kind must be 'join' or 'meet', got {kind!r}")
    evaluate = compute_valuation if valuation is None else valuation
    numerator, denominator = map(evaluate, (b, a | b) if kind == "join" else (a & b, a))
    if is_below(a, b):
        return 1.0
    if not (0 <= numerator < math.inf and denominator > 0):
        raise ValueError(f"the inclusion of {a!r} in {b!r} is undefined: {numerator} / {denominator}")
    # Rounding must not report full inclusion.
    return min(float(numerator / denominator), math.nextafter(1.0, 0.0))


class _AxisValuation(ABC):
    """A valuation that rescales each axis of the boxes and Intervals' Numbers in an element."""

    __slots__ = ()

    @abstractmethod
    def _compute_widths(self, box: Hyperbox) -> Floats: ...

    def __call__(self, element: object) -> float:
        if isinstance(element, Hyperbox):
            return element.ndim + float(self._compute_widths(element).sum()) if element else 0.0
        if isinstance(element, IntervalsNumber):
            boxes = (Hyperbox([lower], [upper]) for lower, upper in filter(None, element.levels))
            return sum(map(self, boxes)) / len(element.levels)
        if isinstance(element, Product):
            return sum(map(self, element.components.values()))
        return compute_valuation(element)


def _to_axis_values(values: ArrayLike) -> tuple[float, ...]:
    array = np.atleast_1d(np.asarray(values, float))
    if array.ndim != 1 or not array.size or not np.isfinite(array).all():
        raise ValueError(f"expected a finite number, or one per axis, got {values!r}")
    return tuple(array.tolist())


def _validate_positive(_: object, field: Any, values: tuple[float, ...]) -> None:
    if min(values) <= 0:
        raise ValueError(f"{field.name} must be positive, got {values}")


def _to_axis_array(name: str, values: tuple[float, ...], box: Hyperbox) -> Floats:
    if len(values) not in (1, box.ndim):
        raise ValueError(f"{name} has {len(values)} values, but the box has {box.ndim} axes")
    return np.array(values)


@attrs.frozen
class LinearValuation(_AxisValuation):
    """The linear valuation of fuzzy lattice reasoning: ``ndim + sum(weights * widths)``.

    Parameters
    ----------
    weights : float or array-like, default=1.0
        The positive weight of each axis. `Reason` uses the reciprocal of the training range.

    Examples
    --------
    >>> LinearValuation([0.5, 0.25])(Hyperbox([0, 0], [1, 4]))
    3.5
    """

    weights: tuple[float, ...] = attrs.field(
        default=(1.0,), converter=_to_axis_values, validator=_validate_positive
    )

    def _compute_widths(self, box: Hyperbox) -> Floats:
        return box.widths * _to_axis_array("weights", self.weights, box)


@attrs.frozen
class SigmoidValuation(_AxisValuation):
    """The sigmoid valuation of fuzzy lattice reasoning, which is finite on unbounded boxes.

    It is ``ndim + sum(s(upper) - s(lower))``, with ``s(x) = 1 / (1 + exp(-slope * (x - center)))``.

    Parameters
    ----------
    slope : float or array-like, default=1.0
        The positive steepness on each axis.
    center : float or array-like, default=0.0
        The inflection point on each axis.

    Examples
    --------
    >>> SigmoidValuation()(Hyperbox.universe(1))
    2.0
    """

    slope: tuple[float, ...] = attrs.field(
        default=(1.0,), converter=_to_axis_values, validator=_validate_positive
    )
    center: tuple[float, ...] = attrs.field(default=(0.0,), converter=_to_axis_values)

    def _compute_widths(self, box: Hyperbox) -> Floats:
        slope, center = _to_axis_array("slope", self.slope, box), _to_axis_array("center", self.center, box)
        # The tanh form of the sigmoid cannot overflow.
        lower, upper = (np.tanh(slope * (corner - center) / 2) for corner in (box.lower, box.upper))
        return np.asarray((upper - lower) / 2)
