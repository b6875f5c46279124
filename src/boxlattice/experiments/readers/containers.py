"""Readers for Excel workbooks and Parquet files, through pandas and its optional engines."""

import unicodedata
from collections.abc import Callable, Iterator
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from boxlattice.experiments.readers.header import SAMPLE_ROW_COUNT, check_header_is_unique, infer_layout
from boxlattice.experiments.readers.options import ReadOptions
from boxlattice.experiments.readers.raw_table import RawTable, Row, deduplicate_names, strip_values

EXCEL_ENGINES = {".xlsx": "openpyxl", ".xlsm": "openpyxl", ".xls": "xlrd", ".ods": "odf"}
PARQUET_EXTENSIONS = (".parquet", ".pq")

_Result = TypeVar("_Result")


class Sheet(NamedTuple):
    """A sheet without its blank columns, the mask of its non-blank rows, and the first of those as text."""

    values: pd.DataFrame
    is_filled: pd.Series
    sample: list[Row]
    notes: tuple[str, ...]


def read_sheet(path: Path, requested: str | None) -> Sheet:
    """Read the sheet `requested`, or the only one that has a table."""
    sheets = _call_engine(EXCEL_ENGINES[path.suffix.lower()], path, lambda: _read_sheets(path))
    name = _choose_sheet(sheets, requested)
    values = _normalize_text(sheets[name].set_axis(pd.RangeIndex(1, len(sheets[name]) + 1, name="row")))
    texts = values.apply(strip_values)
    is_filled, is_used = texts.ne("").any(axis="columns"), texts.ne("").any(axis="index")
    if not is_filled.any():
        raise ValueError(f"the sheet {name!r} is empty")
    rows = islice(texts.loc[is_filled, is_used].itertuples(name=None), SAMPLE_ROW_COUNT)
    notes = (f"read the sheet {name!r}",) if len(sheets) > 1 else ()
    return Sheet(values.loc[:, is_used], is_filled, [(row[0], row[1:]) for row in rows], notes)


def read_workbook(path: Path, options: ReadOptions) -> RawTable:
    """Read the table on `options.sheet`, or on the only sheet that has one."""
    values, is_filled, sample, notes = read_sheet(path, options.sheet)
    if values.shape[1] < 2:
        raise ValueError("there is only one column; a table needs a feature and a class")
    layout = infer_layout(sample, values.shape[1], options.header)
    values = values[is_filled].loc[layout.first_data_line :].set_axis(layout.names, axis="columns")
    check_header_is_unique(values, layout.header)
    return RawTable(values, notes=notes + layout.notes)


def _read_sheets(path: Path) -> dict[str, pd.DataFrame]:
    """Read every sheet without conversion. An error value, such as #DIV/0!, becomes its text, as in a CSV export."""
    with pd.ExcelFile(path) as workbook:
        sheets = pd.read_excel(workbook, sheet_name=None, header=None, dtype=object, na_filter=False)
        for name, sheet in sheets.items():
            # Without na_filter, pandas gives NaN only for an error value.
            if (is_error := sheet.isna().to_numpy()).any():
                values = sheet.to_numpy(copy=True)
                values[is_error] = _read_error_texts(workbook, name, np.argwhere(is_error).tolist())
                sheets[name] = pd.DataFrame(values, dtype=object)
    return sheets


def _read_error_texts(workbook: Any, sheet_name: str, positions: list[list[int]]) -> list[str]:
    """Read the error values at the (row, column) `positions` through the engine of a `pandas.ExcelFile`."""
    book = workbook.book
    if workbook.engine == "openpyxl":
        rows = list(book[sheet_name].values)
        return [rows[row][column] for row, column in positions]
    if workbook.engine == "xlrd":
        sheet, texts = book.sheet_by_name(sheet_name), import_module("xlrd").error_text_from_code
        return [texts[sheet.cell_value(row, column)] for row, column in positions]
    return ["#N/A"] * len(positions)  # pandas keeps the text of OpenDocument's other error values.


def _choose_sheet(sheets: dict[str, pd.DataFrame], requested: str | None) -> str:
    if requested is not None:
        if requested not in sheets:
            raise ValueError(f"there is no sheet {requested!r}; `sheet` must be one of {list(sheets)}")
        return requested
    names = [name for name, sheet in sheets.items() if min(sheet.shape) > 1] or list(sheets)[:1]
    if len(names) > 1:
        raise ValueError(f"the sheets {names} each have a table; choose one with `sheet`")
    return names[0]


def read_parquet(path: Path) -> RawTable:
    """Read the table with its stored types. Text columns still need type inference."""
    values = _call_engine("pyarrow", path, lambda: pd.read_parquet(path))
    if values.empty:
        raise ValueError("there are no rows of data")
    notes = tuple(f"left out the index {name!r}" for name in values.index.names if name is not None)
    return RawTable(_normalize_parquet(values, 1), notes=notes)


def read_parquet_batches(path: Path, row_count: int) -> Iterator[tuple[pd.DataFrame, float]]:
    """Yield at most `row_count` rows at a time, and the fraction of the file up to their end."""
    with _call_engine("pyarrow", path, lambda: import_module("pyarrow.parquet").ParquetFile(path)) as file:
        batches, done_count = file.iter_batches(row_count), 0
        while (batch := _call_engine("pyarrow", path, lambda: next(batches, None))) is not None:
            values = _normalize_parquet(batch.to_pandas(), done_count + 1)
            done_count += len(values)
            yield values, done_count / file.metadata.num_rows


def _normalize_parquet(values: pd.DataFrame, first_row: int) -> pd.DataFrame:
    values.columns = pd.Index(
        deduplicate_names([unicodedata.normalize("NFC", str(name).strip()) for name in values])
    )
    values.index = pd.RangeIndex(first_row, first_row + len(values), name="row")
    values = values.astype(
        {name: object for name in values if isinstance(values[name].dtype, pd.StringDtype)}
    )
    return _normalize_text(values)


def _call_engine(module: str, path: Path, read: Callable[[], _Result]) -> _Result:
    """Call `read`, raising a clear error if `module` is not installed or the file is corrupt."""
    try:
        import_module(module)
    except ImportError:
        package = "odfpy" if module == "odf" else module
        raise ImportError(
            f"reading {path.suffix} files needs the package {package}: pip install {package}"
        ) from None
    try:
        return read()
    except (FileNotFoundError, PermissionError, ImportError, MemoryError):
        raise
    except Exception as error:  # each engine has its own exception types for a damaged file
        raise ValueError(f"this is not a valid {path.suffix} file ({error})") from None


def _normalize_text(values: pd.DataFrame) -> pd.DataFrame:
    """Apply Unicode NFC normalization, so that é is one category however it is stored."""
    for name in values.columns[values.dtypes == "object"]:
        normalized = [
            unicodedata.normalize("NFC", value) if isinstance(value, str) else value
            for value in values[name].tolist()
        ]
        values[name] = pd.Series(normalized, values.index, object)
    return values
