"""Random linear laws: whatever the abstraction proves also passes `prove` and `check` in fixed dimensions."""

import time
from random import Random

import numpy as np

from boxlattice import laws
from boxlattice.laws.symbolic.every_dimension import find_obstacle

# Only the first two productions of a symbol are used at the depth limit.
GRAMMAR = {
    "box": ["a", "b", "({box} | {box})", "({box} & {box})", "({box} | p)"],
    "array": [
        *["a.widths", "b.widths", "{box}.widths", "{box}.lower", "abs({array} - p)", "({array} + {array})"],
        *["np.minimum({array}, {array})", "np.where({mask}, {array}, 0)", "np.clip({array}, 0, {constant})"],
    ],
    "mask": ["(a.widths > 1)", "(a.widths <= b.widths)", "({array} > {constant})", "({mask} & ~{mask})"],
    "constant": ["1", "2", "0", "3", "5"],
    "number": [
        *["a.diagonal", "a.widths.max()", "{box}.diagonal", "({box} >> {box})", "({box} @ {box})", "a.ndim"],
        *["{array}.sum()", "{array}.max()", "{array}.min()", "{array}[0]", "{array}[-1]", "{mask}.sum()"],
        *["({number} + {number})", "({constant} * {number})", "max({number}, {number})", "{constant}"],
    ],
    "atom": ["{mask}.any()", "{mask}.all()", "({box} <= {box})", *["({number} <= {number})"] * 4],
    "claim": ["{number} <= {number}", "{atom} or {atom}", "not ({atom} and {atom}) or {atom}"],
}


def generate_expression(random, symbol, depth):
    class Expander(dict):
        def __missing__(self, name):
            return generate_expression(random, name, depth - 1)

    productions = GRAMMAR[symbol] if depth > 0 or symbol == "constant" else GRAMMAR[symbol][:2]
    return random.choice(productions).format_map(Expander())


def run_random_law(seed):
    """Return whether the abstraction proves the law of `seed`, after confirming such a proof."""
    random = Random(seed)
    text = generate_expression(random, "claim", 4)
    names = {"np": np, "laws": laws}
    exec(f"def claim(a, b, p: laws.Point): return {text}", names)
    law = laws.law(empty=random.random() < 0.3, unbounded=random.random() < 0.3)(names["claim"])
    if find_obstacle(law, time.monotonic() + 10) is not None:
        return False
    assert laws.prove(law, ndim=range(1, 5), timeout=60).ok, text
    assert laws.check(law, ndim=range(1, 17), cases=200).ok, text
    return True


def test_law_proved_for_every_dimension_holds_in_fixed_dimensions():
    assert sum(map(run_random_law, range(6))) >= 2
