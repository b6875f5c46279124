"""A vectorized test of whether any element of a fixed collection lies below a query."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from boxlattice.algebra import Bools, Hyperbox
from boxlattice.lattices.order import is_below
from boxlattice.lattices.product import Product

#: The number of masks that are cached for each set-valued component.
MASK_CACHE_SIZE = 1024


class ContainmentIndex:
    """Index elements of one shape: boxes and frozensets by masks, and other components by a linear scan."""

    def __init__(self, elements: Sequence[Any]) -> None:
        self._size = len(elements)
        self._columns = list(zip(*map(_flatten_components, elements), strict=True))
        self._mask_functions = list(map(_create_mask_function, self._columns))

    def has_element_below(self, query: Any) -> bool:
        """Return whether `element <= query` for any indexed element."""
        if not self._size:
            return False
        mask, scanned = np.ones(self._size, bool), []
        components = _flatten_components(query)
        for column, compute_mask, component in zip(
            self._columns, self._mask_functions, components, strict=True
        ):
            if compute_mask is None:
                scanned.append((column, component))
            else:
                mask &= compute_mask(component)
        if not scanned:
            return bool(np.count_nonzero(mask))
        rows = np.flatnonzero(mask).tolist()
        return any(all(is_below(column[row], component) for column, component in scanned) for row in rows)


def _flatten_components(element: Any) -> list[Any]:
    if type(element) is not Product:
        return [element]
    return [leaf for component in element.components.values() for leaf in _flatten_components(component)]


def _create_mask_function(column: Sequence[Any]) -> Callable[[Any], Bools] | None:
    types = set(map(type, column))
    if types == {Hyperbox}:
        bounds = np.array([np.concatenate([-box.lower, box.upper]) for box in column]).T.copy()
        return lambda box: np.logical_and.reduce(bounds <= np.concatenate([-box.lower, box.upper])[:, None])
    if types == {frozenset}:
        codes_by_set: dict[Any, int] = {}
        codes = np.array([codes_by_set.setdefault(items, len(codes_by_set)) for items in column])
        return lru_cache(MASK_CACHE_SIZE)(lambda query: np.array([s <= query for s in codes_by_set])[codes])
    return None
