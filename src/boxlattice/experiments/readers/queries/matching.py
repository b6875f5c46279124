"""Matching of a model's columns with those of a file: by name, or by position if either has no names."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from boxlattice.experiments.readers.header import infer_layout, name_columns
from boxlattice.experiments.readers.raw_table import Row
from boxlattice.tabular import Encoding

_DEFAULT_NAME = re.compile(r"column ([1-9]\d{0,8})")


class QueryLayout(NamedTuple):
    """A file's header, if it has one, and the index in the file of each of the model's columns."""

    header: Row | None
    indices: list[int]


def normalize_text(value: Any) -> str:
    """Convert a name or a category to the form that the readers give it."""
    return unicodedata.normalize("NFC", str(value).strip())


def count_known_names(rows: list[Row], encoding: Encoding) -> list[int]:
    """Count the model's column names in each row, ignoring case."""
    names = {normalize_text(name).casefold() for name in encoding.names}
    return [len(names.intersection(map(str.casefold, fields))) for _, fields in rows]


def find_query_layout(
    rows: list[Row], column_count: int, encoding: Encoding, header: bool | None
) -> QueryLayout:
    """Find the header among the leading non-blank `rows`: the first that has the most of the model's names."""
    counts = count_known_names(rows, encoding)
    best_row = rows[counts.index(max(counts))]
    if header is not False and _has_names(encoding):
        header_row = best_row if max(counts) else next(row for row in rows if len(row[1]) >= column_count)
        return QueryLayout(header_row, match_columns(name_columns(header_row[1]), encoding))
    if not encoding.named and header is not False and set(encoding.names) <= set(best_row[1]):
        return QueryLayout(best_row, match_columns(name_columns(best_row[1]), encoding))
    # The model was fitted without a header, so a lone row is data.
    layout = infer_layout(rows, column_count, header if len(rows) > 1 else False)
    header_rows = [row for row in rows if layout.header and row[0] < layout.first_data_line]
    return QueryLayout(header_rows[-1] if header_rows else None, _match_positions(column_count, encoding))


def match_columns(names: Sequence[str], encoding: Encoding) -> list[int]:
    """Return the index in the deduplicated `names` of each of the model's columns."""
    expected = list(map(normalize_text, encoding.names))
    if not _has_names(encoding) and not set(expected) <= set(names):
        return _match_positions(len(names), encoding)
    indices = {name: index for index, name in enumerate(names)}
    indices |= _match_ignoring_case(set(expected) - set(names), indices, set(expected))
    if missing := [name for name in expected if name not in indices]:
        raise ValueError(
            f"the file lacks the columns {missing}, which the model was fitted with; it has {list(names[:12])}"
            + " and more" * (len(names) > 12)
        )
    known_names = set(expected)
    for index, name in enumerate(names):
        original = name.removesuffix(f" (column {index + 1})")
        if name not in known_names and original in known_names:
            raise ValueError(f"the file has more than one column named {original!r}; rename or remove one")
    return [indices[name] for name in expected]


def _match_ignoring_case(
    absent_names: set[str], indices: dict[str, int], expected: set[str]
) -> dict[str, int]:
    """Match each absent name with the one extra column that differs from it only in case, if there is one."""
    extra_names = [name for name in indices if name not in expected]
    counts = Counter(name.casefold() for name in (*absent_names, *extra_names))
    extra_indices = {name.casefold(): indices[name] for name in extra_names}
    return {
        name: extra_indices[name.casefold()]
        for name in absent_names
        if name.casefold() in extra_indices and counts[name.casefold()] == 2
    }


def _has_names(encoding: Encoding) -> bool:
    return encoding.named and not all(_DEFAULT_NAME.fullmatch(str(name)) for name in encoding.names)


def _match_positions(column_count: int, encoding: Encoding) -> list[int]:
    """Match a file that has only the features, in order, or all the columns of a training file without a header."""
    if column_count == len(encoding.names):
        return list(range(column_count))
    indices = [int(match[1]) - 1 for name in encoding.names if (match := _DEFAULT_NAME.fullmatch(str(name)))]
    if len(indices) < len(encoding.names) or max(indices) >= column_count:
        raise ValueError(
            f"the columns are matched by position, but the file has {column_count} and the model has "
            f"{len(encoding.names)}; keep only the model's columns, in their order"
        )
    return indices
