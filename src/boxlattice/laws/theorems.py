"""Theorems about boxes. D(p, b), the papers' distance from a point to a box, is `p >> b`.

Paper 1 is "Nonparametric Hyperbox Granular Computing Classification Algorithms", and paper 2 is
"Isolation-based hyperbox granular classification computing".
"""

from collections.abc import Callable

import numpy as np

from boxlattice.algebra import Hyperbox
from boxlattice.algebra import Point as Coordinates
from boxlattice.laws.axioms import LATTICE
from boxlattice.laws.definition import Law, Predicate, law
from boxlattice.laws.parameters import Point
from boxlattice.laws.premises import implies

_LIBRARY_SOURCE = "boxlattice"


def _define_on_all_boxes(source: str, floats: bool = False) -> Callable[[Predicate], Law]:
    return law(source=source, empty=True, unbounded=True, floats=floats)


def _compute_manhattan_distance(p: Coordinates, q: Coordinates) -> float:
    return np.abs(np.subtract(p, q)).sum()  # type: ignore[no-any-return]


def compute_printed_distance(p: Coordinates, b: Hyperbox) -> float:
    """Compute D by the papers' formula: d(p, lower) + d(p, upper) - d(lower, upper), with Manhattan d."""
    lower, upper = b.lower, b.upper
    return (
        _compute_manhattan_distance(p, lower)
        + _compute_manhattan_distance(p, upper)
        - _compute_manhattan_distance(lower, upper)
    )


@_define_on_all_boxes(source=_LIBRARY_SOURCE, floats=True)
def bounded(a: Hyperbox) -> object:
    """Every box lies between the empty box and the universe."""
    return a.empty(a.ndim) <= a <= a.universe(a.ndim)


@_define_on_all_boxes(source=_LIBRARY_SOURCE, floats=True)
def box_is_closed(p: Point, a: Hyperbox) -> object:
    """A box contains the points between its corners, its faces included."""
    return (p in a) == ((a.lower <= p) & (a.upper >= p)).all()


@law(source=_LIBRARY_SOURCE, floats=True)
def order_is_inclusion(a: Hyperbox, b: Hyperbox) -> object:
    """a <= b exactly when b contains both corners of a, and so all its points."""
    return (a <= b) == (a.lower in b and a.upper in b)


@_define_on_all_boxes(source=_LIBRARY_SOURCE, floats=True)
def comparisons_agree(a: Hyperbox, b: Hyperbox) -> object:
    """<, >, >= and `in` follow from <=."""
    return (a <= b) == (b >= a) == (a in b) and (a < b) == (b > a) == (a <= b and a != b)


@_define_on_all_boxes(source=_LIBRARY_SOURCE, floats=True)
def meet_is_intersection(p: Point, a: Hyperbox, b: Hyperbox) -> object:
    """a & b contains exactly the points that are in both."""
    return (p in a & b) == (p in a and p in b)


@_define_on_all_boxes(source=_LIBRARY_SOURCE)
def granularity_is_monotone(a: Hyperbox, b: Hyperbox) -> object:
    """If a <= b, then a's granularity is at most b's."""
    return implies(a <= b, a.granularity <= b.granularity)


@_define_on_all_boxes(source="paper 1, Theorem 1", floats=True)
def point_distance_zero_iff_inside(p: Point, b: Hyperbox) -> object:
    """D(p, b) >= 0, and is 0 exactly when p is in b."""
    return p >> b >= 0 and (p >> b == 0) == (p in b)


@law(source="paper 1, section 2.3")
def point_distance_is_detour(p: Point, b: Hyperbox) -> object:
    """D(p, b) = d(p, lower) + d(p, upper) - d(lower, upper), with Manhattan d."""
    return p >> b == compute_printed_distance(p, b)


@law(source=_LIBRARY_SOURCE)
def point_distance_is_growth(p: Point, b: Hyperbox) -> object:
    """D(p, b) is twice the growth of b's diagonal when p is joined."""
    return p >> b == 2 * ((b | p).diagonal - b.diagonal)


