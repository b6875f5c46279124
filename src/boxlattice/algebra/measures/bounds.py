"""Interval arithmetic on a `Program`: bounds on its value for pruning, and on its slope for certified radii.

Rounding is monotone, so bounds that use the program's own arithmetic operations hold for its rounded values.
The functions of the math library need not be monotone in the last bit, so their bounds are widened.
The bounds are valid only if those of every step are finite; an operation without a rule gives NaN.
"""

from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np

from boxlattice.algebra.formulas import Corners, Floats
from boxlattice.algebra.measures.expression import (
    Program,
    Value,
    apply_operation,
    build_program,
    create_inputs,
    evaluate_program,
)
from boxlattice.algebra.measures.tracing import Interval

_LIBRARY_TOLERANCE = 1e-14
_ROUNDING_TOLERANCE = 4 * float(np.finfo(float).eps)
# An interval whose ends are the same object is an exact value, so these two NaNs are distinct.
_UNKNOWN = Interval(float("nan"), float("nan"))
_ZERO, _ONE = Interval(0.0, 0.0), Interval(1.0, 1.0)
#: For each increasing function, an upper bound on its derivative over an interval.
_INCREASING_FUNCTIONS: dict[str, Callable[[Interval], Value]] = {
    "sqrt": lambda x: 0.5 / np.sqrt(x.lower),
    "log1p": lambda x: np.divide(1, 1 + x.lower),
    "log2": lambda x: np.divide(1 / np.log(2), x.lower),
    "erf": lambda _: 2 / np.sqrt(np.pi),
    **dict.fromkeys(("log", "log10"), lambda x: np.divide(1, x.lower)),
    **dict.fromkeys(("exp", "expm1"), lambda x: np.exp(x.upper)),
    **dict.fromkeys(("tanh", "arctan", "arcsinh"), lambda _: 1.0),
}


def _compute_hull(*values: Value) -> Interval:
    return Interval(reduce(np.minimum, values), reduce(np.maximum, values))


def _join(x: Interval, y: Interval) -> Interval:
    return Interval(np.minimum(x.lower, y.lower), np.maximum(x.upper, y.upper))


def _add(x: Interval, y: Interval) -> Interval:
    return Interval(x.lower + y.lower, x.upper + y.upper)


def _subtract(x: Interval, y: Interval) -> Interval:
    return Interval(x.lower - y.upper, x.upper - y.lower)


def _bound_by_corners(name: str, x: Interval, y: Interval) -> Interval:
    """Bound an operation that is monotone in each operand."""
    if name != "power" and isinstance(y.lower, float) and y.lower is y.upper:
        ends = [apply_operation(name, end, y.lower) for end in x]
        return Interval(*(ends if y.lower >= 0 else ends[::-1]))
    return _compute_hull(*(apply_operation(name, left, right) for left in x for right in y))


def _multiply(x: Interval, y: Interval) -> Interval:
    return _bound_by_corners("multiply", *((y, x) if isinstance(x.lower, float) else (x, y)))


def _select(condition: Value, x: Interval, y: Interval) -> Interval:
    if isinstance(condition, bool):
        return x if condition else y
    return Interval(np.where(condition, x.lower, y.lower), np.where(condition, x.upper, y.upper))


def _divide(x: Interval, y: Interval) -> Interval:
    return _select((y.lower > 0) | (y.upper < 0), _bound_by_corners("divide", x, y), _UNKNOWN)


def _bound_absolute(x: Interval) -> Interval:
    return Interval(np.maximum(np.maximum(x.lower, -x.upper), 0.0), np.maximum(-x.lower, x.upper))


def _widen(x: Interval) -> Interval:
    return Interval(x.lower - abs(x.lower) * _LIBRARY_TOLERANCE, x.upper + abs(x.upper) * _LIBRARY_TOLERANCE)


def _map_ends(name: str, *operands: Interval) -> Interval:
    return Interval(*(apply_operation(name, *ends) for ends in zip(*operands, strict=True)))


def _bound_where(condition: Interval, x: Interval, y: Interval) -> Interval:
    is_true, is_false = (condition.lower > 0) | (condition.upper < 0), _bound_absolute(condition).upper == 0
    return _select(is_true, x, _select(is_false, y, _join(x, y)))


def _bound_equal(x: Interval, y: Interval) -> Interval:
    is_certain = (x.lower >= y.upper) & (x.upper <= y.lower)
    return Interval(1.0 * is_certain, 1.0 * ((x.lower <= y.upper) & (y.lower <= x.upper)))


_VALUE_RULES: dict[str, Callable[..., Interval]] = {
    "add": _add,
    "subtract": _subtract,
    "multiply": _multiply,
    "divide": _divide,
    "absolute": _bound_absolute,
    "square": lambda x: _map_ends("square", _bound_absolute(x)),
    "power": lambda x, y: _select(x.lower >= 0, _widen(_bound_by_corners("power", x, y)), _UNKNOWN),
    "maximum": lambda x, y: _map_ends("maximum", x, y),
    "minimum": lambda x, y: _map_ends("minimum", x, y),
    "less": lambda x, y: _map_ends("less", Interval(x.upper, x.lower), y),
    "less_equal": lambda x, y: _map_ends("less_equal", Interval(x.upper, x.lower), y),
    "equal": _bound_equal,
    "where": _bound_where,
}


