"""Copies of a law and its helpers in which `Hyperbox`, constant boxes and numpy accept symbolic values."""

import functools
from collections.abc import Callable
from types import FunctionType
from typing import Any

import numpy as np

from boxlattice.algebra import Hyperbox, Measure
from boxlattice.laws.function_copies import copy_function
from boxlattice.laws.introspection import is_library_function
from boxlattice.laws.symbolic.array import is_symbolic
from boxlattice.laws.symbolic.box import SymbolicBox, to_symbolic_box
from boxlattice.laws.symbolic.measure import evaluate_measure
from boxlattice.laws.symbolic.numpy_dispatch import apply_numpy_function
from boxlattice.laws.symbolic.numpy_functions import SUPPORTED_FUNCTIONS
from boxlattice.laws.symbolic.python_builtins import SYMBOLIC_BUILTINS


class _NumpyProxy:
    """Proxy for numpy or one of its functions, which does not dispatch on symbolic values in a list."""

    def __init__(self, target: Any) -> None:
        self._target = target

    def __getattr__(self, name: str) -> Any:
        return rebind_names(getattr(self._target, name))

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        if is_symbolic(arguments):
            return apply_numpy_function(self._target, arguments, options)
        return self._target(*arguments, **options)


def rebind_names(value: Any, copies: dict[FunctionType, FunctionType] | None = None) -> Any:
    """Return the symbolic counterpart of `value`, or `value`; `copies` caches the copied functions."""
    if value is Hyperbox:
        return SymbolicBox
    if type(value) is Hyperbox:
        return to_symbolic_box(value)
    if isinstance(value, FunctionType) and value in _HYPERBOX_METHODS:
        return getattr(SymbolicBox, value.__name__)
    if type(value) is Measure:
        return rebind_measure(value, copies)
    if value is np or (type(value) in _FUNCTION_TYPES and value in SUPPORTED_FUNCTIONS):
        return _NumpyProxy(value)
    if isinstance(value, FunctionType) and not is_library_function(value):
        copies = {} if copies is None else copies
        copy = copy_function(value, lambda x: rebind_names(x, copies), copies)
        copy.__globals__.update(SYMBOLIC_BUILTINS | copy.__globals__)
        return copy
    return value


def rebind_measure(
    measure: Measure, copies: dict[FunctionType, FunctionType] | None = None
) -> Callable[..., Any]:
    """Return a function of two boxes or points that computes `measure` symbolically."""
    return functools.partial(evaluate_measure, measure, rebind_names(measure.function, copies))


SymbolicBox._evaluate_measure = lambda _, measure, a, b: rebind_measure(measure)(a, b)
_FUNCTION_TYPES = frozenset(map(type, SUPPORTED_FUNCTIONS))
_HYPERBOX_METHODS = [
    value for name, value in vars(Hyperbox).items() if getattr(value, "__name__", None) == name
]
