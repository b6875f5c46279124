"""Regular expressions for numbers and dates in text, and the markers of missing values."""

import re

BLANK_MARKERS = frozenset({"", "?", "<null>"})
"""Missing in any column: the markers of spreadsheets, of UCI and Weka, and of KEEL."""

MISSING_MARKERS = BLANK_MARKERS | {"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null"}
"""Missing unless the column is declared categorical."""

NUMERIC_MISSING_MARKERS = MISSING_MARKERS | {"na", "NAN", "None", "none", "-", "--", "–", "\u2014", "."}
"""Missing among numbers and dates. In a categorical column, "none" is a category."""

GROUP_SEPARATORS = " '\u2019\u00a0\u2009\u202f"
"""Characters that group digits under either decimal mark."""

CURRENCY = re.compile(
    r"[A-Z]{0,2}\$|[€£¥₹₩₽₺₪₫฿]|(?:kr|Rs|Fr)\.?|zł|Kč"
    r"|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|BRL|MXN|ZAR"
)
ACCOUNTING_ZERO = re.compile(rf"({CURRENCY.pattern})\s*-|-\s*({CURRENCY.pattern})")
"""Zero in a spreadsheet's accounting format."""

QUANTITY = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+−–])?(?:(?P<prefix>{CURRENCY.pattern})\s*)?(?P<inner_sign>[-−–(])?"
    rf"(?P<digits>[.,]?[0-9](?:[0-9.,{GROUP_SEPARATORS}]*[0-9])?\.?)(?P<exponent>[eE][-+]?[0-9]+)?"
    rf"(?P<trailing_sign>[-)])?\s*(?P<suffix>{CURRENCY.pattern}|[%‰]|°\s?[CF]?|[^\W\d_]{{1,7}}(?:/[^\W\d_]{{1,3}})?)?"
    r"(?P<close>\))?"
)
"""A number with optional digit groups, currency sign or unit. Parentheses mark a negative amount."""

DIGITS_BY_DECIMAL_MARK = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}([{group}{GROUP_SEPARATORS}])(?:\d{{3}}\1)*\d{{3}}|[1-9]\d?(?:,\d\d)+,\d{{3}})"
        rf"(?:[{mark}]\d*)?"
    )
    for mark, group in (".,", ",.")
}
"""The `digits` of a `QUANTITY` that are valid under each decimal mark; 12,34,567 is the Indian grouping."""

FOREIGN_DATE = re.compile(r"\d\d?\.? (de )?[^\W\d_]{3,10}\.? (de )?\d{4}")
"""A date with a month name in any language. It must be rejected rather than become a category."""

MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_MONTH = "(?=[a-z])(?:" + "|".join([*MONTH_NAMES, "sept", *(name[:3] for name in MONTH_NAMES)]) + ")"
_FIELD = rf"(\d{{1,4}}|{_MONTH})(?:st|nd|rd|th)?"
DATE = re.compile(
    rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?{_FIELD}([-/ ]|[.,] ?){_FIELD}([-/ ]|[.,] ?){_FIELD}"
    r"(?:(?:T|,? +)(\d\d?)(:\d\d(?::\d\d(?:\.\d+)?)?)\s?([AP]M)? ?(Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?)?",
    re.IGNORECASE,
)
"""Three date fields and their two separators; then hour, rest of the time, AM or PM, and time zone."""
