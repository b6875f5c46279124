"""Inference of a table's first row, and of whether it is a header. UCI's files have no header."""

from collections import Counter
from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from boxlattice.experiments.readers.raw_table import Fields, Row, deduplicate_names, match_values
from boxlattice.tabular import CURRENCY, NUMERIC_MISSING_MARKERS, count_templates, match_date, match_number

SAMPLE_ROW_COUNT = 200
"""The layout is inferred from this many leading rows."""


class Layout(NamedTuple):
    """The column names, the header as written (empty if there is none), and the first line of data."""

    names: list[str]
    header: Fields
    first_data_line: int
    notes: tuple[str, ...]


def infer_layout(rows: list[Row], column_count: int, header: bool | None) -> Layout:
    """Infer the layout of a table that starts with the non-blank `rows`."""
    start, inferred_header = _find_first_row(rows, column_count)
    line, first = rows[start]
    header = inferred_header if header is None else header
    if header is None:
        raise ValueError(
            f"line {line} ({', '.join(first)[:60]!r}) could be column names or data; "
            "say which with `header=True` or `header=False`"
        )
    if not header:
        return Layout(
            name_columns([""] * column_count),
            (),
            _find_first_data_line(rows, start),
            ("no header: the first row is data",),
        )
    if start + 1 == len(rows):
        raise ValueError("there are no rows of data below the header")
    names = name_columns(first[:column_count])
    notes = (f"skipped the text above the header on line {line}",) if start else ()
    return Layout(names, first, rows[start + 1][0], notes)


def name_columns(header: Sequence[str]) -> list[str]:
    """Return distinct names, with the column number in place of an empty one."""
    return deduplicate_names([name or f"column {index + 1}" for index, name in enumerate(header)])


def _find_first_row(rows: list[Row], column_count: int) -> tuple[int, bool | None]:
    """Return the index of the table's first row, and whether that row is a header."""
    start = next((i for i, (_, fields) in enumerate(rows) if _is_table_row(fields, column_count)), 0)
    below = [fields for _, fields in rows[start + 1 :]]
    inferred_header = is_header(rows[start][1], below)
    above = rows[start - 1][1] if start else ()
    if inferred_header is False and len(above) == column_count and any(above[1:]) and is_header(above, below):
        return start - 1, None  # Either a sparse header or a sparse data row.
    return start, inferred_header


def _is_table_row(fields: Fields, column_count: int) -> bool:
    """Return whether most fields are filled, unlike in a title, which a spreadsheet pads."""
    return len(fields) == column_count and 2 * sum(map(bool, fields)) > column_count


def _find_first_data_line(rows: list[Row], start: int) -> int:
    # With no header to mark where the table starts, only a comment can safely be skipped.
    above = [(line, fields) for line, fields in rows[:start] if not fields[0].startswith(("#", "%", "sep="))]
    if above and not any(above[0][1][1:]):
        raise ValueError(f"line {above[0][0]} looks like a title, but no header follows it; remove it")
    return (above or rows[start:])[0][0]


def check_header_is_unique(values: pd.DataFrame, header: Fields) -> None:
    """Reject a header that is repeated among the rows, as in concatenated files."""
    if not header or any(dtype.kind != "O" for dtype in values.dtypes):
        return
    for index in reversed(range(len(header))):
        values = values[match_values(values.iloc[:, index], {header[index]})]
        if values.empty:
            return
    raise ValueError(
        f"{values.index.name} {values.index[0]} repeats the header; remove it, or pass `header=False` if it is data"
    )


def count_matches(predicate: Callable[[str], bool], texts: Sequence[str]) -> int:
    """Count the `texts` that satisfy `predicate`, which must not distinguish the digits 1 to 9."""
    return sum(count for template, count in count_templates(texts).items() if predicate(template))


@lru_cache(maxsize=4096)
def is_number(text: str) -> bool:
    """Return whether `text` is a number, with no unit other than a currency or a percent sign.

    >>> [is_number(text) for text in ("5.0E-4", "12,5", "$1,200", "5more", "1_2")]
    [True, True, True, False, False]
    """
    syntax = match_number(text)
    return bool(syntax and (syntax.unit in ("", "%") or CURRENCY.fullmatch(syntax.unit)))


class Evidence(Enum):
    """How a column's first field compares with the fields below it."""

    TEXT_OVER_NUMBERS = auto()
    NEW_CATEGORY = auto()
    NUMBER = auto()
    KNOWN_CATEGORY = auto()
    NONE = auto()


def is_header(first: Sequence[str], below: Sequence[Sequence[str]]) -> bool | None:
    """Return whether `first` names the columns of the rows `below`; `None` if that is ambiguous.

    >>> rows = [["1.5", "yes"], ["2.5", "no"], ["0.5", "yes"], ["3.5", "no"]]
    >>> is_header(["size", "class"], rows), is_header(["4.5", "no"], rows), is_header(["4.5", "maybe"], rows)
    (True, False, None)
    """
    rows = [row for row in below if len(row) == len(first)]
    if 10 * rows.count(first) < len(rows):  # Concatenated files repeat their header.
        rows = [row for row in rows if row != first]
    columns = zip(*rows, strict=True)
    evidence = Counter(
        _classify_first_value(field, column) for field, column in zip(first, columns, strict=False)
    )
    header_votes = evidence[Evidence.TEXT_OVER_NUMBERS] + evidence[Evidence.NEW_CATEGORY]
    data_votes = evidence[Evidence.NUMBER] + evidence[Evidence.KNOWN_CATEGORY]
    if not evidence:
        return not any(map(is_number, first))
    if not evidence[Evidence.KNOWN_CATEGORY] and _is_column_numbering(
        first, min_count=2 if header_votes else 3
    ):
        return True if header_votes else None
    if (
        not evidence[Evidence.TEXT_OVER_NUMBERS]
        and evidence[Evidence.KNOWN_CATEGORY] > evidence[Evidence.NEW_CATEGORY]
    ):
        return False
    if evidence[Evidence.TEXT_OVER_NUMBERS] > data_votes:
        return True
    return None if bool(header_votes) == bool(data_votes) else bool(header_votes)


def _classify_first_value(field: str, column: Sequence[str]) -> Evidence:
    values = [value for value in column if value not in NUMERIC_MISSING_MARKERS]
    if field in NUMERIC_MISSING_MARKERS or not values:
        return Evidence.NONE
    sample = values[:: len(values) // 25 + 1]
    if 2 * count_matches(_is_number_or_date, sample) > len(sample) and (
        _is_number_or_date(field) or field not in values
    ):
        return Evidence.NUMBER if _is_number_or_date(field) else Evidence.TEXT_OVER_NUMBERS
    counts = Counter(values)
    if field in counts:
        return Evidence.KNOWN_CATEGORY
    # In a column of names every value is new, so a new value is no evidence.
    return Evidence.NEW_CATEGORY if 4 * list(counts.values()).count(1) <= len(values) else Evidence.NONE


def _is_number_or_date(field: str) -> bool:
    return is_number(field) or bool(match_date(field))


def _is_column_numbering(fields: Sequence[str], min_count: int) -> bool:
    """Return whether the numbers are evenly spaced, as default column names, years and wavelengths are."""
    numbers = [field for field in fields if is_number(field)]
    if len(numbers) < min_count or not all(field.isdecimal() for field in numbers):
        return False
    steps = set(np.diff([float(field) for field in numbers]))
    return steps == {1} or (len(steps) == 1 and len(numbers) > 3 and min(steps) > 0)
