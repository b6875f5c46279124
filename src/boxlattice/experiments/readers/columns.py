"""Conversion of a file's columns to typed features and class labels, rejecting ambiguous values."""

import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from boxlattice.experiments.readers.options import ReadOptions
from boxlattice.experiments.readers.raw_table import (
    RawTable,
    factorize_texts,
    match_values,
    reject_values,
    strip_values,
)
from boxlattice.tabular import (
    BLANK_MARKERS,
    MAX_CODE_COUNT,
    MISSING_MARKERS,
    ColumnValueError,
    TextColumn,
    TextFormat,
)

_ADVICE = {
    "invalid": "correct it, write ? if it is missing, or pass the column to `categorical` or `ignore`",
    "decimal_mark": "name the decimal mark with `decimal`",
    "date_order": "name the order with `date_order`, or write dates as YYYY-MM-DD",
}


def convert_features(
    table: RawTable, names: list[str], categorical: set[str], options: ReadOptions
) -> tuple[pd.DataFrame, dict[str, TextFormat]]:
    """Convert the columns `names` to numbers, dates or categories, and return the formats that the file shows."""
    dtypes = dict(zip(table.values.columns, table.values.dtypes, strict=True))
    numeric_names = [name for name in names if dtypes[name].kind in "iuf" and name not in categorical]
    numbers = convert_numbers(table.values[numeric_names])
    columns = {name: table.values[name] for name in names if name not in numbers}
    untyped = {
        name: make_text_column(values)
        for name, values in columns.items()
        if table.is_untyped(name) and name not in categorical
    }
    for name in columns:
        if name in categorical and not table.is_declared_categorical(name):
            columns[name] = _convert_categories(columns[name])
    parsed, formats, marks = _parse_text_columns(untyped, table, options)
    # A column of integers shows no decimal mark, and takes that of the table.
    if table_mark := options.decimal or (min(marks) if len(marks) == 1 else None):
        formats |= dict.fromkeys(numeric_names, TextFormat("number", table_mark))
    for mark in table.decimal_marks - {table_mark}:
        formats |= dict.fromkeys(numbers.columns[(numbers % 1 > 0).any()], TextFormat("number", mark))
    others = pd.DataFrame(columns | parsed, numbers.index, copy=False)
    return pd.concat([numbers, others], axis="columns")[names], formats


def convert_numbers(values: pd.DataFrame) -> pd.DataFrame:
    """Convert numeric columns to float64 as one block, which is much faster for a wide table."""
    array = values.to_numpy(float, na_value=np.nan)
    numbers = pd.DataFrame(array, values.index, values.columns, copy=not array.flags.writeable)
    if (is_infinite := np.isinf(array)).any():
        index = int(is_infinite.any(0).argmax())
        reject_values(numbers.iloc[:, index][is_infinite[:, index]], "which is not finite; make it missing")
    return numbers


def _parse_text_columns(
    columns: dict[str, TextColumn], table: RawTable, options: ReadOptions
) -> tuple[dict[str, pd.Series], dict[str, TextFormat], frozenset[str]]:
    """Return the parsed columns, their formats, and the table's decimal marks, on which they share evidence."""
    kinds = {name: column.infer_kind() for name, column in columns.items()}
    marks = table.decimal_marks.union(
        *(column.numbers.find_decimal_marks() for name, column in columns.items() if kinds[name] == "number")
    )
    parsed, formats = {}, {}
    for name, column in columns.items():
        decimal_mark = options.decimal
        if kinds[name] == "number" and not decimal_mark:
            decimal_mark = choose_decimal_mark(column, marks, table.separator)
        try:
            text_format = column.infer_format(
                kind=kinds[name], decimal_mark=decimal_mark, date_order=options.date_order
            )
            parsed[name] = column.parse(text_format)
        except ColumnValueError as error:
            raise ValueError(f"{error}; {_ADVICE[error.problem]}") from None
        if kinds[name] == "category":
            _check_spelling(parsed[name], column.get_categories())
        elif kinds[name] == "date" or decimal_mark or text_format.unit or column.numbers.has_separators:
            formats[name] = text_format
    return parsed, formats, marks


