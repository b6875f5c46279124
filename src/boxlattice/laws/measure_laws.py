"""The axioms of a quasimetric and of an inclusion measure, as laws about a given function."""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from hypothesis import assume

from boxlattice.algebra import Hyperbox
from boxlattice.laws.axioms import Ordered
from boxlattice.laws.definition import Law, law
from boxlattice.laws.premises import implies

BinaryFunction: TypeAlias = Callable[[Any, Any], Any]


def make_quasimetric_laws(
    distance: BinaryFunction, *, within: tuple[float, float] | None = None
) -> tuple[Law, ...]:
    """Create the laws of a quasimetric: non-negativity, zero exactly under inclusion, the triangle inequality.

    Parameters
    ----------
    distance : callable
        A `Measure`, a method such as `Hyperbox.sup_distance`, or any function of two elements.
    within : tuple of float, default=None
        The minimum and maximum of every coordinate, as in `law`.

    Returns
    -------
    tuple of Law
        The three laws, for `check` or `prove`.

    Examples
    --------
    >>> from boxlattice import laws
    >>> report = laws.check(make_quasimetric_laws(Hyperbox.mean_corner_distance), cases=200)
    >>> [result.law.name for result in report.results if not result.ok]
    ['triangle_inequality']
    """
    d = _make_dispatching_function("distance", distance)
    axiom = law(source="metric axiom", within=within)

    @axiom
    def non_negative(a: Ordered, b: Ordered) -> object:
        """d(a, b) >= 0."""
        return d(a, b) >= 0

    @axiom
    def zero_iff_included(a: Ordered, b: Ordered) -> object:
        """d(a, b) == 0 exactly when a <= b."""
        return (d(a, b) == 0) == (a <= b)

    @axiom
    def triangle_inequality(a: Ordered, b: Ordered, c: Ordered) -> object:
        """d(a, c) <= d(a, b) + d(b, c)."""
        return d(a, c) <= d(a, b) + d(b, c)

    return non_negative, zero_iff_included, triangle_inequality


def make_inclusion_laws(
    measure: BinaryFunction, *, within: tuple[float, float] | None = None, bottom: object = None
) -> tuple[Law, ...]:
    """Create the laws of an inclusion measure: 1 exactly under inclusion, monotone, and 0 in the bottom.

    Parameters
    ----------
    measure : callable
        A `Measure`, a method such as `Hyperbox.inclusion`, or any function of two elements.
    within : tuple of float, default=None
        The minimum and maximum of every coordinate, as in `law`.
    bottom : object, default=None
        The least element of the lattice. If None, the element that is false, as an empty box or set is.

    Returns
    -------
    tuple of Law
        The three laws, for `check` or `prove`.

    Examples
    --------
    >>> from boxlattice import laws
    >>> sets = [frozenset(), frozenset("a"), frozenset("b"), frozenset("ab")]
    >>> laws.check(make_inclusion_laws(lambda a, b: len(a & b) / len(a) if a else 1), sets).ok
    True
    """
    sigma = _make_dispatching_function("measure", measure)
    axiom = law(source="inclusion axiom", within=within)
    is_bottom = (lambda x: not x) if bottom is None else (lambda x: x == bottom)

    @axiom
    def one_iff_included(a: Ordered, b: Ordered) -> object:
        """sigma(a, b) == 1 exactly when a <= b."""
        return (sigma(a, b) == 1) == (a <= b)

    @axiom
    def monotone(a: Ordered, b: Ordered, c: Ordered) -> object:
        """If b <= c, then sigma(a, b) <= sigma(a, c)."""
        return implies(b <= c, sigma(a, b) <= sigma(a, c))

    @law(source="inclusion axiom", within=within, empty=True)
    def zero_in_bottom(a: Ordered, b: Ordered) -> object:
        """If b is the bottom and a is not, then sigma(a, b) == 0."""
        assume(is_bottom(b) and not is_bottom(a))
        return sigma(a, b) == 0

    return one_iff_included, monotone, zero_in_bottom


def _make_dispatching_function(parameter: str, function: BinaryFunction) -> BinaryFunction:
    """Replace a method of `Hyperbox` with a call by name, which symbolic boxes and other box types accept."""
    if not callable(function):
        raise TypeError(f"{parameter} must be a function of two elements, got {function!r}")
    name = next((name for name, method in vars(Hyperbox).items() if method is function), None)
    return function if name is None else lambda a, b: operator.methodcaller(name, b)(a)
