"""Builds a fitted classifier's rules, and the explanation of one prediction, from its `Decision`."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from functools import cached_property
from itertools import compress
from typing import Any

import attrs
import numpy as np
import pandas as pd

from boxlattice.algebra import Floats, HyperboxArray, Indices
from boxlattice.decisions import Decision, FirstMatchDecision
from boxlattice.explain.certified_radius import compute_certified_radius
from boxlattice.explain.column_resolution import infer_steps
from boxlattice.explain.conditions import open_inactive_bounds
from boxlattice.explain.counterfactual.constraints import resolve_accepted_classes, resolve_fixed_entries
from boxlattice.explain.counterfactual.problem import CounterfactualProblem, SearchResult
from boxlattice.explain.counterfactual.rule_list import search_rule_list
from boxlattice.explain.counterfactual.search import find_counterfactual
from boxlattice.explain.coverage import Coverage
from boxlattice.explain.distance_attribution import attribute_distance
from boxlattice.explain.explanation import Explanation
from boxlattice.explain.feature_space import FeatureSpace
from boxlattice.explain.rule_list import OrderedRules, create_list_coverage
from boxlattice.explain.rule_notes import format_note
from boxlattice.explain.rules import Rules
from boxlattice.granules import Granules
from boxlattice.tabular import RowAdapter, decode_value, format_value


@attrs.frozen(eq=False, slots=False)
class Explainer:
    """Rules and explanations for one decision, over one table's columns."""

    decision: Decision
    space: FeatureSpace
    #: The training rows, from which row counts and column steps are computed on first use.
    samples: Granules | None = None
    #: The row counts from a model file, as `Coverage.counts`.
    stored_counts: Indices | None = None

    @cached_property
    def _rule_list(self) -> FirstMatchDecision | None:
        decision = self.decision
        return decision if isinstance(decision, FirstMatchDecision) and decision.is_rule_list else None

    @cached_property
    def coverage(self) -> Coverage:
        if self._rule_list is not None:
            return create_list_coverage(self._rule_list, self.samples, self.stored_counts)
        granules, metric = self.decision.granules, self.decision.matching_metric
        boxes = granules.boxes
        if not metric.is_opaque:
            boxes = open_inactive_bounds(boxes, metric.weights, clips_queries=metric.domain is not None)
        return Coverage(granules.with_boxes(boxes), self.samples, self.stored_counts)

    @cached_property
    def rules(self) -> Rules:
        if self._rule_list is not None:
            return OrderedRules.from_decision(self._rule_list, self.space.hull, self.coverage)
        decision, columns = self.decision, self.space.columns
        note, hull = format_note(decision, columns), self.space.hull
        return Rules.of(
            decision.granules, columns, hull, note, ranking=decision.ranking, coverage=self.coverage
        )

    @cached_property
    def stepped_space(self) -> FeatureSpace:
        """`space`, with its column steps. Without samples, they are inferred from the boxes' corners."""
        if self.space.steps is not None:
            return self.space
        boxes, granules = HyperboxArray.of([self.space.hull]), self.decision.granules
        if self.samples is not None:
            boxes = self.samples.boxes
        elif not granules.are_prototypes:
            boxes = boxes.concatenated(granules.boxes)
        return attrs.evolve(self.space, steps=infer_steps(self.space.columns, boxes))

    def explain(
        self, query: RowAdapter, point: Floats, *, fixed: Any = (), target: Any = None
    ) -> Explanation:
        """Explain the prediction for a user's row, whose encoded coordinates are `point`."""
        decision, granules, space = self.decision, self.decision.granules, self.stepped_space
        winner, row = int(self._find_winners(point[None])[0]), space.to_row(point)
        is_accepted = resolve_accepted_classes(target, granules.classes.tolist(), granules.codes[winner])
        is_fixed = resolve_fixed_entries(fixed, space)
        problem = CounterfactualProblem(
            row, winner, granules, decision.weights, space, self._find_winners, is_accepted, is_fixed
        )
        counterfactual, exists = self._search_counterfactual(problem, point)
        distance, contributions = attribute_distance(point, winner, decision.metric, space)
        names = [column.name for column in space.columns]
        return Explanation(
            label=granules[winner].label,
            rule=self.rules.of_granule(winner),
            distance=distance,
            shares=pd.Series(space.merge_indicators(contributions), names, name="share"),
            radius=compute_certified_radius(point, granules.codes[winner], decision, space),
            counterfactual_exists=exists,
            notes=(*_describe_search(problem, exists, target), *self._generate_notes(point, winner)),
            **({} if counterfactual is None else self._decode_counterfactual(query, row, counterfactual)),
        )

    def _search_counterfactual(self, problem: CounterfactualProblem, point: Floats) -> SearchResult:
        is_target = problem.is_accepted[problem.granules.codes]
        if is_target[problem.winner]:
            return SearchResult(problem.row, exists=True)
        if not is_target.any() or problem.is_fixed.all():
            return SearchResult(None, exists=False)
        if self._rule_list is not None:
            result = search_rule_list(problem, self._rule_list.column_tests)
            if result.exists is not None:
                return result
        row = find_counterfactual(problem, self.decision.compute_box_costs(point))
        return SearchResult(row, exists=None if row is None else True)

    def _find_winners(self, points: Floats) -> Indices:
        return self.decision.find_winners((points, points))

    def _decode_counterfactual(
        self, query: RowAdapter, row: Floats, counterfactual: Floats
    ) -> dict[str, Any]:
        """The fields of `Explanation` that describe `counterfactual`, in the user's types and units."""
        space, columns = self.space, self.space.columns
        sizes = space.merge_indicators(space.compute_change_sizes(row, counterfactual))
        is_changed = space.merge_indicators(space.find_changed_values(row, counterfactual))
        encoded = space.mask_missing(counterfactual)
        values = {
            index: self._decode_changed_value(query, index, float(encoded[index]))
            for index in np.argsort(-sizes, kind="stable").tolist()
            if is_changed[index]
        }
        winner = int(self._find_winners(space.to_points(counterfactual[None]))[0])
        return {
            "counterfactual": query.replace_values(values),
            "counterfactual_label": self.decision.granules[winner].label,
            "counterfactual_distance": float(sizes.sum()),
            "changes": {
                columns[index].name: query.get_change(index, value) for index, value in values.items()
            },
        }

    def _decode_changed_value(self, query: RowAdapter, index: int, encoded: float) -> Any:
        """The user's form of a changed value; an integer replaces an integer."""
        if np.isnan(encoded):
            return np.nan
        value = decode_value(self.space.columns[index], encoded)
        is_integer = isinstance(value, float) and value.is_integer() and abs(value) < 2**53
        return int(value) if is_integer and type(query.get_change(index, value)[0]) is int else value

    def _generate_notes(self, point: Floats, winner: int) -> Iterator[str]:
        decision, codes, queries = self.decision, self.decision.granules.codes, (point[None],) * 2
        if (codes == codes[winner]).all():
            return
        if reason := decision.describe_missing_bound():
            yield reason
        if decision.has_class_weights and self._unweighted_decision.predict(queries)[0] != codes[winner]:
            yield "Class weights decided this: without them, these boxes would give another class."
        if out_of_range := self.space.find_out_of_range_columns(point):
            names = textwrap.shorten(", ".join(map(format_value, out_of_range)), 200)
            yield f"Outside the training range: {names}."
        if decision.granules.are_prototypes:
            yield "The rule's box is a prototype, which stands for its rows without covering them."

    @cached_property
    def _unweighted_decision(self) -> Decision:
        return self.decision.remove_class_weights()


def _describe_search(problem: CounterfactualProblem, exists: bool | None, target: Any) -> Iterator[str]:
    """Yield the note that says why there is no counterfactual, or why it has no change."""
    codes = problem.granules.codes
    goal = "another class" if target is None else f"class {format_value(target)}"
    fixed_names = [format_value(column.name) for column in compress(problem.space.columns, problem.is_fixed)]
    constraint = f" with {textwrap.shorten(', '.join(fixed_names), 200)} fixed" if fixed_names else ""
    if problem.is_accepted[codes[problem.winner]]:
        yield f"The row already has {goal}, so it needs no change."
    elif (codes == codes[0]).all():
        yield "The model has one class, so there is no counterfactual."
    elif not problem.is_accepted[codes].any():
        yield f"No counterfactual exists: no rule has {goal}."
    elif exists is None:
        yield (
            f"No counterfactual was found{constraint}: no row that was tried in the training range has {goal}. "
            "The search is not exhaustive, so one may exist."
        )
    elif not exists:
        yield f"No counterfactual exists{constraint}: no change within the training range gives {goal}."