def _bound_operation(name: str, operands: list[Interval]) -> Interval:
    if all(operand.lower is operand.upper for operand in operands):
        value = apply_operation(name, *(operand.lower for operand in operands))
        return Interval(value, value)
    if name in _INCREASING_FUNCTIONS:
        return _widen(_map_ends(name, *operands))
    return _VALUE_RULES[name](*operands) if name in _VALUE_RULES else _UNKNOWN


@np.errstate(all="ignore")
def bound_steps(program: Program, inputs: Sequence[Interval]) -> list[Interval]:
    """Bound each step's value. The ends of `inputs` are arrays or expressions."""
    bounds: list[Interval] = []
    for name, *operands in program:
        if name == "input":
            bounds.append(inputs[operands[0]])
        elif name == "constant":
            bounds.append(Interval(operands[0], operands[0]))
        else:
            bounds.append(_bound_operation(name, [bounds[index] for index in operands]))
    return bounds


def build_lower_bound(program: Program) -> Program:
    """A program of `a.lower`, `a.upper`, the minimum `b.lower` and `b.upper`, and their maxima."""
    a_lower, a_upper, min_lower, min_upper, max_lower, max_upper = create_inputs(6)
    query = Interval(a_lower, a_lower), Interval(a_upper, a_upper)
    inputs = (*query, Interval(min_lower, max_lower), Interval(min_upper, max_upper))
    return build_program(bound_steps(program, inputs)[-1].lower)


def has_finite_bounds(program: Program, inputs: Sequence[Interval]) -> bool:
    """Whether no step can be infinite or NaN within `inputs`, and no sum over the axes can overflow."""
    return all(np.all(np.abs(end) < 1e300) for bound in bound_steps(program, inputs) for end in bound)


def _bound_derivative(name: str, values: list[Interval], slopes: list[Interval]) -> Interval:
    """The chain rule. Where the operation may be discontinuous, the result is NaN."""
    x, y, x_slope, y_slope = values[0], values[-1], slopes[0], slopes[-1]
    if name in _INCREASING_FUNCTIONS:
        return _multiply(Interval(0.0, _INCREASING_FUNCTIONS[name](x)), x_slope)
    match name:
        case "add" | "subtract":
            return _VALUE_RULES[name](*slopes)
        case "multiply":
            return _add(_multiply(x_slope, y), _multiply(y_slope, x))
        case "square":
            return _multiply(_add(x, x), x_slope)
        case "divide":
            return _divide(_subtract(x_slope, _multiply(_divide(x, y), y_slope)), y)
        case "absolute":
            return _join(x_slope, _subtract(_ZERO, x_slope))
        case "maximum" | "minimum":
            return _join(x_slope, y_slope)
        case "power" if y_slope is _ZERO:
            return _multiply(_multiply(y, _bound_operation(name, [x, _subtract(y, _ONE)])), x_slope)
        case "where":
            return _select(x.lower != 0, slopes[1], slopes[2])
    return _UNKNOWN


def _bound_branch_derivative(
    program: Program, operands: list[int], slopes: list[Interval], points: Interval, box: Corners
) -> Interval:
    """The derivative of a `where` on a linear inequality, if its branches meet where the inequality changes."""

    def evaluate_difference(indices: Sequence[int], point: Value) -> Value:
        left, right = (evaluate_program(program[: index + 1], (point, point, *box)) for index in indices)
        return left - right

    (name, *sides), branches = program[operands[0]], operands[1:]
    if name not in ("less", "less_equal"):
        return _UNKNOWN
    rate, slope = (
        _subtract(*(slopes[index] for index in sides)),
        _join(*(slopes[index] for index in branches)),
    )
    root = points.lower - np.divide(evaluate_difference(sides, points.lower), rate.lower)
    root_error = _ROUNDING_TOLERANCE * (abs(points.lower) + abs(root))
    max_jump = root_error * np.maximum(abs(slope.lower), abs(slope.upper))
    is_continuous = np.isinf(root) | (abs(evaluate_difference(branches, root)) <= max_jump)
    return _select((rate.lower == rate.upper) & is_continuous, slope, _UNKNOWN)


@np.errstate(all="ignore")
def bound_slopes(program: Program, points: Interval, lower: Floats, upper: Floats) -> Floats:
    """Bound the absolute derivative with respect to a point `a` within `points`; infinity if none is known."""
    values = bound_steps(program, (points, points, Interval(lower, lower), Interval(upper, upper)))
    slopes: list[Interval] = []
    for (name, *operands), value in zip(program, values, strict=True):
        if value.lower is value.upper:
            slopes.append(_ZERO)
        elif name == "input":
            slopes.append(_ONE)
        else:
            if name == "where" and slopes[operands[0]] is not _ZERO:
                slope = _bound_branch_derivative(program, operands, slopes, points, (lower, upper))
            else:
                slope = _bound_derivative(name, [values[i] for i in operands], [slopes[i] for i in operands])
            # A step may be constantly infinite, as the distance to an open bound is.
            is_bounded = np.isfinite(value.upper - value.lower) | (value.lower == value.upper)
            slopes.append(_select(is_bounded, slope, _UNKNOWN))
    magnitudes = np.broadcast_to(np.maximum(np.abs(slopes[-1].lower), np.abs(slopes[-1].upper)), lower.shape)
    return np.where(np.isnan(magnitudes), np.inf, magnitudes)
