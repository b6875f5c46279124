"""`read`: dispatch on the file format, then select the class column and the features."""

import os
from collections.abc import Iterable
from pathlib import Path

import attrs

from boxlattice.experiments.dataset import Column, Dataset, find_columns, list_feature_columns
from boxlattice.experiments.readers import columns, containers, selection
from boxlattice.experiments.readers.arff import is_arff, parse_arff
from boxlattice.experiments.readers.delimited import parse_delimited
from boxlattice.experiments.readers.options import ReadOptions
from boxlattice.experiments.readers.raw_table import RawTable
from boxlattice.experiments.readers.text_files import read_text
from boxlattice.tabular import DateOrder


def read(
    path: str | os.PathLike[str],
    *,
    target: Column | None = None,
    ignore: Iterable[Column] = (),
    categorical: Iterable[Column] = (),
    header: bool | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
    decimal: str | None = None,
    date_order: DateOrder | None = None,
) -> Dataset:
    """Read a CSV, TSV, UCI, ARFF, KEEL, Excel or Parquet file.

    Parameters
    ----------
    path : str or path-like
        The extension selects Excel, Parquet or a compression (`.gz`, `.bz2`, `.xz`, `.zip`).
        The content selects among the text formats.
    target : str or int, optional
        The class column, by name or by position from 1. By default the file's declared output, else its
        last column that is not ignored.
    ignore : iterable of str or int, default=()
        Columns to drop.
    categorical : iterable of str or int, default=()
        Columns to read as categories, even if they look like numbers or dates.
    header : bool, optional
        Whether the first row names the columns. By default it is inferred.
    sheet : str, optional
        The name of a workbook's sheet. Required if several sheets have a table.
    encoding : str, default="utf-8"
        The encoding of a text file. It is never detected.
    decimal : {".", ","}, optional
        The decimal mark of columns whose numbers allow either, such as 1,250.
    date_order : {"day_first", "month_first"}, optional
        The order in columns whose dates allow either, such as 01/02/2024.

    Returns
    -------
    Dataset
        Its `notes` list the rows and columns that were dropped.

    Raises
    ------
    ValueError
        If the file is malformed or ambiguous. The message names the line and the column.
    ImportError
        If the format needs a package that is not installed.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     _ = Path(directory, "pets.data").write_text("4,30.5,dog\\n2,?,hen\\n4,12,dog\\n")
    ...     pets = read(Path(directory, "pets.data"))
    >>> pets.classes, pets.missing
    ({'dog': 2, 'hen': 1}, 1)
    """
    path = Path(path)
    options = ReadOptions(
        target=target,
        ignore=[ignore] if isinstance(ignore, str) else list(ignore),
        categorical=[categorical] if isinstance(categorical, str) else list(categorical),
        header=header,
        sheet=sheet,
        decimal=decimal,
        date_order=date_order,
    )
    try:
        return _build_dataset(path.name, _read_table(path, encoding, options), options)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _read_table(path: Path, encoding: str, options: ReadOptions) -> RawTable:
    if path.suffix.lower() in containers.EXCEL_ENGINES:
        return containers.read_workbook(path, options)
    if path.suffix.lower() in containers.PARQUET_EXTENSIONS:
        return containers.read_parquet(path)
    text = read_text(path, encoding)
    return parse_arff(text, options) if is_arff(text) else parse_delimited(text, options)


def _build_dataset(name: str, table: RawTable, options: ReadOptions) -> Dataset:
    names = list(table.values.columns)
    ignored, categorical = find_columns(options.ignore, names), find_columns(options.categorical, names)
    target = options.find_target(names, table.outputs)
    if table.inputs:
        ignored |= set(names) - {*table.inputs, *table.outputs, target}
    values, row_notes = selection.select_rows(table, target)
    table = attrs.evolve(table, values=values)
    features = list_feature_columns(names, target, ignored)
    X, text_formats = columns.convert_features(table, features, categorical, options)
    X, column_notes = selection.drop_identifiers(X)
    y = columns.convert_labels(table, target, is_categorical=target in categorical)
    weights = (
        None if table.sample_weight is None else table.sample_weight.loc[values.index].reset_index(drop=True)
    )
    notes = table.notes + row_notes + column_notes
    return Dataset(
        name,
        X.reset_index(drop=True),
        y.reset_index(drop=True),
        notes=notes,
        sample_weight=weights,
        text_formats=text_formats,
    )
