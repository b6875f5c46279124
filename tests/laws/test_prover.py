import itertools
import math
import operator
import sys
from fractions import Fraction
from random import Random

import numpy as np
import pytest

from boxlattice import Hyperbox, HyperboxArray, laws
from boxlattice.laws import Point, implies
from boxlattice.laws.symbolic import proof
from boxlattice.laws.symbolic.variables import SymbolicCase

UNIT = Hyperbox([0, 0], [1, 1])
RARE_VALUE = 123_456_789
get_class = type


def get_verdict(function, ndim=2, **domain):
    (result,) = laws.prove(laws.law(**domain)(function), ndim).results
    if result.verdict == "refuted":
        assert not function(*result.counterexample)
    return result.verdict


@pytest.fixture
def disable_confirmation(monkeypatch):
    """Disable the concrete tests that follow a proof, which would hide a bug in the prover."""
    monkeypatch.setattr(proof, "_CONFIRMATION_CASE_COUNT", 0)
    monkeypatch.setattr(SymbolicCase, "find_exact_case", lambda self, model: None)


def make_law(text):
    names = {"np": np, "operator": operator, "Fraction": Fraction, "HyperboxArray": HyperboxArray}
    return eval(f"lambda a, b: {text}", globals() | names)


# Each construct, in a law that is true and in one that is false.
CONSTRUCTS = {
    "and": ("a <= a | b and b <= a | b", "a <= a | b and b <= a"),
    "or": ("a <= b or a >> b > 0", "a <= b or b <= a"),
    "not": ("not a < a", "not a < b"),
    "if": ("a >> b == 0 if a <= b else a >> b > 0", "a >> b > 0 if a <= b else True"),
    "max": ("max(a >> b, a @ b) == a >> b", "max(a >> b, a @ b) == a @ b"),
    "min": ("min(a >> b, a @ b) == a @ b", "min(a >> b, b >> a) == 0"),
    "max of boxes": ("max(a, b) in (a, b)", "max(a, b) == a | b"),
    "abs": ("abs((a @ b) - (b @ a)) == abs(a.diagonal - b.diagonal)", "abs(a.lower[0]) == a.lower[0]"),
    "in": ("a.center in a | b", "a.center in b"),
    "in a list": ("a | a in [b, a]", "a | b in [b, a]"),
    "chained": ("a & b <= a <= a | b", "a & b <= a <= b"),
    "all": ("all(v in a for v in a.vertices())", "all(v in b for v in a.vertices())"),
    "sorted": ("sorted([a >> b, a @ b])[0] == a @ b", "sorted([a >> b, b >> a])[0] == a >> b"),
    "counting": ("(a < b) + (b < a) <= 1", "(a <= b) + (b <= a) <= 1"),
    "truthiness": ("bool(a >> b) != (a <= b)", "bool(a & b)"),
    "numpy": ("np.sum(np.abs(a.lower - a.upper)) == a.diagonal", "np.max(a.widths) == a.diagonal"),
    "division": ("a.diagonal / (1 + a.diagonal) < 1", "a.diagonal / (1 + b.diagonal) < 1"),
    "volume": ("a.volume <= (a | b).volume", "(a | b).volume <= a.volume + b.volume"),
    "powers": ("a.diagonal**2 >= 4 * a.volume", "a.diagonal**2 >= a.diagonal"),
    "granularity": ("a.granularity <= a.diagonal", "a.granularity == a.diagonal"),
    "gap": ("(a.gap(b) == 0) == bool(a & b)", "(a.gap(b) == 0) == (a <= b)"),
    "inclusion": ("(a.inclusion(b) == 1) == (a <= b)", "a.inclusion(b) > Fraction(1, 2)"),
    "a constant": ("a & UNIT in UNIT", "UNIT >> a < 50"),
    "a constructor": ("Hyperbox(a.lower, a.upper) == a", "Hyperbox.around(a.lower, b.upper) == a | b"),
    "one value": ("a.diagonal != -RARE_VALUE", "a.diagonal != RARE_VALUE"),
    "None": ("a is not None", "a is None"),
}


