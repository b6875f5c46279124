"""`check` and `prove` do not pass a law that is vacuous, raises or returns a non-Boolean value."""

from functools import partial

import numpy as np
import pytest
from hypothesis import strategies as st

from boxlattice import Hyperbox, laws
from boxlattice.laws import assume, implies

pytestmark = pytest.mark.filterwarnings("error")
BOXES = [Hyperbox([0], [0]), Hyperbox([0], [1]), Hyperbox([2], [3])]
RUNS = {
    "boxes": partial(laws.check, cases=200),
    "collection": partial(laws.check, elements=BOXES),
    "strategy": partial(laws.check, elements=st.sampled_from(BOXES)),
    "prove": partial(laws.prove, ndim=1),
}
VERDICTS = {
    "unmet premise": (lambda a, b: implies(a < a, False), "vacuous"),
    "unmet assumption": (lambda a, b: assume(a < a), "vacuous"),
    "one premise of two unmet": (lambda a, b: implies(a <= b, True) and implies(a < a, False), "vacuous"),
    "unmet premise in a true conjunction": (lambda a, b: implies(a < a, False) and a <= a, "vacuous"),
    "premises never met together": (lambda a, b: implies(a < b, implies(b < a, False)), "vacuous"),
    "premise met only in rejected cases": (lambda a, b: implies(a < b, True) and assume(a == b), "vacuous"),
    "None": (lambda a: None, "error"),
    "None for a conclusion": (lambda a, b: implies(a <= b, None), "error"),
    "a box": (lambda a, b: a | b, "error"),
    "a distance": (lambda a, b: (a >> b) + 1, "error"),
    "a tuple": (lambda a, b: (a <= b, "why"), "error"),
    "an array": (lambda a: a.lower <= a.upper, "error"),
    "a generator": (lambda a: (x < 0 for x in a.lower), "error"),
    "raises": (lambda a: a.missing_attribute, "error"),
    "raises for some cases": (lambda a: 1 / a.diagonal > 0, "error"),
    "false conclusion": (lambda a, b: implies(a <= b, b <= a), "refuted"),
    "negated implication": (lambda a, b: not implies(a <= b, a == b), "refuted"),
}
TRUE_LAWS = {
    "met premise": lambda a, b: implies(a < b, a != b),
    "met assumption": lambda a, b: assume(a < b) and a != b,
    "exclusive premises": lambda a, b: implies(a <= b, a >> b == 0) & implies(not a <= b, a >> b > 0),
    "either implication": lambda a, b: implies(a <= b, a == b) | implies(a < b, True),
    "contraposition": lambda a, b: implies(a <= b, a == b) == implies(a != b, not a <= b),
    "nested premises": lambda a, b: implies(a <= b, implies(b <= a, a == b)),
    "counted implications": lambda a, b: sum([implies(a < b, a != b), implies(b < a, a != b)]) == 2,
    "numpy's booleans": lambda a: np.all(a.lower <= a.upper),
}


@pytest.mark.parametrize("run", RUNS)
@pytest.mark.parametrize("name", VERDICTS)
def test_is_not_ok(name, run):
    function, verdict = VERDICTS[name]
    report = RUNS[run](function)
    assert (report.ok, bool(report), report.results[0].verdict) == (False, False, verdict)


@pytest.mark.parametrize("run", RUNS)
@pytest.mark.parametrize("name", TRUE_LAWS)
def test_is_ok(name, run):
    assert RUNS[run](TRUE_LAWS[name])


def test_a_counterexample_does_not_depend_on_recording_premises():
    assert laws.check(lambda a, b: implies(a < b, a != b) is True, cases=200)
