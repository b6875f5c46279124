"""Dates in text: the order of day, month and year, month names, clock times and time zones.

The regular expression runs on templates, in which every digit is replaced by 0. The texts that share a template
have their fields at the same offsets, so they are converted to ISO 8601 together, and pandas parses the result.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from boxlattice.tabular import patterns
from boxlattice.tabular.errors import InvalidTextError

DateOrder: TypeAlias = Literal["day_first", "month_first"]

_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(patterns.MONTH_NAMES, start=1)}
_ISO_TEMPLATE = re.compile(rb"0000-00-00([T ]00:00(:00(\.0+)?)?)?")
_TO_TEMPLATE = bytes.maketrans(b"123456789", b"0" * 9)


def match_date(text: str) -> re.Match[str] | None:
    """Match `patterns.DATE`, except for version numbers such as 1.2.10 and digit groups such as 1 200 300."""
    match = patterns.DATE.fullmatch(text)
    if not match:
        return None
    first, separator, second, other_separator, third = match.group(1, 2, 3, 4, 5)
    if not (first + second + third).isdecimal():
        return match
    lengths = (len(first), len(second), len(third))
    if separator != other_separator or separator[0] in " ," or lengths[1] > 2 or 3 in lengths:
        return None
    return match if 4 in lengths or (lengths[2] == 2 and (separator != "." or lengths == (2, 2, 2))) else None


class DateTexts:
    """Texts without NUL characters, grouped by template."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = np.asarray(texts, dtype=object)
        joined = "\0".join(texts).encode(errors="replace").translate(_TO_TEMPLATE)
        first = joined.partition(b"\0")[0]
        if joined + b"\0" == (first + b"\0") * len(texts):
            self._codes, self._templates = np.zeros(len(texts), np.intp), [first]
        else:
            self._codes, templates = pd.factorize(np.array(joined.split(b"\0")[: len(texts)], dtype=object))
            self._templates = templates.tolist()
        self._is_naive_iso = len(texts) > 0 and all(map(_ISO_TEMPLATE.fullmatch, self._templates))

    @cached_property
    def _groups(self) -> list["_TemplateGroup"]:
        """The groups whose template is a date, in order of first appearance."""
        order, counts = np.argsort(self._codes, kind="stable"), np.bincount(self._codes)
        return [
            _TemplateGroup(match, self._texts, order[stop - count : stop])
            for template, count, stop in zip(self._templates, counts, counts.cumsum(), strict=True)
            if (match := match_date(template.decode()))
        ]

    def infer_format(self, default: DateOrder | None) -> tuple[DateOrder | None, bool]:
        """Infer the field order from days above 12, else use `default`; and whether any time has a zone."""
        if self._is_naive_iso:
            return None, False
        is_day_first, is_month_first = np.zeros((2, len(self._texts)), bool)
        for group in self._groups:
            if group.needs_order:
                first, second = group.read_field(1), group.read_field(3)
                is_day_first[group.indices] = (first > 12) & (second <= 12)
                is_month_first[group.indices] = (second > 12) & (first <= 12)
        if is_day_first.any() and is_month_first.any():
            rare, common = sorted((self._texts[is_month_first], self._texts[is_day_first]), key=len)
            raise InvalidTextError(
                rare, f"but other rows are like {common[0]!r}; use one order of day and month"
            )
        order = "day_first" if is_day_first.any() else "month_first" if is_month_first.any() else default
        return order, any(group.match[9] for group in self._groups)

    def parse(self, order: DateOrder | None, has_time_zone: bool) -> pd.DatetimeIndex:
        """Parse the texts as timezone-naive times, converting those that have a zone to UTC."""
        iso_texts = self._texts
        if has_time_zone or not self._is_naive_iso:
            iso_texts = np.full(len(self._texts), "", dtype=object)
            for group in self._groups:
                iso_texts[group.indices] = group.convert_to_iso(order, has_time_zone)
        index = pd.Index(iso_texts, dtype=object)
        dates: pd.DatetimeIndex = pd.to_datetime(
            index, format="ISO8601", utc=True, errors="coerce", cache=False
        )
        if dates.hasnans:
            reason = "which is not a date, such as 2024-01-31 or 31 Jan 2024"
            raise InvalidTextError(self._texts[dates.isna()], reason)
        return dates.tz_localize(None)


