"""Real numbers as rational intervals, each with the float64 value that the same operations give."""

from __future__ import annotations

import math
import operator
import sys
from collections.abc import Callable
from contextvars import ContextVar
from decimal import Context, Decimal
from fractions import Fraction
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

_CONTEXT, _RELATIVE_ERROR = Context(prec=80), Fraction(1, 2**230)
# exp has underflowed or overflowed in float64 well before this argument.
_MAX_EXP_ARGUMENT, _MAX_INTEGER_POWER = 2000, 64


class Comparison(NamedTuple):
    """A comparison with an operand that float64 does not represent exactly."""

    left: ExactNumber
    symbol: str
    right: ExactNumber
    float_result: bool
    exact_result: bool
    #: Whether a formula of `Hyperbox` made the comparison, rather than the law.
    is_internal: bool


comparison_log: ContextVar[list[Comparison]] = ContextVar("comparison_log")


def _make_arithmetic(
    operation: Callable[[Any, Any], Any], reflected: bool = False
) -> Callable[[ExactNumber, Any], Any]:
    def apply_operator(self: ExactNumber, other: Any) -> Any:
        if not isinstance(other, ExactNumber | Real | np.bool_):
            return NotImplemented
        x, y = (to_exact(other), self) if reflected else (self, to_exact(other))
        rounded = operation(np.float64(get_rounded(x)), get_rounded(y))
        if not (isinstance(x, ExactNumber) and isinstance(y, ExactNumber)):
            return to_exact(rounded)
        if operation is operator.truediv and y.low <= 0 <= y.high:
            raise ZeroDivisionError("the divisor is 0 in exact arithmetic")
        results = [operation(left, right) for left in x.list_bounds() for right in y.list_bounds()]
        return ExactNumber(min(results), max(results), rounded)

    return apply_operator


def _make_comparison(operation: Callable[[Any, Any], Any], symbol: str) -> Callable[[ExactNumber, Any], Any]:
    def compare(self: ExactNumber, other: Any) -> Any:
        if not isinstance(other, ExactNumber | Real | np.bool_):
            return NotImplemented
        if not isinstance(other := to_exact(other), ExactNumber):
            return operation(0, other)
        # Overlapping intervals count as equal, as in sqrt(2) ** 2 == 2.
        result = operation((self.low > other.high) - (self.high < other.low), 0)
        if self.is_rounded or other.is_rounded:
            is_internal = sys._getframe(1).f_globals.get("__name__", "").startswith("boxlattice.algebra")
            float_result = operation(self.rounded, other.rounded)
            comparison_log.get([]).append(Comparison(self, symbol, other, float_result, result, is_internal))
        return result

    return compare


class ExactNumber:
    """A finite real number in [low, high], whose width is 0 unless an irrational function produced it.

    It has no `__float__`, so that an unsupported function raises instead of rounding.
    """

    __slots__ = ("high", "low", "rounded")

    def __init__(self, low: Fraction, high: Fraction, rounded: float) -> None:
        self.low, self.high, self.rounded = low, high, float(rounded)

    __add__, __radd__ = _make_arithmetic(operator.add), _make_arithmetic(operator.add, True)
    __sub__, __rsub__ = _make_arithmetic(operator.sub), _make_arithmetic(operator.sub, True)
    __mul__, __rmul__ = _make_arithmetic(operator.mul), _make_arithmetic(operator.mul, True)
    __truediv__, __rtruediv__ = _make_arithmetic(operator.truediv), _make_arithmetic(operator.truediv, True)
    __lt__, __le__ = _make_comparison(operator.lt, "<"), _make_comparison(operator.le, "<=")
    __gt__, __ge__ = _make_comparison(operator.gt, ">"), _make_comparison(operator.ge, ">=")
    __eq__, __ne__ = _make_comparison(operator.eq, "=="), _make_comparison(operator.ne, "!=")

    @property
    def is_rounded(self) -> bool:
        return not (
            self.low == self.high
            and math.isfinite(self.rounded)
            and self.low.as_integer_ratio() == self.rounded.as_integer_ratio()
        )

    def list_bounds(self) -> list[Fraction]:
        return [self.low] if self.low is self.high else [self.low, self.high]

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __neg__(self) -> ExactNumber:
        bounds = [-bound for bound in self.list_bounds()]
        return ExactNumber(bounds[-1], bounds[0], -self.rounded)

    def __abs__(self) -> ExactNumber:
        if self.low < 0 < self.high:
            return ExactNumber(Fraction(), max(self.high, -self.low), abs(self.rounded))
        magnitude = self if self.low >= 0 else -self
        return ExactNumber(magnitude.low, magnitude.high, abs(self.rounded))

    def __pow__(self, exponent: Any) -> Any:
        return apply_function("power", np.power, self, exponent)

    def __rpow__(self, base: Any) -> Any:
        return apply_function("power", np.power, base, self)


