import pickle
from typing import Any, TypeVar

import pytest
from hypothesis import strategies as st

from boxlattice import Hyperbox, algebra, laws

Element = TypeVar("Element")
BOXES = [Hyperbox([0], [1]), Hyperbox([2], [5])]


@pytest.mark.parametrize(
    ("annotation", "expected"),
    [
        *[
            (x, Hyperbox)
            for x in (Hyperbox, Element, algebra.Lattice, "Element", "'Hyperbox'", "bl.Hyperbox")
        ],
        *[(x, float) for x in (float, "float")],
    ],
)
def test_annotation_selects_the_argument_type(annotation, expected):
    def has_type(a, x: annotation):
        return type(a) is Hyperbox and type(x) is expected

    assert laws.check(has_type, cases=40)


@pytest.mark.parametrize("annotation", [int, str, Any, list[int], float | None, "int", "Undefined"])
def test_other_annotations_need_elements(annotation):
    def is_three(count: annotation):
        return count == 3

    for run in laws.check, laws.prove:
        with pytest.raises(TypeError, match=r"parameter `count: .*` of the law is_three"):
            run(is_three)
    assert laws.check(is_three, [3])


def test_float_parameter_is_tested_and_proved():
    def is_inside_expansion(a, margin: float):
        return laws.assume(margin >= 0) and a <= a.expand(margin)

    assert laws.check(is_inside_expansion, cases=200)
    assert laws.prove(is_inside_expansion)


@pytest.mark.parametrize(
    "run",
    [laws.check, laws.prove, lambda f: laws.check(f, BOXES), lambda f: laws.check(f, st.just(BOXES[0]))],
)
def test_float_counterexample_is_shrunk(run):
    def is_nonnegative(factor: float, a):
        return factor * a.diagonal >= 0

    factor, a = run(is_nonnegative).results[0].counterexample
    assert (type(factor), factor, a) == (float, -1, BOXES[0])


@pytest.mark.parametrize("run", [laws.check, laws.prove])
def test_law_without_boxes(run):
    def is_small(x: float):
        return x < 100

    assert run(is_small).results[0].counterexample == (100,)


def is_scaled(a, p: laws.Point, factor: float):
    return p >> a <= factor


def test_report_pickle_round_trip():
    report = laws.check(is_scaled, cases=20)
    assert pickle.loads(pickle.dumps(report)) == report


def test_elements_supply_a_law_of_floats_only():
    def is_large(x: float, y: float):
        return x + y > 10

    assert laws.check(is_large, [7.5, 8.0])
