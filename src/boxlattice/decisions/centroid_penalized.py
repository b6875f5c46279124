"""The nearest box, with penalties for a distant centroid and a small support.

A wide box is near almost every query although its corners are empty, and a box of few samples is often noise.
So a query that no box contains goes to the box of lowest

    cost = D(query, box) + centroid_weight * D(query, centroid) + penalty_scale * log(max_support / support)

where `penalty_scale` is `support_penalty` times the samples' mean per-axis deviation from their centroids.
"""

from __future__ import annotations

from functools import cached_property
from typing import Any, ClassVar

import attrs
import numpy as np

from boxlattice._validation import validate_nonnegative
from boxlattice.algebra import Bools, Corners, Floats, Indices, ignore_overflow, wrap_box_array
from boxlattice.decisions.base import Decision, DecisionRule, StateField
from boxlattice.decisions.calibration import estimate_temperature
from boxlattice.decisions.centroids import fit_centroids
from boxlattice.decisions.metrics import DistanceLike, Metric, create_metric
from boxlattice.decisions.nearest_box import NearestBoxDecision
from boxlattice.decisions.nearest_search import (
    FallbackSearch,
    IndexedSearch,
    MatrixSearch,
    Neighbors,
    Search,
    clip_points,
    compute_block_size,
)
from boxlattice.decisions.sql_plans import SqlPlan
from boxlattice.granules import Granules
from boxlattice.scaling import clip_outliers
from boxlattice.tabular import format_value

#: The temperature in units of the estimated class overlap, chosen by Brier score. Costs exceed distances.
_OVERLAP_FACTOR = 0.8
#: Unscaled deviations can overflow, and an infinite scale would make the largest box's cost NaN.
_MAX_PENALTY_SCALE = 1e300


@attrs.frozen
class CentroidPenalized(DecisionRule):
    """Predict by a box that contains the query, or else by distance, centroid distance and support.

    Among the boxes that contain the query, the choice is that of `NearestBox`. Outside all boxes, the winner has
    the lowest ``distance(query, box) + centroid_weight * distance(query, centroid)
    + support_penalty * deviation * log(max_support / support)``, where ``deviation`` is the samples' mean
    per-axis standard deviation about their centroids.

    With ``scale="range"``, each axis is weighted by its inverse range without outliers, times a relevance between
    0.3 and 1 that grows with the fraction of its variance that lies between the boxes. The granules' own
    `axis_weights`, if they have any, are used instead.

    Parameters
    ----------
    centroid_weight : float, default=0.2
        The weight of the distance to the mean of a box's training samples. Must be >= 0.
    support_penalty : float, default=0.5
        The weight of the penalty for a small support. Must be >= 0.

    Examples
    --------
    >>> from boxlattice import HyperboxClassifier
    >>> X, y = [[0], [0.5], [1], [5]], list("aaab")
    >>> HyperboxClassifier(decision=CentroidPenalized(0, 0)).fit(X, y).predict([[3.1]]).tolist()
    ['b']
    >>> HyperboxClassifier(decision=CentroidPenalized(support_penalty=5)).fit(X, y).predict([[3.1]]).tolist()
    ['a']
    """

    centroid_weight: float = attrs.field(default=0.2, validator=validate_nonnegative)
    support_penalty: float = attrs.field(default=0.5, validator=validate_nonnegative)

    @property
    def decision_type(self) -> type[Decision]:
        """The class of the fitted rule."""
        return CentroidPenalizedDecision

    def _fit_state(
        self, granules: Granules, samples: Granules, distance: DistanceLike, is_scaled: bool
    ) -> dict[str, Any]:
        clipped_samples = clip_outliers(samples)
        centroids, weights, deviation = fit_centroids(granules, samples, clipped_samples, is_scaled)
        unit = create_metric(distance, granules, weights).estimate_unit()
        penalty_scale = self.support_penalty * min(deviation * unit, np.finfo(float).max.item())
        return {
            "weights": weights,
            "temperature": unit * estimate_temperature(granules, clipped_samples, weights, _OVERLAP_FACTOR),
            "centroids": centroids,
            "penalty_scale": min(penalty_scale, _MAX_PENALTY_SCALE),
        }


