"""A certified radius for the rules that predict by containment first, and otherwise by the lowest cost.

To change the prediction, a box of another class must beat every box of the predicted class. To beat one, it
must come to contain the point, or the point must leave that box and the two costs must cross. Each of these
needs a known minimum move, because each cost is Lipschitz continuous.
"""

from typing import NamedTuple

import numpy as np

from boxlattice.algebra import Bools, Floats, Hyperbox, Indices, compute_axis_excess
from boxlattice.decisions.base import Perturbation
from boxlattice.decisions.metrics import Metric

#: Any box of the predicted class gives a valid bound, so only those of lowest cost are tried.
_MAX_SAME_CLASS_BOX_COUNT = 8
#: Costs that differ by one part in 10**9 are tied; this tolerance covers that and rounding.
TOLERANCE = 1e-8


class BoxCosts(NamedTuple):
    """The cost of each box at one point."""

    metric: Metric
    #: The granule indices in order of precedence.
    ranking: Indices
    #: Each cost changes by at most its slope times the weighted L1 norm of a move.
    costs: Floats
    slopes: Floats
    #: The class weights, as terms added to the costs.
    biases: Floats
    temperature: float = 0.0
    #: Whether the biases apply to a box that contains the point too. Its cost is then
    #: `temperature * log(largest support of such a box / its support)`.
    can_overrule: bool = False


def compute_rounding_error(point: Floats, weights: Floats) -> float:
    """An upper bound on the change in a distance that rounding the coordinates can cause."""
    return float(64 * np.finfo(float).eps * np.nansum(np.abs(point) * weights))


@np.errstate(all="ignore")
def compute_margin_bound(costs: BoxCosts, perturbation: Perturbation, class_index: int) -> float:
    """A size below which no move takes the point out of the class, with every movable axis continuous."""
    granules, weights, unit_costs = costs.metric.granules, costs.metric.weights, perturbation.unit_costs
    domain = Hyperbox.universe(len(weights)) if costs.metric.domain is None else costs.metric.domain
    unfilled, point = np.clip([perturbation.point, perturbation.filled_point], domain.lower, domain.upper)
    is_active = (weights > 0) & ~np.isnan(point)
    if not (is_movable := perturbation.is_movable & is_active).any():
        return np.inf
    is_same_class, lower, upper = granules.codes == class_index, granules.boxes.lower, granules.boxes.upper
    entry_costs = np.where(is_movable, unit_costs, np.where(is_active, np.inf, 0))
    entry_sizes = compute_axis_excess(point, point, lower, upper, entry_costs).sum(1)
    if costs.metric.is_opaque:
        rate = (weights[is_movable] / unit_costs[is_movable]).max()
        # A rule may give precedence to the boxes that contain the point, whatever their distance.
        radius = np.minimum(
            _compute_cost_bound(costs, point, is_same_class) / rate, entry_sizes[~is_same_class].min()
        )
        return float(radius) if radius > 0 and not costs.can_overrule else 0.0
    order = np.lexsort((costs.costs[is_same_class], entry_sizes[is_same_class] > 0))
    same_class = np.flatnonzero(is_same_class)[order[:_MAX_SAME_CLASS_BOX_COUNT]]
    # A clipped point cannot cross a face that lies on the domain's boundary.
    below = np.where(lower[same_class] > domain.lower, point - lower[same_class], np.inf)
    above = np.where(upper[same_class] < domain.upper, upper[same_class] - point, np.inf)
    depths = (np.minimum(below, above) * unit_costs).min(1, where=is_movable, initial=np.inf)
    bounds = PairwiseMarginBounds(
        costs,
        other_class_indices=np.flatnonzero(~is_same_class)[:, None],
        same_class_indices=same_class,
        entry_sizes=entry_sizes,
        unfilled_entry_sizes=compute_axis_excess(unfilled, unfilled, lower, upper, entry_costs).sum(1),
        exit_sizes=np.where(entry_sizes[same_class] > 0, 0.0, np.maximum(depths, 0.0)),
        rates=costs.slopes * (weights[is_movable] / unit_costs[is_movable]).max(),
        rounding_error=compute_rounding_error(point, weights),
    )
    radius = bounds.compute_min_moves().max(1).min()
    return float(radius) if radius > 0 and np.isfinite(costs.costs).all() else 0.0


