import math
from math import exp

import numpy as np
import pytest
from hypothesis import strategies as st

from boxlattice import Hyperbox, Measure, laws
from boxlattice.laws.rounding.exact_number import get_rounded
from boxlattice.laws.rounding.exact_values import convert_argument

THIRDS = Measure(lambda a, b: (max(0, b.lower - a.lower) + max(0, a.upper - b.upper)) / 3)


def is_weighted_sum(a, weights: laws.Weights, f: laws.Increasing):
    return (f(a.upper) / 3 * weights).sum() == (f(a.upper) * weights).sum() / 3


def is_restored(a, margin: laws.Positive):
    return a.expand(margin / 49 * 49) == Hyperbox(a.lower - margin, a.upper + margin)


@pytest.mark.parametrize(
    "claim",
    [
        lambda a: math.tanh(a.diagonal) < 1,
        lambda a: (np.tanh(a.widths) < 1).all(),
        lambda a, b: laws.implies(a < b, np.tanh(a.diagonal) < np.tanh(b.diagonal)),
        lambda a: 1 / (1 + exp(-a.diagonal)) < 1,
        lambda a, b: a.diagonal / 3 + b.diagonal / 3 == (a.diagonal + b.diagonal) / 3,
        lambda a: a.granularity**2 == (a.widths**2).sum(),
        lambda a, b: a.inclusion(b) * ((a | b).diagonal + a.ndim) == b.diagonal + a.ndim,
        laws.make_quasimetric_laws(THIRDS)[2],
        is_weighted_sum,
        is_restored,
        laws.REFUTED[-1],
    ],
)
def test_rounding_is_reported_with_both_sides(claim):
    (result,) = laws.check(claim, ndim=[1, 2], cases=300).results
    assert result.verdict == "refuted" and not result.law(*result.counterexample)
    assert "floating-point rounding" in result.detail and "In float64, " in result.detail


def test_detail_shows_the_float_values_and_the_exact_difference():
    (result,) = laws.check(lambda a: math.tanh(a.diagonal) < 1, [Hyperbox([0], [20])]).results
    assert result.detail.endswith("In float64, 1.0 < 1.0 is False; exactly, the left side is less by 8.5e-18")


@pytest.mark.parametrize(
    "claim",
    [
        lambda a: a.diagonal / 3 < a.diagonal / 3,
        lambda a: a.diagonal / 3 + 2.0**-45 <= a.diagonal / 3,
        lambda a: math.tanh(a.diagonal) < 0.999,
        lambda a: math.tanh(a.diagonal) < 1 and a.diagonal < 100_000,
        lambda a: math.tanh(a.diagonal) < 1 and a.ndim < 12,
        lambda a: math.tanh(a.diagonal) < 1 if a.diagonal < 500 else math.cos(a.diagonal) > 2,
        lambda a: a.diagonal / 49 * 49 == a.diagonal and a.diagonal <= 7 * a.widths.max(),
        lambda a: a.diagonal / 49 * 49 == a.diagonal if a.diagonal < 30 else math.tanh(a.diagonal) == 1,
        lambda a: not a.diagonal or a.granularity**2 < (a.widths**2).sum(),
    ],
)
def test_false_claim_is_not_attributed_to_rounding(claim):
    (result,) = laws.check(claim, cases=200).results
    assert (result.verdict, result.detail) == ("refuted", "") and not claim(*result.counterexample)


@pytest.mark.parametrize("make_elements", [list, st.sampled_from])
def test_real_counterexample_is_preferred_among_elements(make_elements):
    boxes = [Hyperbox([0], [20]), Hyperbox([0], [99])]
    report = laws.check(lambda a: math.tanh(a.diagonal) < 1 and a.diagonal < 50, make_elements(boxes))
    assert report.results[0].counterexample == (boxes[1],)


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize(
    "name", ["max_corner_distance", "mean_corner_distance", "sup_distance", "gap", "inclusion"]
)
def test_exact_box_agrees_with_hyperbox(name):
    @laws.law(empty=True, unbounded=True)
    def agrees(a, b):
        x, y = convert_argument((a, b))
        pairs = [(getattr(x, name)(y), getattr(a, name)(b)), ((x & y).volume, (a & b).volume)]
        return all(math.isclose(get_rounded(exact), expected) for exact, expected in pairs)

    assert laws.check(agrees, ndim=[1, 3], cases=100)
