"""The two halves of a decision rule: its parameters (`DecisionRule`) and its fitted state (`Decision`).

`Decision` implements what all rules share: fill values, the order of precedence and class counts. A subclass
provides the scores, the bound for certified radii, the sentences of the printed note and its saved arrays.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import attrs
import numpy as np

from boxlattice._nested_parameters import get_nested_parameters
from boxlattice.algebra import Bools, Corners, Floats, Indices
from boxlattice.decisions.metrics import BuiltinMetric, DistanceLike, Metric, create_metric
from boxlattice.decisions.nearest_search import Search
from boxlattice.decisions.precedence import count_classes, rank_by_class_weight
from boxlattice.decisions.rule_matching import ColumnTest
from boxlattice.decisions.sql_plans import SqlPlan
from boxlattice.granules import Granules, compute_sample_unit, replace_fields
from boxlattice.tabular import Column, Imputer


class Perturbation(NamedTuple):
    """The moves of one point that a certified radius covers. A move's size is its L1 norm under `unit_costs`."""

    #: NaN where a value is missing.
    point: Floats
    #: `point` with the fill values, on which containment is decided.
    filled_point: Floats
    unit_costs: Floats
    is_movable: Bools

    @property
    def has_fill_value(self) -> bool:
        return bool(np.isnan(self.filled_point).sum() < np.isnan(self.point).sum())


class StateField(NamedTuple):
    """How a field of a `Decision` subclass is saved, and validated on load."""

    #: Names of the dimensions: `"granule"`, `"axis"` or `"class"`. Empty for a scalar >= 0.
    dimensions: tuple[str, ...] = ()
    #: Whether a scalar must be > 0.
    is_positive: bool = False
    is_boolean: bool = False


@attrs.frozen
class DecisionRule(ABC):
    """Base class of the built-in decision rules, which are frozen values.

    A subclass declares its parameters as attrs fields, and names the `Decision` class that predicts with them.

    Examples
    --------
    >>> from boxlattice.decisions import NearestBox
    >>> isinstance(NearestBox(), DecisionRule)
    True
    """

    #: Whether a box of small support is still needed, so that class weights must not drop it.
    needs_every_granule: ClassVar[bool] = False

    @property
    @abstractmethod
    def decision_type(self) -> type[Decision]:
        """The class of the fitted rule."""

    def fit(
        self,
        granules: Granules,
        samples: Granules,
        *,
        distance: DistanceLike = "mean",
        scale: str | None = "range",
        class_weights: Floats | None = None,
    ) -> Decision:
        """Fit this rule to granules and the encoded samples that they were made from.

        Parameters
        ----------
        granules : Granules
            The boxes, with the same `classes` as `samples`.
        samples : Granules
            The training samples.
        distance : {"mean", "max", "sup"} or callable, default="mean"
            As in `HyperboxClassifier`.
        scale : {"range"} or None, default="range"
            As in `HyperboxClassifier`.
        class_weights : ndarray of shape (class_count,), default=None
            A factor on each class's score.

        Returns
        -------
        Decision
            Its `predict` and `predict_proba` take the lower and the upper corners of encoded queries.
        """
        ranking = None if class_weights is None else rank_by_class_weight(granules, samples, class_weights)
        return self.decision_type(
            rule=self,
            granules=granules,
            distance=distance,
            class_weights=np.ones(len(samples.classes)) if class_weights is None else class_weights,
            sample_unit=compute_sample_unit(samples),
            stored_ranking=ranking,
            class_count_source=replace_fields(samples),
            **self._fit_state(granules, samples, distance, scale is not None),
        )

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Get the parameters, by the names that follow `decision__` in a scikit-learn search.

        Parameters
        ----------
        deep : bool, default=True
            Whether to include the parameters of nested values.

        Returns
        -------
        dict
            Each parameter's value by name.
        """
        return get_nested_parameters(self, deep)

    def _fit_state(
        self, granules: Granules, samples: Granules, distance: DistanceLike, is_scaled: bool
    ) -> dict[str, Any]:
        """The axis `weights`, and the fields that `decision_type` adds to `Decision`."""
        return {"weights": select_axis_weights(granules, samples, is_scaled)}

    def __sklearn_clone__(self) -> Self:
        return self


def select_axis_weights(granules: Granules, samples: Granules, is_scaled: bool) -> Floats:
    """The strategy's axis weights if it learned any, else the inverse training ranges; ones if not scaled."""
    if not is_scaled:
        return np.ones(samples.boxes.ndim)
    return samples.unit_weights if granules.axis_weights is None else granules.axis_weights


