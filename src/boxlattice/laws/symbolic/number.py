"""Symbolic extended real numbers: a Z3 term, with conditions for positive and negative infinity."""

from __future__ import annotations

import functools
import math
import numbers
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NoReturn

import attrs
import numpy as np
import z3

from boxlattice.laws.symbolic.logic import (
    Condition,
    make_conjunction,
    make_disjunction,
    make_if_then_else,
    negate_condition,
)
from boxlattice.laws.symbolic.numpy_dispatch import NumpyDispatchMixin
from boxlattice.laws.symbolic.paths import UnsupportedOperation, decide_condition

_MAX_EXPONENT = 1000
_COMPARISONS = operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne


def reject_concretization(*_: object) -> NoReturn:
    raise UnsupportedOperation(
        "the law needs the concrete value of a variable, as float(), math, hashing and formatting do"
    )


def _make_operator(
    concrete_operator: Callable[[Any, Any], Any],
    operation: Callable[[SymbolicNumber, SymbolicNumber], Any],
    reflected: bool = False,
) -> Callable[[SymbolicNumber, Any], Any]:
    """Wrap `operation` as a method whose result type matches that of `concrete_operator`."""

    def apply_operator(self: SymbolicNumber, other: Any) -> Any:
        if not isinstance(other, SymbolicNumber | np.generic) and hasattr(other, "__array_ufunc__"):
            return NotImplemented
        if concrete_operator in _COMPARISONS:
            self = self.resolve_type()
            other = other.resolve_type() if isinstance(other, SymbolicNumber) else other
        # With a fraction on the left the result is an `np.bool_`, and Python does not reveal the side.
        if (
            isinstance(other, Fraction)
            and concrete_operator in _COMPARISONS
            and self.scalar_type is not float
        ):
            raise UnsupportedOperation("the law compares an array item with a Fraction; use a float")
        order = -1 if reflected else 1
        operand = to_number(other)
        # Python and numpy round an integer to float64, except that Python compares it exactly.
        if isinstance(other, numbers.Integral) and (
            concrete_operator not in _COMPARISONS
            or self.scalar_type is not float
            or isinstance(other, np.generic)
        ):
            operand = to_number(float(other))
        result = operation(*(self, operand)[::order])
        other_type = other.scalar_type if isinstance(other, SymbolicNumber) else type(other)
        result_type = type(concrete_operator(*(self.scalar_type(1), other_type(1))[::order]))
        if not isinstance(result, SymbolicNumber):
            return result_type(result)
        is_numpy = make_disjunction(self.numpy_condition, operand.numpy_condition)
        if is_numpy is not False and result_type is float:
            return result.cast_to_numpy_if(is_numpy)
        return result.cast_to(result_type)

    return apply_operator


def _reject_operator(*_: object) -> NoReturn:
    raise UnsupportedOperation("`//`, `%` and `divmod` do not support symbolic values")


