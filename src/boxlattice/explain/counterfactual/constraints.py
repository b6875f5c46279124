"""Validation of the `fixed` and `target` arguments of `explain`."""

import reprlib
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np

from boxlattice.algebra import Bools
from boxlattice.explain.feature_space import FeatureSpace


def resolve_fixed_entries(fixed: Any, space: FeatureSpace) -> Bools:
    """Return the mask of the row entries of the columns `fixed`, which are given by name or index."""
    names = [column.name for column in space.columns]
    is_single = isinstance(fixed, str) or not isinstance(fixed, Iterable)
    is_fixed = np.zeros(len(names), bool)
    for column in () if fixed is None else [fixed] if is_single else fixed:
        is_fixed[_find_column_index(column, names)] = True
    return np.concatenate((is_fixed, is_fixed[space.nullable_indices]))


def _find_column_index(column: Any, names: list[Any]) -> int:
    if not isinstance(column, bool | np.bool_):  # A mask would be read as the indices 0 and 1.
        if column in names:
            return names.index(column)
        if isinstance(column, Integral) and 0 <= int(column) < len(names):
            return int(column)
    raise ValueError(
        f"fixed contains {column!r}, which is neither a column name nor an index from 0 to {len(names) - 1}; "
        f"the columns are {reprlib.repr(names)}"
    )


def resolve_accepted_classes(target: Any, classes: list[Any], predicted_index: int) -> Bools:
    """Return the mask of the `classes` that a counterfactual may have: `target`, or any but the predicted."""
    indices = np.arange(len(classes))
    if target is None:
        return np.asarray(indices != predicted_index)
    if np.ndim(target) or target not in classes:
        raise ValueError(f"target must be one of the classes {reprlib.repr(classes)}, got {target!r}")
    return np.asarray(indices == classes.index(target))
