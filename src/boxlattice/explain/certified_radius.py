"""The certified radius: a size below which no change of a row changes its predicted class.

The decision rule bounds continuous moves of the encoded point. This module adds the discrete changes: another
category, and a value that is filled in or removed.
"""

import numpy as np

from boxlattice.algebra import Bools, Floats
from boxlattice.decisions import TOLERANCE, Decision, Perturbation
from boxlattice.explain.feature_space import FeatureSpace
from boxlattice.tabular import fill_missing_values


@np.errstate(all="ignore")
def compute_certified_radius(
    point: Floats, class_index: int, decision: Decision, space: FeatureSpace
) -> float:
    """The radius of `point`, whose class is `class_index`, in the units of `space.compute_change_sizes`."""
    if (decision.granules.codes == class_index).all():
        return np.inf
    if decision.describe_missing_bound() is not None:
        return 0.0
    is_missing, unit_costs = np.isnan(space.mask_missing(space.to_row(point))), space.unit_costs
    # Another unordered category moves two one-hot axes, and counts as one change.
    axis_costs = np.where(space.is_unordered, unit_costs / 2, unit_costs)[space.axis_owners]
    filled_point = fill_missing_values(point[None], space.columns)[0]

    def compute_bound(is_movable: Bools) -> float:
        perturbation = Perturbation(point, filled_point, axis_costs, is_movable[space.axis_owners])
        return decision.compute_radius_bound(perturbation, class_index)

    is_movable = ~is_missing & (unit_costs > 0)
    is_movable[space.indicator_indices] = False
    radius = compute_bound(is_movable & ~space.is_categorical)
    is_discrete = is_movable & space.is_categorical
    if is_discrete.any() and radius > (min_step := unit_costs[is_discrete].min()):
        radius = min(radius, max(min_step, compute_bound(is_movable)))
    # Filling or removing a value has size 1.
    return float(min(radius, 1 if (~is_movable & (unit_costs > 0)).any() else np.inf) * (1 - TOLERANCE))
