"""The `predict` subcommand: write a saved model's prediction for each row of a file, as CSV."""

import io
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

import pandas as pd

from boxlattice.cli import terminal
from boxlattice.cli.arguments import FORMAT_OPTIONS
from boxlattice.cli.csv_output import format_field, format_lines
from boxlattice.experiments import read_queries
from boxlattice.serialization import load


def run_command(options: Namespace) -> int:
    model, path = load(Path(options.model).expanduser()), Path(options.data).expanduser()
    for option, method in (("rule", "apply"), ("probabilities", "predict_proba")):
        if getattr(options, option) and not hasattr(model, method):
            raise ValueError(
                f"--{option} does not apply to {options.model}, which is a {type(model).__name__}"
            )
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    file_options = {name: value for name in FORMAT_OPTIONS if (value := getattr(options, name)) is not None}
    header, row_count = _format_header(model, options), 0
    # A bar would be drawn between the rows if both went to the terminal.
    with terminal.open_progress_bar(is_enabled=not sys.stdout.isatty()) as update_progress:
        for X, fraction, _ in read_queries(path, model.encoding_, **file_options):
            # The header follows the first prediction, so that a rejected file gives no output.
            sys.stdout.write(header + format_lines(_predict_columns(model, X, options)))
            header, row_count = "", row_count + len(X)
            update_progress(f"rows of {path.name}", row_count, round(row_count / fraction))
    sys.stdout.write(header)
    return 0


def _format_header(model: Any, options: Namespace) -> str:
    probability_names = [f"probability_{label}" for label in model.classes_] if options.probabilities else []
    names = ["prediction", *probability_names, *["rule"] * options.rule]
    return ",".join(map(format_field, names)) + "\n"


def _predict_columns(model: Any, X: pd.DataFrame, options: Namespace) -> list[Any]:
    columns = [model.predict(X)]
    if options.probabilities:
        columns.extend(model.predict_proba(X).T)
    if options.rule:
        columns.append(model.apply(X))
    return columns
