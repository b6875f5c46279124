"""Symbolic float64 arrays.

A plain object array would return Python scalars where numpy returns its own, as in `np.maximum(x, 0)[0]`,
and the two differ in Boolean arithmetic. So every result is converted here, and any other conversion to
numpy is rejected. Comparisons give a `SymbolicMask`, and integer results are concrete on each path.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from boxlattice.laws.symbolic.number import (
    SymbolicNumber,
    reject_concretization,
    to_number,
)
from boxlattice.laws.symbolic.numpy_dispatch import NumpyDispatchMixin, SymbolicValue, make_method
from boxlattice.laws.symbolic.paths import UnsupportedOperation


class SymbolicArray(NumpyDispatchMixin, NDArrayOperatorsMixin):
    """An immutable array of symbolic `np.float64` values."""

    def __init__(self, items: Any) -> None:
        self._items = map_items(lambda x: to_number(x).cast_to(np.float64), items)

    @property
    def shape(self) -> Any:
        return self._items.shape

    @property
    def ndim(self) -> Any:
        return self._items.ndim

    @property
    def size(self) -> Any:
        return self._items.size

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: Any) -> Any:
        return wrap_result(self._items[index])

    def __iter__(self) -> Iterator[Any]:
        return map(wrap_result, self._items)

    def __contains__(self, value: Any) -> bool:
        return bool(np.any(self == value))

    def __bool__(self) -> bool:
        return bool(self._items.astype(bool))

    def tolist(self) -> Any:
        return map_items(lambda x: x.cast_to(float), self._items).tolist()

    sum, prod, mean, cumsum = map(make_method, (np.sum, np.prod, np.mean, np.cumsum))
    max, min, argmax, argmin = map(make_method, (np.max, np.min, np.argmax, np.argmin))
    all, any, dot, clip, copy = map(make_method, (np.all, np.any, np.dot, np.clip, np.array))
    __array__ = __float__ = __int__ = __repr__ = __format__ = reject_concretization


def is_symbolic(value: object) -> bool:
    """Return whether a scalar, an array or a nested sequence contains a symbolic value."""
    if isinstance(value, tuple | list):
        return any(map(is_symbolic, value))
    return isinstance(value, SymbolicValue) and value._is_numeric


def convert_to_items(value: Any) -> Any:
    """Convert a scalar, an array or a nested sequence to an object array of `SymbolicNumber`."""
    if isinstance(value, SymbolicArray):
        return value._items
    if isinstance(value, SymbolicNumber):
        return np.fromiter([value.cast_to(np.float64)], object).reshape(())
    if is_symbolic(value):
        return np.stack([convert_to_items(part) for part in value])
    constants = np.asarray(value)
    if constants.dtype.kind not in "biu" and constants.dtype != np.float64:
        raise UnsupportedOperation(
            f"the law combines a symbolic value with an array of dtype {constants.dtype}"
        )
    # A subclass, such as a masked array, has its own arithmetic.
    if isinstance(value, np.ndarray) and type(value) is not np.ndarray:
        raise UnsupportedOperation(f"the law combines a symbolic value with a {type(value).__name__}")
    return SymbolicArray(constants.astype(float))._items


def map_items(function: Callable[..., Any], *arrays: Any) -> Any:
    """Apply `function` elementwise to the broadcast `arrays`, and return an object array."""
    items = np.broadcast(*arrays)
    rows = zip(*items.iters, strict=True)
    return np.fromiter([function(*row) for row in rows], object).reshape(items.shape)


def wrap_result(result: Any) -> Any:
    """Wrap `result` as a `SymbolicArray`, or as a scalar where numpy would return one."""
    if not isinstance(result, np.ndarray):
        return to_number(result).cast_to(np.float64)
    return SymbolicArray(result) if result.ndim else wrap_result(result[()])
