"""Overlapping boxes as an additive model: every box that contains the query adds its support to its class."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import ClassVar

import attrs
import numpy as np

from boxlattice._parallel import run_in_blocks
from boxlattice.algebra import Corners, Floats, Indices, compute_axis_excess
from boxlattice.decisions.base import Decision, Perturbation
from boxlattice.decisions.containment import ContainmentDecision, find_universal_boxes
from boxlattice.decisions.margin_bounds import TOLERANCE
from boxlattice.decisions.metrics import Metric
from boxlattice.decisions.nearest_box import ClassWinners, NearestBox
from boxlattice.decisions.nearest_search import compute_block_size, select_queries
from boxlattice.decisions.sql_plans import SqlPlan, plan_additive_vote


@attrs.frozen
class AdditiveVote(NearestBox):
    """Predict the class whose boxes around the query have the largest total support.

    It is the rule for the boxes of `Boost`, whose supports are scores. Where boxes of several classes contain the
    query, a class's odds are ``class_weight * exp(total support in samples)``. Any other query is decided as by
    `NearestBox`.

    Examples
    --------
    >>> from boxlattice import HyperboxArray, HyperboxClassifier
    >>> from boxlattice.strategies import Granules
    >>> rules = Granules(HyperboxArray([[0], [2], [4]], [[9], [6], [8]]), list("abb"), support=[3, 2, 2])
    >>> model = HyperboxClassifier(lambda granules, samples: rules, decision=AdditiveVote())
    >>> model.fit([[0], [5], [9]], list("aba")).predict([[3], [5]]).tolist()
    ['a', 'b']
    """

    needs_every_granule: ClassVar[bool] = True

    @property
    def decision_type(self) -> type[Decision]:
        """The class of the fitted rule."""
        return AdditiveVoteDecision


def sum_containing_support(metric: Metric, ranking: Indices, queries: Corners) -> tuple[Indices, Floats]:
    """For each query and class: the first box in `ranking` at distance 0, and the total support of all such boxes."""
    granules = metric.granules
    shape = len(queries[0]), len(granules.classes)
    indices, totals = np.zeros(shape, np.intp), np.zeros(shape)
    members = {code: ranking[granules.codes[ranking] == code] for code in np.unique(granules.codes)}

    def sum_block(rows: slice) -> None:
        is_inside = metric.compute_matrix(select_queries(queries, rows)) == 0
        for code, boxes in members.items():
            is_member_inside = is_inside[:, boxes]
            indices[rows, code] = boxes[is_member_inside.argmax(1)]
            totals[rows, code] = (is_member_inside * granules.support[boxes]).sum(1)

    run_in_blocks("additive votes", shape[0], compute_block_size(granules.boxes), sum_block)
    return indices, totals


@attrs.frozen(eq=False, slots=False, kw_only=True)
class AdditiveVoteDecision(ContainmentDecision):
    """The deciding granule is the first box of the predicted class that contains the query."""

    @cached_property
    def ranking(self) -> Indices:
        """By support, but an intercept is last, since it explains no query in particular."""
        ranking = self.granules.ranking()
        return ranking[np.argsort(find_universal_boxes(self.granules)[ranking], kind="stable")]

    def describe(self) -> Iterator[str]:
        yield (
            "Every rule that a row meets adds its box's support to its class, and the highest total wins, "
            "so a row can take another class than a rule that it meets."
        )
        if not self._has_intercept:
            yield f"{self._describe_fallback()}."
        if self.has_class_weights:
            yield "Class weights add their logarithms to the totals, and make a heavier class's rules count as nearer."

    @np.errstate(all="ignore")
    def compute_radius_bound(self, perturbation: Perturbation, class_index: int) -> float:
        """The smallest move that can cross the faces of enough boxes to cancel the class's lead."""
        granules, domain = self.granules, self.matching_metric.domain
        point = perturbation.filled_point
        point = point if domain is None else np.clip(point, domain.lower, domain.upper)
        lower, upper, is_active = (
            granules.boxes.lower,
            granules.boxes.upper,
            (self.weights > 0) & ~np.isnan(point),
        )
        costs = np.where(is_active, np.where(perturbation.is_movable, perturbation.unit_costs, np.inf), 0)
        entry_sizes = compute_axis_excess(point, point, lower, upper, costs).sum(1)
        depths = np.minimum(point - lower, upper - point) * costs
        exit_sizes = depths.min(1, where=is_active & perturbation.is_movable, initial=np.inf)
        is_same_class, scores = granules.codes == class_index, granules.support / self.sample_unit
        is_counted = is_same_class & (entry_sizes == 0)
        # Until it meets a box of another class, a query is decided as by `NearestBox`.
        radius = min(
            super().compute_radius_bound(perturbation, class_index), entry_sizes[~is_same_class].min()
        )
        if not is_counted.any():
            return float(radius)
        sizes = np.where(is_same_class, exit_sizes, entry_sizes)
        bound = exit_sizes[is_counted].max()
        for code in np.unique(granules.codes[~is_same_class]):
            events = np.flatnonzero(is_counted | (granules.codes == code))
            events = events[np.argsort(sizes[events])]
            lead = scores[is_counted].sum() * (1 - TOLERANCE) - TOLERANCE
            lead += self._log_weights[class_index] - self._log_weights[code]
            is_cancelled = np.cumsum(scores[events]) >= lead
            bound = min(bound, sizes[events][is_cancelled].min(initial=np.inf))
        return float(max(radius, bound))

    def _plan_sql(self) -> SqlPlan:
        scores = self.granules.support / self.sample_unit
        return plan_additive_vote(super()._plan_sql(), scores, self._log_weights[self.granules.codes])

    def _find_winners(self, queries: Corners) -> Indices:
        _, winners, uncontested = self._vote(queries)
        if len(uncontested):
            winners[uncontested] = super()._find_winners(select_queries(queries, uncontested))
        return winners

    def _compute_scores(self, queries: Corners) -> Floats:
        log_odds, winners, uncontested = self._vote(queries)
        odds = np.exp(log_odds)
        if self._has_intercept:
            odds[np.arange(len(winners)), self.granules.codes[winners]] = 1 + 1e-9
        else:
            # Without an intercept the supports are sample counts, whose differences overstate the log-odds.
            odds = self._limit_odds(odds, winners)
        if len(uncontested):
            odds[uncontested] = super()._compute_scores(select_queries(queries, uncontested))
        return odds

    @np.errstate(all="ignore")
    def _vote(self, queries: Corners) -> tuple[Floats, Indices, Indices]:
        """The log-odds against the best class, the winners, and the queries that fewer than two classes contain."""
        indices, totals = sum_containing_support(self.matching_metric, self.ranking, queries)
        log_odds = np.where(totals > 0, totals / self.sample_unit + self._log_weights, -np.inf)
        log_odds = np.fmin(log_odds - log_odds.max(1, keepdims=True), 0)
        winners = self._select_most_probable(ClassWinners(indices, np.zeros(totals.shape, bool), log_odds))
        return log_odds, winners, np.flatnonzero(np.count_nonzero(totals, axis=1) < 2)

    @cached_property
    def _has_intercept(self) -> bool:
        return bool(find_universal_boxes(self.granules).any())
