"""A distance-weighted vote of the k nearest boxes: k-nearest-neighbor classification with boxes as neighbors."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from numbers import Integral

import attrs
import numpy as np

from boxlattice.algebra import Corners, Floats, Indices
from boxlattice.decisions.base import Decision, DecisionRule, Perturbation
from boxlattice.decisions.margin_bounds import compute_rounding_error
from boxlattice.decisions.nearest_search import MAX_SEARCHED_NEIGHBOR_COUNT, NeighborSearch
from boxlattice.decisions.sql_plans import SqlPlan, plan_nearest_box_vote

#: The fraction by which each neighbor's vote is lower than the previous one's, so that the nearest breaks ties.
_TIE_BREAK = 1e-12
#: Covers the search's tie tolerance and `_TIE_BREAK` in the certified radius.
_BOUND_TOLERANCE = 1e-6
_BISECTION_STEP_COUNT = 24


@attrs.frozen
class NearestBoxVote(DecisionRule):
    """Predict by a vote of the nearest boxes, each weighted by its inverse distance.

    If any of those boxes are at distance 0, only they vote, each with its support. Class weights multiply the
    votes, and the normalized totals are the probabilities. A tie goes to the nearest box. Boxes at equal
    distances are taken in the order of `NearestBox`.

    Parameters
    ----------
    neighbor_count : int, default=3
        The number of boxes that vote, at least 1. If the model has fewer boxes, all of them vote.

    Examples
    --------
    >>> from boxlattice import HyperboxClassifier
    >>> model = HyperboxClassifier(decision=NearestBoxVote(2)).fit([[0], [1], [5], [6]], list("aabb"))
    >>> model.predict_proba([[2], [5.5]]).round(2).tolist()
    [[0.75, 0.25], [0.0, 1.0]]
    """

    neighbor_count: int = attrs.field(default=3)

    @neighbor_count.validator
    def _validate_neighbor_count(self, _: object, value: object) -> None:
        if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < 1:
            raise ValueError(f"neighbor_count must be an integer >= 1, got {value!r}")

    @property
    def decision_type(self) -> type[Decision]:
        """The class of the fitted rule."""
        return NearestBoxVoteDecision


@attrs.frozen(eq=False, slots=False, kw_only=True)
class NearestBoxVoteDecision(Decision):
    """The deciding granule is the one with the largest vote in the predicted class."""

    @property
    def voter_count(self) -> int:
        return min(int(self.rule.neighbor_count), len(self.granules))

    def describe(self) -> Iterator[str]:
        by_distance = "" if self.metric.is_indexed else f" by the distance {self.metric.name}"
        yield (
            f"A row takes the class with the most votes from its {self.voter_count} nearest rules{by_distance}; "
            "of equally near rules, the earlier count. If any of them are at distance 0, only those vote, each "
            "with its support. Otherwise each votes with 1 / distance."
        )
        if self.has_class_weights:
            yield "Each vote is multiplied by its class weight."

    @np.errstate(all="ignore")
    def compute_radius_bound(self, perturbation: Perturbation, class_index: int) -> float:
        """Bisect for the largest move under which interval bounds on the votes keep the class first."""
        # Filling a value makes the distances jump.
        if perturbation.has_fill_value:
            return 0.0
        point = perturbation.point
        if not (is_movable := perturbation.is_movable & (self.weights > 0) & ~np.isnan(point)).any():
            return np.inf
        distances = self.metric.compute_point_distances(point)
        rates = self.metric.compute_slopes(point) * (self.weights / perturbation.unit_costs)[is_movable].max()
        errors = _BOUND_TOLERANCE * distances + compute_rounding_error(point, self.weights)
        certified, limit = 0.0, float((distances / rates)[self.granules.codes != class_index].min())
        for _ in range(_BISECTION_STEP_COUNT if 0 < limit < np.inf else 0):
            size = (certified + limit) / 2
            changes = rates * size + errors
            if self._is_certain(distances - changes, distances + changes, class_index):
                certified = size
            else:
                limit = size
        return certified

    def _is_certain(self, min_distances: Floats, max_distances: Floats, class_index: int) -> bool:
        """Whether the class wins for all distances within these bounds."""
        codes, count = self.granules.codes, self.voter_count
        is_same_class = codes == class_index
        if not (min_distances[~is_same_class] > 0).all():
            return False
        # A box surely votes if at most `count` boxes, itself included, can be as near as it is.
        surely_votes = np.searchsorted(np.sort(min_distances), max_distances, "right") <= count
        may_vote = min_distances <= np.partition(max_distances, count - 1)[count - 1]
        votes = np.where(is_same_class, surely_votes / max_distances, may_vote / min_distances)
        totals = np.bincount(codes, votes * self._vote_weights, len(self.class_weights))
        return bool(totals[class_index] > np.delete(totals, class_index).max())

    def _find_winners(self, queries: Corners) -> Indices:
        indices, votes = self._compute_votes(queries)
        is_predicted = self.granules.codes[indices] == self._sum_votes(indices, votes).argmax(1)[:, None]
        return np.asarray(indices[np.arange(len(indices)), (votes * is_predicted).argmax(1)])

    def _plan_sql(self) -> SqlPlan:
        support = self.granules.support / (self.granules.support.max() or 1)
        scalars = {"voter_count": self.voter_count, "rank_factor": 1 - _TIE_BREAK}
        return SqlPlan(
            plan_nearest_box_vote(), {"support": support, "vote_weight": self._vote_weights}, scalars
        )

    def _compute_scores(self, queries: Corners) -> Floats:
        return self._sum_votes(*self._compute_votes(queries))

    @np.errstate(all="ignore")
    def _compute_votes(self, queries: Corners) -> tuple[Indices, Floats]:
        """The `(query, voter_count)` granule indices, nearest first, and their votes."""
        indices, distances = self._search.find_k_nearest(queries, self.voter_count)
        if (distances < 0).any():
            raise ValueError(
                f"NearestBoxVote needs distances >= 0, but {self.distance!r} returned {distances.min()}"
            )
        nearest, support = distances[:, :1], self.granules.support
        votes = np.where(
            nearest == 0, (distances == 0) * (support[indices] / support.max()), nearest / distances
        )
        votes = (
            np.nan_to_num(votes)
            * self._vote_weights[indices]
            * (1 - _TIE_BREAK) ** np.arange(indices.shape[1])
        )
        # Infinite distances, or weights of 0, leave the decision to the nearest box.
        votes[~votes.any(1), 0] = 1.0
        return indices, votes

    def _sum_votes(self, indices: Indices, votes: Floats) -> Floats:
        query_count, class_count = len(indices), len(self.class_weights)
        flat_indices = np.arange(query_count)[:, None] * class_count + self.granules.codes[indices]
        totals = np.bincount(flat_indices.ravel(), votes.ravel(), query_count * class_count)
        return totals.reshape(query_count, class_count).astype(float, copy=False)

    @cached_property
    def _vote_weights(self) -> Floats:
        return np.asarray((self.class_weights / self.class_weights.max())[self.granules.codes])

    @cached_property
    def _search(self) -> NeighborSearch:
        if self.voter_count > MAX_SEARCHED_NEIGHBOR_COUNT:
            return self.metric.create_matrix_search(self.ranking)
        return self.metric.create_search(self.ranking)
