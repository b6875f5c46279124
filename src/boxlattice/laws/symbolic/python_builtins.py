"""Replacements for Python's reductions, which build if-then-else terms and accept generic arrays."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from boxlattice.laws.symbolic.bytecode_check import call_user_code
from boxlattice.laws.symbolic.generic_array import GenericArray, GenericMask
from boxlattice.laws.symbolic.logic import Condition, make_if_then_else
from boxlattice.laws.symbolic.mask import SymbolicMask
from boxlattice.laws.symbolic.number import SymbolicNumber, select_number, to_number

_MAX_EXACT_INTEGER = 2**53


def _is_real_scalar(value: object) -> bool:
    if type(value) is int:
        return abs(value) <= _MAX_EXACT_INTEGER
    return type(value) in (SymbolicNumber, float, np.float64)


def _is_numpy_scalar(value: Any) -> Condition:
    return value.is_numpy_scalar if isinstance(value, SymbolicNumber) else type(value) is np.float64


def _select_extremum(is_maximum: bool, best: Any, candidate: Any) -> SymbolicNumber:
    """Return the operand that `max` or `min` selects, with its type; a tie keeps `best`."""
    x, y = to_number(best), to_number(candidate)
    keeps_best = y.is_at_most(x) if is_maximum else x.is_at_most(y)
    is_numpy = make_if_then_else(keeps_best, _is_numpy_scalar(best), _is_numpy_scalar(candidate))
    return select_number(keeps_best, x, y).cast_to_numpy_if(is_numpy)


def _make_extremum(builtin: Callable[..., Any], reduction: Callable[..., Any]) -> Callable[..., Any]:
    def compute_extremum(*arguments: Any, **options: Any) -> Any:
        if options or not arguments:
            return call_user_code(builtin, *arguments, **options)
        if len(arguments) == 1 and isinstance(arguments[0], GenericArray):
            return reduction(arguments[0])
        items = call_user_code(list, arguments[0]) if len(arguments) == 1 else arguments
        if all(map(_is_real_scalar, items)) and any(isinstance(x, SymbolicNumber) for x in items):
            return functools.reduce(functools.partial(_select_extremum, builtin is max), items)
        return call_user_code(builtin, items)

    return compute_extremum


def _make_quantifier(builtin: Callable[..., bool], reduction: Callable[..., Any]) -> Callable[..., bool]:
    def quantify(items: Any, /) -> bool:
        is_flat_mask = isinstance(items, SymbolicMask) and items._conditions.ndim == 1
        if is_flat_mask or isinstance(items, GenericArray | GenericMask):
            return bool(reduction(items))
        return bool(call_user_code(builtin, items))

    return quantify


def _compute_sum(items: Any, /, start: Any = 0) -> Any:
    if isinstance(items, GenericArray | GenericMask):
        return call_user_code(sum, [np.sum(items)], start)
    return call_user_code(sum, items, start)


SYMBOLIC_BUILTINS: dict[str, Callable[..., Any]] = {
    "max": _make_extremum(max, np.max),
    "min": _make_extremum(min, np.min),
    "all": _make_quantifier(all, np.all),
    "any": _make_quantifier(any, np.any),
    "sum": _compute_sum,
}
