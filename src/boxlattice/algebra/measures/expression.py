"""Expressions, which record arithmetic, and programs, which list an expression's operations in order.

Every value is a float64; a comparison gives 0 or 1.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from numbers import Real
from typing import Any, NoReturn, TypeAlias

import numpy as np

#: Each step is `("input", index)`, `("constant", value)`, or an operation and the indices of earlier steps.
Program: TypeAlias = tuple[tuple[Any, ...], ...]
#: An `Expression`, a number or an array.
Value: TypeAlias = Any

_UFUNC_NAMES = (
    *("add", "subtract", "multiply", "divide", "power", "remainder", "absolute", "square", "sqrt"),
    *("exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "floor", "ceil", "trunc"),
    *("sin", "cos", "tan", "arcsin", "arccos", "arctan", "arctan2", "hypot"),
    *("sinh", "cosh", "tanh", "arcsinh", "arccosh", "arctanh"),
)
#: The definition of each operation on arrays. `_kernels.measure_compiler` has the same ones on scalars.
OPERATIONS: dict[str, Callable[..., Any]] = {name: getattr(np, name) for name in _UFUNC_NAMES} | {
    "maximum": lambda x, y: np.where((x > y) | np.isnan(y), x, y),
    "minimum": lambda x, y: np.where((x < y) | np.isnan(y), x, y),
    "less": lambda x, y: np.less(x, y) * 1.0,
    "less_equal": lambda x, y: np.less_equal(x, y) * 1.0,
    "equal": lambda x, y: np.equal(x, y) * 1.0,
    "where": np.where,
    "erf": np.vectorize(math.erf, otypes=[float]),
}
#: Chooses the outcome of an `if` on an expression, while a function is traced.
branch_selector: ContextVar[Callable[[Expression], bool]] = ContextVar("branch_selector")


def apply_operation(name: str, *operands: Value) -> Value:
    """Record the operation if an operand is an `Expression`, and otherwise compute it."""
    if not any(isinstance(operand, Expression) for operand in operands):
        return OPERATIONS[name](*operands)
    if name in ("maximum", "minimum") and not isinstance(operands[0], Expression):
        # A constant second operand needs no NaN test, which leaves one machine instruction.
        operands = operands[::-1]
    return Expression(name, *map(to_expression, operands))


def to_expression(value: Value) -> Expression:
    if isinstance(value, Expression):
        return value
    if isinstance(value, np.ndarray | np.generic) and value.ndim == 0:
        value = value.item()
    if not isinstance(value, Real):
        raise TypeError(f"expected one real number, not {type(value).__name__}")
    return Expression("constant", float(value))


def _record_power(base: Value, exponent: Value) -> Value:
    """Small integer powers become products, which are faster and have bounds for a negative base too."""
    if not isinstance(exponent, Real) or exponent not in range(1, 17):
        return apply_operation("power", base, exponent)
    if (count := int(float(exponent))) == 1:
        return base
    square = apply_operation("square", _record_power(base, count // 2))
    return square * base if count % 2 else square


def _record_clip(value: Value, a_min: Value = None, a_max: Value = None) -> Value:
    value = value if a_min is None else apply_operation("maximum", value, a_min)
    return value if a_max is None else apply_operation("minimum", value, a_max)


def _bind_operation(name: str) -> Callable[..., Value]:
    return lambda *operands: apply_operation(name, *operands)


#: What each supported numpy function records, by its name.
FUNCTIONS: dict[str, Callable[..., Value]] = {name: _bind_operation(name) for name in OPERATIONS} | {
    "fmax": _bind_operation("maximum"),
    "fmin": _bind_operation("minimum"),
    "fabs": _bind_operation("absolute"),
    "power": _record_power,
    "clip": _record_clip,
    "negative": lambda x: apply_operation("multiply", x, -1.0),
    "greater": lambda x, y: apply_operation("less", y, x),
    "greater_equal": lambda x, y: apply_operation("less_equal", y, x),
    "not_equal": lambda x, y: 1 - apply_operation("equal", x, y),
    "logical_and": lambda x, y: apply_operation("minimum", x != 0, y != 0),
    "logical_or": lambda x, y: apply_operation("maximum", x != 0, y != 0),
    "logical_not": lambda x: x == 0,
    "sign": lambda x: (x > 0) - (x < 0),
    "isinf": lambda x: abs(x) == np.inf,
    "isfinite": lambda x: abs(x) < np.inf,
    "isnan": lambda x: 1 - apply_operation("equal", x, x),
}


def _make_operator(name: str) -> Callable[..., Any]:
    return lambda *operands: FUNCTIONS[name](*operands)


def _make_operator_pair(name: str) -> tuple[Callable[..., Any], Callable[..., Any]]:
    return _make_operator(name), lambda self, other: FUNCTIONS[name](other, self)


class Expression:
    """A number that records the operations applied to it."""

    __slots__ = ("operands", "operation")

    def __init__(self, operation: str, *operands: Any) -> None:
        self.operation, self.operands = operation, operands

    __add__, __radd__ = _make_operator_pair("add")
    __sub__, __rsub__ = _make_operator_pair("subtract")
    __mul__, __rmul__ = _make_operator_pair("multiply")
    __truediv__, __rtruediv__ = _make_operator_pair("divide")
    __mod__, __rmod__ = _make_operator_pair("remainder")
    __pow__, __rpow__ = _make_operator_pair("power")
    __and__, __rand__ = _make_operator_pair("logical_and")
    __or__, __ror__ = _make_operator_pair("logical_or")
    __lt__, __gt__ = _make_operator_pair("less")
    __le__, __ge__ = _make_operator_pair("less_equal")
    __eq__, __ne__ = _make_operator("equal"), _make_operator("not_equal")
    __neg__, __abs__ = _make_operator("negative"), _make_operator("absolute")
    __invert__ = _make_operator("logical_not")
    __hash__ = None  # type: ignore[assignment]

    def __pos__(self) -> Expression:
        return self

    def __bool__(self) -> bool:
        return branch_selector.get()(self)

    def __float__(self) -> NoReturn:
        raise TypeError("it requires a concrete Python number")

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> Value:
        name = ufunc.__name__ if method == "__call__" else f"{ufunc.__name__}.{method}"
        return _call_function(name, [to_expression(x) if np.ndim(x) else x for x in operands], options)

    def __array_function__(self, function: Any, _: Any, operands: Any, options: Any) -> Value:
        return 0 if function is np.ndim else _call_function(function.__name__, operands, options)


def _call_function(name: str, operands: Sequence[Value], options: dict[str, Any]) -> Value:
    if name not in FUNCTIONS:
        raise TypeError(f"{name} is not a supported function")
    return FUNCTIONS[name](*operands, **options)


def create_inputs(count: int) -> list[Expression]:
    return [Expression("input", index) for index in range(count)]


def build_program(result: Value) -> Program:
    """List the distinct operations on which `result` depends. The last step is the result."""
    steps: dict[tuple[Any, ...], int] = {}
    step_indices: dict[int, int] = {}

    def add_step(node: Expression) -> int:
        if id(node) not in step_indices:
            is_leaf = node.operation in ("input", "constant")
            step = (node.operation, *(node.operands if is_leaf else map(add_step, node.operands)))
            step_indices[id(node)] = steps.setdefault(step, len(steps))
        return step_indices[id(node)]

    add_step(to_expression(result))
    return tuple(steps)


@np.errstate(all="ignore")
def evaluate_program(program: Program, inputs: Sequence[Value]) -> Value:
    """Run `program` on arrays, which broadcast."""
    values: list[Value] = []
    for name, *operands in program:
        if name in OPERATIONS:
            values.append(OPERATIONS[name](*[values[index] for index in operands]))
        else:
            values.append(inputs[operands[0]] if name == "input" else operands[0])
    return values[-1]
