"""Mutation tests: the theorems refute each box type that has one incorrect operation."""

import attrs
import numpy as np
import pytest

from boxlattice import Hyperbox, laws
from boxlattice.algebra.hyperbox import to_box, wrap_box
from boxlattice.laws.theorems import compute_printed_distance, point_distance_zero_iff_inside

CORNERS = [
    ([0, 0], [0, 0]),
    ([0, 0], [0, 1]),
    ([0, 0], [1, 1]),
    ([1, 0], [1, 0]),
    ([2, 0], [3, 1]),
    ([0, 0], [3, 3]),
    ([1, 1], [2, 2]),
]


def scale_distances(factor):
    names = "__rshift__", "__rrshift__", "__matmul__", "__rmatmul__", "sup_distance"
    return {name: lambda a, b, name=name: factor * getattr(Hyperbox, name)(a, b) for name in names}


def make_corner_operator(lower, upper):
    return lambda a, b: wrap_box(lower(a.lower, to_box(b).lower), upper(a.upper, to_box(b).upper))


MUTATIONS = {
    "join and meet swapped": {"__or__": Hyperbox.meet, "__and__": Hyperbox.join},
    "a join with max for min": {"__or__": make_corner_operator(np.maximum, np.maximum)},
    "a join with slack": {"__or__": lambda a, b: a.join(b).expand(1)},
    "a join that ignores one side": {"__or__": lambda a, b: a},
    "a meet that keeps an inverted box": {"__and__": make_corner_operator(np.maximum, np.minimum)},
    "no meet for touching boxes": {"__and__": lambda a, b: a.meet(b) if a.meet(b).volume else a.empty(2)},
    "strict inclusion": {"__le__": lambda a, b: a in b and a != b},
    "inclusion on any axis": {"__le__": lambda a, b: ((b.lower <= a.lower) & (a.upper <= b.upper)).any()},
    "inclusion by volume": {"__le__": lambda a, b: a.volume <= b.volume},
    "< as not >=": {"__lt__": lambda a, b: not a >= b},
    "equality by one corner": {"__eq__": lambda a, b: (a.lower == b.lower).all(), "__hash__": None},
    "open faces": {"__contains__": lambda a, x: to_box(x).expand(0.125).meet(a) == to_box(x).expand(0.125)},
    "distances without the factor 2": scale_distances(0.5),
    "a distance from the nearer corner": {"__rshift__": lambda a, b: min(a.lower >> b, a.upper >> b)},
    "a symmetric distance": {"__rshift__": lambda a, b: max(a.sup_distance(b), b.sup_distance(a))},
    "a sum for the mean": {"__matmul__": lambda a, b: 2 * a.mean_corner_distance(b)},
    "a sup from two corners only": {"sup_distance": Hyperbox.max_corner_distance},
    "a Euclidean diagonal": {"diagonal": Hyperbox.granularity},
    "a granularity from the origin": {"granularity": property(lambda a: np.linalg.norm(a.center))},
}


def make_mutant_boxes(overrides, corners=CORNERS):
    mutant_type = type("Broken", (Hyperbox,), overrides)
    return [mutant_type(lower, upper) for lower, upper in corners]


def test_unmutated_subclass_passes():
    assert laws.check(laws.THEOREMS, make_mutant_boxes(scale_distances(1)))


@pytest.mark.parametrize("name", MUTATIONS)
def test_mutant_is_refuted(name):
    boxes = make_mutant_boxes(MUTATIONS[name])
    assert any(laws.check(law, boxes).results[0].verdict == "refuted" for law in laws.THEOREMS)


def test_arbitrary_floats_expose_rounding_in_printed_formula(monkeypatch):
    monkeypatch.setattr(Hyperbox, "__rrshift__", lambda b, p: compute_printed_distance(p, b))
    theorem = attrs.evolve(point_distance_zero_iff_inside, domain=laws.Domain(floats=True))
    assert laws.check(attrs.evolve(theorem, domain=laws.Domain()), cases=300)
    assert not laws.check(theorem, cases=300)
