"""numpy's elementwise functions on single symbolic values, shared by arrays of known and unknown length."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
import z3

from boxlattice.laws.symbolic.logic import Condition, make_conjunction, make_disjunction, negate_condition
from boxlattice.laws.symbolic.number import SymbolicNumber, compute_maximum, compute_minimum

FLOAT_UFUNCS: dict[Any, Callable[..., Any]] = {
    np.add: operator.add,
    np.subtract: operator.sub,
    np.multiply: operator.mul,
    np.divide: operator.truediv,
    np.power: operator.pow,
    np.negative: operator.neg,
    np.positive: operator.pos,
    np.absolute: abs,
    np.square: lambda x: x**2,
    np.maximum: compute_maximum,
    np.minimum: compute_minimum,
}
#: Functions from numbers to a condition.
COMPARISON_UFUNCS: dict[Any, Callable[..., Condition]] = {
    np.less: lambda x, y: negate_condition(y.is_at_most(x)),
    np.less_equal: SymbolicNumber.is_at_most,
    np.greater: lambda x, y: negate_condition(x.is_at_most(y)),
    np.greater_equal: lambda x, y: y.is_at_most(x),
    np.equal: SymbolicNumber.equals,
    np.not_equal: lambda x, y: negate_condition(x.equals(y)),
    np.isinf: lambda x: x.is_infinite,
    np.isfinite: lambda x: negate_condition(x.is_infinite),
}
#: Functions from conditions to a condition.
LOGICAL_UFUNCS: dict[Any, Callable[..., Condition]] = {
    **dict.fromkeys((np.logical_and, np.bitwise_and), make_conjunction),
    **dict.fromkeys((np.logical_or, np.bitwise_or), make_disjunction),
    **dict.fromkeys((np.logical_not, np.invert), negate_condition),
    **dict.fromkeys((np.logical_xor, np.bitwise_xor, np.not_equal), z3.Xor),
    np.equal: operator.eq,
}
