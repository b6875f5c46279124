"""The `compare` subcommand: compare classifiers on several data sets, with ranks and significance tests."""

from argparse import Namespace
from pathlib import Path

import pandas as pd

from boxlattice.cli import terminal
from boxlattice.cli.arguments import replace_parameters_with_flags
from boxlattice.cli.evaluate import load_dataset
from boxlattice.experiments import BUNDLED_DATASETS, DEFAULT_MODEL_NAMES, ModelComparison, compare_models


def run_command(options: Namespace) -> int:
    """Return 2 if no model has a score, and otherwise 0: a failure is part of the report."""
    _check_output_paths(options)
    datasets = {name: load_dataset(name, options) for name in options.data or BUNDLED_DATASETS}
    metrics = list(dict.fromkeys(options.metric or ["accuracy"]))
    with terminal.open_progress_bar() as update_progress:
        result = compare_models(
            datasets,
            options.model or DEFAULT_MODEL_NAMES,
            folds=options.folds,
            repeats=options.repeats,
            metrics=metrics,
            seed=options.seed,
            n_jobs=options.jobs,
            progress=update_progress,
        )
    notes = [f"{name}: {note}" for name, data in datasets.items() for note in data.notes]
    notes = list(map(replace_parameters_with_flags, notes))
    if options.json:
        terminal.print_json(_describe_result(result) | {"notes": notes})
    else:
        for note in notes:
            terminal.print_line(note, "dim")
        for metric in metrics:
            _print_report(result, metric)
    _write_files(result, metrics, options)
    return 0 if result.scores["value"].notna().any() else 2


def _check_output_paths(options: Namespace) -> None:
    """Reject, before the fits, an output path that cannot be created or that names another argument."""
    used_paths = {Path(name).expanduser().resolve() for name in options.data or []}
    for option in ("scores", "latex", "diagram"):
        if name := getattr(options, option):
            path = Path(name).resolve()
            if path in used_paths:
                raise ValueError(f"--{option} {name} would overwrite a data set or another output")
            if path.is_dir() or not path.parent.is_dir():
                raise ValueError(f"--{option} {name} must be a file in an existing directory")
            used_paths.add(path)


def _is_testable(result: ModelComparison, metric: str) -> bool:
    return min(result.compute_ranks(metric).shape) >= 2


def _describe_result(result: ModelComparison) -> dict[str, object]:
    def describe_metric(metric: str) -> dict[str, object]:
        is_testable = _is_testable(result, metric)
        return {
            "ranks": result.compute_ranks(metric).mean().dropna().to_dict(),
            "omissions": result.list_omissions(metric),
            "friedman": result.run_friedman_test(metric)._asdict() if is_testable else None,
            "wilcoxon": terminal.to_json_records(result.run_wilcoxon_tests(metric)) if is_testable else None,
        }

    return {
        "metrics": {metric: describe_metric(metric) for metric in result.metrics},
        "failures": terminal.to_json_records(result.failures),
        "scores": terminal.to_json_records(result.scores),
    }


def _print_report(result: ModelComparison, metric: str) -> None:
    title, *lines = result.format_report(metric).split("\n")
    terminal.print_line(title, "bold")
    for line in [*lines, ""]:
        terminal.print_line(replace_parameters_with_flags(line))
    if _is_testable(result, metric):
        headings = ["Wilcoxon test", "wins", "ties", "losses", "p", "Holm's p"]
        tests = result.run_wilcoxon_tests(metric)
        terminal.print_table(headings, [(_format_test(test), None) for _, test in tests.iterrows()])
        terminal.print_line("")


def _format_test(test: pd.Series) -> list[str]:
    return [
        f"{test['model']} against {test['other']}",
        *(str(test[name]) for name in ("wins", "ties", "losses")),
        *(f"{test[name]:.3g}" for name in ("pvalue", "holm_pvalue")),
    ]


def _write_files(result: ModelComparison, metrics: list[str], options: Namespace) -> None:
    if options.scores:
        result.scores.to_csv(options.scores, index=False)
    if options.latex:
        Path(options.latex).write_text("\n".join(map(result.to_latex, metrics)), "utf-8")
    if options.diagram:
        figure = result.plot_critical_difference().get_figure()
        figure.savefig(options.diagram, dpi=200)  # type: ignore[union-attr]
