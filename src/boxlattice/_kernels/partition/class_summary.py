"""The hull and total weight of each class in a node of a partition that all classes share."""

from typing import NamedTuple

import numpy as np

from boxlattice._kernels.jit import Floats, Ints, jit_inline
from boxlattice._kernels.partition.node_stack import intersects
from boxlattice._kernels.signed_bounds import fill, join

#: From this depth on, `Gini` and `MeetCorner` split at the median. Their own splits can remove only a few rows
#: each, as with periodic labels, which would take quadratic time.
MAX_GREEDY_DEPTH = 100


class ClassSummary(NamedTuple):
    """Per-class statistics of one node; only those of the classes present in it are valid."""

    hulls: Floats  # (class, bound)
    weights: Floats  # (class,)
    first_rows: Ints  # (class,): -1 between calls of `summarize_classes`.
    present: Ints  # The buffer for the codes of the classes present.


def allocate_class_summary(class_count: int, bound_count: int) -> ClassSummary:
    hulls, weights = np.empty((class_count, bound_count)), np.empty(class_count)
    return ClassSummary(hulls, weights, np.full(class_count, -1), np.empty(class_count, np.int64))


@jit_inline
def summarize_classes(
    summary: ClassSummary, bounds: Floats, codes: Ints, weights: Floats, rows: Ints, group_ids: Ints
) -> int:
    """Fill `summary` from `rows`, and group them by class in `group_ids`; return the number of classes."""
    present_count = 0
    for row in rows:
        code = codes[row]
        if summary.first_rows[code] < 0:
            summary.first_rows[code], summary.weights[code], summary.present[present_count] = row, 0.0, code
            fill(summary.hulls[code], -np.inf)
            present_count += 1
        join(bounds[row], summary.hulls[code], summary.hulls[code])
        summary.weights[code] += weights[row]
        group_ids[row] = summary.first_rows[code]
    for code in summary.present[:present_count]:
        summary.first_rows[code] = -1
    return present_count


@jit_inline
def has_intersecting_hulls(hulls: Floats, present: Ints) -> bool:
    """Return whether the hulls of any two of the `present` classes intersect."""
    for index in range(len(present)):
        for other_index in range(index):
            if intersects(hulls[present[index]], hulls[present[other_index]]):
                return True
    return False
