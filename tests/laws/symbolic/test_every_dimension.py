"""Proofs for every dimension: true laws are proved, and false ones are not, by the abstraction alone."""

import time

import numpy as np
import pytest

from boxlattice import Hyperbox, Measure, laws
from boxlattice.laws.symbolic.every_dimension import find_obstacle

ANNOTATIONS = {
    "p": "laws.Point",
    "x": "float",
    "k": "laws.Positive",
    "w": "laws.Weights",
    "f": "laws.Increasing",
}
TIMEOUT = 60
ALL_BOXES = {"empty": True, "unbounded": True}


def translate(box, offset):
    return Hyperbox(box.lower + offset, box.upper + offset)


def scale(box, factor):
    return Hyperbox(box.lower * factor, box.upper * factor)


def transform(box, function):
    return Hyperbox(function(box.lower), function(box.upper))


def compute_excess(a, b):
    return max(0, b.lower - a.lower) + max(0, a.upper - b.upper)


def compute_excess_by_cases(a, b):
    total = 0
    if a.lower < b.lower:
        total += b.lower - a.lower
    return total + (a.upper - b.upper if a.upper > b.upper else 0)


def compute_membership(a, b, gamma):
    above = max(0, 1 - max(0, min(1, gamma * (a.upper - b.upper))))
    below = max(0, 1 - max(0, min(1, gamma * (b.lower - a.lower))))
    return min(above, below)


excess, max_excess = Measure(compute_excess), Measure(compute_excess, reduction="max")
excess_by_cases = Measure(compute_excess_by_cases)
membership = Measure(compute_membership, reduction="min", gamma=4)
MEASURES = [excess]


def make_law(text, **domain):
    """Create a law whose parameters are the one-letter names in `text`."""
    names = [name for name in compile(text, "<law>", "eval").co_names if len(name) == 1]
    parameters = ", ".join(f"{name}: {ANNOTATIONS.get(name, 'Hyperbox')}" for name in sorted(names))
    namespace = globals() | {"np": np, "implies": laws.implies}
    exec(f"def claim({parameters}): return {text}", namespace)
    return laws.law(**domain)(namespace["claim"])


def prove_all(law, **options):
    (result,) = laws.prove(law, ndim="all", **options).results
    return result


TRUE_LAWS = [
    ("implies(bool(a & b) and bool(b & c) and bool(a & c), bool(a & b & c))", ALL_BOXES),
    ("implies(bool(a & b), (a | b).diagonal + (a & b).diagonal == a.diagonal + b.diagonal)", {}),
    ("translate(a, p) >> translate(b, p) == a >> b", {}),
    ("implies(not a, a.diagonal == 0 and a | b == b and a.sup_distance(b) == 0)", ALL_BOXES),
    ("implies(a <= b, (w * a.widths).sum() <= w @ b.widths)", {}),
    ("implies(a <= b, a.widths.max() <= b.widths.max() and a.widths.min() <= b.widths.min())", ALL_BOXES),
    ("min(a.widths) <= a.widths[0] <= max(a.widths) <= sum(a.widths)", {}),
    ("a.diagonal <= a.ndim * a.widths.max()", {}),
    ("a.diagonal <= a.ndim", {"within": (0, 1)}),
    ("a.expand(k).diagonal == a.diagonal + 2 * k * a.ndim", {}),
    ("scale(a, k).diagonal == k * a.diagonal", {}),
    ("implies((a.widths > 2).any() and ((a.widths > 1) & (a.widths < 2)).any(), a.diagonal > 3)", {}),
    ("implies(a.ndim == 1, a.diagonal >= a.widths.max())", {}),
    ("np.clip(p, a.lower, a.upper) in a", {"unbounded": True}),
    ("2 * np.abs(np.clip(p, a.lower, a.upper) - p).sum() == p >> a", {}),
    ("np.where(a.lower < b.lower, b.lower - a.lower, 0).sum() <= excess(a, b)", {}),
    ("(a.widths > 0).sum() <= a.ndim", {}),
    ("a.center in a and a.center >> b <= a @ b", {}),
    ("(transform(a, f) <= transform(b, f)) == (a <= b)", {}),
    ("excess(a, b) == excess_by_cases(a, b) == (a | b).diagonal - b.diagonal", {}),
    ("max_excess(a, b) <= MEASURES[0](a, b)", {}),
    ("(membership(a, b) == 1) == (a <= b)", {}),
    ("implies(a < b, a.diagonal < b.diagonal)", {}),
    ("(a.gap(b) == 0) == bool(a & b)", {}),
]


