"""Rank statistics of a table with one row per data set and one column per model (Demšar 2006)."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from boxlattice.algebra import Floats

TIE_DECIMALS = 12
"""Scores and their differences are rounded to this many decimals, so that rounding errors break no tie."""


class FriedmanResult(NamedTuple):
    """Friedman's chi-squared statistic, corrected for ties, and its p-value."""

    statistic: float
    pvalue: float


def run_friedman_test(ranks: pd.DataFrame) -> FriedmanResult:
    """Equal to `scipy.stats.friedmanchisquare`, but also defined for two models and for all-tied ranks."""
    model_count = ranks.shape[1]
    deviations = ranks.to_numpy() - (model_count + 1) / 2
    if not deviations.any():
        return FriedmanResult(0.0, 1.0)
    statistic = (model_count - 1) * np.square(deviations.sum(axis=0)).sum() / np.square(deviations).sum()
    return FriedmanResult(float(statistic), float(stats.chi2.sf(statistic, model_count - 1)))


def run_wilcoxon_tests(scores: pd.DataFrame, zero_method: str) -> pd.DataFrame:
    """Return a two-sided signed-rank test for each pair of columns of `scores`, where higher is better."""
    rows = []
    for first, second in combinations(scores.columns, 2):
        differences = (scores[first] - scores[second]).round(TIE_DECIMALS).to_numpy()
        counts = (differences > 0).sum(), (differences == 0).sum(), (differences < 0).sum()
        test = stats.wilcoxon(differences, zero_method=zero_method) if differences.any() else (0.0, 1.0)
        rows.append((first, second, *counts, *test))
    tests = pd.DataFrame(rows, columns=["model", "other", "wins", "ties", "losses", "statistic", "pvalue"])
    return tests.assign(holm_pvalue=adjust_by_holm(tests["pvalue"].to_numpy()))


def adjust_by_holm(p_values: Floats) -> Floats:
    """Return the p-values adjusted by Holm's step-down procedure.

    >>> adjust_by_holm(np.array([0.04, 0.01, 0.03])).tolist()
    [0.06, 0.03, 0.06]
    """
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(p_values), 0, -1))
    return np.minimum(adjusted, 1.0)


def find_cliques(models: list[str], different_pairs: set[frozenset[str]]) -> list[tuple[int, int]]:
    """Return the first and last index of each maximal run of `models` that has none of `different_pairs`.

    >>> find_cliques(["a", "b", "c"], {frozenset("ac")})
    [(0, 1), (1, 2)]
    """
    first_to_last, first = {}, 0
    for last, model in enumerate(models):
        while any(frozenset((other, model)) in different_pairs for other in models[first:last]):
            first += 1
        first_to_last[first] = last
    return [(first, last) for first, last in first_to_last.items() if first < last]