@attrs.frozen(eq=False, repr=False)
class SymbolicNumber(NumpyDispatchMixin):
    """A real `value`, unless an infinity condition holds. Operations that can give NaN are rejected."""

    value: Any
    is_positive_infinity: Condition = False
    is_negative_infinity: Condition = False
    #: `float` or `np.float64`. Their comparisons give `bool` and `np.bool_`, whose arithmetic differs.
    scalar_type: type[Any] = float
    #: When a `float` is an `np.float64` instead: `max(0, x)` has the type of the operand that it selects.
    numpy_condition: Condition = False

    def cast_to(self, scalar_type: type[Any]) -> SymbolicNumber:
        return SymbolicNumber(self.value, self.is_positive_infinity, self.is_negative_infinity, scalar_type)

    def cast_to_numpy_if(self, condition: Condition) -> SymbolicNumber:
        if isinstance(condition, bool):
            return self.cast_to(np.float64 if condition else float)
        return attrs.evolve(self, scalar_type=float, numpy_condition=condition)

    def resolve_type(self) -> SymbolicNumber:
        """Return this number with a definite `scalar_type`, forking the path if necessary."""
        if self.numpy_condition is False:
            return self
        return self.cast_to_numpy_if(decide_condition(self.numpy_condition))

    @property
    def is_numpy_scalar(self) -> Condition:
        return issubclass(self.scalar_type, np.generic) or self.numpy_condition

    @property
    def is_infinite(self) -> Condition:
        return make_disjunction(self.is_positive_infinity, self.is_negative_infinity)

    def is_at_most(self, other: SymbolicNumber) -> Condition:
        finite = make_conjunction(
            negate_condition(self.is_positive_infinity),
            negate_condition(other.is_negative_infinity),
            self.value <= other.value,
        )
        return make_disjunction(self.is_negative_infinity, other.is_positive_infinity, finite)

    def equals(self, other: SymbolicNumber) -> Condition:
        return make_conjunction(self.is_at_most(other), other.is_at_most(self))

    def add_unchecked(self, other: SymbolicNumber) -> SymbolicNumber:
        """Add `other`; the caller guarantees that the operands are not opposite infinities."""
        return SymbolicNumber(
            self.value + other.value,
            make_disjunction(self.is_positive_infinity, other.is_positive_infinity),
            make_disjunction(self.is_negative_infinity, other.is_negative_infinity),
        )

    def compute_excess_over(self, other: SymbolicNumber) -> SymbolicNumber:
        """Return max(self - other, 0), which is 0 for equal infinities."""
        return select_number(
            self.is_at_most(other),
            ZERO,
            SymbolicNumber(
                self.value - other.value,
                make_disjunction(self.is_positive_infinity, other.is_negative_infinity),
            ),
        )

    def _add(self, other: SymbolicNumber) -> SymbolicNumber:
        total = self.add_unchecked(other)
        if decide_condition(make_conjunction(total.is_positive_infinity, total.is_negative_infinity)):
            raise UnsupportedOperation("the law can subtract infinity from infinity")
        return total

    def _multiply(self, other: SymbolicNumber) -> SymbolicNumber:
        if not decide_condition(make_disjunction(self.is_infinite, other.is_infinite)):
            return SymbolicNumber(self.value * other.value)
        if not (self and other):
            raise UnsupportedOperation("the law can multiply infinity by 0")
        return INFINITY if (self > 0) == (other > 0) else -INFINITY

    def _divide(self, other: SymbolicNumber) -> SymbolicNumber:
        if not other or decide_condition(make_conjunction(self.is_infinite, other.is_infinite)):
            raise UnsupportedOperation("the law can divide by 0, or infinity by infinity")
        return ZERO if decide_condition(other.is_infinite) else self * SymbolicNumber(1 / other.value)

    def _subtract(self, other: SymbolicNumber) -> SymbolicNumber:
        return self._add(-other)

    def _compute_power(self, exponent: SymbolicNumber) -> SymbolicNumber:
        value = z3.simplify(exponent.value)
        is_constant = exponent.is_infinite is False and z3.is_rational_value(value)
        if not is_constant or value.as_fraction() not in range(_MAX_EXPONENT + 1):
            raise UnsupportedOperation(f"an exponent must be a constant integer from 0 to {_MAX_EXPONENT}")
        count = int(value.as_fraction())
        return functools.reduce(SymbolicNumber._multiply, [self] * count) if count else to_number(1)

    def __neg__(self) -> SymbolicNumber:
        return SymbolicNumber(
            -self.value,
            self.is_negative_infinity,
            self.is_positive_infinity,
            self.scalar_type,
            self.numpy_condition,
        )

    def __pos__(self) -> SymbolicNumber:
        return self

    def __abs__(self) -> SymbolicNumber:
        return compute_maximum(self, -self).cast_to_numpy_if(self.is_numpy_scalar)

    def __bool__(self) -> bool:
        return not decide_condition(self.equals(ZERO))

    __add__, __radd__ = _make_operator(operator.add, _add), _make_operator(operator.add, _add, True)
    __sub__, __rsub__ = _make_operator(operator.sub, _subtract), _make_operator(operator.sub, _subtract, True)
    __mul__, __rmul__ = _make_operator(operator.mul, _multiply), _make_operator(operator.mul, _multiply, True)
    __pow__, __rpow__ = (
        _make_operator(operator.pow, _compute_power),
        _make_operator(operator.pow, _compute_power, True),
    )
    __truediv__ = _make_operator(operator.truediv, _divide)
    __rtruediv__ = _make_operator(operator.truediv, _divide, True)
    __le__ = _make_operator(operator.le, lambda x, y: decide_condition(x.is_at_most(y)))
    __ge__ = _make_operator(operator.ge, lambda x, y: decide_condition(y.is_at_most(x)))
    __lt__ = _make_operator(operator.lt, lambda x, y: not decide_condition(y.is_at_most(x)))
    __gt__ = _make_operator(operator.gt, lambda x, y: not decide_condition(x.is_at_most(y)))
    __eq__ = _make_operator(operator.eq, lambda x, y: decide_condition(x.equals(y)))
    __ne__ = _make_operator(operator.ne, lambda x, y: not decide_condition(x.equals(y)))
    __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = __divmod__ = __rdivmod__ = _reject_operator
    __array__ = __float__ = __int__ = __round__ = __hash__ = __repr__ = __format__ = reject_concretization


ZERO = SymbolicNumber(z3.RealVal(0))
INFINITY = SymbolicNumber(ZERO.value, is_positive_infinity=True)


def to_number(value: Any) -> SymbolicNumber:
    """Convert a constant exactly: 0.1 becomes the rational value of that float64."""
    if isinstance(value, SymbolicNumber):
        return value
    if isinstance(value, np.bool_ | np.integer):
        value = int(value)
    if not isinstance(value, numbers.Rational | float) or value != value:
        raise UnsupportedOperation(
            f"the law combines a symbolic value with a non-real {type(value).__name__}"
        )
    if abs(value) == math.inf:
        return INFINITY if value == math.inf else -INFINITY
    return SymbolicNumber(z3.RealVal(str(Fraction(value))))


def select_number(condition: Condition, then: SymbolicNumber, otherwise: SymbolicNumber) -> SymbolicNumber:
    """Return an if-then-else term, without forking the path."""
    parts = (
        (then.value, otherwise.value),
        (then.is_positive_infinity, otherwise.is_positive_infinity),
        (then.is_negative_infinity, otherwise.is_negative_infinity),
    )
    value, is_positive_infinity, is_negative_infinity = (
        make_if_then_else(condition, one, other) for one, other in parts
    )
    return SymbolicNumber(value, is_positive_infinity, is_negative_infinity)


def compute_minimum(x: SymbolicNumber, y: SymbolicNumber) -> SymbolicNumber:
    return select_number(x.is_at_most(y), x, y)


def compute_maximum(x: SymbolicNumber, y: SymbolicNumber) -> SymbolicNumber:
    return select_number(x.is_at_most(y), y, x)