def to_exact(value: Any) -> Any:
    """Convert a finite number to an `ExactNumber`; an infinity or NaN stays a float."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.item()
    if isinstance(value, ExactNumber):
        return value
    if not math.isfinite(rounded := float(value)):
        return rounded
    fraction = Fraction(value if isinstance(value, Integral | Fraction) else rounded)
    return ExactNumber(fraction, fraction, rounded)


def get_rounded(value: Any) -> Any:
    return value.rounded if isinstance(value, ExactNumber) else value


def to_decimal(x: Fraction) -> Decimal:
    return _CONTEXT.divide(x.numerator, x.denominator)


def _apply_increasing(function: Callable[[Fraction], Decimal | Fraction], x: ExactNumber) -> ExactNumber:
    """Bound an increasing `function` on `x`. `apply_function` sets the float64 value."""
    low = Fraction(function(x.low))
    high = low if x.low == x.high else Fraction(function(x.high))
    return ExactNumber(low - abs(low) * _RELATIVE_ERROR, high + abs(high) * _RELATIVE_ERROR, math.nan)


def _approximate_exp(x: Fraction) -> Fraction:
    """Compute exp, continued linearly beyond `_MAX_EXP_ARGUMENT`: still increasing, but with few digits."""
    magnitude = min(abs(x), Fraction(_MAX_EXP_ARGUMENT))
    value = Fraction(_CONTEXT.exp(to_decimal(magnitude))) * (1 + abs(x) - magnitude)
    return value if x >= 0 else 1 / value


def _compute_exp(x: ExactNumber) -> Any:
    return _apply_increasing(_approximate_exp, x)


def _compute_log(x: ExactNumber) -> Any:
    # The margin covers the rounding of an argument near 1 to a `Decimal`.
    margin = ExactNumber(-_RELATIVE_ERROR, _RELATIVE_ERROR, 0)
    return _apply_increasing(lambda bound: _CONTEXT.ln(to_decimal(bound)), x) + margin


def _compute_sqrt(x: ExactNumber) -> Any:
    non_negative = ExactNumber(max(x.low, Fraction()), x.high, x.rounded)
    return _apply_increasing(lambda bound: _CONTEXT.sqrt(to_decimal(bound)), non_negative)


def _compute_power(base: ExactNumber, exponent: ExactNumber) -> Any:
    is_integer = exponent.low == exponent.high and exponent.low.denominator == 1
    if is_integer and abs(exponent.low) <= _MAX_INTEGER_POWER:
        product = math.prod([base] * abs(int(exponent.low)), start=to_exact(1))
        return product if exponent.low >= 0 else 1 / product
    if base.low <= 0 <= base.high and exponent.low > 0:
        return base
    return _compute_exp(exponent * _compute_log(base))


#: The exact counterparts of the functions of `math` and numpy, by name.
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "exp": _compute_exp,
    "expm1": lambda x: _compute_exp(x) - 1,
    "fabs": abs,
    "hypot": lambda *sides: _compute_sqrt(sum((side * side for side in sides), to_exact(0))),
    "log": lambda x, base=None: _compute_log(x) / (1 if base is None else _compute_log(base)),
    "log10": lambda x: _compute_log(x) / _compute_log(to_exact(10)),
    "log1p": lambda x: _compute_log(1 + x),
    "log2": lambda x: _compute_log(x) / _compute_log(to_exact(2)),
    "pow": _compute_power,
    "power": _compute_power,
    "sqrt": _compute_sqrt,
    "tanh": lambda x: 1 - 2 / (_compute_exp(2 * x) + 1),
}


def apply_function(name: str, float_function: Callable[..., Any], *arguments: Any) -> Any:
    """Apply `FUNCTIONS[name]` to the exact values of `arguments`, and `float_function` to the float64 ones."""
    numbers = list(map(to_exact, arguments))
    rounded = float_function(*map(get_rounded, numbers))
    if not all(isinstance(x, ExactNumber) for x in numbers):
        return to_exact(rounded)
    result = FUNCTIONS[name](*numbers)
    return ExactNumber(result.low, result.high, rounded)
