"""Inference of whether a text column contains numbers, dates or categories, and parsing in that format."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Literal

import attrs
import numpy as np
import pandas as pd

from boxlattice.tabular import patterns
from boxlattice.tabular.date_formats import DateOrder, DateTexts, match_date
from boxlattice.tabular.errors import ColumnValueError, InvalidTextError, describe_values
from boxlattice.tabular.number_formats import NumberTexts

MAX_CODE_COUNT = 12
"""A column with more distinct numbers than this contains measurements, not codes."""

_SAMPLE_SIZE = 100


@attrs.frozen
class TextFormat:
    """How a column's values are written. `attrs.asdict` gives JSON values, and the constructor validates them.

    With `date_order=None`, only dates that start with the year or name their month are accepted.
    """

    kind: Literal["number", "date", "category"] = attrs.field(
        validator=attrs.validators.in_(("number", "date", "category"))
    )
    decimal_mark: str = attrs.field(default=".", validator=attrs.validators.in_((".", ",")))
    unit: str = attrs.field(default="", validator=attrs.validators.instance_of(str))
    date_order: DateOrder | None = attrs.field(
        default=None, validator=attrs.validators.in_((None, "day_first", "month_first"))
    )
    has_time_zone: bool = attrs.field(default=False, validator=attrs.validators.instance_of(bool))


def serialize_text_format(text_format: TextFormat) -> str:
    return json.dumps(attrs.asdict(text_format))


def parse_text_format(serialized: str) -> TextFormat:
    """Deserialize `Column.text_format`."""
    return TextFormat(**json.loads(serialized))


class TextColumn:
    """A column reduced to its distinct texts, so that each is matched and parsed once.

    Its methods raise `ColumnValueError` for a value that is invalid or ambiguous.

    >>> text_format = TextColumn(pd.Series(["1.200,5 €", "830,25 €"])).infer_format()
    >>> TextColumn(pd.Series(["1.234 €", "?"])).parse(text_format).tolist()
    [1234.0, nan]
    """

    def __init__(self, values: pd.Series) -> None:
        self.values = values
        self._codes, self._distinct = factorize_values(values)
        try:
            texts = list(map(str.strip, self._distinct))
        except TypeError:
            texts = list(map(_convert_to_text, self._distinct))
        if "\0" in "".join(texts):
            texts = [text.replace("\0", "\ufffd") for text in texts]
        self._texts = pd.Index(texts, dtype=object)
        self._is_present = ~self._texts.isin(patterns.NUMERIC_MISSING_MARKERS)
        self._present: list[str] = texts if self._is_present.all() else self._texts[self._is_present].tolist()

    @cached_property
    def numbers(self) -> NumberTexts:
        return NumberTexts(self._present)

    @cached_property
    def _dates(self) -> DateTexts:
        return DateTexts(self._present)

    def get_categories(self) -> set[str]:
        return set(self._texts.tolist()) - patterns.MISSING_MARKERS

    def infer_kind(self, min_distinct_numbers: int = 1) -> Literal["number", "date", "category"]:
        """Infer the kind of the majority of values, so that `parse` rejects the others.

        A column of fewer than `min_distinct_numbers` distinct integers contains category codes.
        """
        if not self._present:
            return "number" if min_distinct_numbers <= 1 else "category"
        sample = self._present[:: len(self._present) // _SAMPLE_SIZE + 1]
        if 2 * sum(bool(match_date(text) or patterns.FOREIGN_DATE.fullmatch(text)) for text in sample) > len(
            sample
        ):
            return "date"
        return "number" if self._is_numeric(min_distinct_numbers) else "category"

    def infer_format(
        self,
        *,
        kind: Literal["number", "date", "category"] | None = None,
        decimal_mark: str | None = None,
        date_order: DateOrder | None = None,
        min_distinct_numbers: int = 1,
    ) -> TextFormat:
        """Infer the format. `decimal_mark` and `date_order` apply where the values allow either."""
        kind = kind or self.infer_kind(min_distinct_numbers)
        with self._locate_errors():
            if kind == "date":
                date_order, has_time_zone = self._dates.infer_format(date_order)
                return TextFormat(kind, date_order=date_order, has_time_zone=has_time_zone)
            if kind == "number":
                return TextFormat(kind, self.numbers.infer_decimal_mark(decimal_mark), self._infer_unit())
        return TextFormat(kind)

    def parse(self, text_format: TextFormat) -> pd.Series:
        """Parse the values as float64, as datetime64 (in UTC if they have a zone), or as stripped text.

        Values that already are numbers or dates keep their meaning.
        """
        parsed: pd.Index
        with self._locate_errors():
            is_present = self._is_present
            if text_format.kind == "number":
                parsed = pd.Index(self.numbers.parse(text_format.decimal_mark, text_format.unit))
            elif text_format.kind == "date":
                parsed = self._dates.parse(text_format.date_order, text_format.has_time_zone)
            else:
                is_present = ~self._texts.isin(patterns.MISSING_MARKERS)
                parsed = pd.Index([str(value).strip() for value in self._distinct[is_present]], dtype=object)
        indices = np.append(np.where(is_present, is_present.cumsum() - 1, -1), -1)[self._codes]
        values = pd.api.extensions.take(parsed.to_numpy(), indices, allow_fill=True)
        return pd.Series(values, self.values.index, values.dtype, self.values.name)

    @cached_property
    def _counts(self) -> np.ndarray:
        """The number of rows of each present text."""
        return np.bincount(self._codes + 1, minlength=len(self._texts) + 1)[1:][self._is_present]

    def _is_numeric(self, min_distinct_numbers: int) -> bool:
        """Return whether all but a few values are numbers. The values 2, 3, 4, 5more are categories."""
        numbers = self.numbers
        units = {syntax.unit for syntax in numbers.syntaxes}
        if self._has_zero_padded_codes():
            return False
        is_quantity = numbers.get_mask(lambda syntax: True)
        if is_quantity.sum() > MAX_CODE_COUNT and is_quantity.mean() > 0.5:
            return True
        is_number = numbers.get_mask(
            lambda syntax: len(units) == 1 or not syntax.unit or patterns.CURRENCY.fullmatch(syntax.unit)
        )
        if is_number.sum() < min_distinct_numbers and (
            not is_number.all() or all(text.isdecimal() for text in self._present)
        ):
            return False
        invalid_counts = self._counts[~is_number]
        invalid_fraction = invalid_counts.sum() / self._counts.sum()
        return bool(
            invalid_fraction <= 0.15
            or (invalid_fraction < 0.5 and (invalid_counts.max() <= 2 or is_number.sum() > 6))
        )

    def _has_zero_padded_codes(self) -> bool:
        """Return whether distinct codes such as 01234 and 1234 would parse as the same number."""
        is_padded = self.numbers.get_mask(
            lambda syntax: len(syntax.digits) > 3 and syntax.digits.isdecimal() and syntax.digits[0] == "0"
        )
        return not {text.lstrip("0") for text in self.numbers.texts[is_padded]}.isdisjoint(
            self._present if is_padded.any() else ()
        )

    def _infer_unit(self) -> str:
        """Infer the most frequent unit. Only a currency may be omitted: 300 and 5k differ in scale."""
        if len(distinct_units := {syntax.unit for syntax in self.numbers.syntaxes}) == 1:
            return distinct_units.pop()
        units = self.numbers.get_units()
        row_counts = pd.Series(self._counts).groupby(units).sum()
        if len(
            currencies := row_counts[[bool(patterns.CURRENCY.fullmatch(unit)) for unit in row_counts.index]]
        ):
            return str(currencies.idxmax())
        unit = str(row_counts.idxmax()) if len(row_counts) else ""
        if (
            unit
            and (
                is_unitless := self.numbers.get_mask(lambda syntax: not syntax.unit and "1" in syntax.digits)
            ).any()
        ):
            raise InvalidTextError(
                self.numbers.texts[is_unitless], f"which lacks the unit {unit!r} of the other rows"
            )
        return unit

    @contextmanager
    def _locate_errors(self) -> Iterator[None]:
        try:
            yield
        except InvalidTextError as error:
            invalid = self.values[np.append(self._texts.isin(error.texts), False)[self._codes]]
            raise ColumnValueError(f"{describe_values(invalid)}, {error.reason}", error.problem) from None


def factorize_values(values: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Call `pandas.factorize`, except for nearly distinct text, where hashing would save nothing."""
    if isinstance(values.dtype, pd.CategoricalDtype | pd.StringDtype):
        codes, categories = pd.factorize(values)
        return codes, categories.to_numpy(dtype=object)
    objects = values.to_numpy(dtype=object)
    if pd.api.types.infer_dtype(objects, skipna=False) == "string" and len(set(objects[:2000])) > 1800:
        return np.arange(len(objects)), objects
    return pd.factorize(objects)


def _convert_to_text(value: object) -> str:
    """Convert `value` to text that parses identically in every format: 1.234 becomes 1234e-3."""
    if isinstance(value, Real | Decimal) and not isinstance(value, bool):
        sign, digits, exponent = Decimal(str(value)).as_tuple()
        if isinstance(exponent, int):
            return "-" * sign + "".join(map(str, digits)) + (f"e{exponent}" if exponent else "")
    return value.isoformat() if isinstance(value, date) else str(value).strip()
