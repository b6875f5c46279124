"""The decision rules of fuzzy min-max networks and Fuzzy ARTMAP: the box of highest activation decides."""

from __future__ import annotations

import math
from abc import abstractmethod
from functools import cached_property
from typing import Any

import attrs
import numpy as np

from boxlattice._kernels.distances import TERMS_PER_CALL
from boxlattice._kernels.excess_costs import ExcessCosts, fill_cost_matrix, find_lowest_costs
from boxlattice._kernels.jit import to_read_only
from boxlattice._kernels.signed_bounds import to_blocks, to_signed_bounds
from boxlattice._kernels.simd import LANES
from boxlattice._parallel import run_in_blocks
from boxlattice._validation import validate_positive
from boxlattice.algebra import Corners, Floats, Hyperbox, Indices, ignore_overflow
from boxlattice.decisions.base import Decision, Perturbation
from boxlattice.decisions.calibration import estimate_class_overlap
from boxlattice.decisions.metrics import DistanceLike, Metric
from boxlattice.decisions.nearest_box import NearestBox, NearestBoxDecision
from boxlattice.decisions.nearest_search import Neighbors, Search, clip_points
from boxlattice.decisions.sql_plans import SqlDistance
from boxlattice.granules import Granules
from boxlattice.tabular import format_value

#: The weight of the summed excess, which only breaks ties between equal memberships.
_TIE_BREAK_WEIGHT = 1e-6
#: The temperature in units of the estimated class overlap, as in `NearestBox`.
_OVERLAP_FACTOR = 0.2


@attrs.frozen
class ActivationRule(NearestBox):
    """`NearestBox` under the rule's own metric, which measures in training ranges."""

    @abstractmethod
    def _create_metric(self, granules: Granules, weights: Floats) -> ExcessMetric: ...

    def _fit_state(
        self, granules: Granules, samples: Granules, distance: DistanceLike, is_scaled: bool
    ) -> dict[str, Any]:
        if distance != "mean" or not is_scaled:
            raise ValueError(
                f"{self!r} defines its own distance, in training ranges, so it needs the defaults "
                "distance='mean' and scale='range'"
            )
        weights = samples.unit_weights
        unit = self._create_metric(granules, weights).estimate_unit()
        overlap = estimate_class_overlap(granules, samples, weights)
        return {"weights": weights, "temperature": _OVERLAP_FACTOR * overlap * unit}


@attrs.frozen
class MaxMembership(ActivationRule):
    """Predict the class of the box of highest membership, as a general fuzzy min-max network does.

    The membership is ``1 - min(1, gamma * e)``, where `e` is the query's largest excess over the box on any axis,
    in training ranges. Equal memberships are ordered by `e`, then by the sum of the excesses, then as in
    `NearestBox`, which also defines the probabilities.

    Parameters
    ----------
    gamma : float, default=1.0
        The slope of the membership function, > 0. It scales the distance that `explain` reports.

    References
    ----------
    B. Gabrys and A. Bargiela, "General fuzzy min-max neural network for clustering and classification", IEEE
    Transactions on Neural Networks 11(3), 2000.

    Examples
    --------
    >>> from boxlattice import HyperboxClassifier
    >>> model = HyperboxClassifier(decision=MaxMembership()).fit([[0, 0], [10, 10]], ["a", "b"])
    >>> model.predict([[7, 4]]).tolist()
    ['b']
    """

    gamma: float = attrs.field(default=1.0, validator=validate_positive)

    @property
    def decision_type(self) -> type[Decision]:
        """The class of the fitted rule."""
        return ActivationDecision

    def _create_metric(self, granules: Granules, weights: Floats) -> ExcessMetric:
        return MembershipMetric(float(self.gamma), granules, weights)


@attrs.frozen
class MaxChoice(ActivationRule):
    """Predict the class of the box with the highest value of Fuzzy ARTMAP's choice function.

    That is ``(ndim - size(query | box)) / (alpha + ndim - size(box))``, where a size is the sum of the widths in
    training ranges, and a point is first clipped to the hull of the boxes. Ties go to the earlier box. The
    probabilities are those of `NearestBox`, with one minus the choice function as the distance.

    Parameters
    ----------
    alpha : float, default=0.001
        The choice parameter, > 0. A higher value favors small boxes.

    References
    ----------
    G. A. Carpenter, S. Grossberg, N. Markuzon, J. H. Reynolds and D. B. Rosen, "Fuzzy ARTMAP: a neural network
    architecture for incremental supervised learning of analog multidimensional maps", IEEE Transactions on Neural
    Networks 3(5), 1992.

    Examples
    --------
    >>> from boxlattice import HyperboxClassifier
    >>> HyperboxClassifier(decision=MaxChoice()).fit([[0], [10]], ["a", "b"]).predict([[7]]).tolist()
    ['b']
    """

    alpha: float = attrs.field(default=0.001, validator=validate_positive)

    @property
    def decision_type(self) -> type[Decision]:
        """The class of the fitted rule."""
        return ChoiceDecision

    def _create_metric(self, granules: Granules, weights: Floats) -> ExcessMetric:
        return ChoiceMetric(float(self.alpha), granules, weights, granules.boxes.hull())


