"""The `fit` subcommand: cross-validate a model, fit it to all rows, and save it."""

from argparse import Namespace
from pathlib import Path

import pandas as pd
from sklearn.dummy import DummyClassifier

from boxlattice.cli import terminal
from boxlattice.cli.arguments import replace_parameters_with_flags
from boxlattice.cli.evaluate import load_dataset
from boxlattice.experiments import Dataset, ThresholdSearch, attach_text_formats, create_model, evaluate
from boxlattice.serialization import save


def run_command(options: Namespace) -> int:
    output_path = Path(options.output).expanduser()
    _check_output_path(output_path, Path(options.data).expanduser())
    data = load_dataset(options.data, options)
    with terminal.open_progress_bar() as update_progress:
        update_progress("cross-validating", 0, 2)
        scores = _cross_validate(data, options)
        update_progress("fitting", 1, 2)
        model = create_model(options.model, data.X, options.seed)
        model.fit(data.X, data.y, sample_weight=data.sample_weight)
    if isinstance(model, ThresholdSearch):
        model = model.model_
    model.encoding_ = attach_text_formats(model.encoding_, data)
    save(model, output_path)
    terminal.print_line(
        f"{data.name}: {len(data.X):,} rows, {data.X.shape[1]:,} features, "
        f"{len(data.classes):,} classes in {data.y.name!r}",
        "bold",
    )
    for note in data.notes:
        terminal.print_line(replace_parameters_with_flags(note), "dim")
    accuracy, majority_accuracy = scores["accuracy"]
    terminal.print_line(f"cross-validated accuracy: {accuracy:.2%} (majority class: {majority_accuracy:.2%})")
    terminal.print_line(f"saved the model {options.model!r} in {options.output}")
    return 0


def _check_output_path(output_path: Path, data_path: Path) -> None:
    """Reject an unusable path before the fit, which may be long."""
    if output_path.is_dir():
        raise ValueError(f"--output must be a file, but {str(output_path)!r} is a directory")
    if not output_path.parent.is_dir():
        raise ValueError(f"the directory {str(output_path.parent)!r} of --output does not exist")
    if output_path.exists() and data_path.exists() and output_path.samefile(data_path):
        raise ValueError(f"--output is the data file {str(data_path)!r}, which the model would replace")


def _cross_validate(data: Dataset, options: Namespace) -> pd.DataFrame:
    models = {"model": options.model, "majority": DummyClassifier(strategy="most_frequent")}
    with terminal.append_dataset_advice(data.name):
        return evaluate(data, models, folds=options.folds, seed=options.seed)