@attrs.frozen(eq=False, slots=False, kw_only=True)
class Decision(ABC):
    """A decision rule fitted to granules. Queries are `(lower, upper)` corners; for points, one array twice."""

    rule: Any
    granules: Granules
    distance: DistanceLike
    #: The weight of each axis in the distance.
    weights: Floats
    class_weights: Floats
    #: The table's columns, for their fill values.
    columns: tuple[Column, ...] = ()
    #: The weight that counts as one sample.
    sample_unit: float = 1.0
    #: The order of precedence, if it is not `granules.ranking()`.
    stored_ranking: Indices | None = None
    #: `class_counts`, or the samples from which they are computed on first use, which keeps `fit` fast.
    class_count_source: Floats | Granules | None = None

    #: The fields that a subclass adds, which a model file stores under `decision.state`.
    state_fields: ClassVar[dict[str, StateField]] = {}

    @abstractmethod
    def _find_winners(self, queries: Corners) -> Indices:
        """`find_winners` after `fill_contained`."""

    @abstractmethod
    def _compute_scores(self, queries: Corners) -> Floats:
        """Non-negative `(query, class)` scores with a positive row sum, after `fill_contained`."""

    @abstractmethod
    def describe(self) -> Iterator[str]:
        """The sentences, printed under the rules, that state how they decide."""

    def compute_radius_bound(self, perturbation: Perturbation, class_index: int) -> float:
        """A size below which no move changes the prediction from `class_index`.

        It is called only if `describe_missing_bound` returns `None`.
        """
        return 0.0

    def describe_missing_bound(self) -> str | None:
        """Why this model has no certified radius, or `None` if it has one."""
        reason = "The radius is 0 because nothing is known of how fast a custom distance changes."
        return None if self.metric.has_slopes else reason

    def compute_box_costs(self, point: Floats) -> Floats:
        """A cost for each granule, lowest for those that are closest to deciding `point`."""
        return self.metric.compute_point_distances(point)

    def plan_sql(self) -> SqlPlan:
        """The query that computes `predict`. Raises `ValueError` if SQL cannot express the rule."""
        for base in type(self).__mro__:
            if base is not Decision and "_plan_sql" in vars(base):
                return self._plan_sql()
            # An inherited plan does not describe a subclass that chooses other winners.
            if "_find_winners" in vars(base):
                break
        return Decision._plan_sql(self)

    def _plan_sql(self) -> SqlPlan:
        raise ValueError(f"SQL cannot express the decision rule {self.rule!r}")

    def compute_nearest_distances(self, queries: Corners) -> Floats:
        """The distance from each query, which is not clipped, to its nearest box."""
        return self._unclipped_search.find_nearest(self.fill_contained(queries))[1]

    def find_winners(self, queries: Corners) -> Indices:
        """The index of the granule that decides each query. It has the predicted class."""
        return self._find_winners(self.fill_contained(queries))

    def find_rule_numbers(self, queries: Corners) -> Indices:
        """The position in `ranking` of the granule that decides each query."""
        return np.argsort(self.ranking)[self.find_winners(queries)]

    def predict(self, queries: Corners) -> Indices:
        """The index in `granules.classes` of each query's class."""
        return self.granules.codes[self.find_winners(queries)]

    def predict_proba(self, queries: Corners) -> Floats:
        """The normalized `(query, class)` scores, which are highest for the predicted class."""
        scores = self._compute_scores(self.fill_contained(queries))
        return np.asarray(scores / scores.sum(1, keepdims=True))

    def fill_contained(self, queries: Corners) -> Corners:
        """Fill in the missing values of each query that a box then contains, as it contains its training rows.

        In any other query a missing value stays NaN, which adds no distance.
        """
        points = queries[0]
        if self._imputer is None or not len(indices := np.flatnonzero(np.isnan(points).any(1))):
            return queries
        filled = self._imputer.fill_points(points[indices])
        is_contained = self._containment_search.find_nearest((filled, filled))[1] == 0
        points = points.copy()
        points[indices[is_contained]] = filled[is_contained]
        return points, points

    def remove_class_weights(self) -> Self:
        return attrs.evolve(self, class_weights=np.ones(len(self.class_weights)), stored_ranking=None)

    @cached_property
    def metric(self) -> Metric:
        return create_metric(self.distance, self.granules, self.weights)

    @property
    def matching_metric(self) -> Metric:
        """The metric that is 0 where a query meets a printed rule."""
        return self.metric

    @cached_property
    def is_rule_list(self) -> bool:
        """Whether `column_tests` decide every query, without distances or fill values."""
        return False

    @cached_property
    def column_tests(self) -> list[list[ColumnTest]]:
        """The conditions of each rule, if `is_rule_list`."""
        return []

    @cached_property
    def has_class_weights(self) -> bool:
        return bool((self.class_weights != self.class_weights[0]).any())

    @cached_property
    def ranking(self) -> Indices:
        """The granule indices in order of precedence."""
        return self.granules.ranking() if self.stored_ranking is None else self.stored_ranking

    @cached_property
    def class_counts(self) -> Floats:
        """The `(granule, class)` weights of the training samples that each granule decides."""
        if not isinstance(samples := self.class_count_source, Granules):
            shape = len(self.granules), len(self.granules.classes)
            return np.zeros(shape) if samples is None else samples
        lower = samples.boxes.lower
        winners = self.find_winners((lower, lower if samples.boxes.all_atomic else samples.boxes.upper))
        return count_classes(winners, samples, len(self.granules))

    @cached_property
    def _imputer(self) -> Imputer | None:
        has_fill_values = any(column.fill_value is not None for column in self.columns)
        return Imputer.from_columns(self.columns) if has_fill_values else None

    @cached_property
    def _containment_search(self) -> Search:
        metric = BuiltinMetric("mean", self.granules, self.weights, self.granules.boxes.hull())
        return metric.create_zero_distance_search(self.ranking)

    @cached_property
    def _unclipped_search(self) -> Search:
        return attrs.evolve(self.metric, domain=None).create_search(self.ranking)

    def __getstate__(self) -> dict[str, Any]:
        # The cached searches are rebuilt on first use.
        return attrs.asdict(self, recurse=False)
