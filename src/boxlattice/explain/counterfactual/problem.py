"""The counterfactual search problem for one row: its constraint, its cost and a per-entry heuristic."""

from collections.abc import Callable
from typing import NamedTuple

import attrs
import numpy as np

from boxlattice.algebra import Bools, Floats, HyperboxArray, Indices, compute_axis_excess, ignore_overflow
from boxlattice.explain.feature_space import FeatureSpace, ignore_float_errors
from boxlattice.granules import Granules


class SearchResult(NamedTuple):
    """A counterfactual or None, and whether one `exists`; None means that the search was inconclusive."""

    row: Floats | None
    exists: bool | None


@attrs.frozen
class CounterfactualProblem:
    """The `row` to explain, the index `winner` of the granule that predicts it, and the model."""

    row: Floats
    winner: int
    granules: Granules
    weights: Floats
    space: FeatureSpace
    #: Maps points to the indices of the granules that predict them.
    find_winners: Callable[[Floats], Indices]
    #: The mask of the classes that a counterfactual may have.
    is_accepted: Bools
    #: The mask of the row entries that must not change.
    is_fixed: Bools

    @property
    def is_mutable(self) -> Bools:
        """The mask of the entries that are neither fixed nor constant in training."""
        return ~self.is_fixed & (self.space.unit_costs > 0)

    def reaches_target(self, rows: Floats) -> Bools:
        """Return the mask of the `rows` whose predicted class is accepted."""
        return self.is_accepted[self.granules.codes[self.find_winners(self.space.to_points(rows))]]

    @ignore_overflow
    def compute_costs(self, rows: Floats) -> Floats:
        """Compute the total size of the change from `row` to each of `rows`."""
        return self.space.compute_change_sizes(self.row, rows).sum(1)  # type: ignore[no-any-return, unused-ignore]

    def select_cheapest(self, rows: Floats, count: int) -> Floats:
        return rows[np.argsort(self.compute_costs(rows), kind="stable")[:count]]

    @ignore_float_errors
    def compute_gains(self, rows: Floats, target_indices: Indices) -> Floats:
        """Compute how far each changed entry moves a row from the winner's box and toward its target box."""
        before, after = self.space.to_points(self.row[None]), self.space.to_points(rows)
        winner_box, target_boxes = self.granules.boxes[[self.winner]], self.granules.boxes[target_indices]

        def compute_excess_increase(boxes: HyperboxArray) -> Floats:
            bounds = boxes.lower, boxes.upper, self.weights
            return compute_axis_excess(after, after, *bounds) - compute_axis_excess(before, before, *bounds)

        return self.space.sum_per_column(
            compute_excess_increase(winner_box) - compute_excess_increase(target_boxes)
        )
