"""Feature importances, computed from the boxes alone, so that a loaded model has the same ones."""

from collections.abc import Sequence

import numpy as np

from boxlattice.algebra import Floats, Hyperbox, compute_axis_excess
from boxlattice.decisions import Decision
from boxlattice.tabular import Column, get_missing_axes, get_value_axes

#: These boxes of largest support are compared in pairs, together with the largest of each class.
_MAX_BOX_COUNT = 128
#: Simpson's rule, for the mean over a box's side: each node's position and weight.
_QUADRATURE = ((0.0, 1 / 6), (0.5, 4 / 6), (1.0, 1 / 6))


@np.errstate(all="ignore")
def compute_axis_importances(decision: Decision, hull: Hyperbox) -> Floats:
    """Each axis's share of the mean distance from a box's points to a box of another class, summed over pairs.

    A pair counts with the product of its supports. Unbounded boxes are clipped to `hull`, the training range.
    """
    ranking = decision.granules.ranking()
    largest_per_class = np.unique(decision.granules.codes[ranking], return_index=True)[1]
    granules = decision.granules[
        ranking[np.union1d(np.arange(len(ranking))[:_MAX_BOX_COUNT], largest_per_class)]
    ]
    lower, upper = (
        side.clip(hull.lower, hull.upper) for side in (granules.boxes.lower, granules.boxes.upper)
    )
    support, importances = granules.support / (granules.support.max() or 1), np.zeros(hull.ndim)
    for index, code in enumerate(granules.codes):
        is_other = granules.codes != code
        excess = np.zeros((int(is_other.sum()), hull.ndim))
        for position, weight in _QUADRATURE:
            point = ((1 - position) * lower[index] + position * upper[index]).clip(lower[index], upper[index])
            excess += weight * compute_axis_excess(
                point, point, lower[is_other], upper[is_other], decision.weights
            )
        importances += (
            support[index] * support[is_other] @ np.nan_to_num(excess / excess.sum(1, keepdims=True))
        )
    return importances


def sum_importances_by_column(axis_importances: Floats, columns: Sequence[Column]) -> Floats:
    """Sum over each column's value axes and indicator axis, and normalize to a sum of 1 unless all are 0."""
    importances = np.array([axis_importances[axes].sum() for axes in get_value_axes(columns)])
    for index, axis in get_missing_axes(columns).items():
        importances[index] += axis_importances[axis]
    return np.asarray(importances / (importances.sum() or 1))
