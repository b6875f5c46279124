"""False claims about boxes, published or commonly assumed, each with a counterexample (`witness`)."""

import attrs

from boxlattice.algebra import Hyperbox
from boxlattice.laws import axioms
from boxlattice.laws.definition import law
from boxlattice.laws.parameters import Point
from boxlattice.laws.premises import implies
from boxlattice.laws.theorems import compute_printed_distance

_ASSUMED = "often assumed"

_POINT_0, _POINT_1, _POINT_2 = (Hyperbox.point([x]) for x in range(3))
_UNIT_INTERVAL = _POINT_0 | _POINT_1
# The side's upper corner is farther from the point than either corner of the square is.
_SIDE_SQUARE_POINT = Hyperbox([0, 0], [0, 1]), Hyperbox([0, 0], [1, 1]), Hyperbox.point([1, 0])


@law(source="paper 1, Theorem 3", witness=(Hyperbox([0, 0], [0, 2]), Hyperbox([0, 1], [1, 1])))
def max_is_asymmetric(a: Hyperbox, b: Hyperbox) -> object:
    """If their diagonals differ, then a >> b != b >> a."""
    return implies(a.diagonal != b.diagonal, a >> b != b >> a)


@law(source=_ASSUMED, witness=_SIDE_SQUARE_POINT)
def max_triangle(a: Hyperbox, b: Hyperbox, c: Hyperbox) -> object:
    """>> obeys the triangle inequality."""
    return a >> c <= (a >> b) + (b >> c)


@law(source=_ASSUMED, witness=_SIDE_SQUARE_POINT)
def max_grows_with_box(a: Hyperbox, b: Hyperbox, c: Hyperbox) -> object:
    """If a <= b, then a >> c <= b >> c."""
    return implies(a <= b, a >> c <= b >> c)


@law(source=_ASSUMED, witness=(_POINT_0, _UNIT_INTERVAL, _POINT_1))
def mean_triangle(a: Hyperbox, b: Hyperbox, c: Hyperbox) -> object:
    """@ obeys the triangle inequality."""
    return a @ c <= (a @ b) + (b @ c)


@law(source=_ASSUMED, witness=(_POINT_0, _UNIT_INTERVAL, _POINT_1))
def mean_grows_with_box(a: Hyperbox, b: Hyperbox, c: Hyperbox) -> object:
    """If a <= b, then a @ c <= b @ c."""
    return implies(a <= b, a @ c <= b @ c)


@law(source="paper 1, section 2.3", floats=True, witness=((0.2,), Hyperbox([0.1], [2])))
def printed_distance_zero_inside(p: Point, b: Hyperbox) -> object:
    """The printed formula for D is 0 inside a box, in float64."""
    return implies(p in b, bool(compute_printed_distance(p, b) == 0))


REFUTED = (
    max_is_asymmetric,
    max_triangle,
    max_grows_with_box,
    mean_triangle,
    mean_grows_with_box,
    attrs.evolve(axioms.distributive, source=_ASSUMED, witness=(_POINT_1, _POINT_0, _POINT_2)),
    attrs.evolve(axioms.modular, source=_ASSUMED, witness=(_POINT_0, _POINT_2, _UNIT_INTERVAL)),
    printed_distance_zero_inside,
)

#: The dimensions among 1 to 3 in which a claim holds over the reals. The last fails only by rounding.
TRUE_DIMENSIONS = {
    max_is_asymmetric: (1,),
    max_triangle: (1,),
    max_grows_with_box: (1,),
    printed_distance_zero_inside: (1, 2, 3),
}
