"""The division of a criterion into the conjuncts that kernels evaluate and those that Python must call."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from boxlattice._kernels.index.range_query import create_search
from boxlattice._kernels.join.bottom_up import GranularityLimit
from boxlattice._kernels.join.criterion import CompiledCriterion, Tolerance, build_weight_index
from boxlattice._kernels.simd import pack_masks
from boxlattice.granules import Granules, Label, get_sample_index, pad_tolerance
from boxlattice.strategies.joining.criteria import (
    CriterionLike,
    MaxGranularity,
    Pure,
    compute_squared_limit,
    evaluate_criterion,
    get_conjuncts,
    is_built_in,
)
from boxlattice.strategies.offer import Offer


class SplitCriterion(NamedTuple):
    """The strictest `tolerance` and `rho` of a conjunction, or `None` if it has none, and its other conjuncts."""

    tolerance: float | None
    rho: float | None
    user_criteria: tuple[CriterionLike, ...]

    def is_admitted_by_user(self, offer: Offer) -> bool:
        return all(evaluate_criterion(criterion, offer) for criterion in self.user_criteria)

    def create_limit(self, samples: Granules) -> GranularityLimit:
        if self.rho is None:
            return GranularityLimit(np.zeros(samples.boxes.ndim), np.inf)
        return GranularityLimit(samples.unit_weights.copy(), compute_squared_limit(self.rho))

    def select_obstacles(self, samples: Granules) -> Granules:
        """Return the samples of which a single one of another class rejects a join."""
        return samples if self.tolerance == 0 else samples[:0]

    def compile_classes(self, labels: list[Label], samples: Granules) -> Iterator[CompiledCriterion]:
        """Yield the kernel argument for each of `labels`."""
        obstacles, weighted = self.select_obstacles(samples), samples if self.tolerance else samples[:0]
        index, limit = get_sample_index(obstacles), self.create_limit(samples)
        weight_index = build_weight_index(weighted.boxes.lower, weighted.boxes.upper, weighted.support)
        for label in labels:
            is_own = weighted.is_of(label)[weight_index.rows]
            class_weight = weight_index.weights[is_own].sum() if len(weight_index.weights) else is_own.sum()
            masks, fraction = (
                pack_masks(~is_own, len(weight_index.blocks)),
                pad_tolerance(self.tolerance or 0),
            )
            tolerance = Tolerance(weight_index, masks, fraction, float(class_weight))
            yield CompiledCriterion(index, create_search(index, ~obstacles.is_of(label)), limit, tolerance)


def split_criterion(criterion: CriterionLike) -> SplitCriterion:
    """Separate the built-in conjuncts of `criterion` from the others. A subclass of a built-in one is a user's."""
    conjuncts = get_conjuncts(criterion)
    return SplitCriterion(
        min((part.tolerance for part in conjuncts if type(part) is Pure), default=None),
        min((part.rho for part in conjuncts if type(part) is MaxGranularity), default=None),
        tuple(part for part in conjuncts if not is_built_in(part)),
    )