@pytest.mark.parametrize("name", CONSTRUCTS)
def test_construct_is_proved_and_refuted(name, disable_confirmation):
    assert [get_verdict(make_law(text)) for text in CONSTRUCTS[name]] == ["proved", "refuted"]


def is_real(x):
    return isinstance(x, float | Hyperbox)


def catch_conversion_error(a, b):
    try:
        return float(a.diagonal) != RARE_VALUE
    except BaseException:
        return True


def match_float(a, b):
    match a.diagonal:
        case float(size):
            return size != RARE_VALUE
    return True


# Each is false for concrete boxes, but would be true for symbolic values if it were not rejected.
INTROSPECTING_LAWS = [
    "not isinstance(a.diagonal, float) or a.diagonal != RARE_VALUE",
    "type(a.diagonal) is not float or a.diagonal != RARE_VALUE",
    "a.diagonal.__class__ != float or a.diagonal != RARE_VALUE",
    "not is_real(a.diagonal) or a.diagonal != RARE_VALUE",
    "not np.isscalar(a.diagonal) or a.diagonal != RARE_VALUE",
    "not hasattr(a.diagonal, 'hex') or a.diagonal != RARE_VALUE",
    "a.lower[0] is a.lower[0] or a.diagonal != RARE_VALUE",
    "operator.is_(a.lower[0], a.lower[0]) or a.diagonal != RARE_VALUE",
    "~(a.lower[0] == RARE_VALUE) != 0",
    "a.diagonal not in {RARE_VALUE}",
    "{RARE_VALUE: False}.get(a.diagonal, True)",
    "len({a, b}) == 2 or a.diagonal != RARE_VALUE",
    "hash(a.diagonal) != RARE_VALUE",
    "float(a.diagonal) != RARE_VALUE",
    "round(a.diagonal) != RARE_VALUE",
    "a.diagonal // 1 != RARE_VALUE",
    "str(a.diagonal) != '123456789.0'",
    "f'{a.diagonal:.0f}' != '123456789'",
    "not math.isclose(a.diagonal, RARE_VALUE)",
    "math.sqrt(a.diagonal) != math.sqrt(RARE_VALUE)",
    "not np.isclose(a.diagonal, RARE_VALUE)",
    "not np.array_equal(a.lower, [RARE_VALUE, RARE_VALUE])",
    "a.diagonal != complex(RARE_VALUE)",
    "a not in HyperboxArray.points([[RARE_VALUE, RARE_VALUE]])",
    "catch_conversion_error(a, b)",
    "get_class(a.diagonal) != float or a.diagonal != RARE_VALUE",
    "(a.widths[0] == RARE_VALUE) is not np.True_",
    "(a.widths[0] >= RARE_VALUE) + (a.widths[0] <= RARE_VALUE) == 2 or a.widths[0] != RARE_VALUE",
    "(np.maximum(a.diagonal, 0) >= 0) + (a.diagonal >= 0) == 2 or a.diagonal != RARE_VALUE",
    "(np.array([a.diagonal, 1])[1] > 0) + True == 2 or a.diagonal != RARE_VALUE",
    "(a.widths[0] >= 0) - (a.widths[0] < 0) == 1 or a.diagonal != RARE_VALUE",
    "implies(a < a, False) + (a.widths[0] >= 0) == 2 or a.diagonal != RARE_VALUE",
    "a.upper[0] != 2**53 or a.upper[0] != 2**53 + 1",
    "match_float(a, b)",
]


@pytest.mark.parametrize("text", INTROSPECTING_LAWS)
def test_unsupported_construct_is_never_proved(text, disable_confirmation):
    assert get_verdict(make_law(text)) in ("inexpressible", "refuted", "error")


def test_inexpressible_detail_names_construct():
    report = laws.prove([make_law("math.sqrt(a.diagonal) >= 0"), make_law("is_real(a)")])
    assert "concrete value" in report.results[0].detail
    assert "is_real uses `isinstance`" in report.results[1].detail


