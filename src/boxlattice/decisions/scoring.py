"""Rules that compute class scores from the whole `(query, box)` distance matrix, such as a user's callable."""

from __future__ import annotations

import inspect
from abc import abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TypeAlias

import attrs
import numpy as np
from numpy.typing import ArrayLike

from boxlattice._parallel import run_in_blocks
from boxlattice.algebra import Corners, Floats, Indices
from boxlattice.decisions.base import Decision, DecisionRule
from boxlattice.decisions.metrics import Metric, create_metric, format_callable
from boxlattice.decisions.nearest_search import compute_block_size, select_queries
from boxlattice.decisions.sql_plans import SqlPlan
from boxlattice.granules import Granules

ScoreFunction: TypeAlias = Callable[[Floats, Granules], ArrayLike]
DecisionLike: TypeAlias = DecisionRule | ScoreFunction


@attrs.frozen
class ScoringRule(DecisionRule):
    """A rule that is defined by `__call__`. It has no indexed search and no certified radius."""

    @abstractmethod
    def __call__(self, distances: Floats, granules: Granules) -> ArrayLike:
        """Non-negative `(query, class)` scores from `(query, granule)` distances, for a block of queries."""

    @abstractmethod
    def describe(self) -> str:
        """The sentence, printed under the rules, that states how they decide."""

    def _plan_sql(self, granules: Granules, vote_weights: Floats) -> SqlPlan:
        """The query for the highest score, given each granule's relative class weight."""
        raise ValueError(f"SQL cannot express the decision rule {self!r}, which is a Python callable")

    @property
    def decision_type(self) -> type[Decision]:
        """The class of the fitted rule."""
        return ScoringDecision


@attrs.frozen(repr=False)
class CallableRule(ScoringRule):
    """A user's callable `(distances, granules) -> class_scores`."""

    function: ScoreFunction

    def __call__(self, distances: Floats, granules: Granules) -> ArrayLike:
        return self.function(distances, granules)

    def describe(self) -> str:
        return (
            "A row, inside or outside every rule, takes the class with the highest score by the decision rule "
            f"{format_callable(self.function)}, given its distances to all the rules."
        )

    def __repr__(self) -> str:
        return repr(self.function)


def to_decision_rule(decision: DecisionLike) -> DecisionRule:
    """Validate the `decision` parameter, and wrap a user's callable."""
    if isinstance(decision, DecisionRule):
        return decision
    if isinstance(decision, type):
        raise TypeError(f"decision must be an instance, not a class: write {decision.__name__}()")
    try:
        inspect.signature(decision).bind("distances", "granules")
    except TypeError:
        raise TypeError(
            "decision must be a rule from boxlattice.decisions or a callable (distances, granules) -> "
            f"class_scores, got {decision!r}"
        ) from None
    except ValueError:  # A compiled callable may have no signature.
        pass
    return CallableRule(decision)


@attrs.frozen(eq=False, slots=False, kw_only=True)
class ScoringDecision(Decision):
    """The class with the highest weighted score wins, and its nearest box is the deciding granule.

    If all of a query's scores are 0, the class of the nearest box gets score 1.
    """

    @cached_property
    def metric(self) -> Metric:
        """The rule receives the true distances, so queries are not clipped."""
        return attrs.evolve(create_metric(self.distance, self.granules, self.weights), domain=None)

    def predict(self, queries: Corners) -> Indices:
        return np.asarray(self.predict_proba(queries).argmax(1))

    def describe(self) -> Iterator[str]:
        yield self.rule.describe()
        if self.has_class_weights:
            yield "Each class's score is multiplied by its class weight."
        yield "If every score is 0, the row takes the nearest rule."

    def describe_missing_bound(self) -> str | None:
        return "The radius is 0 because this decision rule has no known bound."

    def _plan_sql(self) -> SqlPlan:
        vote_weights = (self.class_weights / self.class_weights.max())[self.granules.codes]
        plan: SqlPlan = self.rule._plan_sql(self.granules, vote_weights)
        return plan

    def _compute_scores(self, queries: Corners) -> Floats:
        scores = np.empty((len(queries[0]), len(self.class_weights)))

        def score_block(block: slice) -> None:
            scores[block] = self._score_distances(self.metric.compute_matrix(select_queries(queries, block)))

        run_in_blocks("class scores", len(scores), compute_block_size(self.granules.boxes), score_block)
        return scores

    def _find_winners(self, queries: Corners) -> Indices:
        winners, codes = np.empty(len(queries[0]), np.intp), self.granules.codes[self.ranking]

        def search_block(block: slice) -> None:
            distances = self.metric.compute_matrix(select_queries(queries, block))
            is_predicted = codes == self._score_distances(distances).argmax(1)[:, None]
            if not is_predicted.any(1).all():
                raise ValueError(
                    f"the decision rule {self.rule!r} predicted a class that has no box, so no rule explains it"
                )
            finite_distances = np.minimum(distances[:, self.ranking], np.finfo(float).max)
            winners[block] = self.ranking[np.where(is_predicted, finite_distances, np.inf).argmin(1)]

        run_in_blocks("class scores", len(winners), compute_block_size(self.granules.boxes), search_block)
        return winners

    def _score_distances(self, distances: Floats) -> Floats:
        # The rule gets a copy, which it may overwrite.
        scores = self._validate_scores(self.rule(distances.copy(), self.granules), len(distances))
        # Both factors are at most 1, so that neither the product nor a row's sum overflows.
        maxima = scores.max(1, keepdims=True)
        scores = scores / np.where(maxima > 0, maxima, 1) * (self.class_weights / self.class_weights.max())
        unscored = np.flatnonzero(~scores.any(1))
        nearest = self.ranking[distances[unscored][:, self.ranking].argmin(1)]
        scores[unscored, self.granules.codes[nearest]] = 1.0
        return np.asarray(scores)

    def _validate_scores(self, result: ArrayLike, query_count: int) -> Floats:
        prefix, shape = f"the decision rule {self.rule!r} must return", (query_count, len(self.class_weights))
        try:
            scores = np.asarray(result, dtype=np.float64)
        except (TypeError, ValueError):
            raise TypeError(f"{prefix} an array of numbers, got {type(result).__name__}") from None
        if scores.shape != shape:
            raise ValueError(f"{prefix} shape (query_count, class_count) = {shape}, got {scores.shape}")
        if not (is_valid := (scores >= 0) & (scores < np.inf)).all():
            raise ValueError(f"{prefix} finite, non-negative scores, got {scores[~is_valid][0]}")
        return scores
