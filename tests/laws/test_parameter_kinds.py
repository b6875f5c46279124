import operator
from functools import reduce

import numpy as np
import pytest
from hypothesis import strategies as st

from boxlattice import Hyperbox, laws
from boxlattice.laws.formatting import format_argument
from boxlattice.strategies import Granules

NAMES = {"np": np, "laws": laws, "Hyperbox": Hyperbox, "Granules": Granules}


def has_valid_arguments(
    a, r: laws.Positive, w: laws.Weights, f: laws.Increasing, boxes: list[Hyperbox], samples: Granules
):
    is_increasing = ((f(a.lower) < f(a.upper)) == (a.lower < a.upper)).all() and f(-r) < f(0) < f(r)
    return (
        r > 0
        and (w > 0).all()
        and is_increasing
        and {len(w), samples.boxes.ndim, *(b.ndim for b in boxes)} == {a.ndim}
    )


def is_below_five(r: laws.Positive):
    return r < 5


def has_equal_weights(w: laws.Weights):
    return w.min() == w.max()


def preserves_widths(a, f: laws.Increasing):
    return (f(a.upper) - f(a.lower) == a.widths).all()


def has_common_point(boxes: list[Hyperbox]):
    return bool(reduce(operator.and_, boxes))


def has_two_classes(samples: "Granules"):
    return len(set(samples.labels)) <= 2


def test_generated_arguments_are_valid():
    assert laws.check(has_valid_arguments, cases=300)


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        (is_below_five, {"5.0"}),
        (has_equal_weights, {"np.array([1.0, 2.0])", "np.array([2.0, 1.0])"}),
        (has_common_point, {f"[Hyperbox([{x}], [{x}]), Hyperbox([{1 - x}], [{1 - x}])]" for x in (0, 1)}),
    ],
)
def test_counterexample_is_minimal(claim, expected):
    (argument,) = laws.check(claim, cases=200).results[0].counterexample
    assert format_argument(argument) in expected


@pytest.mark.parametrize("claim", [has_equal_weights, preserves_widths, has_common_point, has_two_classes])
def test_printed_counterexample_replays(claim):
    code = list(map(format_argument, laws.check(claim, cases=200).results[0].counterexample))
    assert max(map(len, code)) < 50 and not claim(*(eval(x, NAMES) for x in code))


def test_string_annotations_of_local_imports():
    def claim(r: "lw.Positive", w: "Weights", f: "Increasing", boxes: "list[bl.Hyperbox]", g: "bl.Granules"):  # noqa: F821
        return True

    assert laws.law(claim).kinds == laws.law(has_valid_arguments).kinds[1:]


@pytest.mark.parametrize("make_elements", [list, st.sampled_from])
def test_numeric_markers_accompany_elements(make_elements):
    def claim(w: laws.Weights, r: laws.Positive, f: laws.Increasing, a):
        return f(r * (w @ a.widths)) > f(0)

    assert laws.check(claim, make_elements([Hyperbox([0, 0], [1, 2])]), cases=30)


@pytest.mark.parametrize("floats", [False, True])
@pytest.mark.parametrize(("low", "high"), [(0, 1), (0.1, 0.3), (-1000, -999), (1e9, 1e9 + 1e-5)])
def test_within_bounds_every_coordinate(low, high, floats):
    @laws.law(within=(low, high), floats=floats)
    def is_inside(a, p: laws.Point, boxes: list[Hyperbox], samples: Granules):
        hull = reduce(operator.or_, boxes, a | p | samples.boxes.hull())
        return low <= hull.lower.min() and hull.upper.max() <= high

    assert laws.check(is_inside, ndim=2, cases=100)


def test_shrinking_stays_within_the_bounds():
    claim = laws.law(within=(5, 6))(lambda a: a.volume < 1)
    assert laws.check(claim, cases=200).results[0].counterexample == (Hyperbox([5], [6]),)


@pytest.mark.parametrize("within", [1, (1, 0), (0, np.inf), (0, 1, 2), "01"])
def test_invalid_bounds_are_rejected(within):
    with pytest.raises(ValueError, match="within must be a pair"):
        laws.law(within=within)


def test_find_example():
    assert laws.find_example(lambda a, b: a < b, cases=100) == (Hyperbox([0], [0]), Hyperbox([0], [1]))
    assert laws.find_example(lambda x: x * x == 49, range(10)) == (7,)
    assert laws.find_example(lambda a: a < a, cases=100) is None
    with pytest.raises(ValueError, match="returned float"):
        laws.find_example(lambda a: a.volume, cases=10)
