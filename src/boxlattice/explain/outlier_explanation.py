"""The explanation of one outlier score."""

from typing import Any

import attrs

from boxlattice.explain.rules import Rule
from boxlattice.tabular import format_value


@attrs.frozen(repr=False)
class OutlierExplanation:
    """The result of `HyperboxOutlierDetector.explain` for one row.

    Parameters
    ----------
    is_outlier : bool
        Whether `predict` gives -1.
    score : float
        The value of `score_samples`.
    offset : float
        The detector's `offset_`. A lower score is an outlier.
    rule : Rule
        The rule of the nearest box.
    outside : dict
        By name, each column in which the row lies outside that box, with the distance in standard deviations
        (or in the strategy's axis weights), largest first.

    Examples
    --------
    >>> from boxlattice import HyperboxOutlierDetector
    >>> model = HyperboxOutlierDetector().fit([[0, 0], [0, 2], [2, 0], [2, 2]])
    >>> model.explain([1, 7]).outside
    {'x1': 5.0}
    """

    is_outlier: bool
    score: float
    offset: float
    rule: Rule
    outside: dict[Any, float]

    def __repr__(self) -> str:
        verdict = "outlier" if self.is_outlier else "inlier"
        distances = ", ".join(f"{format_value(name)} by {size:.3g}" for name, size in self.outside.items())
        location = f"outside the nearest rule in {distances}" if self.outside else "inside the nearest rule"
        return f"{verdict} (score {self.score:.3g}, offset {self.offset:.3g})\n{location}\n{self.rule!r}"