def make_text_column(values: pd.Series) -> TextColumn:
    try:
        return TextColumn(values)
    except TypeError:
        raise ValueError(
            f"column {values.name!r} has lists or records as values; pass it to `ignore`"
        ) from None


def choose_decimal_mark(column: TextColumn, table_marks: Iterable[str], separator: str | None) -> str | None:
    """Choose the decimal mark for a column whose own numbers, such as 1,250, do not require one."""
    marks, numbers = sorted(table_marks), column.numbers
    if len(marks) == 1:
        return marks[0]
    if marks:
        grouped = numbers.texts[numbers.get_mask(lambda syntax: not syntax.digits.isdecimal())]
        if len(grouped) and not numbers.find_decimal_marks():
            reason = f"whose separator could mark decimals or thousands; {_ADVICE['decimal_mark']}"
            reject_values(column.values[match_values(column.values, set(grouped))], reason)
        return None
    has_commas = any("," in syntax.digits for syntax in numbers.syntaxes)
    return "." if separator == "," and (not has_commas or numbers.suggests_digit_groups(",")) else None


def _convert_categories(values: pd.Series) -> pd.Series:
    """Convert `values` to categories without type inference."""
    texts = strip_values(values)
    return texts.mask(texts.isin(BLANK_MARKERS)).astype("category")


def find_missing_labels(table: RawTable, target: str) -> NDArray[np.bool_]:
    """Return a mask of the rows whose `target` is null or a blank marker."""
    values = table.values[target]
    return (
        values.isna().to_numpy()
        if table.is_declared_categorical(target)
        else match_values(values, BLANK_MARKERS)
    )


def convert_labels(table: RawTable, target: str, *, is_categorical: bool) -> pd.Series:
    """Convert `target` to text labels. Reject a continuous column unless it is declared categorical."""
    values = table.values[target]
    codes, texts = factorize_texts(values)
    is_categorical = is_categorical or table.is_declared_categorical(target)
    missing = (
        find_missing_labels(table, target)
        if is_categorical
        else texts.isin(MISSING_MARKERS).to_numpy()[codes]
    )
    if missing.any():
        reject_values(values[missing], "so that row has no class; remove the row, or name another `target`")
    numbers = pd.to_numeric(texts.map(lambda text: text.replace(",", ".")), errors="coerce")
    is_numeric = not is_categorical and numbers.notna().all()
    if is_numeric:  # 1 and 1.0 are one class
        texts = texts.groupby(numbers).transform("first")
    labels = pd.Series(texts.to_numpy()[codes], values.index, object, values.name)
    if is_categorical:
        return labels
    class_count, is_fractional = texts.nunique(), is_numeric and (numbers % 1 != 0).any()
    if class_count > MAX_CODE_COUNT and (is_fractional or 2 * class_count > len(labels)):
        raise ValueError(
            f"column {labels.name!r} has {class_count} different values in {len(labels)} rows, so it does not "
            "look like a class; name the class column with `target`, or confirm this one with `categorical`"
        )
    _check_spelling(labels, set(texts.tolist()))
    return labels


def _check_spelling(values: pd.Series, categories: set[str]) -> None:
    """Reject "Yes" or "yes." beside "yes", which would count as two categories."""
    if len(set(map(_normalize_spelling, categories))) == len(categories):
        return
    most_frequent: dict[str, str] = {}
    for text in values.value_counts().index.tolist():
        expected = most_frequent.setdefault(_normalize_spelling(text), text)
        if expected != text:
            reason = f"where other rows have {expected!r}; spell it one way, or keep both with `categorical`"
            reject_values(values[values == text], reason)


def _normalize_spelling(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().rstrip(".")
