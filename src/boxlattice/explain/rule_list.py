"""The rules of a rule list: exact conditions that state the route of missing values, and class frequencies."""

from __future__ import annotations

from functools import cached_property
from itertools import compress
from typing import ClassVar

import attrs
import numpy as np
import pandas as pd

from boxlattice.algebra import Hyperbox, Indices
from boxlattice.decisions import ColumnTest, FirstMatchDecision, find_contained_categories
from boxlattice.explain.conditions import Condition, format_range, format_token
from boxlattice.explain.coverage import Coverage, count_decided_rows
from boxlattice.explain.rule_frames.writer import write_rule_frame
from boxlattice.explain.rule_notes import format_rule_list_note
from boxlattice.explain.rules import Rule, Rules
from boxlattice.granules import Granules
from boxlattice.tabular import Column, decode_quantity, format_value


@attrs.frozen(eq=False, repr=False, slots=False)
class OrderedRules(Rules):
    """The `Rules` of a rule list."""

    _decision: FirstMatchDecision
    _hull: Hyperbox

    is_rule_list: ClassVar[bool] = True

    @staticmethod
    def from_decision(decision: FirstMatchDecision, hull: Hyperbox, coverage: Coverage) -> OrderedRules:
        numbers = np.arange(len(decision.granules))
        note = format_rule_list_note(decision)
        return OrderedRules(decision.granules, [], numbers, numbers, note, coverage, decision, hull)

    @cached_property
    def _all_rules(self) -> list[Rule]:
        decision, classes = self._decision, self._granules.classes.tolist()
        counts = self._coverage.get_counts(self._ranking)
        count_pairs = [(None, None)] * len(self._ranking) if counts is None else counts.tolist()
        rules = []
        for number, (box, label, support) in enumerate(self._granules):
            tests = decision.column_tests[number]
            conditions = tuple(_make_condition(decision.columns[test.column_index], test) for test in tests)
            frequencies = tuple(zip(classes, decision.frequencies[number].tolist(), strict=True))
            coverage, correct_count = count_pairs[number]
            rules.append(Rule(number, label, support, conditions, box, coverage, correct_count, frequencies))
        return rules

    def _make_rules(self, numbers: Indices) -> list[Rule]:
        return [self._all_rules[number] for number in numbers.tolist()]

    def _describe_order(self) -> str:
        return "in order of precedence"

    def to_frame(self) -> pd.DataFrame:
        """Return the rules as a DataFrame that `HyperboxClassifier.from_rules` reads, also from CSV."""
        return write_rule_frame(
            list(self), self._decision.columns, self._granules.classes.tolist(), self._hull
        )


def create_list_coverage(
    decision: FirstMatchDecision, samples: Granules | None, counts: Indices | None
) -> Coverage:
    """Count the `samples` that each rule decides, unless `counts` are given."""
    if counts is None and samples is not None:
        winners = decision.find_winners((samples.boxes.lower, samples.boxes.upper))
        counts = count_decided_rows(decision.granules, samples, winners)
    return Coverage(decision.granules, None, counts)


def _make_condition(column: Column, test: ColumnTest) -> Condition:
    name = format_token(column.name)
    if not test.allows_present:
        text = f"{name} is missing" if test.allows_missing else f"{name} in {{}}"
        return Condition(column.name, text, allows_missing=test.allows_missing, allows_present=False)
    if np.isinf(test.lower).all() and np.isinf(test.upper).all():
        return Condition(column.name, f"{name} is not missing", allows_missing=False)
    condition = (
        _make_category_condition(column, test) if column.categories else _make_range_condition(column, test)
    )
    text = f"({condition.text} or missing)" if test.allows_missing else condition.text
    return attrs.evolve(condition, text=text, allows_missing=test.allows_missing)


def _make_range_condition(column: Column, test: ColumnTest) -> Condition:
    bounds = [
        None if np.isinf(bound) else decode_quantity(column, float(bound))
        for bound in (test.lower[0], test.upper[0])
    ]
    low, high = (None if bound is None else format_value(bound) for bound in bounds)
    return Condition(column.name, format_range(format_token(column.name), low, high), bounds[0], bounds[1])


def _make_category_condition(column: Column, test: ColumnTest) -> Condition:
    """An ordered column is printed as a set too, since the text does not show the order of its categories."""
    mask = find_contained_categories(column, test.lower[None], test.upper[None])[0]
    # An unseen category counts as missing, so `not in` would mislead where a missing value fails.
    is_negated = test.allows_missing and 0.5 < mask.mean() < 1
    tokens = list(map(format_token, compress(column.categories, mask != is_negated)))
    text = f"{'not in' if is_negated else 'in'} {{{', '.join(tokens)}}}"
    if len(tokens) == 1 and not is_negated:
        text = f"= {tokens[0]}"
    categories = tuple(compress(column.categories, mask))
    return Condition(column.name, f"{format_token(column.name)} {text}", categories=categories)
