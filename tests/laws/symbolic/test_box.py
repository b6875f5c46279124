"""Each operation of the symbolic box matches that of `Hyperbox`."""

import math

import numpy as np
import pytest
import z3
from hypothesis import given, settings

from boxlattice import Hyperbox, laws
from boxlattice.laws.symbolic.array import SymbolicArray
from boxlattice.laws.symbolic.box import SymbolicBox
from boxlattice.laws.symbolic.paths import find_model
from boxlattice.laws.symbolic.variables import SymbolicCase
from tests.laws.symbolic.fixed_case import FixedCasePath

OPERATIONS = {
    "join": lambda a, b: (a | b, a.join(b)),
    "meet": lambda a, b: (a & b, a.meet(b)),
    "order": lambda a, b: (a <= b, a < b, a >= b, a > b, a == b, a != b, a in b, bool(a)),
    "max_corner_distance": lambda a, b: a >> b,
    "mean_corner_distance": lambda a, b: a @ b,
    "sup_distance": lambda a, b: a.sup_distance(b),
    "points": lambda a, b: (a.lower >> b, a.upper @ b, a.lower | b, b & a.upper, a.lower in b),
    "gap": lambda a, b: a.gap(b),
    "inclusion": lambda a, b: a.inclusion(b),
    "sizes": lambda a, b: (a.ndim, a.widths, a.diagonal, a.volume, a.granularity),
    "center": lambda a, b: a.center,
    "expand": lambda a, b: (a.expand(0.5), a.expand(b.widths)),
    "vertices": lambda a, b: list(a.vertices()),
    "split": lambda a, b: list(a.split(b.lower)),
    "constructors": lambda a, b: (a.empty(2), a.universe(2), a.around(a.lower, b.upper), a.point(b.lower)),
    "corners": lambda a, b: type(a)(a.lower, b.upper),
    "arithmetic": lambda a, b: [f(a.lower[0]) for f in (abs, lambda x: 3 - x / -2, lambda x: -x * x**2)],
}


def flatten_value(value):
    if isinstance(value, SymbolicBox | Hyperbox):
        return [*value.lower, *value.upper]
    is_nested = isinstance(value, tuple | list | np.ndarray | SymbolicArray)
    return [x for part in value for x in flatten_value(part)] if is_nested else [value]


SYMBOLIC_CASE = SymbolicCase(laws.law(empty=True, unbounded=True)(lambda a, b: True), 2)


def evaluate_symbolically(operation, a, b):
    """Evaluate `operation` on symbolic boxes that are constrained to equal `a` and `b`."""
    path = FixedCasePath(SYMBOLIC_CASE, (a, b))
    values = path.evaluate(lambda *case: flatten_value(operation(*case)))
    # One solver call shows that no comparison could have had the other outcome.
    alternatives = [condition != outcome for condition, outcome in path.branches]
    assert not alternatives or find_model([*path.constraints, z3.Or(alternatives)], math.inf) is None
    return values


any_box = laws.hyperboxes(2, empty=True, unbounded=True)


@pytest.mark.parametrize("name", OPERATIONS)
@settings(max_examples=20)
@given(any_box, any_box)
def test_operation_matches_hyperbox(name, a, b):
    try:
        expected = flatten_value(OPERATIONS[name](a, b))
    except ValueError:
        with pytest.raises(ValueError):
            evaluate_symbolically(OPERATIONS[name], a, b)
    else:
        assert evaluate_symbolically(OPERATIONS[name], a, b) == pytest.approx(expected, rel=1e-12)


def test_public_names_match_hyperbox():
    def list_public_names(box_type):
        return {name for name in dir(box_type) if not name.startswith("_")}

    assert list_public_names(SymbolicBox) == list_public_names(Hyperbox)
