"""Numbers in text: decimal marks, digit groups, signs, currencies and units.

The regular expressions run on templates, in which every digit from 1 to 9 is replaced by 1. A column has
few distinct templates however many distinct numbers it has.
"""

import io
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from boxlattice.tabular import patterns
from boxlattice.tabular.errors import InvalidTextError

_TO_TEMPLATE = bytes.maketrans(b"23456789", b"11111111")
_NOT_NUMERAL = bytes(set(range(256)) - set(b"0123456789.,\0"))
_DECIMAL_POINT_CURRENCIES = frozenset({"$", "US$", "£", "¥", "₹", "USD", "GBP"})
_INFINITY = re.compile(r"[-+]?inf(inity)?", re.IGNORECASE)
# Before pandas 3.1, the default float parser can be wrong in the last digit.
_PANDAS_VERSION = tuple(map(int, pd.__version__.split(".")[:2]))
EXACT_FLOAT_OPTIONS: dict[str, Any] = {"float_precision": "round_trip"} if _PANDAS_VERSION < (3, 1) else {}
#: Below this many numerals, `float` is faster than a call of `pandas.read_csv`.
_MIN_READ_CSV_COUNT = 4000


class NumberSyntax(NamedTuple):
    """How one number is written. `decimal_marks` are those under which it is valid."""

    decimal_marks: str
    digits: str
    unit: str = ""
    is_negative: bool = False
    has_exponent: bool = False


@lru_cache(maxsize=4096)
def match_number(text: str) -> NumberSyntax | None:
    """Return the syntax of `text`, or `None` if it is not a number.

    >>> match_number("($1,200.50)")
    NumberSyntax(decimal_marks='.', digits='1,200.50', unit='$', is_negative=True, has_exponent=False)
    """
    if _INFINITY.fullmatch(text):
        return NumberSyntax(".,", "")
    if zero := patterns.ACCOUNTING_ZERO.fullmatch(text):
        return NumberSyntax(".,", "0", zero[1] or zero[2])
    if len(text) > 400 or not (match := patterns.QUANTITY.fullmatch(text)):
        return None
    marks = "".join(
        mark for mark, valid in patterns.DIGITS_BY_DECIMAL_MARK.items() if valid.fullmatch(match["digits"])
    )
    signs = "".join(filter(None, match.group("open", "sign", "inner_sign", "trailing_sign", "close")))
    if not marks or signs not in ("", "+", "-", "−", "–", "()"):
        return None
    unit = (match["prefix"] or "") + (match["suffix"] or "")
    return NumberSyntax(marks, match["digits"], unit, signs not in ("", "+"), bool(match["exponent"]))


def count_templates(texts: Sequence[str]) -> Counter[str]:
    """Count the templates of `texts`, which have no NUL characters."""
    joined = "\0".join(texts).encode(errors="replace").translate(_TO_TEMPLATE).decode()
    return Counter(joined.split("\0") if texts else ())


