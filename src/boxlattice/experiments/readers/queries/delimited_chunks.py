"""Splitting of a delimited file into chunks of records, for the columns of a model."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice

import numpy as np
import pandas as pd

from boxlattice.experiments.readers.data_lines import DataLines, split_rows
from boxlattice.experiments.readers.delimited import (
    SEPARATORS,
    iterate_lines,
    normalize_spaces,
    score_separator,
)
from boxlattice.experiments.readers.header import SAMPLE_ROW_COUNT, check_header_is_unique
from boxlattice.experiments.readers.queries.column_parser import ColumnParser
from boxlattice.experiments.readers.queries.matching import count_known_names, find_query_layout
from boxlattice.experiments.readers.raw_table import Row
from boxlattice.experiments.readers.text_files import TextBlock
from boxlattice.tabular import Encoding

#: The separator of a file with one column, which no value contains.
_UNIT_SEPARATOR = "\x1f"


class DelimitedChunks:
    """The layout of a delimited file, from its first block, and a parser of its blocks."""

    def __init__(self, text: str, encoding: Encoding, header: bool | None) -> None:
        self.separator = _choose_separator(text, encoding)
        if not (rows := _sample_rows(text, self.separator)):
            raise ValueError("the file has no header and no values")
        self._column_count = _count_columns([fields for _, fields in rows])
        rows = [(line, _trim_fields(fields, self._column_count)) for line, fields in rows]
        header_row, self._indices = find_query_layout(rows, self._column_count, encoding, header)
        if header_row is None:
            self._header: tuple[str, ...] = ()
            comments = re.match(r"(?:\s*(?:#|%|sep=).*\n)*", text)
            self._first_line = 1 + (comments[0].count("\n") if comments else 0)
        else:
            line, self._header = header_row
            self._column_count = len(self._header)
            lines = islice(iterate_lines(text), line - 1, None)
            next(reader := csv.reader(lines, delimiter=self.separator, skipinitialspace=True))
            self._first_line = line + reader.line_num
        #: The numeric columns that pandas failed to parse in an earlier chunk, such as amounts with a currency.
        self._text_indices: set[int] = set()
        #: The columns that must be declared as text. pandas is faster where it infers text.
        self._declared_indices: set[int] = set()

    def join_records(self, blocks: Iterator[TextBlock]) -> Iterator[TextBlock]:
        """Yield the blocks below the header, joined where a quoted value spans two."""
        first = next(blocks)
        lines = first.text.split("\n", self._first_line - 1)[self._first_line - 1 :]
        starts = re.escape(self.separator) + r"\n"
        closed_text = re.compile(
            rf'(?:[^"]++|(?<![^{starts}] )(?<![^{starts} ])"(?:[^"]++|"")*+"|(?<=[^{starts} ])"|(?<=[^{starts}] )")*+'
            if self.separator != " "
            else r'(?:[^"]++|(?<!\S)"(?:[^"]++|"")*+"|(?<=\S)")*+'
        )
        for block in chain([TextBlock("".join(lines), self._first_line, first.fraction)], blocks):
            # A value is shorter than a block, so a quote that two more blocks do not close is an error.
            for _ in range(2):
                if (
                    '"' in block.text
                    and not closed_text.fullmatch(block.text)
                    and (extra := next(blocks, None))
                ):
                    block = TextBlock(block.text + extra.text, block.first_line, extra.fraction)
                else:
                    break
            if block.text:
                yield block

    def parse_block(self, block: TextBlock, parsers: Sequence[ColumnParser]) -> pd.DataFrame:
        """Parse the model's columns: plain numbers as numbers, and all other values as text."""
        text = normalize_spaces(block.text, self.separator)
        body = DataLines(text or "\n", self.separator, block.first_line, self._column_count)
        # pandas would take the surplus fields of a first row as an index.
        sample = list(islice(split_rows(iterate_lines(text), self.separator, block.first_line), 2))
        body.check_rows(sample)
        field_count = max([self._column_count, *(len(fields) for _, fields in sample)])
        by_index = dict(zip(self._indices, parsers, strict=True))
        values = self._parse_values(body, by_index, field_count)
        values = body.drop_blank_rows(values, only_empty_lines=True) if self._column_count > 1 else values
        if self._header:
            check_header_is_unique(values, self._header)
        return values.iloc[:, self._indices]

    def _parse_values(
        self, body: DataLines, parsers: dict[int, ColumnParser], field_count: int
    ) -> pd.DataFrame:
        default_mark = "." if self.separator == "," else None
        marks = {
            index: parser.decimal_mark or default_mark
            for index, parser in parsers.items()
            if parser.column.kind == "number" and index not in self._text_indices
        }
        mark = next((mark for mark, _ in Counter(marks.values()).most_common() if mark), ".")
        numeric = {index for index in marks if marks[index] in (mark, None)}

        values = body.parse(numeric, dict.fromkeys(self._declared_indices, "object"), mark, field_count)
        self._text_indices |= {index for index in numeric if values[index].dtype.kind not in "if"}
        # While the decimal mark is unknown, 1.250 and 1.000 may have digit groups.
        undetermined = {
            index
            for index in numeric - self._text_indices
            if marks[index] is None and (np.nansum(values[index] % 1) or f"{mark}000" in body.text)
        }
        misread = numeric & (self._text_indices | undetermined)
        numeric -= misread
        misread |= {index for index in parsers.keys() - numeric if not _is_text(values[index])}
        self._declared_indices |= {index for index in misread - undetermined if not _is_text(values[index])}
        dtypes = dict.fromkeys(self._declared_indices | misread, "object")
        return body.parse(numeric, dtypes, mark, field_count) if misread else values


def _is_text(values: pd.Series) -> bool:
    return pd.api.types.infer_dtype(values, skipna=False) == "string"


def _sample_rows(text: str, separator: str) -> list[Row]:
    lines = (normalize_spaces(line.rstrip("\n"), separator) + "\n" for line in iterate_lines(text))
    return list(islice(split_rows(lines, separator), SAMPLE_ROW_COUNT))


def _choose_separator(text: str, encoding: Encoding) -> str:
    """Choose the separator that gives the most of the model's names, and then the most regular rows."""
    sample = text[: csv.field_size_limit() - 1]

    def compute_score(separator: str) -> tuple[int, float, int]:
        rows = _sample_rows(sample, separator)
        name_count = max(count_known_names(rows, encoding), default=0)
        return name_count, *score_separator(text, separator)

    scores = {separator: compute_score(separator) for separator in (_UNIT_SEPARATOR, *SEPARATORS)}
    if len(encoding.names) == 1 and scores[_UNIT_SEPARATOR][0]:
        return _UNIT_SEPARATOR
    return max(scores, key=scores.__getitem__)


def _count_columns(rows: list[tuple[str, ...]]) -> int:
    """Return the most frequent field count. An empty last column counts, since it may be a missing value."""
    counts = Counter(map(len, rows))
    return max(counts, key=lambda count: (counts[count], count))


def _trim_fields(fields: tuple[str, ...], column_count: int) -> tuple[str, ...]:
    return fields if any(fields[column_count:]) else fields[:column_count]
