"""Arrays with one item per axis in an unknown dimension, stored as one term that mentions `AXIS`.

Only elementwise operations and reductions are supported. Anything that could reveal the length raises.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from boxlattice.laws.symbolic.abstraction import get_abstraction
from boxlattice.laws.symbolic.array import convert_to_items
from boxlattice.laws.symbolic.elementwise import COMPARISON_UFUNCS, FLOAT_UFUNCS, LOGICAL_UFUNCS
from boxlattice.laws.symbolic.logic import Condition, make_conjunction, negate_condition
from boxlattice.laws.symbolic.merging import merge_paths
from boxlattice.laws.symbolic.number import ZERO, SymbolicNumber, select_number, to_number
from boxlattice.laws.symbolic.numpy_dispatch import NumpyDispatchMixin, SymbolicValue, make_method
from boxlattice.laws.symbolic.paths import UnsupportedOperation, decide_condition


def _make_rejection(construct: str) -> Callable[..., NoReturn]:
    def reject(*_: object, **__: object) -> NoReturn:
        raise UnsupportedOperation(f"{construct} needs a fixed dimension")

    return reject


class GenericVector(SymbolicValue):
    """One item per axis. This class is a point's tuple, and its subclasses are numpy arrays."""

    _dispatch_priority = 2
    _scalar_type: type[Any] = float

    def __init__(self, item: Any) -> None:
        self._item = item

    @staticmethod
    def _apply_function(function: Any, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
        is_logical = function in LOGICAL_UFUNCS and all(map(_is_boolean, arguments))
        if options or not (is_logical or len(arguments) == _FUNCTIONS.get(function, [None])[0]):
            _make_rejection(f"numpy's {function.__name__} with these arguments")()
        if is_logical:
            return GenericMask(LOGICAL_UFUNCS[function](*map(_get_condition, arguments)))
        return _FUNCTIONS[function][1](*arguments)

    def __getitem__(self, index: Any) -> Any:
        if type(index) is not int or index not in (0, -1):
            _make_rejection("an index other than 0 or -1")()
        return get_abstraction().get_item(self._item, index).cast_to(self._scalar_type)

    __iter__ = __reversed__ = __contains__ = _make_rejection("iteration over the axes")
    __len__ = _make_rejection("`len`")
    __bool__ = _make_rejection("the truth value of a point or array")
    __eq__ = __ne__ = __hash__ = _make_rejection("comparing or hashing a point")
    __array__ = __repr__ = __format__ = _make_rejection("converting a point or array")


class _GenericNumpyArray(NumpyDispatchMixin, NDArrayOperatorsMixin, GenericVector):
    sum, mean, max, min = map(make_method, (np.sum, np.mean, np.max, np.min))
    all, any, dot, clip, copy = map(make_method, (np.all, np.any, np.dot, np.clip, np.array))


class GenericArray(_GenericNumpyArray):
    """A float64 array."""

    _scalar_type = np.float64

    def tolist(self) -> GenericVector:
        return GenericVector(self._item)


class GenericMask(_GenericNumpyArray):
    """A Boolean array."""

    __getitem__ = _make_rejection("indexing a Boolean array")


def _is_boolean(value: Any) -> bool:
    return isinstance(value, GenericMask | bool | np.bool_)


def _get_condition(value: Any) -> Condition:
    if isinstance(value, GenericMask):
        return value._item
    return bool(value) if _is_boolean(value) else negate_condition(get_axis_term(value).equals(ZERO))


def get_axis_term(value: Any) -> SymbolicNumber:
    """Return the per-axis term of a generic vector, or of a scalar that is broadcast over the axes."""
    if isinstance(value, GenericMask):
        return select_number(value._item, to_number(1), ZERO)
    if isinstance(value, GenericVector):
        return to_number(value._item)
    if (items := convert_to_items(value)).ndim:
        _make_rejection("an array of fixed length")()
    return to_number(items[()])


def _get_float_terms(*operands: Any) -> list[SymbolicNumber]:
    """Return the operands' terms; raise if numpy would use Boolean or narrow integer arithmetic."""
    if all(_is_boolean(x) or isinstance(x, np.integer | np.ndarray) for x in operands):
        _make_rejection("arithmetic on Boolean arrays")()
    return [get_axis_term(x) for x in operands]


def map_axes(function: Callable[..., Any], *operands: Any) -> GenericArray:
    """Apply the scalar `function` on each axis."""
    terms = _get_float_terms(*operands)
    return GenericArray(merge_paths(lambda: function(*terms), get_abstraction().reduce_any))


def _compute_sum(vector: Any) -> SymbolicNumber:
    total = get_abstraction().reduce_sum(get_axis_term(vector))
    if decide_condition(make_conjunction(total.is_positive_infinity, total.is_negative_infinity)):
        raise UnsupportedOperation("the law can subtract infinity from infinity")
    return total.cast_to(np.float64)


def _compute_maximum(vector: Any) -> SymbolicNumber:
    return get_abstraction().reduce_maximum(*_get_float_terms(vector)).cast_to(np.float64)


def _compute_minimum(vector: Any) -> SymbolicNumber:
    return -_compute_maximum(np.negative(GenericArray(*_get_float_terms(vector))))


def _compute_dot_product(left: Any, right: Any) -> Any:
    _require_vectors(left, right)
    return _compute_sum(map_axes(FLOAT_UFUNCS[np.multiply], left, right))


def _compare_arrays(left: Any, right: Any) -> bool:
    _require_vectors(left, right)
    return decide_condition(get_abstraction().reduce_all(get_axis_term(left).equals(get_axis_term(right))))


def _require_vectors(*operands: Any) -> None:
    if not all(isinstance(x, GenericVector) for x in operands):
        _make_rejection("an operand that is not one value per axis")()


def _clip_items(values: Any, low: Any, high: Any) -> Any:
    _require_vectors(values)
    for function, bound in (np.maximum, low), (np.minimum, high):
        values = values if bound is None else map_axes(FLOAT_UFUNCS[function], values, bound)
    return GenericArray(*_get_float_terms(values))


def _select_where(condition: Any, then: Any, otherwise: Any) -> GenericArray:
    return GenericArray(select_number(_get_condition(condition), *_get_float_terms(then, otherwise)))


def _make_arithmetic(operation: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *operands: map_axes(operation, *operands)


def _make_comparison(comparison: Callable[..., Condition]) -> Callable[..., Any]:
    return lambda *operands: GenericMask(comparison(*map(get_axis_term, operands)))


#: Each supported numpy function, with its argument count and its implementation.
_FUNCTIONS: dict[Any, Any] = {
    **{f: (f.nin, _make_arithmetic(operation)) for f, operation in FLOAT_UFUNCS.items()},
    **{f: (f.nin, _make_comparison(comparison)) for f, comparison in COMPARISON_UFUNCS.items()},
    **dict.fromkeys((np.sum, np.add.reduce), (1, _compute_sum)),
    **dict.fromkeys((np.max, np.amax, np.maximum.reduce), (1, _compute_maximum)),
    **dict.fromkeys((np.min, np.amin, np.minimum.reduce), (1, _compute_minimum)),
    **dict.fromkeys((np.dot, np.matmul), (2, _compute_dot_product)),
    **dict.fromkeys((np.array, np.asarray), (1, lambda x: GenericArray(*_get_float_terms(x)))),
    np.mean: (1, lambda x: _compute_sum(x) / get_abstraction().get_dimension()),
    np.ptp: (1, lambda x: _compute_maximum(x) - _compute_minimum(x)),
    np.all: (1, lambda x: np.bool_(decide_condition(get_abstraction().reduce_all(_get_condition(x))))),
    np.any: (1, lambda x: np.bool_(decide_condition(get_abstraction().reduce_any(_get_condition(x))))),
    np.clip: (3, _clip_items),
    np.where: (3, _select_where),
    np.array_equal: (2, _compare_arrays),
}
