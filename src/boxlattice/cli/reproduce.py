"""The `reproduce` subcommand: run the papers' experiments, and print published and measured results."""

import warnings
from argparse import Namespace
from collections.abc import Iterator

import joblib
import pandas as pd

from boxlattice.cli import terminal
from boxlattice.cli.arguments import TABLE_NAMES
from boxlattice.experiments import (
    EXPERIMENTS,
    PAPERS,
    ROW_ORDER_METRICS,
    MissingDataError,
    MissingDataWarning,
    find_experiment,
    reproduce,
)

_HEADING_ABBREVIATIONS = {
    "rho": "ρ",
    "recall of ": "recall\n",
    "boxes of class ": "class\n",
    "seconds ": "seconds\n",
}
_DECIMAL_COUNTS = {"boxes": 1, "h": 0, "p": 3, "seconds": 4}


def run_command(options: Namespace) -> int:
    experiments = {table: find_experiment(table) for table in options.tables or TABLE_NAMES}
    frames, reported_errors = [], set[str]()
    for table, experiment in experiments.items():
        # Starting processes takes longer than a table of one or two small data sets.
        job_count = options.jobs or (min(joblib.cpu_count(), 4) if len(experiment.comparisons) > 2 else 1)
        results, errors = _run_experiment(table, job_count)
        for error in errors:
            if str(error) not in reported_errors:
                terminal.print_error(error)
            reported_errors.add(str(error))
        if results is not None:
            frames.append(results)
            if not options.json:
                _print_experiment(table, results)
    if not frames:
        return 2
    if options.json:
        terminal.print_json(terminal.to_json_records(pd.concat(frames)))
    else:
        _print_legend()
    return 0


def _run_experiment(table: str, job_count: int) -> tuple[pd.DataFrame | None, list[Exception]]:
    """Return the results, or None if no data set is available, and an error for each missing data set."""
    results, errors = None, list[Exception]()
    with warnings.catch_warnings(record=True) as caught, terminal.open_progress_bar() as update_progress:
        warnings.simplefilter("always", MissingDataWarning)
        try:
            results = reproduce(table, n_jobs=job_count, progress=update_progress)
        except MissingDataError as error:
            errors.append(error)
    return results, [Warning(warning.message) for warning in caught] + errors


def _print_experiment(table: str, results: pd.DataFrame) -> None:
    terminal.print_line(f"{table}. {EXPERIMENTS[table].title}", "bold underline")
    labels = results[["data", "protocol"]]
    for _, comparison in results.groupby((labels != labels.shift()).any(axis="columns").cumsum()):
        first = comparison.iloc[0]
        terminal.print_line("")
        terminal.print_line(f"{first['data']} ({first['credit']})", "bold")
        terminal.print_line(f"split: {first['protocol']}")
        _print_results(comparison[comparison["fold"].isna()], EXPERIMENTS[table].metrics)
        for fold, fold_results in comparison.groupby("fold"):
            terminal.print_line("")
            _print_results(fold_results, EXPERIMENTS[table].fold_metrics, f"fold {fold}")
    terminal.print_line("")
    for method, note in dict.fromkeys(zip(results["system"], results["note"], strict=True)):
        if note:
            terminal.print_line(f"{method}: {note}.", "dim")
    terminal.print_line("")


def _print_results(results: pd.DataFrame, metrics: tuple[str, ...], first_heading: str = "system") -> None:
    available_metrics = set(results["measure"]) - set(ROW_ORDER_METRICS)
    shown_metrics = [metric for metric in metrics if metric in available_metrics]
    terminal.print_table(
        [first_heading, *map(_format_heading, shown_metrics)], _iter_table_rows(results, shown_metrics)
    )
    if len(spread := results[results["measure"].isin(ROW_ORDER_METRICS)]):
        minimum, maximum, std, reaching_percent = spread["measured"]
        terminal.print_line(
            f"Over the orders, accuracy runs from {minimum:.2f} to {maximum:.2f} (std {std:.2f}); "
            f"{reaching_percent:g}% of them reach the published accuracy."
        )


def _iter_table_rows(results: pd.DataFrame, metrics: list[str]) -> Iterator[tuple[list[str], str | None]]:
    """Yield (values, style) for each published method, followed by its measured counterparts."""
    for name, group in results.groupby("published_as", sort=False):
        if len(published_rows := group.dropna(subset="published")):
            label = f"{name}, {'quoted' if published_rows['quoted'].all() else 'published'}"
            yield [label, *_format_row(published_rows, "published", metrics)], "cyan"
        for method, measured in group[~group["quoted"]].groupby("system", sort=False):
            indent = "  " if len(published_rows) else ""
            yield [f"{indent}{method}", *_format_row(measured, "measured", metrics)], None


def _format_row(results: pd.DataFrame, column: str, metrics: list[str]) -> list[str]:
    values = dict(zip(results["measure"], results[column], strict=True))
    return ["" if pd.isna(values.get(name)) else _format_value(name, values[name]) for name in metrics]


def _format_value(metric: str, value: float) -> str:
    metric_type = metric.split()[0]
    text = f"{value:.{_DECIMAL_COUNTS.get(metric_type, 2)}f}"
    return text.removesuffix(".0") if metric_type == "boxes" else text


def _format_heading(metric: str) -> str:
    for text, abbreviation in _HEADING_ABBREVIATIONS.items():
        metric = metric.replace(text, abbreviation)
    return metric


def _print_legend() -> None:
    for number, title in PAPERS.items():
        terminal.print_line(f'Paper {number} is "{title}".', "dim")
    terminal.print_line(
        "Accuracies are in percent, on test rows except for train; seconds are per split.", "dim"
    )
    terminal.print_line(
        "p is an unpaired t-test against the paper's own system; h is 1 where p < 0.05.", "dim"
    )
