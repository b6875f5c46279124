"""`check` reaches the scales and dimensions in which a claim fails."""

import itertools
import time
from fractions import Fraction

import numpy as np
import pytest

from boxlattice import laws
from boxlattice.laws import implies
from boxlattice.laws.checking import checker

TOLERANCE = 1e-11
FALSE_CLAIMS = {
    "small": lambda a, b: implies((a | b).widths.max() <= 0.1, a == b),
    "medium": lambda a: not 50 < a.widths[0] < 500,
    "all axes at a bound": lambda a: implies(a.widths.max() <= 1, a.diagonal < 8),
    "tiny, by a global": lambda a, b: implies(a >> b < TOLERANCE, a <= b),
    "huge": lambda a: a.diagonal < 1e15,
    "narrow": lambda a: not 1000 < a.widths[0] < 1000.01,
    "negative": lambda a: not -7000 < a.upper[0] < -6990,
    "no literal": lambda a: not float("3e-4") < a.widths[0] < float("9e-4"),
    "small and far": lambda a: implies(a.lower[0] > 1000 and a.widths[0] > 0, a.widths[0] > 0.01),
    "elongated": lambda a: implies(a.widths.min() > 0, a.widths.max() < 1000 * a.widths.min()),
    "21 axes": lambda a: a.diagonal <= 20 * a.widths.max(),
    "50 axes at a bound": lambda a: implies(a.widths.max() <= 1, a.diagonal < 50),
    "small in many axes": lambda a: implies(a.widths.max() <= 0.01, a.diagonal < 0.15),
}


@pytest.mark.parametrize("name", FALSE_CLAIMS)
def test_refutes_on_every_seed(name, monkeypatch):
    # Stopping at the first failure, without shrinking, keeps the runs fast.
    monkeypatch.setattr(
        checker, "find_minimal_failure", lambda law, failures, dimensions: next(iter(failures), None)
    )
    # A claim that fails only above 8 axes first passes 1,400 cases.
    seed_count = 2 if name in ("21 axes", "50 axes at a bound", "small in many axes") else 20
    for seed in range(seed_count):
        (result,) = laws.check(FALSE_CLAIMS[name], seed=seed).results
        assert result.verdict == "refuted"
        assert not FALSE_CLAIMS[name](*result.counterexample)


def test_shrinks_to_the_lowest_failing_dimension():
    (result,) = laws.check(FALSE_CLAIMS["21 axes"], cases=400).results
    assert result.dimensions == (21,)
    assert result.counterexample[0].diagonal == 21


def test_sums_are_exact_and_volumes_are_finite_at_every_scale():
    def is_exact(a, b):
        box = a | b
        exact = sum(map(Fraction, box.upper)) - sum(map(Fraction, box.lower))
        has_volume = (0 < box.volume < np.inf) == box.widths.all()
        return box.diagonal == exact and has_volume and 1e-20 < 0.1 < 1e20

    report = laws.check(is_exact, cases=600)
    assert report, str(report)
    assert "N = 1 to 8, 10, 12, 16" in str(report)


def test_a_law_that_enumerates_vertices_stays_in_low_dimensions():
    (result,) = laws.check(lambda a: len(list(a.vertices())) > 0, cases=100).results
    assert result.dimensions == tuple(range(1, 9))


def test_stops_after_dimension_that_exceeds_time_limit(monkeypatch):
    clock = itertools.count(step=10)
    monkeypatch.setattr(time, "thread_time", lambda: next(clock))
    assert laws.check(lambda a: True, cases=100).results[0].dimensions[-1] == 10
