"""A canonical order of granules, independent of row order, class names and units; and duplicate detection."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from boxlattice.algebra import Floats, HyperboxArray, Indices


def rank_by_support(boxes: HyperboxArray, support: Floats, codes: Indices) -> Indices:
    """Return the indices that sort by descending support, then by lower corner, upper corner and class."""
    # The last bits of a sum depend on the order of its terms, so they are rounded away.
    rounded = ((support + 0.0).view(np.int64) + 2**9 >> 10 << 10).view(np.float64)
    return _argsort_rows(np.column_stack((-rounded, boxes.lower, boxes.upper, codes)))


def _argsort_rows(table: NDArray[Any]) -> Indices:
    """Return the indices that sort the rows of a float64 `table` lexicographically."""
    # `lexsort` makes a pass per column. With an order-preserving byte encoding, one pass is enough.
    bits = table.view(np.int64)
    keys = (bits ^ (bits >> 63 | np.int64(-(2**63)))).astype(">i8", order="C")
    return np.argsort(keys.view(f"S{keys.shape[1] * 8}").ravel(), kind="stable")


def find_first_duplicates(boxes: HyperboxArray, codes: Indices) -> Indices:
    """Return, for each row, the index of the first row with the same box and class."""
    table = np.column_stack((boxes.lower, boxes.upper, codes))
    order = _argsort_rows(table)
    starts_run = np.ones(len(order), bool)
    starts_run[1:] = (table[order[1:]] != table[order[:-1]]).any(1)
    first_indices = np.empty_like(order)
    first_indices[order] = order[starts_run][np.cumsum(starts_run) - 1]
    return first_indices
