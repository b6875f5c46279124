"""The granules as an ordered rule list (a decision list): the first box that contains the query decides."""

from collections.abc import Iterator
from functools import cached_property
from typing import ClassVar

import attrs
import numpy as np

from boxlattice.algebra import Bools, Corners, Floats, Indices, compute_axis_excess
from boxlattice.decisions.base import Decision, Perturbation
from boxlattice.decisions.containment import ContainmentDecision, find_universal_boxes
from boxlattice.decisions.nearest_box import NearestBox
from boxlattice.decisions.rule_matching import (
    ColumnTest,
    create_column_tests,
    find_first_matches,
    route_missing_values,
)
from boxlattice.decisions.sql_plans import SqlPlan
from boxlattice.tabular import Column


@attrs.frozen
class FirstMatch(NearestBox):
    """Predict the class of the first box that contains the query, in the order that the strategy returned.

    Neither support nor class weights change that order. If the last box is unbounded, it is an ``else`` rule, and
    the model is a rule list, whose printed text is the whole model: a missing value meets only the conditions that
    say so, an unseen category counts as missing, and the probabilities are the class frequencies of the training
    samples that the rule decides. Otherwise a query that no box contains is decided as by `NearestBox`, and the
    frequencies include one more sample of the box's class. No probability exceeds that of the box's class.

    References
    ----------
    R. L. Rivest, "Learning decision lists", Machine Learning 2(3), 1987.

    Examples
    --------
    >>> from boxlattice import HyperboxArray, HyperboxClassifier
    >>> from boxlattice.strategies import Granules
    >>> rules = Granules(HyperboxArray([[2], [0]], [[3], [9]]), ["b", "a"], support=[1, 2])
    >>> model = HyperboxClassifier(lambda granules, samples: rules, decision=FirstMatch())
    >>> model.fit([[0], [2], [9]], list("aba")).predict([[2.5], [5]]).tolist()
    ['b', 'a']
    """

    needs_every_granule: ClassVar[bool] = True

    @property
    def decision_type(self) -> type[Decision]:
        """The class of the fitted rule."""
        return FirstMatchDecision


@attrs.frozen(eq=False, slots=False, kw_only=True)
class FirstMatchDecision(ContainmentDecision):
    #: `allows_missing` of a rule list that was read from a frame, where it does not follow from the boxes.
    stored_allows_missing: Bools | None = None

    @cached_property
    def is_rule_list(self) -> bool:
        """Whether the last box is unbounded, so that no distance is ever used."""
        return bool(find_universal_boxes(self.granules)[-1])

    @cached_property
    def allows_missing(self) -> Bools:
        """The `(rule, column)` mask of the conditions of a rule list that a missing value meets."""
        if self.stored_allows_missing is not None:
            return self.stored_allows_missing
        return route_missing_values(self.granules.boxes, self._table_columns)

    @cached_property
    def column_tests(self) -> list[list[ColumnTest]]:
        """The conditions of each rule of a rule list."""
        return create_column_tests(self.granules.boxes, self._table_columns, self.allows_missing)

    @cached_property
    def frequencies(self) -> Floats:
        """The `(rule, class)` probabilities of a rule list: weighted class frequencies, capped at the label's."""
        codes, counts = (
            self.granules.codes,
            self.class_counts * (self.class_weights / self.class_weights.max()),
        )
        own = np.arange(len(codes)), codes
        counts = np.minimum(counts, counts[own][:, None])
        counts[own] = np.where(counts[own] > 0, counts[own], 1.0)
        # The order of the classes must not break a tie.
        counts[own] *= np.where(counts.argmax(1) == codes, 1.0, 1 + 1e-9)
        return np.asarray(counts / counts.sum(1, keepdims=True))

    @property
    def _table_columns(self) -> tuple[Column, ...]:
        return self.columns or tuple(map(Column, range(self.granules.boxes.ndim)))

    def fill_contained(self, queries: Corners) -> Corners:
        return queries if self.is_rule_list else super().fill_contained(queries)

    def _find_winners(self, queries: Corners) -> Indices:
        if self.is_rule_list:
            return find_first_matches(self.column_tests, queries)
        return super()._find_winners(queries)

    def _compute_scores(self, queries: Corners) -> Floats:
        if self.is_rule_list:
            return self.frequencies[self._find_winners(queries)]
        return super()._compute_scores(queries)

    def _plan_sql(self) -> SqlPlan:
        return SqlPlan({}, rule_tests=self.column_tests) if self.is_rule_list else super()._plan_sql()

    def describe(self) -> Iterator[str]:
        if not self.is_rule_list:
            yield from super().describe()
            return
        yield "A row takes the first rule that it meets, and that rule's class frequencies as its probabilities."
        if self.has_class_weights:
            yield "The frequencies include the class weights."

    @np.errstate(all="ignore")
    def compute_radius_bound(self, perturbation: Perturbation, class_index: int) -> float:
        """For a rule list, the least move that leaves the deciding rule or enters an earlier one of another class."""
        if not self.is_rule_list:
            return super().compute_radius_bound(perturbation, class_index)
        point, boxes, costs = perturbation.point, self.granules.boxes, perturbation.unit_costs
        winner = int(self._find_winners((point[None], point[None]))[0])
        margins = np.minimum(point - boxes.lower[winner], boxes.upper[winner] - point) * costs
        radius = np.fmin.reduce(margins[perturbation.is_movable], initial=np.inf)
        excess = np.nan_to_num(compute_axis_excess(point, point, boxes.lower, boxes.upper) * costs)
        for index in np.flatnonzero(self.granules.codes[:winner] != class_index).tolist():
            tests = self.column_tests[index]
            if all(test.allows_missing or not np.isnan(point[test.axes.start]) for test in tests):
                radius = min(radius, excess[index].sum())
        return float(radius)

    @cached_property
    def ranking(self) -> Indices:
        return np.arange(len(self.granules))

    def _adjust_odds(self, odds: Floats, winners: Indices, is_contained: Bools) -> Floats:
        """Leave only the matching box's class frequencies, which are the lower limit of the odds."""
        return np.where(is_contained.any(1, keepdims=True), 0.0, odds)

    def _describe_costs(self) -> str:
        return f"A row takes the first rule that it meets. {self._describe_fallback()}"