@law(source="papers 1 and 2")
def distances_come_from_corners(a: Hyperbox, b: Hyperbox) -> object:
    """a >> b is the greater of D from a's two corners, and a @ b their mean."""
    low, high = a.lower >> b, a.upper >> b
    return a >> b == max(low, high) and a @ b == (low + high) / 2


@_define_on_all_boxes(source="paper 1, Theorem 2", floats=True)
def max_zero_iff_inside(a: Hyperbox, b: Hyperbox) -> object:
    """a >> b >= 0, and is 0 exactly when a <= b."""
    return a >> b >= 0 and (a >> b == 0) == (a <= b)


@_define_on_all_boxes(source="paper 2, Theorem 3.1", floats=True)
def mean_zero_iff_inside(a: Hyperbox, b: Hyperbox) -> object:
    """a @ b >= 0, and is 0 exactly when a <= b."""
    return a @ b >= 0 and (a @ b == 0) == (a <= b)


@_define_on_all_boxes(source=_LIBRARY_SOURCE, floats=True)
def sup_zero_iff_inside(a: Hyperbox, b: Hyperbox) -> object:
    """sup_distance >= 0, and is 0 exactly when a <= b."""
    return a.sup_distance(b) >= 0 and (a.sup_distance(b) == 0) == (a <= b)


@law(source="paper 2, Theorem 3.2, made exact")
def mean_asymmetry(a: Hyperbox, b: Hyperbox) -> object:
    """(a @ b) - (b @ a) is a's diagonal minus b's."""
    return (a @ b) - (b @ a) == a.diagonal - b.diagonal


@_define_on_all_boxes(source=_LIBRARY_SOURCE)
def distances_are_ordered(a: Hyperbox, b: Hyperbox) -> object:
    """a @ b <= a >> b <= a.sup_distance(b)."""
    return a @ b <= a >> b <= a.sup_distance(b)


@_define_on_all_boxes(source=_LIBRARY_SOURCE)
def distances_agree_on_points(p: Point, b: Hyperbox) -> object:
    """From a point, all three distances are D."""
    return p >> b == p @ b == b.point(p).sup_distance(b)


@_define_on_all_boxes(source=_LIBRARY_SOURCE)
def larger_target_is_nearer(a: Hyperbox, b: Hyperbox, c: Hyperbox) -> object:
    """If b <= c, then by all three distances a is no farther from c than from b."""
    return implies(b <= c, a >> c <= a >> b and a @ c <= a @ b and a.sup_distance(c) <= a.sup_distance(b))


@_define_on_all_boxes(source=_LIBRARY_SOURCE)
def sup_triangle(a: Hyperbox, b: Hyperbox, c: Hyperbox) -> object:
    """sup_distance obeys the triangle inequality."""
    return a.sup_distance(c) <= a.sup_distance(b) + b.sup_distance(c)


@_define_on_all_boxes(source=_LIBRARY_SOURCE)
def sup_grows_with_box(a: Hyperbox, b: Hyperbox, c: Hyperbox) -> object:
    """If a <= b, then a.sup_distance(c) <= b.sup_distance(c)."""
    return implies(a <= b, a.sup_distance(c) <= b.sup_distance(c))


THEOREMS = (
    *LATTICE,
    bounded,
    box_is_closed,
    order_is_inclusion,
    comparisons_agree,
    meet_is_intersection,
    granularity_is_monotone,
    point_distance_zero_iff_inside,
    point_distance_is_detour,
    point_distance_is_growth,
    distances_come_from_corners,
    max_zero_iff_inside,
    mean_zero_iff_inside,
    sup_zero_iff_inside,
    mean_asymmetry,
    distances_are_ordered,
    distances_agree_on_points,
    larger_target_is_nearer,
    sup_triangle,
    sup_grows_with_box,
)
