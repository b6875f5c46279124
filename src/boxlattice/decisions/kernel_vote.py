"""The default decision rule: a box that contains the query, or else a vote of the boxes.

Where classes overlap, the nearest box is often a small one around noise. So outside all boxes, each box votes with

    support * exp(-(D(query, box) + centroid_weight * D(query, centroid)) / temperature)

That is `exp(-cost / temperature)` for the cost of `CentroidPenalized` with `penalty_scale = temperature`, and a
class's total is a soft minimum of its boxes' costs. A soft minimum changes no faster than its terms, so the
certified radius is that of `NearestBox`.
"""

from __future__ import annotations

from functools import cached_property
from typing import Any, ClassVar

import attrs
import numpy as np

from boxlattice._parallel import run_in_blocks
from boxlattice._validation import validate_nonnegative
from boxlattice.algebra import Corners, Floats, Indices
from boxlattice.decisions.axis_relevance import estimate_relevance
from boxlattice.decisions.base import Decision, DecisionRule, StateField
from boxlattice.decisions.calibration import estimate_temperature
from boxlattice.decisions.centroid_penalized import CentroidPenalizedDecision
from boxlattice.decisions.centroids import fit_centroids
from boxlattice.decisions.metrics import DistanceLike, Metric, create_metric
from boxlattice.decisions.nearest_box import MIN_LOG_ODDS, ClassWinners
from boxlattice.decisions.nearest_search import Neighbors, Search, compute_block_size, select_queries
from boxlattice.decisions.sql_plans import SqlPlan, plan_kernel_vote
from boxlattice.granules import (
    Granules,
    compute_midpoints,
    compute_sample_unit,
    replace_fields,
    scale_to_range,
)
from boxlattice.scaling import clip_outliers

#: The number of boxes that always vote. Of the rest, a spatial index finds the strongest of each class.
_VOTER_COUNT = 128
#: After an incremental update the rule is fitted to at most this many samples, so that its cost is bounded.
_MAX_STREAM_SAMPLE_COUNT = 4096
#: In ranges. It limits the weight of an axis that is almost constant.
_MIN_DEVIATION = 0.05
#: A pure containing box divides the other classes' odds by this power of 1 + its support.
_SUPPORT_EXPONENT = 0.2
#: Unscaled distances can overflow, and the difference of two infinite costs is NaN.
_MAX_COST = np.finfo(float).max.item()
_MAX_TEMPERATURE = 1e300
_MAX_CLASS_WEIGHT_EXPONENT = 1e100
_MAX_BLOCK_SIZE = 512
#: With fewer boxes per sample, the faces are the class boundaries, and centroids and supports would only blur them.
_SEPARABLE_BOX_RATIO = 0.01
#: Up to this many `(query, box, axis)` terms, the vote's kernel also tests containment, so the index's is not compiled.
_MAX_SCAN_SIZE = 100_000
#: Probabilities have at least this temperature, in units of the estimated class overlap.
_OVERLAP_FACTOR = 1.0


