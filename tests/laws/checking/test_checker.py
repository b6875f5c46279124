import itertools
import math
import subprocess
import sys

import attrs
import numpy as np
import pytest
from hypothesis import strategies as st

from boxlattice import Hyperbox, laws


def find_counterexample(*arguments, **options):
    return laws.check(*arguments, **options).results[0].counterexample


@pytest.mark.parametrize("claim", laws.REFUTED, ids=lambda law: law.name)
def test_finds_small_counterexample_without_witness(claim):
    for seed in range(3):
        case = find_counterexample(attrs.evolve(claim, witness=None), seed=seed)
        assert not claim(*case)
        corners = np.array([(x.lower, x.upper) if isinstance(x, Hyperbox) else (x, x) for x in case])
        assert corners.shape[2] <= 2
        assert np.abs(corners).max() < 10
        assert (corners == corners.round(1)).all()


def test_counterexample_has_requested_dimension():
    assert find_counterexample(lambda a: a.diagonal == 0, ndim=5, cases=50)[0].ndim == 5


def test_shrinks_to_failure_threshold():
    assert find_counterexample(lambda a: a.diagonal < 1000, cases=200)[0].diagonal == 1000


def test_reaches_the_highest_dimension():
    assert find_counterexample(lambda a: a.ndim < 8, cases=50) == (Hyperbox.point([0] * 8),)


@pytest.mark.parametrize(
    ("option", "function"),
    [
        ("empty", lambda a: bool(a)),
        ("unbounded", lambda a: a.diagonal < math.inf),
        ("floats", lambda a: (a.lower != 0.1).all()),
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_generates_only_boxes_in_domain(option, function):
    assert laws.check(function, cases=500)
    assert not laws.check(laws.law(**{option: True})(function), cases=500)


def test_seed_determines_cases():
    def record_cases(seed):
        cases_seen = []
        laws.check(lambda a: cases_seen.append(a) is None, seed=seed, cases=50)
        return cases_seen

    assert record_cases(1) == record_cases(1) != record_cases(2)


def test_tries_every_tuple_of_a_collection():
    cases_seen = []
    assert laws.check(lambda a, b: cases_seen.append((a, b)) is None, iter("xyz"))
    assert cases_seen == list(itertools.product("xyz", repeat=2))


def test_shrinks_what_a_strategy_draws():
    assert find_counterexample(lambda a, b: a + b < 10, st.integers(0, 100)) == (0, 10)


def test_points_are_the_corners_of_given_elements():
    def is_outside(p: laws.Point, a):
        return p not in a

    box = Hyperbox([1], [2])
    assert (
        find_counterexample(is_outside, [box])
        == find_counterexample(is_outside, st.just(box))
        == ((1.0,), box)
    )
    with pytest.raises(TypeError, match="need corners"):
        laws.check(is_outside, ["text"])


@pytest.mark.parametrize("elements", [[], st.nothing(), [Hyperbox.empty(1)], st.just(Hyperbox.empty(1))])
def test_empty_elements_are_vacuous(elements):
    assert laws.check(lambda a: True, elements).results[0].verdict == "vacuous"


def test_reports_elements_outside_domain():
    report = laws.check(lambda a: bool(a), [Hyperbox.empty(1), Hyperbox([0], [1])])
    assert "only non-empty bounded boxes" in report.results[0].detail


def test_intermittent_failure_is_reported():
    calls = itertools.count()
    assert not laws.check(lambda a: next(calls) != 5, st.integers())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"elements": itertools.count()}, "over 1,000,000 elements"),
        ({"elements": range(1000)}, "1,000,000,000 tuples"),
        ({"elements": [1], "ndim": 2}, "must be None"),
        ({"cases": 0}, "at least 1"),
    ],
)
def test_rejects_invalid_arguments(options, message):
    with pytest.raises(ValueError, match=message):
        laws.check(lambda a, b, c: True, **options)


def test_run_is_reproducible_and_writes_no_files(tmp_path):
    script = """
from hypothesis import strategies as st
from boxlattice import laws
print(laws.check(laws.REFUTED[1]), laws.prove(laws.REFUTED[0]))
print(laws.check(lambda a: a < 1e6, st.integers()), laws.check(lambda a, b: a <= b, {"x", "y", "z"}))
"""
    command = [sys.executable, "-W", "error", "-c", script]
    first, second = (subprocess.check_output(command, cwd=tmp_path, text=True) for _ in range(2))
    assert first == second
    assert first.count("refuted") == 4
    assert not list(tmp_path.iterdir())


def test_laws_about_boxes_import_no_heavy_dependency():
    script = """
import sys
from boxlattice import laws
selected = [laws.THEOREMS[-1], lambda a, b: a <= b]
for report in laws.check(selected, cases=200), laws.prove(selected, 2):
    assert [result.ok for result in report.results] == [True, False]
    assert str(report) and report._repr_html_()
print(*sorted({"numba", "pandas", "sklearn", "z3"} & sys.modules.keys()))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["z3"]
