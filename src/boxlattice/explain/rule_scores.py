"""The coverage and precision of each rule on labeled rows."""

import numpy as np
import pandas as pd

from boxlattice.algebra import Corners, Indices
from boxlattice.decisions import BuiltinMetric, Decision, compute_block_size, select_queries
from boxlattice.granules import Granules, Labels
from boxlattice.tabular import fill_missing_values, match_categories


def score_rules(decision: Decision, regions: Granules, queries: Corners, labels: Labels) -> pd.DataFrame:
    """Count the rows in each of `regions`, which the printed rules describe, and the rows that each decides."""
    if len(labels) != len(queries[0]):
        raise ValueError(f"X has {len(queries[0])} rows, but y has {len(labels)} labels")
    regions, codes = regions[decision.ranking], _encode_labels(labels, decision.granules.classes)
    coverage, correct_counts = _count_matches(decision, regions, queries, codes)
    numbers = decision.find_rule_numbers(queries)
    decided_counts = np.bincount(numbers, minlength=len(regions))
    with np.errstate(invalid="ignore"):
        columns = {
            "label": regions.labels,
            "coverage": coverage,
            "precision": correct_counts / coverage,
            "decided_count": decided_counts,
            "decided_precision": np.bincount(numbers, regions.codes[numbers] == codes, len(regions))
            / decided_counts,
        }
    return pd.DataFrame(columns).rename_axis("rule")


def _encode_labels(labels: Labels, classes: Labels) -> Indices:
    """Each label's index in `classes`, or -1 for a class that training lacked."""
    indices, distinct = pd.factorize(labels)
    matches = match_categories("y", list(classes), list(distinct))
    return np.array([-1 if match is None else match for match in matches], np.intp)[indices]


def _count_matches(decision: Decision, regions: Granules, queries: Corners, codes: Indices) -> Indices:
    """The `(2, region)` counts of the filled queries in each region, and of those that have its class."""
    if decision.is_rule_list:
        return _count_test_matches(decision, queries, codes)
    if queries[0] is queries[1]:
        points = fill_missing_values(queries[0], decision.columns)
        queries = points, points
    metric = BuiltinMetric("sup", regions, np.ones(regions.boxes.ndim))
    counts, block_size = np.zeros((2, len(regions)), np.intp), compute_block_size(regions.boxes)
    for start in range(0, len(codes), block_size):
        rows = slice(start, start + block_size)
        is_inside = metric.compute_matrix(select_queries(queries, rows)) == 0
        counts += is_inside.sum(0), (is_inside & (codes[rows, None] == regions.codes)).sum(0)
    return counts


def _count_test_matches(decision: Decision, queries: Corners, codes: Indices) -> Indices:
    """`_count_matches` for a rule list, whose conditions route missing values."""
    counts = np.zeros((2, len(decision.granules)), np.intp)
    for number, tests in enumerate(decision.column_tests):
        rows = np.arange(len(codes))
        for test in tests:
            rows = rows[test.match_rows(queries, rows)]
        counts[:, number] = len(rows), (codes[rows] == decision.granules.codes[number]).sum()
    return counts