@attrs.frozen
class KernelVote(DecisionRule):
    """Predict by a box that contains the query, or else by a vote that decays with distance.

    Among the boxes that contain the query, the choice is that of `NearestBox`. Outside all boxes, a box votes
    with ``support * exp(-(distance(query, box) + centroid_weight * distance(query, centroid)) / temperature)``.
    Class weights multiply the odds that `predict_proba` derives from the votes.
    The 128 boxes of largest support vote, and the strongest other box of each class.
    Below one box per 100 samples, `centroid_weight` and `bandwidth` are scaled by ``(100 * boxes / samples)**3``.

    With ``scale="range"``, each axis is weighted by how well it separates the classes, so that irrelevant columns
    have almost no effect. The granules' own `axis_weights`, if they have any, are used instead.

    Parameters
    ----------
    centroid_weight : float, default=0.2
        The weight of the distance to the mean of a box's training samples. Must be >= 0.
    bandwidth : float, default=0.6
        The temperature, in units of the samples' weighted standard deviation times the square root of the number
        of boxes per sample; so the vote is wider where classes overlap. Must be > 0.

    Examples
    --------
    >>> from boxlattice import HyperboxClassifier
    >>> X, y = [[0], [0.5], [1], [5]], list("aaab")
    >>> HyperboxClassifier(decision=KernelVote(0, 0.01)).fit(X, y).predict([[3.1]]).tolist()
    ['b']
    >>> HyperboxClassifier(decision=KernelVote(0, 2)).fit(X, y).predict([[3.1]]).tolist()
    ['a']
    """

    centroid_weight: float = attrs.field(default=0.2, validator=validate_nonnegative)
    bandwidth: float = attrs.field(default=0.6, validator=[validate_nonnegative, attrs.validators.gt(0)])

    @property
    def decision_type(self) -> type[Decision]:
        """The class of the fitted rule."""
        return KernelVoteDecision

    @np.errstate(all="ignore")
    def _fit_state(
        self, granules: Granules, samples: Granules, distance: DistanceLike, is_scaled: bool
    ) -> dict[str, Any]:
        granules, subsample = _subsample_stream(granules, samples)
        clipped, sample_unit = clip_outliers(subsample), compute_sample_unit(samples)
        centroids, weights, _ = fit_centroids(granules, subsample, clipped, is_scaled)
        z_scores, deviations = _standardize(clipped)
        if is_scaled and granules.axis_weights is None:
            counts = subsample.support / sample_unit
            factors = estimate_relevance(z_scores, subsample.codes, counts, granules[granules.ranking()])
            factors /= np.sqrt(np.maximum(deviations, _MIN_DEVIATION))
            # An axis can be constant in the subsample alone.
            weights = np.where(weights > 0, weights, samples.unit_weights) * (factors / factors.max())
        varies = clipped.unit_weights > 0
        spread = np.hypot.reduce(deviations[varies] * (weights[varies] / clipped.unit_weights[varies]))
        box_ratio = min(1.0, len(granules) * sample_unit / samples.support.sum())
        unit = create_metric(distance, granules, weights).estimate_unit()
        smoothing = float(min(1.0, box_ratio / _SEPARABLE_BOX_RATIO) ** 3)
        temperature = float(self.bandwidth * smoothing * np.sqrt(box_ratio) * spread * unit)
        temperature = min(temperature or 1.0, _MAX_TEMPERATURE)
        overlap = estimate_temperature(granules, clipped, weights, _OVERLAP_FACTOR)
        return {
            "weights": weights,
            "temperature": temperature,
            "centroids": centroids,
            "smoothing": smoothing,
            "penalty_scale": temperature,
            "probability_temperature": max(temperature, min(overlap * unit, _MAX_TEMPERATURE)),
        }


#: The decision rule of `HyperboxClassifier()`.
DEFAULT_DECISION = KernelVote()


def _subsample_stream(granules: Granules, samples: Granules) -> tuple[Granules, Granules]:
    """Take every n-th sample if `granules` come from an incremental update, which depends on row order anyway."""
    if granules.assignments is None or len(granules.assignments) != len(samples):
        return granules, samples
    if len(samples) <= _MAX_STREAM_SAMPLE_COUNT:
        return granules, samples
    # Jitter keeps a periodic stream from showing only one of its phases.
    stride = len(samples) / _MAX_STREAM_SAMPLE_COUNT
    jitter = np.random.default_rng(0).random(_MAX_STREAM_SAMPLE_COUNT)
    rows = ((np.arange(_MAX_STREAM_SAMPLE_COUNT) + jitter) * stride).astype(np.intp)
    return replace_fields(granules, assignments=granules.assignments[rows]), samples[rows]


def _standardize(samples: Granules) -> tuple[Floats, Floats]:
    """The z-scores of the samples' midpoints, and each axis's standard deviation in ranges."""
    points, fractions = compute_midpoints(samples.boxes), samples.support / samples.support.sum()
    offsets = scale_to_range(points, points[0], samples.unit_weights)
    offsets = offsets - fractions @ offsets
    deviations = np.sqrt(fractions @ np.square(offsets))
    return offsets / np.maximum(deviations, 1e-150), deviations