def _compute_cost_bound(costs: BoxCosts, point: Floats, is_same_class: Bools) -> float:
    """The weighted move within which no box of another class reaches distance 0 or the lowest cost."""
    metric, is_other = costs.metric, ~is_same_class
    totals, error = costs.costs + costs.biases, compute_rounding_error(point, metric.weights)
    tolerances = TOLERANCE * (np.abs(costs.costs) + np.abs(costs.biases) + costs.temperature)
    same = np.flatnonzero(is_same_class)[np.argsort(totals[is_same_class])[:_MAX_SAME_CLASS_BOX_COUNT], None]
    margins = (totals - tolerances)[is_other] - (totals + tolerances)[same]
    to_crossing = (margins / (costs.slopes[is_other] + costs.slopes[same])).min(1).max()
    to_zero = (np.abs(metric.compute_point_distances(point)) / metric.compute_slopes(point))[is_other].min()
    return float(np.minimum(to_crossing, to_zero) - error)


class PairwiseMarginBounds(NamedTuple):
    """Lower bounds on the move with which each box of another class (rows) beats each of the same (columns)."""

    box_costs: BoxCosts
    other_class_indices: Indices
    same_class_indices: Indices
    #: The smallest move into each box.
    entry_sizes: Floats
    #: The same, if missing values add no distance.
    unfilled_entry_sizes: Floats
    #: The smallest move out of each box in `same_class_indices`.
    exit_sizes: Floats
    #: The maximum change in each box's cost per unit of move.
    rates: Floats
    rounding_error: float

    def compute_min_moves(self) -> Floats:
        inside = self._compute_moves_inside()
        return np.where(
            inside < self.exit_sizes, inside, np.maximum(self.exit_sizes, self._compute_moves_outside())
        )

    def _compute_bias_margins(self) -> Floats:
        """The same-class box's advantage from class weights, less the tie tolerance."""
        other, same, biases = self.other_class_indices, self.same_class_indices, self.box_costs.biases
        magnitudes = np.abs(biases) + self.box_costs.costs + self.box_costs.temperature
        tolerances = TOLERANCE * (magnitudes[other] + magnitudes[same]) + self.rounding_error
        return biases[other] - biases[same] - tolerances

    def _compute_moves_inside(self) -> Floats:
        """The moves that win while the same-class box still contains the point."""
        other, same, costs = self.other_class_indices, self.same_class_indices, self.box_costs
        entry_sizes = self.entry_sizes[other]
        if not costs.can_overrule:
            ranks = np.argsort(costs.ranking)
            return np.where(ranks[other] < ranks[same], entry_sizes, np.inf)
        log_support = costs.temperature * np.log(np.maximum(costs.metric.granules.support, 1e-300))
        margins = self._compute_bias_margins() + log_support[same]
        by_containment = np.where(margins <= log_support[other], entry_sizes, np.inf)
        # A box that does not contain the point gains from any box of larger support that comes to contain it.
        max_log_support = np.where(entry_sizes <= self.exit_sizes, log_support[other], -np.inf).max(0)
        margins = margins - np.maximum(max_log_support, log_support[same])
        by_weight = (costs.costs[other] + margins) / self.rates[other]
        return np.minimum(by_containment, np.where(margins <= 0, by_weight, np.inf))

    def _compute_moves_outside(self) -> Floats:
        """The moves that win where the same-class box does not contain the point."""
        other, same, costs = self.other_class_indices, self.same_class_indices, self.box_costs.costs
        margins = self._compute_bias_margins() - costs[same]
        by_cost = (margins + costs[other]) / (self.rates[other] + self.rates[same])
        if not self.box_costs.can_overrule:
            return np.minimum(self.unfilled_entry_sizes[other], by_cost)
        by_containment = np.maximum(self.entry_sizes[other], margins / self.rates[same])
        return np.minimum(np.minimum(by_containment, by_cost), self._compute_move_to_overlap())

    def _compute_move_to_overlap(self) -> float:
        """The move into both a same-class box and another class's earlier box, which lowers the class's odds."""
        ranking = self.box_costs.ranking
        is_other, entry_sizes = np.isin(ranking, self.other_class_indices), self.entry_sizes[ranking]
        into_earlier = np.minimum.accumulate(np.where(is_other, entry_sizes, np.inf))
        return float(np.maximum(entry_sizes, into_earlier)[~is_other].min())
