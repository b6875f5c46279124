"""Boolean arrays of known shape, which fork the path only when an operation needs their values."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from boxlattice.laws.symbolic.array import SymbolicArray, convert_to_items, is_symbolic, map_items
from boxlattice.laws.symbolic.elementwise import LOGICAL_UFUNCS
from boxlattice.laws.symbolic.logic import make_conjunction, make_disjunction
from boxlattice.laws.symbolic.number import select_number
from boxlattice.laws.symbolic.numpy_dispatch import NumpyDispatchMixin, apply_numpy_function, make_method
from boxlattice.laws.symbolic.paths import decide_condition

_REDUCTIONS: dict[Any, Callable[..., Any]] = {np.all: make_conjunction, np.any: make_disjunction}


def _delegate_method(name: str) -> Callable[..., Any]:
    return lambda self, *arguments, **options: getattr(_concretize(self), name)(*arguments, **options)


class SymbolicMask(NumpyDispatchMixin, NDArrayOperatorsMixin):
    """An array of conditions. After its first use as a concrete array, it is a proxy for that array."""

    _dispatch_priority = 1
    _is_numeric = False

    def __init__(self, conditions: Any) -> None:
        self._conditions = conditions
        self._values: Any = None

    @staticmethod
    def _apply_function(function: Any, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
        is_lazy = [isinstance(x, SymbolicMask) and x._values is None for x in arguments]
        if arguments and not options and is_lazy[0]:
            conditions = arguments[0]._conditions
            if function in _REDUCTIONS and len(arguments) == 1:
                return np.bool_(decide_condition(_REDUCTIONS[function](*conditions.flat)))
            if function in LOGICAL_UFUNCS and all(is_lazy):
                return SymbolicMask(map_items(LOGICAL_UFUNCS[function], *(x._conditions for x in arguments)))
            if function is np.where and is_symbolic(arguments[1:]):
                return SymbolicArray(
                    map_items(select_number, conditions, *map(convert_to_items, arguments[1:]))
                )
        arguments, options = _concretize(arguments), {name: _concretize(x) for name, x in options.items()}
        if is_symbolic(arguments):
            return apply_numpy_function(function, arguments, options)
        return function(*arguments, **options)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(_concretize(self), name)

    all, any = make_method(np.all), make_method(np.any)
    __array__, __bool__, __len__, __iter__, __contains__ = map(
        _delegate_method, ("__array__", "__bool__", "__len__", "__iter__", "__contains__")
    )
    __getitem__, __setitem__, __repr__, __str__, __format__ = map(
        _delegate_method, ("__getitem__", "__setitem__", "__repr__", "__str__", "__format__")
    )


def _concretize(value: Any) -> Any:
    """Replace each mask in `value` by its Boolean array on the current path."""
    if type(value) in (tuple, list):
        return type(value)(map(_concretize, value))
    if not isinstance(value, SymbolicMask):
        return value
    if value._values is None:
        value._values = map_items(decide_condition, value._conditions).astype(bool)
    return value._values
