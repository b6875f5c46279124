"""The `evaluate` subcommand: cross-validate classifiers on a file or a named data set."""

from argparse import Namespace
from pathlib import Path

import pandas as pd

from boxlattice.cli import terminal
from boxlattice.cli.arguments import FILE_OPTIONS, replace_parameters_with_flags
from boxlattice.experiments import (
    BUNDLED_DATASETS,
    DEFAULT_MODEL_NAMES,
    Dataset,
    check_model_name,
    evaluate,
    find_local_file,
    load,
    names,
    read,
)


def run_command(options: Namespace) -> int:
    models, reports = (
        [check_model_name(name) for name in dict.fromkeys(options.model or DEFAULT_MODEL_NAMES)],
        [],
    )
    for name in BUNDLED_DATASETS if options.data is None else [options.data]:
        data = load_dataset(name, options)
        if not options.json:
            _print_dataset_summary(data, options.folds)
        results = _evaluate_models(data, models, options)
        if not options.json:
            _print_results(results)
        reports.append(
            _describe_dataset(data, options.folds) | {"results": terminal.to_json_records(results)}
        )
    if options.json:
        terminal.print_json(reports)
    return 0


def load_dataset(name: str, options: Namespace) -> Dataset:
    """Load the file `name` if it exists, and otherwise the named data set. A directory does not shadow one."""
    path = Path(name).expanduser()
    file_options = {
        option: value for option in FILE_OPTIONS if (value := getattr(options, option)) not in (None, [])
    }
    if options.data and path.exists() and not path.is_dir():
        return read(path, target=options.target, ignore=options.ignore, **file_options)
    if name in names() or find_local_file(name):
        if file_options:
            raise ValueError(
                f"options such as `{next(iter(file_options))}` are for files, and {name!r} is a named data set"
            )
        return load(name).select(target=options.target, ignore=options.ignore)
    if path.is_dir():
        raise ValueError(f"{name!r} is a directory, expected a file")
    raise ValueError(f"{name!r} is neither a file that exists nor a named data set: {', '.join(names())}")


def _evaluate_models(data: Dataset, models: list[str], options: Namespace) -> pd.DataFrame:
    results = []
    with terminal.open_progress_bar() as update_progress, terminal.append_dataset_advice(data.name):
        for done_count, name in enumerate(models):
            update_progress(f"{data.name}: {name}", done_count, len(models))
            results.append(evaluate(data, [name], folds=options.folds, seed=options.seed))
    return pd.concat(results)


def _describe_dataset(data: Dataset, fold_count: int) -> dict[str, object]:
    return {
        "data": data.name,
        "rows": len(data.X),
        "features": data.X.shape[1],
        "target": data.y.name,
        "classes": data.classes,
        "missing": data.missing,
        "credit": data.credit,
        "notes": _list_notes(data, fold_count),
    }


def _list_notes(data: Dataset, fold_count: int) -> list[str]:
    class_sizes, notes = data.classes, list(map(replace_parameters_with_flags, data.notes))
    if data.sample_weight is not None:
        notes.append("the file's instance weights apply to fitting and to the accuracy")
    if 1 < max(class_sizes.values()) < fold_count:
        return [*notes, f"no class has {fold_count} rows, so there are {max(class_sizes.values())} folds"]
    if small_classes := [label for label, size in class_sizes.items() if size < fold_count]:
        return [*notes, f"too few rows to be in every test fold: {_format_truncated_list(small_classes)}"]
    return notes


def _format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _format_truncated_list(items: list[str]) -> str:
    return ", ".join(items[:12]) + (f" and {len(items) - 12} more" if len(items) > 12 else "")


def _print_dataset_summary(data: Dataset, fold_count: int) -> None:
    categorical_count = data.X.select_dtypes(exclude=["number", "datetime"]).shape[1]
    features = _format_count(data.X.shape[1], "feature") + (
        f" ({categorical_count} categorical)" if categorical_count else ""
    )
    terminal.print_line(
        f"{data.name}: {_format_count(len(data.X), 'row')}, {features}, {_format_count(data.missing, 'missing value')}",
        "bold",
    )
    classes = [f"{label} ({size:,})" for label, size in data.classes.items()]
    terminal.print_line(f"classes in {data.y.name!r}: {_format_truncated_list(classes)}")
    for note in ([f"credit: {data.credit}"] if data.credit else []) + _list_notes(data, fold_count):
        terminal.print_line(note, "dim")


def _print_results(results: pd.DataFrame) -> None:
    def format_result(result: pd.Series) -> list[str]:
        boxes = "" if pd.isna(result["boxes"]) else f"{result['boxes']:,.1f}"
        accuracy, std = (f"{100 * result[name]:.2f}" for name in ("accuracy", "std"))
        return [result["model"], accuracy, std, boxes, f"{1000 * result['fit_seconds']:,.1f}"]

    terminal.print_line("")
    headings = ["model", "accuracy %", "std", "boxes", "fit ms"]
    terminal.print_table(headings, [(format_result(result), None) for _, result in results.iterrows()])
    terminal.print_line("")
