"""Symbolic implementations of numpy functions, registered in `numpy_dispatch.IMPLEMENTATIONS`."""

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from boxlattice.laws.symbolic.array import (
    SymbolicArray,
    convert_to_items,
    is_symbolic,
    map_items,
    wrap_result,
)
from boxlattice.laws.symbolic.elementwise import COMPARISON_UFUNCS, FLOAT_UFUNCS
from boxlattice.laws.symbolic.mask import SymbolicMask
from boxlattice.laws.symbolic.number import (
    compute_maximum,
    compute_minimum,
)
from boxlattice.laws.symbolic.numpy_dispatch import IMPLEMENTATIONS
from boxlattice.laws.symbolic.paths import UnsupportedOperation, decide_condition


def _make_ufunc(ufunc: Any) -> Callable[..., Any]:
    """Return the elementwise implementation of `ufunc`, which accepts no `out` array and no options."""

    def call(*arguments: Any, **options: Any) -> Any:
        if options or len(arguments) != ufunc.nin:
            raise UnsupportedOperation(f"numpy's {ufunc.__name__} supports only its {ufunc.nin} operands")
        arrays = map(convert_to_items, arguments)
        if ufunc in COMPARISON_UFUNCS:
            conditions = map_items(COMPARISON_UFUNCS[ufunc], *arrays)
            return SymbolicMask(conditions) if conditions.ndim else np.bool_(decide_condition(conditions[()]))
        return wrap_result(map_items(FLOAT_UFUNCS[ufunc], *arrays))

    return call


def _make_float_function(function: Callable[..., Any], array_count: int) -> Callable[..., Any]:
    """Return an implementation that calls `function` on object arrays of `array_count` operands."""

    def call(*arguments: Any, **options: Any) -> Any:
        arrays, axis = arguments[:array_count], arguments[array_count:]
        if len(axis) > (array_count == 1):
            raise UnsupportedOperation(
                f"the law passes numpy's {function.__name__} an unsupported positional argument"
            )
        return wrap_result(
            function(*(x if x is None else convert_to_items(x) for x in arrays), *axis, **options)
        )

    return call


def _make_extremum_function(function: Callable[..., Any], select: Callable[..., Any]) -> Callable[..., Any]:
    """Return a reduction that builds an if-then-else term, and forks only if it is given options."""

    def call(values: Any, *arguments: Any, **options: Any) -> Any:
        if arguments or options or not (items := convert_to_items(values)).size:
            return _make_float_function(function, 1)(values, *arguments, **options)
        return wrap_result(functools.reduce(select, items.flat))

    return call


def _clip_items(values: Any, low: Any, high: Any) -> Any:
    items = convert_to_items(values)
    for select, bound in (compute_maximum, low), (compute_minimum, high):
        items = items if bound is None else map_items(select, items, convert_to_items(bound))
    return wrap_result(items)


def _make_concatenation_function(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda arrays, axis=0: SymbolicArray(function([convert_to_items(x) for x in arrays], axis))


def _make_index_function(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, axis=None: function(convert_to_items(x), axis)


def _make_boolean_reduction(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, axis=None: function(convert_to_items(x).astype(bool), axis)


def _select_where(condition: Any, then: Any, otherwise: Any) -> Any:
    mask = convert_to_items(condition).astype(bool) if is_symbolic(condition) else condition
    if not is_symbolic((then, otherwise)):
        return np.where(mask, then, otherwise)
    return SymbolicArray(np.where(mask, convert_to_items(then), convert_to_items(otherwise)))


def _compare_arrays(left: Any, right: Any) -> bool:
    left, right = convert_to_items(left), convert_to_items(right)
    return bool(left.shape == right.shape) and all(map(operator.eq, left.flat, right.flat))


_REDUCTIONS = np.sum, np.prod, np.mean, np.ptp
_FUNCTIONS: dict[Any, Callable[..., Any]] = {
    **{f: _make_ufunc(f) for f in (*FLOAT_UFUNCS, *COMPARISON_UFUNCS)},
    **{f: _make_float_function(f, 1) for f in (*_REDUCTIONS, np.cumsum, np.sort, np.diff)},
    **{f.reduce: _make_float_function(f.reduce, 1) for f in (np.add, np.multiply, np.maximum, np.minimum)},
    **{f: _make_float_function(f, 2) for f in (np.dot, np.matmul)},
    **{f: _make_extremum_function(f, compute_maximum) for f in (np.max, np.amax)},
    **{f: _make_extremum_function(f, compute_minimum) for f in (np.min, np.amin)},
    np.clip: _clip_items,
    **{f: _make_concatenation_function(f) for f in (np.concatenate, np.stack)},
    **{f: _make_index_function(f) for f in (np.argmax, np.argmin)},
    **{f: _make_boolean_reduction(f) for f in (np.all, np.any, np.count_nonzero)},
    **dict.fromkeys((np.array, np.asarray), lambda x: SymbolicArray(convert_to_items(x))),
    np.where: _select_where,
    np.array_equal: _compare_arrays,
}
IMPLEMENTATIONS.update(_FUNCTIONS)
#: Every numpy callable that accepts symbolic values.
SUPPORTED_FUNCTIONS = frozenset(IMPLEMENTATIONS)
