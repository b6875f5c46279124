"""Reader for CSV, TSV and UCI's `.data` files. The leading rows determine the layout; pandas parses the data."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from boxlattice.experiments.dataset import find_columns
from boxlattice.experiments.readers.data_lines import DataLines, split_rows
from boxlattice.experiments.readers.header import (
    SAMPLE_ROW_COUNT,
    check_header_is_unique,
    count_matches,
    infer_layout,
    is_number,
)
from boxlattice.experiments.readers.options import ReadOptions
from boxlattice.experiments.readers.raw_table import RawTable, Row, check_field_count
from boxlattice.tabular import NUMERIC_MISSING_MARKERS, count_templates

SEPARATORS = ("\t", ";", "|", ",", " ")
"""In order of preference: commas and spaces often occur inside a value, and the others seldom do."""

_PLAIN_NUMBER = {
    mark: re.compile(rf"(?!0\d{{3,}}$)[-+]?(\d+[{mark}]?\d*|[{mark}]\d+)([eE][-+]?\d+)?") for mark in ".,"
}
_INTEGER_OR_DIGIT_GROUPS = re.compile(r"[-+]?(\d+|[1-9]\d{0,2}[.,]\d{3})")
_NUMBER_OR_BOOLEAN = re.compile(r"[-+\d.,e]*|true|false", re.IGNORECASE)


def parse_delimited(text: str, options: ReadOptions) -> RawTable:
    """Parse the table in `text`, with its columns of plain numbers already converted."""
    separator = max(SEPARATORS, key=lambda separator: score_separator(text, separator))
    text = normalize_spaces(text, separator)
    rows = list(islice(split_rows(iterate_lines(text), separator), SAMPLE_ROW_COUNT))
    max_field_count = max((len(fields) for _, fields in rows), default=0)
    column_count = _trim_rows(rows)
    if column_count < 2:
        raise ValueError(
            "there is only one column; a table needs a feature and a class, "
            "separated by commas, semicolons, tabs, bars or spaces"
        )
    layout = infer_layout(rows, column_count, options.header)
    if layout.header:
        check_field_count(layout.first_data_line - 1, layout.header, column_count)
    data_text = text.split("\n", layout.first_data_line - 1)[-1]
    body = DataLines(data_text, separator, layout.first_data_line, column_count)
    sample = [row for row in rows if row[0] >= layout.first_data_line]
    body.check_rows(sample)
    text_names = find_columns(options.categorical, layout.names) | {options.find_target(layout.names)}
    distinct = [set(column) for column in zip(*(fields for _, fields in sample), strict=True)]
    repetitive = {index for index, texts in enumerate(distinct) if 4 * len(texts) <= len(sample)}
    templates = [frozenset(count_templates(list(texts - NUMERIC_MISSING_MARKERS))) for texts in distinct]
    text_indices = {index for index, name in enumerate(layout.names) if name in text_names}
    # Without a comma in any value, a comma-separated file cannot use points to group digits.
    may_group_digits = separator != "," or options.decimal == "," or '"' in text
    numbers = _find_number_columns(templates, text_indices, may_group_digits)
    values = _parse_values(body, templates, numbers, repetitive, max_field_count)
    decimal_marks = frozenset(numbers.decimal_mark if numbers.has_fractions else "")
    values.columns = pd.Index(layout.names)
    check_header_is_unique(values, layout.header)
    return RawTable(values, separator, decimal_marks, notes=layout.notes)


class _NumberColumns(NamedTuple):
    """The columns that pandas can parse as numbers, according to the sample."""

    indices: set[int]
    #: Columns whose sample has only integers, so that a later 1.250 may have digit groups.
    ambiguous_indices: set[int]
    decimal_mark: str
    has_fractions: bool


def _find_matching_columns(pattern: re.Pattern[str], templates: list[frozenset[str]]) -> set[int]:
    """Return the indices of the columns whose `templates` all match `pattern`."""
    matches = set(filter(pattern.fullmatch, frozenset().union(*templates)))
    return {index for index, column in enumerate(templates) if column <= matches}


def _find_number_columns(
    templates: list[frozenset[str]], text_indices: set[int], may_group_digits: bool
) -> _NumberColumns:
    """Select the decimal mark under which most columns are plain numbers, and those columns."""
    plain = {
        mark: _find_matching_columns(pattern, templates) - text_indices
        for mark, pattern in _PLAIN_NUMBER.items()
    }
    mark = "," if len(plain[","]) > len(plain["."]) else "."
    fractional = plain[mark] - _find_matching_columns(_INTEGER_OR_DIGIT_GROUPS, templates)
    ambiguous = plain[mark] - fractional if may_group_digits else set()
    grouped = {index for index in ambiguous if any(mark in template for template in templates[index])}
    return _NumberColumns(plain[mark] - grouped, ambiguous - grouped, mark, bool(fractional))


def _parse_values(
    body: DataLines,
    templates: list[frozenset[str]],
    numbers: _NumberColumns,
    repetitive: set[int],
    max_field_count: int,
) -> pd.DataFrame:
    """Parse the columns in `numbers` as numbers where that is unambiguous, and all others as text."""
    text_dtypes = {
        index: "category" if index in repetitive else "object"
        for index in range(len(templates))
        if index not in numbers.indices
    }
    # pandas is faster when it infers text, so a dtype is declared only where it might infer another.
    declared = text_dtypes.keys() & _find_matching_columns(_NUMBER_OR_BOOLEAN, templates)
    # With the dtype "category", pandas 3.1 would convert 01 and 1 to one number.
    dtypes = dict.fromkeys(declared, "object")
    values = body.parse(numbers.indices, dtypes, numbers.decimal_mark, max_field_count)
    if len(templates) > len(values):
        values = values.copy()  # Merges the columns into blocks, which makes selecting many of them fast.
    misread = _find_misread_numbers(values, numbers, body.text)
    for index in text_dtypes:
        if index in declared or pd.api.types.infer_dtype(values[index], skipna=False) == "string":
            values[index] = values[index].astype(pd.api.types.pandas_dtype(text_dtypes[index]))
        else:
            misread.append(index)
    if misread:  # Type inference needs these columns as written.
        values[sorted(misread)] = body.parse_text(sorted(misread))
    return body.drop_blank_rows(values)


def _find_misread_numbers(values: pd.DataFrame, numbers: _NumberColumns, text: str) -> list[int]:
    """Find the columns of `numbers` that contain text, an infinity, or what may be digit groups."""
    kinds = [dtype.kind for dtype in values.dtypes]
    float_indices = np.array([index for index in sorted(numbers.indices) if kinds[index] == "f"], np.intp)
    floats = values.iloc[:, float_indices].to_numpy(float)
    is_misread = np.isinf(floats).any(0)
    if (is_ambiguous := np.isin(float_indices, list(numbers.ambiguous_indices))).any():
        has_fractions = (np.modf(floats[:, is_ambiguous])[0] ** 2 > 0).any(0)
        is_misread[is_ambiguous] |= has_fractions | (f"{numbers.decimal_mark}000" in text)
    return [*float_indices[is_misread].tolist(), *(i for i in numbers.indices if kinds[i] not in "if")]


def iterate_lines(text: str) -> Iterator[str]:
    """Iterate over the lines of `text` without copying all of it, as `io.StringIO` would."""
    return (match[0] for match in re.finditer(r".*\n|.+", text))


def normalize_spaces(text: str, separator: str) -> str:
    return (
        "\n".join(map(str.strip, text.replace("\t", " ").split("\n"))).rstrip() if separator == " " else text
    )


def score_separator(text: str, separator: str) -> tuple[float, int]:
    """Return the fraction of rows with the modal field count under `separator`, and their count of numbers."""
    # The sample is too short for any field to exceed the csv module's limit.
    sample = text[: csv.field_size_limit() - 1]
    if separator not in sample and separator != " ":
        return 0, 0
    rows = list(
        islice(split_rows(iterate_lines(normalize_spaces(sample, separator)), separator), SAMPLE_ROW_COUNT)
    )
    column_count = _trim_rows(rows)
    regular = [
        fields for _, fields in rows if len(fields) == column_count > 1 and not fields[0].endswith((",", ";"))
    ]
    return len(regular) / max(len(rows), 1), count_matches(
        is_number, [field for fields in regular[:20] for field in fields]
    )


def _trim_rows(rows: list[Row]) -> int:
    """Drop the empty fields that trailing separators leave, and return the column count."""
    counts = Counter(len(fields) for _, fields in rows)
    column_count = max(counts, key=lambda count: (counts[count], count), default=0)
    while column_count > 1 and not any(any(fields[column_count - 1 : column_count]) for _, fields in rows):
        column_count -= 1
    for index, (line, fields) in enumerate(rows):
        if len(fields) > column_count and not any(fields[column_count:]):
            rows[index] = line, fields[:column_count]
    return column_count
