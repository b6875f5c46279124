"""Parsing of a column's chunks in the format that the column had in training."""

from typing import Any

import numpy as np
import pandas as pd

from boxlattice.experiments.readers.columns import choose_decimal_mark, convert_numbers, make_text_column
from boxlattice.experiments.readers.options import ReadOptions
from boxlattice.experiments.readers.queries.matching import normalize_text
from boxlattice.tabular import (
    MISSING_MARKERS,
    Column,
    ColumnValueError,
    TextColumn,
    TextFormat,
    parse_text_format,
)

_ADVICE = {
    "invalid": "correct it, or write ? if it is missing; if the whole file has another format than the training "
    "file, name it with `decimal` or `date_order`",
    "decimal_mark": "name the decimal mark with `decimal`",
    "date_order": "name the order with `date_order`",
}


class ColumnParser:
    """A parser for one of a model's columns. The options override the training format.

    What training left undetermined, such as the decimal mark of integers, is set by the first chunk that shows it.
    """

    def __init__(self, column: Column, options: ReadOptions) -> None:
        self.column = column
        stored = None if column.text_format is None else parse_text_format(column.text_format)
        self.decimal_mark = options.decimal or (stored.decimal_mark if stored else None)
        self._unit = stored.unit if stored else ""
        self._date_order = options.date_order or (stored.date_order if stored else None)
        self._has_time_zone = stored.has_time_zone if stored else column.has_time_zone
        texts = [category for category in column.categories if isinstance(category, str)]
        self._replacements: dict[str, str | None] = dict.fromkeys(MISSING_MARKERS)
        self._replacements |= {normalize_text(text): text for text in texts} | {text: text for text in texts}

    def parse(self, values: pd.Series, separator: str | None) -> pd.Series:
        """Convert a chunk of the column, from a file with `separator`, to the dtype that the model takes."""
        try:
            if self.column.kind == "number":
                return self._parse_numbers(values, separator)
            if self.column.kind == "date":
                return self._parse_dates(values)
        except ColumnValueError as error:
            raise ValueError(f"{error}; {_ADVICE[error.problem]}") from None
        if self.column.kind == "empty":
            return pd.Series(np.nan, values.index)
        return values if values.dtype.kind == "m" else self._parse_categories(values)

    def _parse_numbers(self, values: pd.Series, separator: str | None) -> pd.Series:
        if values.dtype.kind in "biuf":
            is_finite = isinstance(values.dtype, np.dtype) and not np.isinf(values.to_numpy()).any()
            return values if is_finite else convert_numbers(values.to_frame()).iloc[:, 0]
        text = make_text_column(values)
        default_mark = self.decimal_mark or choose_decimal_mark(text, (), separator)
        mark = self.decimal_mark or text.infer_format(kind="number", decimal_mark=default_mark).decimal_mark
        if text.numbers.find_decimal_marks():
            self.decimal_mark = mark
        return text.parse(TextFormat("number", mark, self._unit))

    def _parse_dates(self, values: pd.Series) -> pd.Series:
        is_typed = values.dtype.kind == "M"
        dates = values if is_typed else self._parse_date_texts(make_text_column(values))
        if self.column.has_time_zone and not is_typed:
            dates = dates.dt.tz_localize("UTC")
        elif self._has_time_zone and not self.column.has_time_zone and dates.dt.tz is not None:
            dates = dates.dt.tz_convert(None)  # The training file's times were converted to UTC too.
        return dates

    def _parse_date_texts(self, text: TextColumn) -> pd.Series:
        self._date_order = self._date_order or text.infer_format(kind="date").date_order
        has_time_zone = bool(self._has_time_zone)
        return text.parse(TextFormat("date", date_order=self._date_order, has_time_zone=has_time_zone))

    def _parse_categories(self, values: pd.Series) -> pd.Series:
        """Strip the texts. A marker such as NA is missing unless it was a category in training."""
        try:
            codes, distinct = pd.factorize(values)
        except TypeError:
            raise ValueError(f"column {values.name!r} has lists or records as values") from None
        replaced = np.array([*map(self._replace_text, distinct), None], dtype=object)
        new_codes, categories = pd.factorize(replaced)
        return pd.Series(
            pd.Categorical.from_codes(new_codes[codes], pd.Index(categories, dtype="object")), values.index
        )

    def _replace_text(self, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        text = value if value in self._replacements else value.strip()
        return self._replacements.get(text, text)
