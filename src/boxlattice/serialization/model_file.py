"""`save` and `load`: the file's header, version check and atomic write."""

import json
import os
import secrets
import shutil
from pathlib import Path
from typing import Any, NoReturn, TypeAlias

from sklearn.utils.validation import check_is_fitted

from boxlattice.ensemble import HyperboxForest
from boxlattice.estimators import (
    HyperboxClassifier,
    HyperboxClusterer,
    HyperboxOutlierDetector,
    TableClassifier,
)
from boxlattice.serialization.classifier import read_classifier, write_classifier
from boxlattice.serialization.forest import read_forest, write_forest
from boxlattice.serialization.json_reader import JsonNode
from boxlattice.serialization.migration import migrate_version1
from boxlattice.serialization.schema import read_table, write_table
from boxlattice.serialization.unsupervised import (
    read_clusterer,
    read_outlier_detector,
    write_clusterer,
    write_outlier_detector,
)

Model: TypeAlias = HyperboxClassifier | HyperboxForest | HyperboxClusterer | HyperboxOutlierDetector

VERSION = 2
_FORMAT = "boxlattice model"
#: Each estimator's name in a file, with its class, writer and reader.
_ESTIMATORS: dict[str, tuple[type, Any, Any]] = {
    "classifier": (HyperboxClassifier, write_classifier, read_classifier),
    "forest": (HyperboxForest, write_forest, read_forest),
    "clusterer": (HyperboxClusterer, write_clusterer, read_clusterer),
    "outlier_detector": (HyperboxOutlierDetector, write_outlier_detector, read_outlier_detector),
}
_WRITERS = {estimator_type: (name, write) for name, (estimator_type, write, _) in _ESTIMATORS.items()}


def save(model: Model, path: str | os.PathLike[str], *, samples: bool = False) -> None:
    """Write a fitted model as JSON. The write is atomic, so an existing file survives a failure.

    A user's strategy is saved by name only, since predictions do not need it.

    Parameters
    ----------
    model : HyperboxClassifier, HyperboxForest, HyperboxClusterer or HyperboxOutlierDetector
        The fitted model.
    path : str or path-like
        The file to write, in an existing directory.
    samples : bool, default=False
        Whether to include the training rows, which `partial_fit` needs. The corners of the boxes are training
        values in either case.

    Raises
    ------
    ValueError
        If the model has a user's distance or decision rule, since a model file contains no code.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     save(HyperboxClassifier().fit([[0], [5]], ["a", "b"]), f"{directory}/model.json")
    ...     os.listdir(directory)
    ['model.json']
    """
    if type(model) not in _WRITERS:
        raise TypeError(
            f"save takes a HyperboxClassifier, HyperboxForest, HyperboxClusterer or HyperboxOutlierDetector "
            f"and then a path, not a {type(model).__name__}; "
            "from a search or a pipeline, save the fitted estimator inside it"
        )
    check_is_fitted(model)
    name, write = _WRITERS[type(model)]
    header = {"format": _FORMAT, "version": VERSION, "estimator": name}
    document = header | write_table(model, samples) | write(model, samples)
    try:
        # Detect an unreadable document now, while the model is still in memory.
        _read_model(JsonNode(document))
    except ValueError as error:
        raise ValueError(f"this model cannot be saved: {error}") from None
    _write_atomically(Path(path), json.dumps(document, allow_nan=False, separators=(",", ":")) + "\n")


def load(path: str | os.PathLike[str]) -> Model:
    """Read a model that `save` wrote, in this release or an earlier one. Nothing in the file is executed.

    Parameters
    ----------
    path : str or path-like
        The file to read.

    Returns
    -------
    HyperboxClassifier, HyperboxForest, HyperboxClusterer or HyperboxOutlierDetector
        The fitted model.

    Raises
    ------
    ValueError
        If the file is damaged, is not a model file, or is from a newer release.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     save(HyperboxClassifier().fit([[0], [5]], ["a", "b"]), f"{directory}/model.json")
    ...     load(f"{directory}/model.json").predict([[4]]).tolist()
    ['b']
    """
    name = repr(os.fspath(path))
    try:
        document = json.loads(Path(path).read_bytes(), parse_constant=_reject_constant)
    except (ValueError, RecursionError) as error:
        raise ValueError(
            f"{name} is not a saved boxlattice model, or is truncated: it is not valid JSON ({error})"
        ) from None
    if not isinstance(document, dict) or document.get("format") != _FORMAT:
        raise ValueError(f'{name} is not a saved boxlattice model: it lacks "format": "{_FORMAT}"')
    if type(version := document.get("version")) is int and version > VERSION:
        raise ValueError(
            f"{name} has format version {version}, which is newer than this release's {VERSION}; "
            "upgrade boxlattice to open it"
        )
    try:
        return _read_model(JsonNode(document))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{name} is damaged: {error}") from None


def _reject_constant(constant: str) -> NoReturn:
    raise ValueError(f"it contains {constant}")


def _read_model(document: JsonNode) -> Model:
    if document["version"].read_integer(1, VERSION) == 1:
        migrate_version1(document)
    table = read_table(document)
    *_, read = _ESTIMATORS[document["estimator"].read_choice(_ESTIMATORS)]
    model: Model = read(document, table)
    if isinstance(model, TableClassifier):
        model._set_training_state(table.encoding, table.classes, table.samples)
    return model


def _write_atomically(path: Path, text: str) -> None:
    path = path.resolve()  # Replace a symbolic link's target, not the link.
    if not path.parent.is_dir():
        raise FileNotFoundError(f"there is no directory {str(path.parent)!r} to save {path.name!r} in")
    temporary_path = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with temporary_path.open("x", encoding="ascii") as file:
            if path.exists():
                shutil.copymode(path, temporary_path)
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)
