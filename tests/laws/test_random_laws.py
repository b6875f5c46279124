"""Random laws from a grammar of the supported operations: no false proof, and no false counterexample."""

from collections import Counter
from random import Random

import numpy as np
import pytest

from boxlattice import Hyperbox, laws
from boxlattice.laws.symbolic import proof
from boxlattice.laws.symbolic.variables import SymbolicCase

# The first two productions of each symbol are the only ones used at the depth limit. Constants and divisors
# are binary fractions, so that a difference is never due to rounding.
GRAMMAR = {
    "box": ["a", "b", "({box} | {box})", "({box} & {box})", "{box}.expand(abs({number}))", "({box} | p)"],
    "array": [
        *["a.widths", "b.lower", "{box}.upper", "{box}.center", "np.array(p)", "({array} - {array})"],
        *["({array} * {constant})", "np.maximum({array}, {number})", "np.where({array} > 1, {array}, 0)"],
        *["abs({array})", "np.clip({array}, 0, 1)", "np.sort({array})", "({array} + {number})"],
    ],
    "constant": ["0", "1", "2", "-1", "0.5", "True", "np.int64(2)", "np.inf"],
    "number": [
        *["a.widths[0]", "x", "{constant}", "p[0]", "{box}.diagonal", "({box} >> {box})", "({box} @ {box})"],
        *["{box}.sup_distance({box})", "{array}[-1]", "{array}.max()", "np.sum({array})", "sum({array})"],
        *["({number} + {number})", "({number} - {number})", "(-{number})", "abs({number})", "({number} / 2)"],
        *["({number} * {constant})", "max({number}, {number})", "np.min([{number}, {number}])", "{count}"],
        *["{array}.tolist()[0]", "({number} ** 0)", "({number} // 1)", "({number} / {truth})"],
    ],
    "count": [
        *["({truth} + {truth})", "sum([{truth}, {truth}])", "({truth} - {truth})", "(-{truth})"],
        *["(~{truth})", "({truth} * {truth})", "({array} > 0).sum()", "({truth} + {truth} + {truth})"],
    ],
    "truth": [
        *["(a.widths[0] >= 0)", "(b.diagonal >= 0)", "({number} <= {number})", "({number} != {number})"],
        *["({number} < {number})", "({number} == {number})", "({count} >= {constant})", "({count} == 2)"],
        *["({box} <= {box})", "({box} == {box})", "(p in {box})", "bool({box})", "bool({number})"],
        *["({array} <= {array}).all()", "any({array} > {number})", "({truth} or {truth})", "(not {truth})"],
        *["({truth} and {truth})", "({truth} ^ {truth})", "implies({truth}, {truth})", "({truth} is True)"],
        *["({truth} if {truth} else {truth})", "({truth} | {truth})", "({truth} == {truth})"],
    ],
}


def generate_expression(random, symbol, depth):
    class Expander(dict):
        def __missing__(self, name):
            return generate_expression(random, name, depth - 1)

    productions = GRAMMAR[symbol] if depth > 0 or symbol == "constant" else GRAMMAR[symbol][:2]
    return random.choice(productions).format_map(Expander())


def is_true_on_case(law, case):
    try:
        result = law(*case)
    except Exception:
        return False
    return isinstance(result, bool | np.bool_) and bool(result)


def run_random_law(seed):
    random = Random(seed)
    text = generate_expression(random, "truth", 3)
    names = {"np": np, "Hyperbox": Hyperbox, "laws": laws, "implies": laws.implies}
    exec(f"def claim(a, b, p: laws.Point, x: float): return {text}", names)
    law = laws.law(empty=random.random() < 0.3, unbounded=random.random() < 0.3)(names["claim"])
    ndim = random.choice([1, 2])
    (result,) = laws.prove(law, ndim).results
    if result.verdict in ("proved", "vacuous"):
        assert laws.check(law, ndim=ndim, cases=200).results[0].counterexample is None, text
    if result.counterexample is not None:
        assert not is_true_on_case(law, result.counterexample), text
    return result.verdict


@pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::DeprecationWarning", "ignore::SyntaxWarning")
def test_proofs_are_sound_and_counterexamples_replay(monkeypatch):
    # The concrete runs that accompany a proof would hide a fault in the symbolic values.
    monkeypatch.setattr(proof, "_CONFIRMATION_CASE_COUNT", 0)
    monkeypatch.setattr(SymbolicCase, "find_exact_case", lambda self, model: None)
    verdicts = Counter(map(run_random_law, range(80)))
    assert verdicts["proved"] >= 10
    assert verdicts["refuted"] >= 10