def test_a_helper_may_use_concrete_boxes_and_other_laws():
    def clip_to_unit(a):
        return UNIT & a

    assert get_verdict(lambda a: clip_to_unit(a) <= a and laws.LATTICE[0](a)) == "proved"


def test_points_are_symbolic():
    def is_near(p: Point, a):
        return implies(p in a, Hyperbox.point(p).sup_distance(a) == 0)

    def is_far(p: Point, a):
        return p >> a != RARE_VALUE

    assert (get_verdict(is_near), get_verdict(is_far)) == ("proved", "refuted")


@pytest.mark.parametrize(
    ("function", "domain", "wider_verdict"),
    [
        (lambda a, b: a >> b < math.inf, {"empty": True}, "refuted"),
        (lambda a, b: a >> b < math.inf, {"unbounded": True}, "refuted"),
        (lambda a: a.diagonal + 1 > a.diagonal, {"unbounded": True}, "refuted"),
        (lambda a: a.diagonal - a.diagonal == 0, {"unbounded": True}, "refuted"),
        (lambda a: 0 * a.diagonal == 0, {"unbounded": True}, "refuted"),
        (lambda a: a.center in a, {"empty": True}, "error"),
        (lambda a: a.lower in a, {"unbounded": True}, "error"),
    ],
)
def test_proof_covers_exactly_the_domain(function, domain, wider_verdict, disable_confirmation):
    assert (get_verdict(function), get_verdict(function, **domain)) == ("proved", wider_verdict)


def test_rounding_is_neither_a_proof_nor_a_refutation():
    assert get_verdict(lambda a: a.diagonal + 0.1 - 0.1 == a.diagonal) == "unknown"
    assert get_verdict(lambda a: a.diagonal * a.diagonal != 2, 1) == "unknown"


def test_stateful_law_is_not_proved():
    calls, random = itertools.count(), Random(0)
    assert not laws.prove(lambda a: next(calls) < 50)
    assert get_verdict(lambda a: a.diagonal < random.random() or True) == "inexpressible"


def test_path_exploration_timeout_is_unknown():
    def has_many_paths(a):
        return sum(x < 0 for x in a.lower) <= a.ndim

    report = laws.prove(has_many_paths, 30, timeout=0.2)
    assert (report.ok, report.results[0].verdict) == (False, "unknown")


def test_solver_timeout_is_unknown():
    report = laws.prove(lambda a, b: a.volume + b.volume <= (a | b).volume + (a & b).volume, 12, timeout=0.5)
    assert (report.ok, report.results[0].verdict) == (False, "unknown")


def test_a_counterexample_does_not_depend_on_earlier_proofs():
    first = laws.prove(laws.REFUTED[0], 3)
    laws.prove(laws.REFUTED[1], 3)
    assert laws.prove(laws.REFUTED[0], 3) == first


def test_missing_z3_error_has_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "z3", None)
    with pytest.raises(ImportError, match="pip install z3-solver"):
        laws.prove(laws.LATTICE)


def test_numpy_booleans_add_as_or(disable_confirmation):
    def has_integer_sum(a):
        w = a.widths[0]
        return not 0 < w < 0.1 or (w > 0) + (w < 1) == 2

    assert get_verdict(has_integer_sum, 1) == "refuted"


def test_a_narrow_path_is_replayed_in_float64():
    (result,) = laws.prove(lambda a: a.upper[0] != 1e200 or a.upper[0] + 1 > a.upper[0], 1).results
    assert result.verdict == "unknown"
    assert result.counterexample[0].upper[0] == 1e200


def test_a_helper_and_its_law_share_their_state(disable_confirmation):
    size = 0

    def store(a):
        nonlocal size
        size = a.diagonal

    assert get_verdict(lambda a: store(a) or size != RARE_VALUE) == "refuted"


def translate(box, offset):
    return Hyperbox(np.add(box.lower, offset), box.upper + np.array(offset))


def test_a_helper_may_build_boxes_and_arrays():
    def is_invariant(a, b, p: Point):
        return translate(a, p) >> translate(b, p) == a >> b

    assert get_verdict(is_invariant) == "proved"
