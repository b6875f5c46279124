"""Boxes as if-then rules, with text, HTML and DataFrame representations."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, overload

import attrs
import numpy as np
import pandas as pd

from boxlattice._display import html
from boxlattice.algebra import Hyperbox, Indices
from boxlattice.explain.conditions import (
    ColumnBounds,
    Condition,
    format_token,
    open_inactive_bounds,
    split_by_column,
)
from boxlattice.explain.coverage import Coverage
from boxlattice.granules import Granules
from boxlattice.tabular import Column, format_value

LINE_WIDTH = 100
#: Limits on the rules that `repr` and notebooks show, and on their total number of conditions.
_MAX_PREVIEW_RULES, _MAX_PREVIEW_CONDITIONS = 20, 200
_BLOCK_SIZE = 256


@attrs.frozen(repr=False)
class Rule(html.RichTextMixin):
    """A box as an if-then rule: a row that satisfies all `conditions` has the class `label`.

    Parameters
    ----------
    number : int
        Zero-based index in the model's rules.
    label : object
        Class of the box.
    support : float
        Total weight of the training rows assigned to the box.
    conditions : tuple of Condition
        One condition for each constrained column.
    box : Hyperbox
        Exact box on the model's axes, including the bounds that `conditions` omits.
    coverage : int or None, default=None
        Number of training rows that satisfy `conditions`. None for a version 1 file without samples.
    correct_count : int or None, default=None
        Number of those rows that have the class `label`. None if `coverage` is None.
    frequencies : tuple of (label, float) or None, default=None
        In a rule list, the probability of each class. There, `coverage` counts only the rows that meet no
        earlier rule.

    Examples
    --------
    >>> from boxlattice import HyperboxClassifier
    >>> HyperboxClassifier().fit([[1], [2], [7]], ["low", "low", "high"]).rules()[0]
    rule 0: class low (2 rows, 2 of this class)
       if x0 <= 2
    """

    number: int
    label: Any
    support: float
    conditions: tuple[Condition, ...]
    box: Hyperbox
    coverage: int | None = None
    correct_count: int | None = None
    frequencies: tuple[tuple[Any, float], ...] | None = None

    def __repr__(self) -> str:
        counts = f"support {_format_support(self.support)}"
        if self.coverage is not None:
            counts = (
                f"{self.coverage:,} row{'s' * (self.coverage != 1)}, {self.correct_count:,} of this class"
            )
        label = format_value(self.label)
        if self.frequencies is not None:
            label, counts = format_token(self.label), f"{counts}; {_format_frequencies(self)}"
        lines = [f"rule {self.number}: class {label} ({counts})"]
        for index, condition in enumerate(self.conditions):
            if index and len(lines[-1]) + len(" and ") + len(condition.text) <= LINE_WIDTH:
                lines[-1] += f" and {condition.text}"
            else:
                lines.append(f"  {'and' if index else ' if'} {condition.text}")
        return "\n".join(lines if self.conditions else [*lines, f"  {_format_unconditional(self)}"])

    def _repr_html_(self) -> str:
        return html.render_container(render_rule_table([self]))


@attrs.frozen(eq=False, repr=False)
class Rules(Sequence[Rule], html.RichTextMixin):
    """A model's rules, as a sequence in order of precedence.

    `print` shows all rules; `repr` and notebooks show at most 20. Instances come from
    `HyperboxClassifier.rules` or `Rules.of`.

    Parameters
    ----------
    granules : Granules
        Labeled boxes.
    column_bounds : list
        Bounds of the conditions, split by column.
    numbers : ndarray of shape (rule_count,)
        Numbers of the rules in this sequence, which may be a slice of all the rules.
    ranking : ndarray of shape (box_count,)
        Granule index of each rule number.
    note : str
        Description of the decision rule, printed after the rules.
    coverage : Coverage
        Row counts of the granules.

    Examples
    --------
    >>> from boxlattice import HyperboxClassifier
    >>> rules = HyperboxClassifier().fit([[1], [2], [7]], ["low", "low", "high"]).rules()
    >>> [(rule.label, rule.conditions) for rule in rules]
    [('low', (x0 <= 2,)), ('high', (x0 >= 7,))]
    """

    _granules: Granules
    _column_bounds: list[ColumnBounds]
    _numbers: Indices
    _ranking: Indices
    note: str
    _coverage: Coverage

    #: Whether these are the rules of a rule list, whose conditions are the whole model.
    is_rule_list: ClassVar[bool] = False

    @staticmethod
    def of(
        granules: Granules,
        columns: tuple[Column, ...],
        hull: Hyperbox,
        note: str = "",
        *,
        ranking: Indices | None = None,
        coverage: Coverage | None = None,
    ) -> Rules:
        """Create one rule per granule.

        Parameters
        ----------
        granules : Granules
            Labeled boxes.
        columns : tuple of Column
            Table schema that maps columns to the axes of `granules`.
        hull : Hyperbox
            Hull of the training rows, which sets the number of printed digits.
        note : str, default=""
            Text printed after the rules.
        ranking : ndarray of shape (box_count,) or None, default=None
            Granule indices in order of precedence. If None, by descending support.
        coverage : Coverage or None, default=None
            Row counts, and the regions that the conditions describe. If None, there are no counts, and
            the regions are the boxes without their outermost bounds.

        Returns
        -------
        Rules
            The rules in order of precedence.

        Examples
        --------
        >>> samples = Granules.atoms([[1], [2], [7]], ["low", "low", "high"])
        >>> print(Rules.of(samples.joined([0, 0, 1]), (Column("price"),), samples.boxes.hull()))
        2 rules, largest support first.
        <BLANKLINE>
        rule 0: class low (support 2)
           if price <= 2
        rule 1: class high (support 1)
           if price >= 7
        """
        coverage = coverage or Coverage(granules.with_boxes(open_inactive_bounds(granules.boxes)), None)
        ranking = granules.ranking() if ranking is None else ranking
        column_bounds = split_by_column(coverage.regions.boxes, columns, hull)
        return Rules(granules, column_bounds, np.arange(len(granules)), ranking, note, coverage)

    def __len__(self) -> int:
        return len(self._numbers)

    @overload
    def __getitem__(self, index: int) -> Rule: ...
    @overload
    def __getitem__(self, index: slice) -> Rules: ...
    def __getitem__(self, index: int | slice) -> Rule | Rules:
        if isinstance(index, slice):
            return attrs.evolve(self, numbers=self._numbers[index])
        return self._make_rules(self._numbers[[range(len(self))[index]]])[0]

    def __iter__(self) -> Iterator[Rule]:
        for start in range(0, len(self), _BLOCK_SIZE):
            yield from self._make_rules(self._numbers[start : start + _BLOCK_SIZE])

    def __eq__(self, other: object) -> bool:
        return list(self) == list(other) if isinstance(other, Rules) else NotImplemented

    def of_granule(self, row: int) -> Rule:
        """Return the rule of one granule.

        Parameters
        ----------
        row : int
            Index into the model's `granules_`.

        Returns
        -------
        Rule
            The rule whose box is that granule's.
        """
        return self._make_rules(np.flatnonzero(self._ranking == row))[0]

    def _make_rules(self, numbers: Indices) -> list[Rule]:
        granule_indices = self._ranking[numbers]
        columns = [column.make_conditions(granule_indices) for column in self._column_bounds]
        counts = self._coverage.get_counts(granule_indices)
        count_pairs = [(None, None)] * len(granule_indices) if counts is None else counts.tolist()
        return [
            Rule(number, label, support, tuple(filter(None, conditions)), box, *count_pair)
            for number, (box, label, support), count_pair, *conditions in zip(
                numbers.tolist(), self._granules[granule_indices], count_pairs, *columns, strict=True
            )
        ]

    def to_frame(self) -> pd.DataFrame:
        """Return the rules as a DataFrame with exact bounds.

        Returns
        -------
        pandas.DataFrame
            One row per rule, with `label`, `support` and, if known, `coverage` and `correct_count`. Each
            input column adds `NAME min` and `NAME max`, or its categories as `NAME in`. An open bound is
            infinite, or `NaT` for a date or duration. A column that had missing values in training also
            adds `NAME allows missing` and, if it has an indicator axis, `NAME allows present`.
        """
        granule_indices = self._ranking[self._numbers]
        granules = self._granules[granule_indices]
        parts = [pd.Series(granules.labels, name="label"), pd.Series(granules.support, name="support")]
        if (counts := self._coverage.get_counts(granule_indices)) is not None:
            parts += [pd.Series(counts[:, 0], name="coverage"), pd.Series(counts[:, 1], name="correct_count")]
        parts += [
            part for column in self._column_bounds for part in column.make_frame_columns(granule_indices)
        ]
        return pd.concat(parts, axis=1).set_axis(pd.Index(self._numbers, name="rule"))

    def __str__(self) -> str:
        return self._format_rules(list(self))

    def __repr__(self) -> str:
        return self._format_rules(self._select_preview())

    def _repr_html_(self) -> str:
        rules = self._select_preview()
        footer = (html.render_paragraph(text) for text in (self._format_omitted(rules), self.note) if text)
        return html.render_container(
            html.render_paragraph(self._format_heading()), render_rule_table(rules), *footer
        )

    def _select_preview(self) -> list[Rule]:
        rules = list(self[:_MAX_PREVIEW_RULES])
        condition_counts = np.cumsum([len(rule.conditions) for rule in rules])
        return rules[: max(3, int((condition_counts <= _MAX_PREVIEW_CONDITIONS).sum()))]

    def _format_rules(self, rules: list[Rule]) -> str:
        footer = (textwrap.fill(text, LINE_WIDTH) for text in (self._format_omitted(rules), self.note))
        return "\n\n".join(filter(None, (self._format_heading(), "\n".join(map(repr, rules)), *footer)))

    def _format_heading(self) -> str:
        total = len(self._ranking)
        count = f"{total:,}" if len(self) == total else f"{len(self):,} of {total:,}"
        return f"{count} rule." if total == 1 else f"{count} rules, {self._describe_order()}."

    def _describe_order(self) -> str:
        is_by_support = np.array_equal(self._ranking, self._granules.ranking())
        return "largest support first" if is_by_support else "in order of precedence"

    def _format_omitted(self, rules: list[Rule]) -> str:
        if len(rules) == len(self):
            return ""
        support = self._granules.support[self._ranking[self._numbers]]
        fraction = support[len(rules) :].sum() / (support.sum() or 1)
        return (
            f"... and {len(self) - len(rules):,} more, with {fraction:.1%} of the support. "
            "print(rules) and rules.to_frame() give them all."
        )


def _format_unconditional(rule: Rule) -> str:
    return "always" if rule.frequencies is None else "else"


def _format_frequencies(rule: Rule) -> str:
    return ", ".join(
        f"{format_token(label)}: {100 * value:.4g}%" for label, value in rule.frequencies or () if value
    )


def _format_support(support: float) -> str:
    return f"{support:,.0f}" if support >= 1000 else f"{support:.4g}"


def render_rule_table(rules: list[Rule]) -> str:
    has_counts = all(rule.coverage is not None for rule in rules)
    has_frequencies = any(rule.frequencies for rule in rules)

    def render_cells(rule: Rule) -> list[str]:
        conditions = html.render_conjunction(
            condition.text for condition in rule.conditions
        ) or _format_unconditional(rule)
        counts = (
            [f"{rule.coverage:,}", f"{rule.correct_count:,}"]
            if has_counts
            else [_format_support(rule.support)]
        )
        counts += [_format_frequencies(rule)] if has_frequencies else []
        return [str(rule.number), html.render_element("b", format_value(rule.label)), *counts, conditions]

    count_headings = dict.fromkeys(("rows", "of this class") if has_counts else ("support",), "right")
    count_headings |= {"frequencies": "left"} if has_frequencies else {}
    return html.render_table(
        {"rule": "right", "class": "left", **count_headings, "if": "left"}, map(render_cells, rules)
    )