class _TemplateGroup:
    """The `texts` at `indices`, whose common template gave `match`. Fields are groups of `patterns.DATE`."""

    def __init__(self, match: re.Match[str], texts: NDArray[np.object_], indices: NDArray[np.intp]) -> None:
        self.match, self.indices, self._texts = match, indices, texts[indices]
        self.needs_order = len(match[1]) <= 2 and match[3].isdecimal()
        self._characters = _to_code_points("".join(self._texts.tolist())).reshape(len(indices), -1)

    def read_field(self, field: int) -> NDArray[np.int64]:
        """Return the number, or the month's number, in `field` of each text."""
        template = self.match[field]
        if not template.isdecimal():
            return np.full(len(self.indices), _MONTH_NUMBERS.get(template[:3].lower(), 0))
        # Digits of other scripts remain in the template.
        digits = self._slice_field(field) - _to_code_points(template)
        return int(template) + digits @ 10 ** np.arange(len(template))[::-1]

    def _slice_field(self, field: int) -> NDArray[np.uint32]:
        return self._characters[:, slice(*self.match.span(field))]

    def convert_to_iso(self, order: DateOrder | None, has_time_zone: bool) -> NDArray[np.str_]:
        """Convert the texts to ISO 8601; an empty string stands for a text whose fields are not a date."""
        hour, zone = self.match.group(6, 9)
        if hour and bool(zone) != has_time_zone:
            reason = f"which has {'a' if zone else 'no'} time zone, unlike the column"
            raise InvalidTextError(self._texts[:1], reason)
        year_field, month_field, day_field = self._order_fields(order)
        year, day = self.match.group(year_field, day_field)
        if not (year + day).isdecimal() or len(year) not in (2, 4):
            return np.array("")
        months, days = self.read_field(month_field), self.read_field(day_field)
        dash = _to_code_points("-")
        parts = [_format_digits(self._read_years(year_field), 4), dash, _format_digits(months, 2), dash]
        parts += [_format_digits(days, 2), *self._format_time()]
        characters = np.hstack([np.broadcast_to(part, (len(days), part.shape[-1])) for part in parts])
        iso_texts = np.ascontiguousarray(characters).view(f"<U{characters.shape[1]}")[:, 0]
        return np.where((months < 100) & (days < 100), iso_texts, "")

    def _order_fields(self, order: DateOrder | None) -> tuple[int, int, int]:
        """Return the fields of the year, the month and the day."""
        if order is None and self.needs_order:
            is_ambiguous = self.read_field(1) != self.read_field(3)
            if is_ambiguous.any():
                reason = "whose day and month could be in either order"
                raise InvalidTextError(self._texts[is_ambiguous][:1], reason, "date_order")
        first, second = self.match.group(1, 3)
        if first.isdecimal() and len(first) == 4:
            return 1, 3, 5
        return (5, 1, 3) if first.isalpha() or (second.isdecimal() and order == "month_first") else (5, 3, 1)

    def _read_years(self, field: int) -> NDArray[np.int64]:
        years = self.read_field(field)
        if len(self.match[field]) == 4:
            return years
        # Excel puts these years in the 1900s, and POSIX in the 2000s.
        if (is_ambiguous := (years >= 30) & (years <= 68)).any():
            reason = "whose century is ambiguous; write the year with four digits"
            raise InvalidTextError(self._texts[is_ambiguous][:1], reason)
        return years + np.where(years < 30, 2000, 1900)

    def _format_time(self) -> Iterator[NDArray[np.uint32]]:
        """Yield the code points of the parts of the ISO time, if the texts have one."""
        hour, meridiem, zone = self.match.group(6, 8, 9)
        if not hour:
            return
        hours = self.read_field(6)
        yield _to_code_points("T")
        yield _format_digits(hours % 12 + 12 * (meridiem.upper() == "PM") if meridiem else hours, 2)
        yield self._slice_field(7)
        if zone:
            yield _to_code_points("Z") if zone.isalpha() else self._slice_field(9)


def _to_code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le"), "<u4")


def _format_digits(numbers: NDArray[np.int64], width: int) -> NDArray[np.uint32]:
    """Return the code points of the last `width` decimal digits of each number."""
    return (numbers[:, None] // 10 ** np.arange(width)[::-1] % 10 + ord("0")).astype("<u4")
