"""Counterparts of a law's functions, boxes and modules that compute with `ExactNumber`.

The box is a copy of `Hyperbox` that runs the same formulas on arrays of objects.
"""

import inspect
import math
from collections.abc import Callable, Iterator
from functools import partial
from types import FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from boxlattice.algebra import Hyperbox, Measure, formulas, validation
from boxlattice.laws.definition import Law
from boxlattice.laws.function_copies import copy_function
from boxlattice.laws.introspection import is_library_function
from boxlattice.laws.piecewise_linear import PiecewiseLinear
from boxlattice.laws.rounding.exact_number import FUNCTIONS, apply_function, get_rounded, to_exact

_REDUCTIONS: dict[str, Any] = {"sum": sum, "max": max, "min": min}
_convert_items, _round_items = np.frompyfunc(to_exact, 1, 1), np.frompyfunc(get_rounded, 1, 1)


def _convert_array(values: Any, *_: object) -> Any:
    return _convert_items(np.asarray(values, object))


def _convert_box(box: Hyperbox) -> Any:
    return ExactBox(box.lower, box.upper)


def convert_value(value: Any, copies: dict[FunctionType, FunctionType]) -> Any:
    """Return the exact counterpart of a value that a law references, or `value`; `copies` is a cache."""
    convert = partial(convert_value, copies=copies)
    if type(value) is Hyperbox:
        return _convert_box(value)
    if value is Hyperbox:
        return ExactBox
    if isinstance(value, ModuleType):
        return _ModuleProxy(value, convert) if value in (np, np.linalg, math, formulas, validation) else value
    if isinstance(value, Measure):
        return partial(_evaluate_measure, convert(value.function), value)
    if isinstance(value, Law):
        return convert(value.function)
    if type(value) is partial:
        return partial(convert(value.func), *map(convert, value.args), **value.keywords)
    if isinstance(value, MethodType):
        return MethodType(convert(value.__func__), value.__self__)
    if id(value) in _REPLACEMENTS:
        return _REPLACEMENTS[id(value)]
    if isinstance(value, FunctionType):
        # The formulas are wrapped in `np.errstate`.
        function = inspect.unwrap(value) if is_library_function(value) else value
        if isinstance(function, FunctionType) and not is_library_function(function):
            copy = copy_function(function, convert, copies)
            copy.__globals__.setdefault("float", to_exact)
            return copy
    return value


def convert_argument(value: Any) -> Any:
    """Return the exact counterpart of an argument of a law; raise `TypeError` if it has none."""
    if type(value) is Hyperbox:
        return _convert_box(value)
    if type(value) in (tuple, list):
        return type(value)(map(convert_argument, value))
    if isinstance(value, PiecewiseLinear):
        return np.frompyfunc(partial(_interpolate_exactly, value), 1, 1)
    if isinstance(value, float | np.ndarray):
        return _convert_array(value)
    raise TypeError(f"{type(value).__name__} has no exact counterpart")


def _interpolate_exactly(function: PiecewiseLinear, x: Any) -> Any:
    knots, values, x = _convert_array(function.knots), _convert_array(function.values), to_exact(x)
    segment = sum(knot <= x for knot in knots)
    start, is_inside = max(segment - 1, 0), 0 < segment < len(knots)
    slope = np.diff(values)[start] / np.diff(knots)[start] if is_inside else 1
    return values[start] + (x - knots[start]) * slope


def _evaluate_measure(function: Callable[..., Any], measure: Measure, *operands: Any) -> Any:
    boxes = (x if isinstance(x, Hyperbox) else ExactBox.point(x) for x in operands)
    axes = ([SimpleNamespace(lower=x, upper=y) for x, y in zip(b.lower, b.upper, strict=True)] for b in boxes)
    terms = (function(*pair, **measure.parameters) for pair in zip(*axes, strict=True))
    return to_exact(_REDUCTIONS[measure.reduction](terms))


class _ModuleProxy:
    def __init__(self, module: ModuleType, convert: Callable[[Any], Any]) -> None:
        self._module, self._convert = module, convert

    def __getattr__(self, name: str) -> Any:
        return self._convert(getattr(self._module, name))


class ExactBox(Hyperbox):
    """A box whose corners are arrays of `ExactNumber`. `_copy_box_methods` gives it its other methods."""

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Hyperbox) and self.ndim == other.ndim and bool(formulas.is_equal(self, other))
        )


def _copy_box_methods() -> None:
    convert = partial(convert_value, copies={})
    for name, member in vars(Hyperbox).items():
        if isinstance(member, property):
            setattr(ExactBox, name, property(convert(member.fget)))
        elif isinstance(member, staticmethod):
            setattr(ExactBox, name, staticmethod(convert(member.__func__)))
        elif isinstance(member, FunctionType) and name not in vars(ExactBox):
            setattr(ExactBox, name, convert(member))


def _make_predicate(predicate: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda x: predicate(np.asarray(_round_items(x), float)[()])


def _make_nan_ignoring(select: Callable[[Any, Any], Any]) -> Any:
    def select_number(x: Any, y: Any) -> Any:
        return y if x != x else x if y != y else select(x, y)

    return np.frompyfunc(select_number, 2, 1)


def _compute_norm(x: Any, ord: int = 2) -> Any:
    return apply_function("power", np.power, np.sum(np.abs(x) ** ord), 1 / to_exact(ord))


def _list_replacements() -> Iterator[tuple[object, object]]:
    """Yield each function that cannot take an `ExactNumber`, with its counterpart."""
    for name in FUNCTIONS:
        if function := getattr(math, name, None):
            yield function, partial(apply_function, name, function)
        if ufunc := getattr(np, name, None):
            yield ufunc, np.frompyfunc(partial(apply_function, name, ufunc), ufunc.nin, 1)
    for name in ("isinf", "isfinite", "isnan"):
        yield from ((getattr(module, name), _make_predicate(getattr(module, name))) for module in (math, np))
    yield from [(np.fmax, _make_nan_ignoring(max)), (np.fmin, _make_nan_ignoring(min))]
    yield np.linalg.norm, _compute_norm
    yield from [(validation.read_point, _convert_array), (validation.read_margin, _convert_array)]
    yield validation.read_corners, lambda lower, upper, _: (_convert_array(lower), _convert_array(upper))


_REPLACEMENTS = {id(function): replacement for function, replacement in _list_replacements()}
_copy_box_methods()