@attrs.frozen(eq=False, slots=False, kw_only=True)
class CentroidPenalizedDecision(NearestBoxDecision):
    centroids: Floats
    penalty_scale: float

    state_fields: ClassVar[dict[str, StateField]] = NearestBoxDecision.state_fields | {
        "centroids": StateField(("granule", "axis")),
        "penalty_scale": StateField(),
    }

    @property
    def centroid_weight(self) -> float:
        return float(self.rule.centroid_weight)

    @cached_property
    def cost_terms(self) -> list[tuple[float, Metric]]:
        """The cost is the sum of these metrics, each times its factor, plus `support_costs`."""
        to_centroids = self.metric.replace_boxes(wrap_box_array(self.centroids, self.centroids))
        terms = (1.0, self.metric), (self.centroid_weight, to_centroids)
        return [(factor, metric) for factor, metric in terms if factor]

    @cached_property
    def support_costs(self) -> Floats:
        log_support = np.log(np.maximum(self.granules.support, np.finfo(float).smallest_subnormal))
        return np.asarray(self.penalty_scale * (log_support.max() - log_support))

    @ignore_overflow
    def compute_cost_matrix(self, queries: Corners) -> Floats:
        terms = (factor * metric.compute_matrix(queries) for factor, metric in self.cost_terms)
        return np.asarray(sum(terms) + self.support_costs)

    def _compute_costs_and_slopes(self, point: Floats) -> tuple[Floats, Floats]:
        points = point[None]
        slopes = sum(factor * metric.compute_slopes(point) for factor, metric in self.cost_terms)
        return self.compute_cost_matrix((points, points))[0], np.asarray(slopes)

    def _create_search(self, indices: Indices) -> Search:
        return FallbackSearch(
            self.metric.create_zero_distance_search(indices), self._create_cost_search(indices)
        )

    def _create_cost_search(self, indices: Indices) -> Search:
        return (
            IndexedCostSearch(self.cost_terms, self.support_costs, indices)
            if self.metric.is_indexed
            else MatrixSearch(self.compute_cost_matrix, indices, compute_block_size(self.granules.boxes))
        )

    def _adjust_odds(self, odds: Floats, winners: Indices, is_contained: Bools) -> Floats:
        """No adjustment, since the costs already include the support."""
        return odds

    def _describe_costs(self) -> str:
        text = f"A row takes the first rule at distance 0 by {self.metric.name}, or else the nearest"
        if self.metric.is_indexed:
            text = super()._describe_costs()
        clauses = {
            "the closer the row is to the mean of its training rows": self.rule.centroid_weight,
            "the more support it has": self.rule.support_penalty,
        }
        active = ", and ".join(clause for clause, factor in clauses.items() if factor)
        return f"{text}, where a rule counts as nearer {active}" if active else text

    def _plan_sql_cost(self) -> tuple[str, SqlPlan]:
        constants, scalars = {"support_cost": self.support_costs}, {"centroid_weight": self.centroid_weight}
        cost = "distance + support_cost + $centroid_weight * centroid_distance"
        return cost, SqlPlan({}, constants, scalars, self.centroids)

    def _format_cost(self) -> str:
        return (
            f"{super()._format_cost()}"
            f" + {self.rule.centroid_weight} * {self.metric.name}(row, mean of the rule's training rows)"
            f" + {format_value(self.penalty_scale)} * ln(largest support of all rules / support)"
        )


class IndexedCostSearch:
    """Finds the lowest sum of weighted built-in distances and a constant, with the nearest-box index.

    That sum is a distance in a space with one copy of the axes per term, and one more axis for the constant.
    """

    def __init__(self, terms: list[tuple[float, Metric]], constants: Floats, indices: Indices) -> None:
        boxes, first_metric = [metric.granules.boxes for _, metric in terms], terms[0][1]
        lower = np.column_stack([*(box.lower[indices] for box in boxes), constants[indices]])
        upper = np.column_stack([*(box.upper[indices] for box in boxes), constants[indices]])
        # D is twice the L1 distance, so the constant's axis has weight 0.5.
        weights = np.concatenate([*(factor * metric.weights for factor, metric in terms), [0.5]])
        self._indices, self._domain, self._term_count = indices, first_metric.domain, len(terms)
        self._search = IndexedSearch(
            wrap_box_array(lower, upper), np.arange(len(indices)), weights, None, first_metric.distance
        )

    def find_nearest(self, queries: Corners) -> Neighbors:
        lower, upper = clip_points(queries, self._domain)
        expanded = self._expand_points(lower)
        found, costs = self._search.find_nearest(
            (expanded, expanded if lower is upper else self._expand_points(upper))
        )
        return self._indices[found], costs

    def _expand_points(self, points: Floats) -> Floats:
        return np.concatenate([points] * self._term_count + [np.zeros((len(points), 1))], 1)