@attrs.frozen(eq=False)
class ExcessMetric(Metric):
    """A metric of the form of `ExcessCosts`. Its field `distance` is the rule's parameter."""

    @abstractmethod
    def compute_coefficients(self) -> tuple[float, Floats, float]:
        """The `offset`, `sum_factors` and `max_factor` of `ExcessCosts`."""

    def create_costs(self, indices: Indices) -> ExcessCosts:
        boxes, (offset, sum_factors, max_factor) = self.granules.boxes, self.compute_coefficients()
        blocks = to_blocks(to_signed_bounds(boxes.lower, boxes.upper, indices))
        return ExcessCosts(blocks, to_read_only(self.weights), offset, sum_factors[indices], max_factor)

    def compute_matrix(self, queries: Corners) -> Floats:
        matrix = np.empty((len(queries[0]), len(self.granules)))
        bounds = to_signed_bounds(*clip_points(queries, self.domain))
        fill_cost_matrix(self.create_costs(np.arange(len(self.granules))), bounds, np.empty(LANES), matrix)
        return matrix

    def plan_sql(self) -> SqlDistance:
        offset, sum_factors, max_factor = self.compute_coefficients()
        template = "($offset + $excess) * sum_factor + $max_factor * $max_excess"
        return SqlDistance(
            template, {"sum_factor": sum_factors}, {"offset": offset, "max_factor": max_factor}
        )

    def compute_slopes(self, point: Floats) -> Floats:
        _, sum_factors, max_factor = self.compute_coefficients()
        return sum_factors + max_factor

    def estimate_unit(self) -> float:
        _, sum_factors, max_factor = self.compute_coefficients()
        return float(sum_factors.min() + max_factor / math.sqrt(len(self.weights))) / 2


@attrs.frozen(eq=False)
class MembershipMetric(ExcessMetric):
    nearest_clause = (
        ", which is the one of highest membership: the one whose largest excess in any column, in training ranges, "
        "is smallest, with the sum of the excesses as the tie-break"
    )

    @property
    def name(self) -> str:
        return "scaled_max_excess"

    def compute_coefficients(self) -> tuple[float, Floats, float]:
        tie_break = _TIE_BREAK_WEIGHT * self.distance / len(self.weights)
        return 0.0, np.full(len(self.granules), tie_break), self.distance


@attrs.frozen(eq=False)
class ChoiceMetric(ExcessMetric):
    """One minus the choice function, which is `(alpha + growth) / (alpha + ndim - size)`."""

    is_opaque = True

    @property
    def name(self) -> str:
        return "one_minus_choice"

    @ignore_overflow
    def compute_coefficients(self) -> tuple[float, Floats, float]:
        widths = np.fmin(self.granules.boxes.widths * self.weights, 1.0)
        return self.distance, 1 / (self.distance + (1 - widths).sum(1)), 0.0


@attrs.frozen
class _ExcessSearch:
    costs: ExcessCosts
    indices: Indices
    domain: Hyperbox | None

    def find_nearest(self, queries: Corners) -> Neighbors:
        bounds = to_signed_bounds(*clip_points(queries, self.domain))
        found, minima = np.empty(len(bounds), np.int64), np.empty(len(bounds))

        def search_block(block: slice) -> None:
            scratch = np.empty(LANES), np.empty(len(self.indices))
            find_lowest_costs(self.costs, bounds[block], *scratch, found[block], minima[block])

        run_in_blocks(
            "nearest boxes", len(bounds), 1 + TERMS_PER_CALL // self.costs.blocks.size, search_block
        )
        return self.indices[found], minima


@attrs.frozen(eq=False, slots=False, kw_only=True)
class ActivationDecision(NearestBoxDecision):
    rule: ActivationRule

    @cached_property
    def metric(self) -> ExcessMetric:
        return self.rule._create_metric(self.granules, self.weights)

    def _create_search(self, indices: Indices) -> Search:
        return _ExcessSearch(self.metric.create_costs(indices), indices, self.metric.domain)


@attrs.frozen(eq=False, slots=False, kw_only=True)
class ChoiceDecision(ActivationDecision):
    @cached_property
    def ranking(self) -> Indices:
        return np.arange(len(self.granules))

    def compute_radius_bound(self, perturbation: Perturbation, class_index: int) -> float:
        # The costs jump where a box comes to contain the filled point.
        return 0.0 if perturbation.has_fill_value else super().compute_radius_bound(perturbation, class_index)

    def _describe_costs(self) -> str:
        axis_count, alpha = len(self.weights), format_value(self.metric.distance)
        return (
            "A row, inside or outside every rule, takes the first rule with the highest choice function, "
            f"({axis_count} - size of the rule's box extended to the row) / ({alpha} + {axis_count} - size of the "
            "box). A size is the sum of the widths in training ranges, and the row is first clipped to the hull "
            "of the boxes. Of the rules that a row meets, the smallest has the highest value"
        )