@pytest.mark.parametrize(("text", "domain"), TRUE_LAWS)
def test_true_law_is_proved(text, domain):
    result = prove_all(make_law(text, **domain), timeout=TIMEOUT)
    assert (result.verdict, result.all_dimensions) == ("proved", True), result.detail


FALSE_LAWS = [
    # Witness axes that coincide.
    ("implies((a.widths > 1).any() and (a.widths > 2).any(), a.diagonal > 3)", {}),
    ("a.widths.max() + a.widths.min() <= a.diagonal", {}),
    ("a.widths[0] + a.widths[-1] <= a.diagonal", {}),
    ("a.ndim >= 2 or a.diagonal < 0", {}),
    # Witness axes that differ, and axes that are no witness.
    ("implies((a.widths > 1).any(), (a.widths > 1).all())", {}),
    ("not ((a.widths > 1).any() and (a.widths < 1).any())", {}),
    ("a.widths.max() == a.widths.min()", {}),
    ("a.widths[0] == a.widths[-1]", {}),
    ("a.widths.max() <= a.widths[0]", {}),
    ("a.diagonal <= 20 * a.widths.max()", {}),
    ("a.diagonal <= 100", {"within": (0, 1)}),
    ("a.ndim != 2", {}),
    ("a.ndim < 1000", {}),
    ("(a.widths > 0).sum() < 50", {}),
    ("a.diagonal <= a.ndim * a.widths.min()", {}),
    # Terms of either sign.
    ("a.lower.sum() >= a.lower.min()", {}),
    ("(x * a.widths).sum() >= 0", {}),
    ("(w * a.widths).sum() >= a.diagonal", {}),
    ("transform(a, f).diagonal >= a.diagonal", {}),
    # Constructs that depend on the dimension.
    ("len(a.lower) == 1", {}),
    ("len(p) == 1", {}),
    ("len(list(a.widths)) == 1", {}),
    ("a.lower.size == 1", {}),
    ("a.widths[1] >= 0", {}),
    ("bool(a.widths >= 0)", {}),
    ("len(list(a.vertices())) == 2", {}),
    ("a.volume == a.diagonal", {}),
    ("a <= a | (0,)", {}),
    ("a.expand([1]) == a or bool(a)", {"empty": True}),
    ("a.empty(a.ndim).expand([1]) <= a", {}),
    ("a != Hyperbox.empty(2)", {"empty": True}),
    ("(a.widths + np.ones(1) + np.ones(2) > 0).all()", {}),
    ("((a.widths >= 0) + (a.widths >= 0) == 2).all()", {}),
    # Empty and unbounded boxes, and errors on one axis.
    ("a.diagonal < np.inf", {"unbounded": True}),
    ("a.widths.max() < np.inf", {"unbounded": True}),
    ("a.diagonal == np.inf or a.widths[0] < np.inf and (a.widths[0] < 0)", {"unbounded": True}),
    ("a.lower.sum() < np.inf", {"empty": True}),
    ("bool(a | b)", {"empty": True}),
    ("bool(a & b) == (a.lower[0] <= b.upper[0] and b.lower[0] <= a.upper[0])", {}),
    ("(a.upper - a.upper == 0).all()", {"unbounded": True}),
    ("np.where(a.widths > 1, np.inf, -np.inf).sum() >= -np.inf", {}),
    ("implies(a.widths[0] > 0, (a.widths / a.widths == 1).all())", {}),
    ("Hyperbox(a.lower, b.upper).diagonal >= 0", {}),
    ("excess_by_cases(a, b) == 0", {}),
    ("max_excess(a, b) == excess(a, b)", {}),
    # `max` returns an `np.float64` here, whose Booleans add as `or`.
    ("(max(0, a.widths[0]) >= 0) + (max(0, a.widths[0]) >= 0) == 2", {}),
    ("max(isinstance(y, float) for y in [a.diagonal]) == 0", {}),
    # Distinct reductions, and distinct paths of a measure, stay distinct.
    ("a.diagonal == b.diagonal", {}),
    ("excess_by_cases(a, b) == a.diagonal - b.diagonal", {}),
]


