"""The papers' decision rule: the class of the nearest box.

`NearestBoxDecision` is also the base of the rules that only change a box's cost or the order of precedence.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import attrs
import numpy as np

from boxlattice.algebra import Bools, Corners, Floats, Indices
from boxlattice.decisions.base import Decision, DecisionRule, Perturbation, StateField, select_axis_weights
from boxlattice.decisions.calibration import estimate_temperature
from boxlattice.decisions.margin_bounds import BoxCosts, compute_margin_bound
from boxlattice.decisions.metrics import DistanceLike, create_metric
from boxlattice.decisions.nearest_search import Search
from boxlattice.decisions.sql_plans import SqlPlan, plan_nearest_box, plan_weighted_nearest_box
from boxlattice.granules import Granules
from boxlattice.tabular import format_value

# Distances vanish at a class boundary whatever the sample count, so a power of the support adds confidence.
_SUPPORT_EXPONENT = 0.3
#: The temperature in units of the estimated class overlap, chosen by Brier score.
_OVERLAP_FACTOR = 0.2
# These limits leave a prediction when every box is infinitely far, or every class with a box has weight 0.
MIN_LOG_ODDS, _MIN_LOG_WEIGHT = -1e9, -1e10


@attrs.frozen
class NearestBox(DecisionRule):
    """Predict the class of the nearest box, as both papers do.

    Ties, such as those between the boxes that contain a query, go to the larger support, then by coordinates,
    and only then by label. A class's odds are ``exp(-distance / temperature)`` or, if one of its boxes contains
    the query, that box's support relative to the largest such support. Class weights multiply the odds outside
    all boxes, and give precedence to a heavier class where boxes overlap.

    Examples
    --------
    >>> from boxlattice import HyperboxClassifier
    >>> model = HyperboxClassifier(decision=NearestBox()).fit([[0], [1], [4], [5]], list("aabb"))
    >>> model.predict([[2.4], [2.6]]).tolist()
    ['a', 'b']
    """

    @property
    def decision_type(self) -> type[Decision]:
        """The class of the fitted rule."""
        return NearestBoxDecision

    def _fit_state(
        self, granules: Granules, samples: Granules, distance: DistanceLike, is_scaled: bool
    ) -> dict[str, Any]:
        weights = select_axis_weights(granules, samples, is_scaled)
        temperature = estimate_temperature(granules, samples, weights, _OVERLAP_FACTOR)
        unit = create_metric(distance, granules, weights).estimate_unit()
        return {"weights": weights, "temperature": temperature * unit}


class ClassWinners(NamedTuple):
    """For each query and class: the granule of lowest cost, whether it contains the query, and the log-odds."""

    indices: Indices
    is_contained: Bools
    log_odds: Floats


@attrs.frozen(eq=False, slots=False, kw_only=True)
class NearestBoxDecision(Decision):
    """The first granule in `ranking` that contains the query decides; otherwise the one of lowest cost."""

    temperature: float
    #: Whether the highest odds win even against a box that contains the query, as in version 1 model files.
    class_weights_overrule: bool = False

    state_fields: ClassVar[dict[str, StateField]] = {
        "temperature": StateField(is_positive=True),
        "class_weights_overrule": StateField(is_boolean=True),
    }

    def _create_search(self, indices: Indices) -> Search:
        """A search for the lowest cost in `granules[indices]`, which is 0 for containment."""
        return self.metric.create_search(indices)

    def _compute_costs_and_slopes(self, point: Floats) -> tuple[Floats, Floats]:
        """Each granule's cost if no box contains `point`, and that cost's Lipschitz constant."""
        return self.metric.compute_point_distances(point), self.metric.compute_slopes(point)

    def _adjust_odds(self, odds: Floats, winners: Indices, is_contained: Bools) -> Floats:
        """Lower the odds of the classes that do not contain the query, if a box of large support does."""
        is_inside = is_contained[np.arange(len(winners)), self.granules.codes[winners]]
        confidence = (1 + self.granules.support[winners] * is_inside / self.sample_unit) ** _SUPPORT_EXPONENT
        return odds / np.where(is_contained, 1.0, confidence[:, None])

    def _describe_costs(self) -> str:
        if self.metric.is_opaque:
            name = self.metric.name
            return f"A row, inside or outside every rule, takes the nearest rule by the distance {name}"
        return (
            "A row that meets several rules takes the first. "
            f"A row outside every rule takes the nearest{self.metric.nearest_clause}"
        )

    def _format_cost(self) -> str:
        return f"{self.metric.name}(row, box)"

    def _plan_sql_cost(self) -> tuple[str, SqlPlan]:
        """A box's cost over the columns of `$pairs`, and a plan without steps that defines its operands."""
        return "distance", SqlPlan({})

    def _plan_sql(self) -> SqlPlan:
        cost, operands = self._plan_sql_cost()
        if not self.has_class_weights:
            return operands.extend(SqlPlan(plan_nearest_box(cost)))
        support, log_weights = (
            np.maximum(self.granules.support, 1e-300),
            self._log_weights[self.granules.codes],
        )
        return operands.extend(
            SqlPlan(
                plan_weighted_nearest_box(cost, self.class_weights_overrule),
                {"support": support, "log_weight": log_weights},
                {"temperature": self.temperature, "min_log_odds": MIN_LOG_ODDS},
            )
        )

    def describe(self) -> Iterator[str]:
        if self.has_class_weights and self.class_weights_overrule:
            yield self._describe_overruling_weights()
            return
        yield f"{self._describe_costs()}."
        if self.has_class_weights:
            yield "Class weights make a heavier class's rules count as nearer, unless some rule is at distance 0."

    def compute_box_costs(self, point: Floats) -> Floats:
        costs = self._collect_box_costs(point)
        return costs.costs + costs.biases

    def compute_radius_bound(self, perturbation: Perturbation, class_index: int) -> float:
        costs = self._collect_box_costs(perturbation.point)
        if self.metric.domain is None and perturbation.has_fill_value:
            # Filling makes unclipped costs jump at the boxes' hull, so only containment is certified.
            zeros = np.zeros(len(self.granules))
            costs = costs._replace(costs=zeros, biases=zeros, temperature=0.0, can_overrule=False)
        return compute_margin_bound(costs, perturbation, class_index)

    @np.errstate(all="ignore")
    def _collect_box_costs(self, point: Floats) -> BoxCosts:
        costs, slopes = self._compute_costs_and_slopes(point)
        if not self.has_class_weights:
            return BoxCosts(self.metric, self.ranking, costs, slopes, np.zeros(len(costs)))
        temperature = self.temperature * self._class_weight_exponent
        costs = np.minimum(costs, -MIN_LOG_ODDS * temperature)
        biases = -temperature * self._log_weights[self.granules.codes]
        return BoxCosts(
            self.metric, self.ranking, costs, slopes, biases, temperature, self.class_weights_overrule
        )

    @property
    def _class_weight_exponent(self) -> float:
        """The power of the class weights in the odds `exp(-cost / temperature)`."""
        return 1.0

    def _find_winners(self, queries: Corners) -> Indices:
        if self.has_class_weights:
            return self._select_most_probable(self._find_class_winners(queries))
        return self._search.find_nearest(queries)[0]

    @np.errstate(over="ignore")
    def _compute_scores(self, queries: Corners) -> Floats:
        by_class = self._find_class_winners(queries)
        is_weighted = self.has_class_weights
        winners = self._select_most_probable(by_class) if is_weighted else self._find_winners(queries)
        predicted = np.arange(len(winners)), self.granules.codes[winners]
        odds = np.exp(np.minimum(by_class.log_odds - by_class.log_odds[predicted][:, None], 0))
        return self._limit_odds(self._adjust_odds(odds, winners, by_class.is_contained), winners)

    def _limit_odds(self, odds: Floats, winners: Indices) -> Floats:
        """Raise the odds against each winner's class to those among the training samples that it decides."""
        odds = np.maximum(odds, self._min_odds[winners])
        # The order of the classes must not break a tie.
        odds[np.arange(len(winners)), self.granules.codes[winners]] = 1 + 1e-9
        return odds

    @np.errstate(all="ignore")
    def _find_class_winners(self, queries: Corners) -> ClassWinners:
        shape = len(self.granules.classes), len(queries[0])
        indices, costs, log_odds = np.zeros(shape, np.intp), np.full(shape, np.inf), np.full(shape, -np.inf)
        for code, search in self._class_searches.items():
            indices[code], costs[code] = search.find_nearest(queries)
        support = np.where(costs == 0, np.maximum(self.granules.support[indices], 1e-300), 0.0)
        unweighted = np.where(costs == 0, np.log(support / support.max(0)), -costs / self.temperature)
        present = list(self._class_searches)
        log_odds[present] = np.maximum(unweighted[present], MIN_LOG_ODDS) + self._log_weights[present, None]
        return ClassWinners(indices.T, costs.T == 0, log_odds.T)

    def _select_most_probable(self, by_class: ClassWinners) -> Indices:
        indices, is_contained, log_odds = by_class
        is_tied = log_odds >= log_odds.max(1, keepdims=True) - 1e-9
        if not self.class_weights_overrule:
            is_tied = np.where(is_contained.any(1, keepdims=True), is_contained, is_tied)
        ranks = np.argsort(self.ranking)[indices]
        return np.asarray(self.ranking[ranks.min(1, where=is_tied, initial=len(self.ranking))])

    def _describe_overruling_weights(self) -> str:
        pairs = zip(self.granules.classes.tolist(), self.class_weights.tolist(), strict=True)
        weights = ", ".join(f"{format_value(label)}: {format_value(weight)}" for label, weight in pairs)
        clipping = "" if self.metric.domain is None else ", with the row clipped to the hull of all the boxes"
        return (
            "Class weights can overrule a rule that a row meets: the class with the highest weight * score wins, "
            f"and a tie goes to the earlier rule. The weights are {weights}. If the row meets a rule of the class, "
            "the score is the support of the class's first such rule over that of the first rule that the row meets. "
            f"Otherwise it is exp(-cost / {format_value(float(self.temperature))}) for the class's rule of least "
            f"cost = {self._format_cost()}, under the axis weights decision_.weights{clipping}."
        )

    @cached_property
    @np.errstate(all="ignore")
    def _log_weights(self) -> Floats:
        return np.maximum(np.log(self.class_weights), _MIN_LOG_WEIGHT)

    @cached_property
    @np.errstate(all="ignore")
    def _min_odds(self) -> Floats:
        """For each granule, the odds that its training samples give the other classes against its own."""
        codes = self.granules.codes
        own_counts = self.class_counts[np.arange(len(codes)), codes] + self.sample_unit
        weight_ratios = np.exp(self._log_weights - self._log_weights[codes, None])
        return np.minimum(np.nan_to_num(self.class_counts / own_counts[:, None] * weight_ratios), 1.0)

    @cached_property
    def _search(self) -> Search:
        return self._create_search(self.ranking)

    @cached_property
    def _class_searches(self) -> dict[int, Search]:
        codes = self.granules.codes[self.ranking]
        return {code: self._create_search(self.ranking[codes == code]) for code in np.unique(codes)}
