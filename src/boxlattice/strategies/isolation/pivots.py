"""Pivots choose where a cell is split. A pivot is any callable `(own, others) -> point`.

`own` has the cell's granules of one class, and `others` those of the other classes. On each axis,
`x >= point` selects the upper side, so an infinite coordinate leaves its axis unsplit.
"""

from collections.abc import Callable
from typing import ClassVar, TypeAlias

import attrs
import numpy as np
from numpy.typing import ArrayLike

from boxlattice._kernels.partition.class_summary import MAX_GREEDY_DEPTH
from boxlattice._kernels.partition.gini import GINI_TOLERANCE
from boxlattice.algebra import Floats, Hyperbox, ignore_overflow
from boxlattice.granules import Granules

PivotLike: TypeAlias = Callable[[Granules, Granules], ArrayLike]


@attrs.frozen
class MeetCorner:
    """Split at the corner of the two hulls' meet that lies inside the class's own hull.

    References
    ----------
    "Isolation-based hyperbox granular classification computing", steps S8 and S9.

    Examples
    --------
    >>> samples = Granules.atoms([[0], [4], [2], [6]], ["a", "a", "b", "b"])
    >>> MeetCorner()(samples[:2], samples[2:]).tolist()
    [2.0]
    """

    #: The depth from which `shared_top_down` moves the split to the median, which bounds the running time.
    max_greedy_depth: ClassVar[int] = MAX_GREEDY_DEPTH

    @ignore_overflow
    def __call__(self, own: Granules, others: Granules) -> Floats:
        hull = own.boxes.hull()
        meet = hull & others.boxes.hull()
        if not meet or meet == hull:
            return np.full(hull.ndim, -np.inf)
        if (meet.lower != hull.lower).any():
            return meet.lower
        # The next float, so that the meet's upper bound stays on the same side as the meet.
        return np.nextafter(meet.upper, np.inf)


@attrs.frozen
class Centre:
    """Split at the center of the two hulls' join, which halves every bounded axis.

    Examples
    --------
    >>> samples = Granules.atoms([[0], [4], [2], [6]], ["a", "a", "b", "b"])
    >>> Centre()(samples[:2], samples[2:]).tolist()
    [3.0]
    """

    def __call__(self, own: Granules, others: Granules) -> Floats:
        cell = own.boxes.hull() | others.boxes.hull()
        is_bounded = np.isfinite(cell.lower) & np.isfinite(cell.upper)
        center = Hyperbox(np.where(is_bounded, cell.lower, 0), np.where(is_bounded, cell.upper, 0)).center
        return np.where(is_bounded, center, -np.inf)


@attrs.frozen
class Gini:
    """Split one axis at the threshold that minimizes the Gini impurity; ties go to the first.

    It is compiled under `Isolate(disjoint=True)`.

    References
    ----------
    Breiman, Friedman, Olshen and Stone, "Classification and Regression Trees", 1984.

    Examples
    --------
    >>> samples = Granules.atoms([[0, 0], [2, 1], [1, 5], [3, 6]], ["a", "a", "b", "b"])
    >>> Gini()(samples[:2], samples[2:]).tolist()
    [-inf, 5.0]
    """

    #: The depth from which `shared_top_down` moves the split to the median, which bounds the running time.
    max_greedy_depth: ClassVar[int] = MAX_GREEDY_DEPTH

    def __call__(self, own: Granules, others: Granules) -> Floats:
        corners, class_weights = tabulate_cell(own, others)
        splits = [
            (axis, threshold, score)
            for axis, values in enumerate(corners.T)
            for threshold, score in _score_thresholds(values, class_weights)
        ]
        pivot = np.full(own.boxes.ndim, -np.inf)
        if splits:
            min_score = max(score for _, _, score in splits) - GINI_TOLERANCE
            axis, threshold, _ = next(split for split in splits if split[2] >= min_score)
            pivot[axis] = threshold
        return pivot


def tabulate_cell(own: Granules, others: Granules) -> tuple[Floats, Floats]:
    """Return the lower corners of all rows, and their one-hot `(row, class)` weights, which sum to 1."""
    codes = np.unique(np.concatenate((own.labels, others.labels)), return_inverse=True)[1]
    support = np.concatenate((own.support, others.support))
    class_weights = np.eye(codes.max() + 1)[codes] * (support / (support.sum() or 1))[:, None]
    return np.vstack((own.boxes.lower, others.boxes.lower)), class_weights


def compute_gini_purity(class_weights: Floats) -> Floats:
    """Compute `weight * (1 - Gini impurity)` of each node from its class weights, along the last axis."""
    return np.asarray((class_weights**2).sum(-1) / np.maximum(class_weights.sum(-1), GINI_TOLERANCE))


def _score_thresholds(values: Floats, class_weights: Floats) -> list[tuple[float, float]]:
    """Pair each distinct value except the minimum with the summed purity of the two sides of a split there."""
    order = np.argsort(values)
    indices = np.flatnonzero(values[order[:-1]] < values[order[1:]]) + 1
    left = np.cumsum(class_weights[order], 0)[indices - 1]
    scores = compute_gini_purity(left) + compute_gini_purity(class_weights.sum(0) - left)
    return list(zip(values[order[indices]], scores, strict=True))
