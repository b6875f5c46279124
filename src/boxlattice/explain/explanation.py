"""The explanation of one prediction, and its text and HTML representations."""

from __future__ import annotations

import textwrap
from decimal import ROUND_FLOOR, Context
from typing import Any

import attrs
import numpy as np
import pandas as pd

from boxlattice._display import html
from boxlattice.explain.rules import LINE_WIDTH, Rule, render_rule_table
from boxlattice.tabular import format_value

_MAX_PRINTED_SHARES, _MAX_PRINTED_CHANGES = 6, 12
#: The radius is a lower bound, so it is never rounded up.
_FLOOR_CONTEXT = Context(prec=3, rounding=ROUND_FLOOR)


@attrs.frozen(eq=False, repr=False)
class Explanation(html.RichTextMixin):
    """The result of `HyperboxClassifier.explain` for one row.

    The size of a change is the sum over the columns of the absolute difference, in units of the column's
    training range. Changing an unordered category counts 1, and so does filling or removing a value.

    Parameters
    ----------
    label : object
        Predicted class.
    rule : Rule
        Rule that determined the prediction.
    distance : float
        The model's distance from the row to the rule's box.
    shares : pandas.Series of shape (column_count,)
        Contribution of each column to `distance`.
    radius : float
        Certified radius: no smaller change alters the prediction.
    counterfactual : object or None, default=None
        A nearby row of the target class, or else of another predicted class, of the same type as the input row.
        None if none was found.
    counterfactual_label : object or None, default=None
        Predicted class of `counterfactual`.
    changes : dict, default={}
        Values in which `counterfactual` differs, as ``{column: (before, after)}``, largest change first.
    counterfactual_distance : float, default=inf
        Size of the change to `counterfactual`; infinite if there is none.
    notes : tuple of str, default=()
        Caveats, such as columns that lie outside the training range.
    counterfactual_exists : bool or None, default=None
        True if one was found, False if none exists under the constraints, None if the search was inconclusive.

    Examples
    --------
    >>> from boxlattice import HyperboxClassifier
    >>> model = HyperboxClassifier().fit([[1], [2], [7], [8]], ["low", "low", "high", "high"])
    >>> explanation = model.explain([2])
    >>> explanation.label, explanation.counterfactual_label, explanation.changes
    ('low', 'high', {'x0': (2, 5)})
    """

    label: Any
    rule: Rule
    distance: float
    shares: pd.Series[float]
    radius: float
    counterfactual: Any = None
    counterfactual_label: Any = None
    changes: dict[Any, tuple[Any, Any]] = attrs.field(factory=dict)
    counterfactual_distance: float = np.inf
    notes: tuple[str, ...] = ()
    counterfactual_exists: bool | None = None

    def __repr__(self) -> str:
        blocks = [
            [f"Predicted class: {format_value(self.label)}"],
            [repr(self.rule)],
            [self._format_distance(), *_align_rows(self._list_share_rows())],
            [self._format_counterfactual(), *_align_rows(self._list_change_rows())],
            [textwrap.fill(text, LINE_WIDTH) for text in self._list_closing_paragraphs()],
        ]
        return "\n\n".join(filter(None, ("\n".join(filter(None, block)) for block in blocks)))

    def _repr_html_(self) -> str:
        return html.render_container(
            html.render_paragraph("Predicted class: ", html.render_element("b", format_value(self.label))),
            render_rule_table([self.rule]),
            html.render_paragraph(self._format_distance()),
            _render_table({"column": "left", "share": "right"}, self._list_share_rows()),
            html.render_paragraph(self._format_counterfactual()),
            _render_table({"column": "left", "change": "left"}, self._list_change_rows()),
            *map(html.render_paragraph, self._list_closing_paragraphs()),
        )

    def _format_distance(self) -> str:
        if self.distance == 0:
            return "The row lies in this rule's box."
        return f"The row lies at distance {self.distance:.3g} from this rule's box, made up of:"

    def _list_share_rows(self) -> list[tuple[str, str]]:
        shares = self.shares[self.shares != 0].sort_values(ascending=False, kind="stable")
        rows = [(format_value(name), share) for name, share in shares.iloc[:_MAX_PRINTED_SHARES].items()]
        if len(omitted := shares.iloc[_MAX_PRINTED_SHARES:]):
            rows.append((f"{len(omitted)} more", omitted.sum()))
        return [(name, f"{share:.3g}") for name, share in rows]

    def _format_counterfactual(self) -> str:
        if not self.changes:
            return ""
        size, label = f"{self.counterfactual_distance:.3g}", format_value(self.counterfactual_label)
        return f"It would be class {label} after this change, of {size} training ranges:"

    def _list_change_rows(self) -> list[tuple[str, str]]:
        changes = list(self.changes.items())
        rows = [
            (format_value(name), _format_change(old, new))
            for name, (old, new) in changes[:_MAX_PRINTED_CHANGES]
        ]
        if len(changes) > _MAX_PRINTED_CHANGES:
            rows.append((f"{len(changes) - _MAX_PRINTED_CHANGES} more", "see .changes"))
        return rows

    def _list_closing_paragraphs(self) -> list[str]:
        if self.radius == np.inf:
            return ["No change can alter the prediction.", *self.notes]
        size = float(_FLOOR_CONTEXT.create_decimal_from_float(self.radius))
        guarantee = f"No change smaller than {size:.3g} training ranges can alter the prediction."
        return [guarantee if self.radius else "No change is certain to keep the prediction.", *self.notes]


def _format_change(old: Any, new: Any) -> str:
    """Format `new` exactly, and `old` with 6 significant digits unless both would then be equal."""
    if isinstance(old, float) and isinstance(new, float) and f"{old:.6g}" != f"{new:.6g}":
        old = float(f"{old:.6g}")
    return f"{format_value(old)} -> {format_value(new)}"


def _align_rows(rows: list[tuple[str, str]]) -> list[str]:
    width = max((len(name) for name, _ in rows), default=0)
    return [f"  {name:<{width}}  {text}" for name, text in rows]


def _render_table(headings: dict[str, str], rows: list[tuple[str, str]]) -> str:
    return html.render_table(headings, rows) if rows else ""
