"""The data lines of a delimited file, parsed by pandas, with line numbers and field count validation."""

import csv
import io
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from boxlattice.experiments.readers.raw_table import Row, check_field_count, match_values
from boxlattice.tabular import EXACT_FLOAT_OPTIONS, NUMERIC_MISSING_MARKERS

_MARKER_CHARACTERS = frozenset("".join(NUMERIC_MISSING_MARKERS))


def split_rows(
    lines: Iterable[str], separator: str, first_line: int = 1, *, keep_blank: bool = False
) -> Iterator[Row]:
    """Yield the line number and the stripped fields of each record."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = first_line
    try:
        for row in reader:
            if any(fields := tuple(map(str.strip, row))) or keep_blank:
                yield line, fields
            line = reader.line_num + first_line
    except csv.Error as error:
        raise ValueError(
            f"line {line} cannot be split into fields ({error}); is a quote left open?"
        ) from None


class DataLines:
    """The data lines of a file. pandas pads short rows and numbers no lines, so both are checked here."""

    def __init__(self, text: str, separator: str, first_line: int, column_count: int) -> None:
        self.text = text
        self.separator, self.first_line, self.column_count = separator, first_line, column_count
        self._bytes = self.text.encode()
        line_count = np.count_nonzero(np.frombuffer(self._bytes, np.uint8) == ord("\n")) + (text[-1] != "\n")
        self._index: pd.Index = pd.RangeIndex(first_line, first_line + int(line_count), name="line")
        self._blank_lines: list[int] | None = None

    def parse(
        self, numeric: set[int], dtypes: dict[int, str], decimal_mark: str, max_field_count: int
    ) -> pd.DataFrame:
        """Parse one row per record, including blank ones. pandas infers each dtype that is not in `dtypes`.

        Only the `numeric` columns have missing values.
        """
        # pandas preprocesses every marker for every column, so those that cannot occur are omitted.
        characters = {character for character in _MARKER_CHARACTERS if character in self.text}
        markers = [marker for marker in NUMERIC_MISSING_MARKERS if characters.issuperset(marker)]
        options = {
            "decimal": decimal_mark,
            "dtype": dtypes | dict.fromkeys(range(self.column_count, max_field_count), "object") or None,
            "na_values": dict.fromkeys(numeric, markers),
        }
        try:
            values = self._read_csv(names=range(max_field_count), **options)
            is_regular = len(values) == len(self._index) and values.iloc[:, self.column_count :].eq("").all(
                axis=None
            )
        except pd.errors.ParserError:
            is_regular = False
        if not is_regular:
            self._scan_records()
            values = self._read_csv(
                names=range(self.column_count), usecols=range(self.column_count), **options
            )
        return values.iloc[:, : self.column_count].set_axis(self._index)

    def parse_text(self, columns: list[int]) -> pd.DataFrame:
        """Parse `columns` again, as text."""
        return self._read_csv(usecols=columns, dtype=object).set_axis(self._index)

    def drop_blank_rows(self, values: pd.DataFrame, only_empty_lines: bool = False) -> pd.DataFrame:
        """Drop the blank rows and reject the short ones. Both end in an empty value.

        With `only_empty_lines`, a blank row that has separators is kept, as a row of missing values.
        """
        if self._blank_lines is None:
            last = values.iloc[:, -1]
            padded = values.index[
                match_values(last, {""}) if last.dtype.kind == "O" else last.isna()
            ].tolist()
            lines = self.text.split("\n") if padded else []
            rows = split_rows((lines[line - self.first_line] for line in padded), self.separator)
            filled = [(padded[position - 1], fields) for position, fields in rows]
            self.check_rows(filled)
            self._blank_lines = list(set(padded) - {line for line, _ in filled})
        dropped = self._blank_lines
        if only_empty_lines and dropped:
            lines = self.text.split("\n")
            dropped = [line for line in dropped if self.separator not in lines[line - self.first_line]]
        return values.drop(index=dropped) if dropped else values

    def check_rows(self, rows: Iterable[Row]) -> None:
        """Raise `ValueError` for a row with a wrong field count or an unclosed quote."""
        for line, fields in rows:
            # A quote left open in the last column absorbs rows, yet every row keeps the expected length.
            if "\n" in fields[-1] and fields[-1].count(self.separator) >= self.column_count - 1:
                raise ValueError(f"a quote opens on line {line} and includes the rows below it; close it")
            has_extra_values = any(fields[self.column_count :])
            check_field_count(
                line, fields if has_extra_values else fields[: self.column_count], self.column_count
            )

    def _scan_records(self) -> None:
        """Check every record and find its line, for files with long rows or line breaks in values."""
        records = split_rows(io.StringIO(self.text), self.separator, self.first_line, keep_blank=True)
        lines, self._blank_lines = [], []
        for line, fields in records:
            lines.append(line)
            if any(fields):
                self.check_rows([(line, fields)])
            else:
                self._blank_lines.append(line)
        self._index = pd.Index(lines, name="line")

    def _has_leading_spaces(self) -> bool:
        """Return whether any field may start with a space."""
        if b" " not in self._bytes:
            return False
        characters = np.frombuffer(self._bytes, np.uint8)
        preceding = characters[np.flatnonzero(characters[1:] == ord(" "))].tobytes()
        return self.text.startswith(" ") or b"\n" in preceding or self.separator.encode() in preceding

    def _read_csv(self, **options: Any) -> pd.DataFrame:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            values: pd.DataFrame = pd.read_csv(
                io.BytesIO(self._bytes),
                sep=self.separator,
                header=None,
                skipinitialspace=self._has_leading_spaces(),  # The option slows pandas down by half.
                skip_blank_lines=False,
                keep_default_na=False,
                **EXACT_FLOAT_OPTIONS,
                **options,
            )
        return values