class NumberTexts:
    """Texts without NUL characters, and the syntax of each of their templates."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = np.asarray(texts, dtype=object)
        self._joined = "\0".join(texts).encode(errors="replace")
        templates = self._joined.translate(_TO_TEMPLATE).split(b"\0") if len(texts) else []
        self._codes, distinct = pd.factorize(np.array(templates, dtype=object))
        self._syntaxes = [match_number(template.decode()) for template in distinct]
        self.syntaxes = [syntax for syntax in self._syntaxes if syntax]

    def get_mask(self, predicate: Callable[[NumberSyntax], object]) -> NDArray[np.bool_]:
        """Return a mask of the texts that are numbers whose syntax satisfies `predicate`."""
        selected = [bool(syntax and predicate(syntax)) for syntax in self._syntaxes]
        return np.array(selected, dtype=bool)[self._codes]

    @property
    def has_separators(self) -> bool:
        """Whether any number has a point or a comma."""
        return any("." in syntax.digits or "," in syntax.digits for syntax in self.syntaxes)

    def get_units(self) -> NDArray[np.object_]:
        """Return the unit of each text; empty if it has none or is not a number."""
        return np.array([syntax.unit if syntax else "" for syntax in self._syntaxes], object)[self._codes]

    def find_decimal_marks(self) -> set[str]:
        """Return the decimal marks that at least one number requires."""
        return {syntax.decimal_marks for syntax in self.syntaxes} - {".,"}

    def infer_decimal_mark(self, default: str | None) -> str:
        """Return the decimal mark that the numbers require, else `default`, else a point if unambiguous."""
        marks = self.find_decimal_marks()
        if len(marks) == 2:
            masks = (
                self.get_mask(lambda syntax: syntax.decimal_marks == ","),
                self.get_mask(lambda syntax: syntax.decimal_marks == "."),
            )
            rare, common = (self.texts[mask] for mask in sorted(masks, key=np.count_nonzero))
            raise InvalidTextError(rare, f"but other rows are like {common[0]!r}; use one decimal mark")
        if marks or default:
            return marks.pop() if marks else str(default)
        ambiguous = self.get_mask(lambda syntax: "," in syntax.digits)
        if {syntax.unit for syntax in self.syntaxes} & _DECIMAL_POINT_CURRENCIES:
            return "."
        if not ambiguous.any() and self.suggests_digit_groups("."):
            ambiguous = self.get_mask(lambda syntax: "." in syntax.digits)
        if ambiguous.any():
            reason = "whose separator could mark decimals or thousands"
            raise InvalidTextError(self.texts[ambiguous], reason, "decimal_mark")
        return "."

    def suggests_digit_groups(self, mark: str) -> bool:
        """Return whether the numbers are like 980 and 1.250, which no format with decimals produces."""
        digits = [syntax.digits for syntax in self.syntaxes]
        return any(mark in text and text.endswith("0") for text in digits) and any(
            text.isdecimal() and len(text) <= 3 and text.strip("0") for text in digits
        )

    def parse(self, decimal_mark: str, unit: str) -> NDArray[np.float64]:
        """Parse the texts as floats. A number may omit `unit`, but may not have another."""
        valid = self.get_mask(
            lambda syntax: decimal_mark in syntax.decimal_marks and syntax.unit in ("", unit)
        )
        if not valid.all():
            expected = (f" in {unit!r}" if unit else "") + (" with a decimal comma" * (decimal_mark == ","))
            raise InvalidTextError(
                self.texts[~valid], f"which is not a{'' if expected else ' plain'} number{expected}"
            )
        if not len(valid):
            return np.empty(0)
        values = _parse_numerals(self._extract_numerals(decimal_mark), len(valid))
        if not np.isfinite(values).all():
            raise InvalidTextError(self.texts[~np.isfinite(values)], "which is not finite")
        return np.where(self.get_mask(lambda syntax: syntax.is_negative), -values, values)

    def _extract_numerals(self, decimal_mark: str) -> bytes:
        """Return the texts as NUL-separated unsigned Python float literals."""
        group_mark = b"," if decimal_mark == "." else b"."
        joined = self._joined
        for dotted_unit in {syntax.unit for syntax in self.syntaxes if "." in syntax.unit}:
            joined = joined.replace(dotted_unit.encode(), b"")
        joined = joined.translate(bytes.maketrans(b",", b"."), _NOT_NUMERAL + group_mark)
        # Exponents, infinities and accounting zeros are not determined by their digits alone.
        is_special = self.get_mask(lambda syntax: syntax.has_exponent or syntax.digits in ("", "0"))
        if not is_special.any():
            return joined
        numerals = joined.split(b"\0")
        for index in np.flatnonzero(is_special):
            if match := patterns.QUANTITY.fullmatch(self.texts[index]):
                exponent = (match["exponent"] or "").encode()
                mantissa = numerals[index][: len(numerals[index]) - len(exponent.lstrip(b"eE+-"))]
                numerals[index] = mantissa + exponent
            else:
                numerals[index] = b"inf" if _INFINITY.fullmatch(self.texts[index]) else b"0"
        return b"\0".join(numerals)


def _parse_numerals(numerals: bytes, count: int) -> NDArray[np.float64]:
    """Parse `count` NUL-separated float literals, with correct rounding."""
    if count < _MIN_READ_CSV_COUNT:
        return np.fromiter(map(float, numerals.split(b"\0")), np.float64, count)
    lines = io.BytesIO(numerals.replace(b"\0", b"\n"))
    frame = pd.read_csv(lines, header=None, dtype=np.float64, na_filter=False, **EXACT_FLOAT_OPTIONS)
    return np.asarray(frame[0], np.float64)
