"""ARFF's and KEEL's attribute declarations, and the conversion of a column to its declared type."""

import re
from typing import NamedTuple

import pandas as pd

from boxlattice.experiments.readers.raw_table import reject_values
from boxlattice.tabular import BLANK_MARKERS, TextColumn

QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*" """.strip()
_FIELD = re.compile(rf" *(?:({QUOTED}) *|([^,\t%]*))(?:,\s*|\t+|(%.*|$))")
_ATTRIBUTE = re.compile(
    rf"({QUOTED}|[^{{]+?)"
    rf"(?:\s*\{{(.*)\}}|\s+(numeric|real|integer|string)\b(?:\s*\[.*)?|\s+(date)\b\s*({QUOTED}|[yMdHhE][^%]*)?)"
    r"\s*(?:%.*)?",
    re.IGNORECASE,
)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_DATE_DIRECTIVES = {
    "yyyy": "%Y",
    "y": "%Y",
    "yy": "%y",
    "MMMM": "%B",
    "MMM": "%b",
    "MM": "%m",
    "M": "%m",
    "dd": "%d",
    "d": "%d",
    "DDD": "%j",
    "D": "%j",
    "EEEE": "%A",
    "EEE": "%a",
    "E": "%a",
    "HH": "%H",
    "H": "%H",
    "hh": "%I",
    "h": "%I",
    "a": "%p",
    "aa": "%p",
    "mm": "%M",
    "m": "%M",
    "ss": "%S",
    "s": "%S",
    "SSS": "%f",
    "Z": "%z",
    "X": "%z",
    "XX": "%z",
    "XXX": "%z",
    "z": "%Z",
}
"""From the letters of Java's SimpleDateFormat to those of strptime."""


class Attribute(NamedTuple):
    """One declared attribute, whose `kind` is numeric, nominal, string or date."""

    name: str
    kind: str
    categories: tuple[str, ...] = ()
    date_format: str = ""

    def get_sparse_default(self) -> str | None:
        """Return the value that a sparse row omits: zero, or the first declared category."""
        return "0" if self.kind == "numeric" else self.categories[0] if self.categories else None


def parse_attribute(line: int, declaration: str) -> Attribute:
    """Parse the declaration that follows `@attribute`.

    >>> parse_attribute(1, "y {a, 'b c'}").categories
    ('a', 'b c')
    """
    match = _ATTRIBUTE.fullmatch(declaration)
    if not match:
        raise ValueError(
            f"line {line} declares {declaration[:60]!r}; "
            "an attribute has a name and then numeric, real, integer, string, date or {values}"
        )
    name, categories, kind, date, date_format = match.groups()
    if date:
        return Attribute(unquote(name), "date", date_format=unquote((date_format or "").strip()))
    if kind:
        return Attribute(unquote(name), "string" if kind.lower() == "string" else "numeric")
    fields = split_at_commas(categories)
    fields = split_at_spaces(categories) + fields if len(fields) == 1 else fields
    return Attribute(unquote(name), "nominal", tuple(dict.fromkeys(map(unquote, fields))))


def split_at_commas(content: str) -> list[str]:
    """Split at commas and tabs, keeping quotes and stopping at a comment."""
    if not re.search(r"""['"%\t]""", content):
        return list(map(str.strip, content.split(",")))
    fields = []
    for match in _FIELD.finditer(content):
        quoted, unquoted, end = match.groups()
        fields.append(quoted or unquoted.strip())
        if end is not None:
            break
    return fields


def split_at_spaces(content: str) -> list[str]:
    """Split as Weka does, at commas and at any white space outside quotes."""
    return [field for field in re.findall(rf"%.*|{QUOTED}|[^\s,%]+", content) if not field.startswith("%")]


def unquote(field: str) -> str:
    if not re.fullmatch(QUOTED, field):
        return field
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), field[1:-1]).strip()


def convert_column(fields: pd.Series, attribute: Attribute, *, as_text: bool) -> pd.Series:
    """Convert `fields` to the attribute's type. Where `'?'` can be a value, only an unquoted `?` is missing."""
    missing_if_quoted = set() if attribute.kind == "string" else BLANK_MARKERS - set(attribute.categories)
    texts = {
        field: None if field in BLANK_MARKERS or unquote(field) in missing_if_quoted else unquote(field)
        for field in fields.dropna().unique()
    }
    values = fields.map(texts).astype(object)
    if (
        attribute.kind == "nominal"
        and (undeclared := values.notna() & ~values.isin(attribute.categories)).any()
    ):
        declared = ", ".join(attribute.categories)[:80]
        reject_values(values[undeclared], f"which is not among its declared values ({declared})")
    if attribute.kind in ("nominal", "string"):
        return values.astype("category")
    if as_text:
        return values
    if attribute.date_format:
        return _parse_declared_dates(values, attribute.date_format)
    column = TextColumn(values)
    return column.parse(
        column.infer_format(kind="date" if attribute.kind == "date" else "number", decimal_mark=".")
    )


def _parse_declared_dates(values: pd.Series, date_format: str) -> pd.Series:
    def translate(match: re.Match[str]) -> str:
        if not match[0][0].isalpha():
            return (match[0].strip("'") or "'").replace("%", "%%")
        if match[0] not in _DATE_DIRECTIVES:
            raise ValueError(
                f"column {values.name!r} has the date format {date_format!r}, whose {match[0]!r} is not supported"
            )
        return _DATE_DIRECTIVES[match[0]]

    directives = re.sub(r"'[^']*'|%|([A-Za-z])\1*", translate, date_format)
    dates = pd.to_datetime(values, format=directives, utc=True, errors="coerce")
    if (invalid := dates.isna() & values.notna()).any():
        reject_values(values[invalid], f"which is not a date in the declared format {date_format!r}")
    return dates.dt.tz_localize(None)
