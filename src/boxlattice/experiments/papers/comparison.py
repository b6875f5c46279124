"""Join measured results with the published ones."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from boxlattice.experiments.papers import statistics
from boxlattice.experiments.papers.definitions import EXPERIMENTS, Comparison, Experiment
from boxlattice.experiments.papers.methods import Method
from boxlattice.experiments.papers.published_results import published
from boxlattice.experiments.papers.splits import SplitDataset

COLUMNS = [
    *("experiment", "data", "fold", "system", "measure", "published", "measured"),
    *("published_as", "source", "quoted", "note", "protocol", "credit"),
]


def compare_with_published(
    table: str, comparison: Comparison, dataset: SplitDataset, runs: list[tuple[Method, pd.DataFrame]]
) -> pd.DataFrame:
    """Return one row per (method, fold, metric). The first of `runs` is the reference of the t-tests."""
    results = published()
    results = results[
        (results["experiment"] == (comparison.published_in or table)) & (results["data"] == comparison.data)
    ]
    (_, reference), *_ = runs
    rows = [
        row
        for method, scores in runs
        for row in _iter_result_rows(EXPERIMENTS[table], method, scores, reference, results)
    ]
    frame = pd.DataFrame(rows).assign(
        experiment=table, data=comparison.data, protocol=dataset.protocol, credit=dataset.credit
    )
    return frame.astype({"fold": "Int64"})[COLUMNS]


def _iter_result_rows(
    experiment: Experiment,
    method: Method,
    scores: pd.DataFrame,
    reference: pd.DataFrame,
    results: pd.DataFrame,
) -> Iterator[dict[str, Any]]:
    """Yield a row for each metric of `experiment` that was measured or published for `method`."""
    published_rows = {
        (None if pd.isna(row["fold"]) else row["fold"], row["measure"]): row
        for row in results[results["system"] == method.published_as].to_dict("records")
    }
    published_accuracy = published_rows.get((None, "accuracy"), {}).get("value", np.nan)
    measured = _summarize_method(method, scores, reference, published_accuracy)
    requested_keys: list[tuple[int | None, str]] = [(None, metric) for metric in experiment.metrics]
    if not method.uses_random_orders:
        requested_keys += [
            (fold + 1, name) for fold in range(len(scores)) for name in experiment.fold_metrics
        ]
    for fold, metric in requested_keys:
        value = (measured if fold is None else scores.iloc[fold - 1]).get(metric, np.nan)
        published_row = published_rows.get((fold, metric))
        if not np.isnan(value) or (published_row and not method.uses_random_orders):
            measured_row = {"fold": fold, "measure": metric, "measured": value}
            yield _describe_result(method, published_row) | measured_row


def _summarize_method(
    method: Method, scores: pd.DataFrame, reference: pd.DataFrame, published_accuracy: float
) -> dict[str, float]:
    if method.uses_random_orders:
        return statistics.summarize_orders(scores, published_accuracy)
    results = statistics.summarize_folds(scores)
    if len(scores) > 1 and scores is not reference:
        return results | statistics.run_t_test(reference["accuracy"], scores["accuracy"])
    return results


def _describe_result(method: Method, published_row: Mapping[Any, Any] | None) -> dict[str, Any]:
    return {
        "system": method.name,
        "published": published_row["value"] if published_row else np.nan,
        "published_as": method.published_as,
        "source": f"paper {published_row['paper']}, {published_row['where']}" if published_row else "",
        "quoted": method.run is None,
        "note": method.note,
    }
