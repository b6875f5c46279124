"""numpy's dispatch protocols for symbolic values, backed by a registry that `numpy_functions` fills."""

from collections.abc import Callable
from typing import Any

from boxlattice.laws.symbolic.paths import UnsupportedOperation

#: The symbolic implementation of each supported numpy callable.
IMPLEMENTATIONS: dict[Any, Callable[..., Any]] = {}
_REDUCTION_OPTIONS = frozenset({"axis", "keepdims", "initial"})


class SymbolicValue:
    """Base class of symbolic operands; the one with the highest priority implements a numpy call."""

    __slots__ = ()
    _dispatch_priority = 0
    #: False for a Boolean array that numpy can convert by forking the path.
    _is_numeric = True

    @staticmethod
    def _apply_function(function: Any, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
        name = function.__name__
        if function not in IMPLEMENTATIONS:
            raise UnsupportedOperation(f"numpy's {name} does not support symbolic values")
        if unsupported := options.keys() - _REDUCTION_OPTIONS:
            raise UnsupportedOperation(
                f"the law passes `{min(unsupported)}` to numpy's {name}, or modifies an array in place"
            )
        return IMPLEMENTATIONS[function](*arguments, **options)


class NumpyDispatchMixin(SymbolicValue):
    """Mixin that routes numpy's ufuncs and functions to `apply_numpy_function`."""

    __slots__ = ()

    def __array_ufunc__(self, ufunc: Any, method: str, *arguments: Any, **options: Any) -> Any:
        function = ufunc if method == "__call__" else getattr(ufunc, method)
        return apply_numpy_function(function, arguments, options)

    def __array_function__(self, function: Any, _: Any, arguments: Any, options: Any) -> Any:
        return apply_numpy_function(function, arguments, options)


def apply_numpy_function(function: Any, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """Evaluate a numpy call that has a symbolic argument, or raise `UnsupportedOperation`."""
    operands = [x for x in (*arguments, *options.values()) if isinstance(x, SymbolicValue)]
    handler = max(operands, key=lambda x: x._dispatch_priority, default=SymbolicValue)
    return handler._apply_function(function, arguments, options)


def make_method(function: Any) -> Callable[..., Any]:
    """Return an array method that calls the numpy `function`."""
    return lambda *arguments, **options: apply_numpy_function(function, arguments, options)