@pytest.mark.parametrize(("text", "domain"), FALSE_LAWS)
def test_abstraction_does_not_prove_false_law(text, domain):
    assert find_obstacle(make_law(text, **domain), time.monotonic() + TIMEOUT) not in (None, "timeout")


def test_counterexample_is_in_the_smallest_dimension():
    law = make_law("a.diagonal <= 7 * a.widths.max()")
    result = prove_all(law, timeout=TIMEOUT)
    assert (result.verdict, result.dimensions) == ("refuted", (8,))
    assert not law(*result.counterexample)


@pytest.mark.parametrize(
    "text", ["(w * a.widths).sum() >= a.diagonal", "f(x + 1) - f(x) != 12345", "k != 777"]
)
def test_counterexample_has_concrete_parameters(text):
    law = make_law(text)
    result = prove_all(law)
    assert result.verdict == "refuted"
    assert not law(*result.counterexample)


def test_unknown_lists_proved_dimensions_and_names_construct_and_line():
    def has_few_axes(a):
        return len(a.lower) < 20

    result = prove_all(has_few_axes)
    assert (result.ok, result.verdict, result.dimensions) == (False, "unknown", tuple(range(1, 17)))
    line = has_few_axes.__code__.co_firstlineno + 1
    assert f"`len` needs a fixed dimension (test_every_dimension.py, line {line})" in result.detail


def test_timeout_is_unknown():
    assert prove_all(laws.THEOREMS[-1], timeout=1e-6).verdict == "unknown"


def test_premise_that_only_the_abstraction_meets_is_vacuous():
    assert prove_all(make_law("implies(a.diagonal < 0, False)")).verdict == "vacuous"


def test_list_parameter_is_inexpressible():
    def has_boxes(boxes: list[Hyperbox]):
        return len(boxes) > 0

    assert prove_all(has_boxes).verdict == "inexpressible"


def test_report_says_how_the_law_was_proved():
    assert "proved, every N" in str(laws.prove(laws.LATTICE[0], ndim="all"))


def test_other_text_is_rejected_as_ndim():
    with pytest.raises(ValueError, match='ndim must be "all"'):
        laws.prove(laws.LATTICE, ndim="any")


@pytest.mark.parametrize("distance", [excess, max_excess])
def test_excess_is_a_quasimetric(distance):
    assert laws.prove(laws.make_quasimetric_laws(distance), ndim="all", timeout=TIMEOUT).ok


def test_method_of_hyperbox_is_a_quasimetric():
    assert laws.prove(laws.make_quasimetric_laws(Hyperbox.sup_distance), ndim="all", timeout=TIMEOUT).ok


def test_membership_is_an_inclusion_measure():
    assert laws.prove(laws.make_inclusion_laws(membership), ndim="all", timeout=TIMEOUT).ok


def test_center_distance_is_no_quasimetric():
    distance = Measure(lambda a, b: abs(a.lower + a.upper - b.lower - b.upper) / 2)
    report = laws.prove(laws.make_quasimetric_laws(distance), ndim="all", timeout=TIMEOUT)
    assert [result.verdict for result in report.results] == ["proved", "refuted", "proved"]


def test_formula_with_many_extrema_is_proved_in_eight_dimensions():
    assert laws.prove(make_law("(membership(a, b) == 1) == (a <= b)"), ndim=8, timeout=TIMEOUT).ok