@attrs.frozen(eq=False, slots=False, kw_only=True)
class KernelVoteDecision(CentroidPenalizedDecision):
    """Outside all boxes, the deciding granule is the one with the largest vote in the predicted class."""

    #: The best `temperature` for accuracy makes the fractions of the votes overconfident.
    probability_temperature: float
    #: A factor on `centroid_weight`, at most 1. `temperature` already includes it.
    smoothing: float

    state_fields: ClassVar[dict[str, StateField]] = CentroidPenalizedDecision.state_fields | {
        "probability_temperature": StateField(is_positive=True),
        "smoothing": StateField(),
    }

    @property
    def centroid_weight(self) -> float:
        return super().centroid_weight * min(self.smoothing, 1.0)

    @property
    def _class_weight_exponent(self) -> float:
        """Class weights multiply the calibrated odds, which are flatter than the votes."""
        ratio = self.probability_temperature / self.temperature
        return min(max(ratio, 1.0), _MAX_CLASS_WEIGHT_EXPONENT) if self.has_class_weights else 1.0

    def compute_box_costs(self, point: Floats) -> Floats:
        return super()._compute_costs_and_slopes(point)[0]

    def _compute_costs_and_slopes(self, point: Floats) -> tuple[Floats, Floats]:
        """Every box has the cost of its class, shifted so that the lowest is `temperature`, the scale of a tie."""
        slopes, points = super()._compute_costs_and_slopes(point)[1], point[None]
        costs = self._compute_class_costs((points, points))[1][0, self.granules.codes]
        return costs - costs.min() + self.temperature, np.full(len(costs), slopes.max())

    def _find_containing(self, queries: Corners) -> Neighbors:
        """The first box at distance 0, or else any box and a positive distance."""
        if (
            len(self.granules) <= _VOTER_COUNT
            and len(queries[0]) * self.granules.boxes.lower.size <= _MAX_SCAN_SIZE
        ):
            return self.metric.create_matrix_search(self.ranking).find_nearest(queries)
        return self._zero_distance_search.find_nearest(queries)

    def _find_winners(self, queries: Corners) -> Indices:
        winners, distances = self._find_containing(queries)
        if len(outside := np.flatnonzero(distances)):
            by_class = self._find_class_winners(select_queries(queries, outside))
            winners[outside] = self._select_most_probable(by_class)
        return winners

    @np.errstate(over="ignore")
    def _compute_scores(self, queries: Corners) -> Floats:
        by_class = self._find_class_winners(queries)
        containing, distances = self._find_containing(queries)
        winners = np.where(distances == 0, containing, self._select_most_probable(by_class))
        is_pure = np.count_nonzero(self.class_counts[winners], axis=1) <= 1
        sample_counts = self.granules.support[winners] * (is_pure & (distances == 0)) / self.sample_unit
        predicted = np.arange(len(winners)), self.granules.codes[winners]
        log_odds = np.minimum(by_class.log_odds - by_class.log_odds[predicted][:, None], 0)
        log_odds *= np.clip(self.temperature / self.probability_temperature, 1e-300, 1)
        odds = np.exp(log_odds) / (1 + sample_counts[:, None]) ** _SUPPORT_EXPONENT
        return self._limit_odds(odds, winners)

    @np.errstate(all="ignore")
    def _find_class_winners(self, queries: Corners) -> ClassWinners:
        """The vote alone, whether or not a box contains the query."""
        indices, costs = self._compute_class_costs(queries)
        exponent = self._class_weight_exponent
        log_odds = np.maximum(
            (costs.min(1, keepdims=True) - costs) / self.temperature, MIN_LOG_ODDS * exponent
        )
        log_odds += exponent * self._log_weights
        log_odds[:, np.bincount(self.granules.codes, minlength=log_odds.shape[1]) == 0] = -np.inf
        return ClassWinners(indices, np.zeros(costs.shape, bool), log_odds)

    def _compute_class_costs(self, queries: Corners) -> tuple[Indices, Floats]:
        """For each query and class, the box with the largest vote, and the soft minimum of the voters' costs."""
        shape = len(queries[0]), len(self.granules.classes)
        indices, costs, temperature = np.zeros(shape, np.intp), np.full(shape, np.inf), self.temperature
        voters, terms = self._voters, self._voter_cost_terms
        codes, starts, counts = np.unique(self.granules.codes[voters], return_index=True, return_counts=True)

        @np.errstate(all="ignore")
        def vote_block(rows: slice) -> None:
            matrix = self._compute_voter_costs(select_queries(queries, rows), terms)
            minima = np.minimum.reduceat(matrix, starts, 1)
            matrix -= np.repeat(minima, counts, 1)
            matrix /= -temperature
            # Of the boxes that are tied up to rounding, the first has precedence.
            positions = np.where(matrix >= -1e-9, np.arange(len(voters)), len(voters))
            indices[rows, codes] = voters[np.minimum.reduceat(positions, starts, 1)]
            votes = np.exp(matrix.clip(-50, out=matrix), out=matrix)
            costs[rows, codes] = minima - temperature * np.log(np.add.reduceat(votes, starts, 1))
            lowest[rows, codes] = minima

        lowest = costs.copy()
        boxes = (terms[0][1].granules if terms else self.granules).boxes
        run_in_blocks("votes", shape[0], min(_MAX_BLOCK_SIZE, compute_block_size(boxes)), vote_block)
        with np.errstate(all="ignore"):
            for code, search in self._remainder_searches.items():
                found, found_costs = search.find_nearest(queries)
                found_costs = np.minimum(found_costs, _MAX_COST)
                is_stronger = found_costs < lowest[:, code] - 1e-9 * temperature
                indices[is_stronger, code] = found[is_stronger]
                minima, gaps = np.minimum(costs[:, code], found_costs), np.abs(costs[:, code] - found_costs)
                costs[:, code] = minima - temperature * np.log1p(np.exp(-gaps / temperature))
        return indices, costs

    def _compute_voter_costs(self, queries: Corners, terms: list[tuple[float, Metric]]) -> Floats:
        if not terms:
            return np.minimum(self.compute_cost_matrix(queries)[:, self._voters], _MAX_COST)
        matrix = terms[0][1].compute_matrix(queries) + self.support_costs[self._voters]
        for factor, metric in terms[1:]:
            matrix += factor * metric.compute_matrix(queries)
        return np.minimum(matrix, _MAX_COST, out=matrix)

    def _plan_sql(self) -> SqlPlan:
        (cost, operands), exponent = self._plan_sql_cost(), self._class_weight_exponent
        is_voter = np.isin(np.arange(len(self.granules)), self._voters).astype(float)
        constants = {"is_voter": is_voter, "log_weight": exponent * self._log_weights[self.granules.codes]}
        scalars = {"temperature": self.temperature, "min_log_odds": MIN_LOG_ODDS * exponent}
        return operands.extend(SqlPlan(plan_kernel_vote(cost), constants, scalars))

    def _describe_costs(self) -> str:
        text = "A row that meets several rules takes the first. A row outside every rule takes"
        if not self.metric.is_indexed:
            text = f"A row takes the first rule at distance 0 by {self.metric.name}, or else"
        centroid_clause = " and to the mean of its training rows" if self.rule.centroid_weight else ""
        return (
            f"{text} the class with the most votes, where a rule's vote is larger the more support it has, "
            f"and the nearer the row is to it{centroid_clause}"
        )

    @cached_property
    def _voters(self) -> Indices:
        """The boxes that always vote, by class and then by descending support."""
        largest = self.granules.ranking()[:_VOTER_COUNT]
        return largest[np.argsort(self.granules.codes[largest], kind="stable")]

    @cached_property
    def _voter_cost_terms(self) -> list[tuple[float, Metric]]:
        """`cost_terms` for `_voters` alone, or none for a user's distance, which must be given all the boxes."""
        terms = self.cost_terms if self.metric.is_indexed else []
        return [(factor, attrs.evolve(term, granules=term.granules[self._voters])) for factor, term in terms]

    @cached_property
    def _remainder_searches(self) -> dict[int, Search]:
        remainder = self.granules.ranking()[_VOTER_COUNT:]
        codes = self.granules.codes[remainder]
        return {code: self._create_cost_search(remainder[codes == code]) for code in np.unique(codes)}

    @cached_property
    def _zero_distance_search(self) -> Search:
        return self.metric.create_zero_distance_search(self.ranking)
