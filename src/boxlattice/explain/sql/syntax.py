"""Identifiers, literals and typed column values in SQLite and DuckDB. All of a user's text is quoted here."""

from __future__ import annotations

import math
from collections.abc import Sequence
from datetime import date
from fractions import Fraction
from numbers import Integral, Real
from typing import Any

import attrs
import numpy as np
import pandas as pd

#: A longer chain of one operator is parenthesized in groups, since the engines limit expression depth to 1000.
_MAX_CHAIN_LENGTH = 32
#: SQLite parses smaller literals inexactly.
_MIN_LITERAL = 1e-250


def format_float(value: float) -> str:
    """A literal that both engines parse to exactly `value`; NULL for an infinite bound."""
    value = float(value)
    if not math.isfinite(value):
        return "NULL"
    if 0 < abs(value) < _MIN_LITERAL:
        return f"({format_float(value * 2.0**300)} * {format_float(2.0**-300)})"
    text = repr(value)
    # SQLite rounds twice, which fails for a decimal that is almost halfway between two floats.
    if abs(Fraction(text) - Fraction(value)) * 16 > 7 * Fraction(math.ulp(math.nextafter(value, 0))):
        text = f"{value:.17e}"
    # Without an exponent, DuckDB would parse a DECIMAL.
    return text if "e" in text else f"{text.removesuffix('.0')}e0"


def _split_terms(terms: Sequence[str]) -> list[Sequence[str]]:
    return [terms[start : start + _MAX_CHAIN_LENGTH] for start in range(0, len(terms), _MAX_CHAIN_LENGTH)]


def join_terms(operator: str, terms: Sequence[str], identity: str) -> str:
    """Join `terms` with an associative operator, at a depth that is logarithmic in their number."""
    while len(terms) > _MAX_CHAIN_LENGTH:
        terms = [f"({f' {operator} '.join(group)})" for group in _split_terms(terms)]
    return f" {operator} ".join(terms) or identity


@attrs.frozen
class Syntax:
    """The parts of a query that differ between engines. In the templates, `{0}` is a column reference."""

    dialect: str
    #: Follows the table's name, and keeps the scan in the table's order.
    scan_hint: str
    #: The function that returns the largest of its arguments.
    maximum_function: str
    #: By column kind, a float or NULL. `{1}` is the start of the error message for an invalid value.
    quantity_templates: dict[str, str]

    def quote_name(self, name: Any) -> str:
        from sqlglot import exp

        return exp.to_identifier(_check_text(str(name)), quoted=True).sql(self.dialect)

    def quote_text(self, text: str) -> str:
        from sqlglot import exp

        return exp.Literal.string(_check_text(text)).sql(self.dialect)

    def format_literal(self, value: Any) -> str:
        """A label or a category: a Boolean or a number as itself, and anything else as text."""
        if isinstance(value, bool | np.bool_):
            return "TRUE" if value else "FALSE"
        if isinstance(value, Integral):
            return str(int(value))
        return format_float(float(value)) if isinstance(value, Real) else self.quote_text(str(value))

    def format_maximum(self, terms: Sequence[str]) -> str:
        """The largest of 0 and `terms`, in nested calls, since SQLite allows 127 arguments."""
        if len(terms) > _MAX_CHAIN_LENGTH:
            return self.format_maximum(list(map(self.format_maximum, _split_terms(terms))))
        return f"{self.maximum_function}(0, {', '.join(terms) or '0'})"

    def format_quantity(self, kind: str, reference: str, name: Any) -> str:
        expected = "duration in REAL seconds (see Series.dt.total_seconds)" if kind == "duration" else kind
        message = self.quote_text(f"column {name!r} contains a value that is not a {expected}: ")
        return self.quantity_templates[kind].format(reference, message)

    def format_categories(
        self, categories: Sequence[Any], reference: str, name: Any
    ) -> tuple[str, list[str]]:
        """A column's value, which is NULL if it is missing, and the literals that it is compared with."""
        if all(isinstance(category, date) for category in categories):
            seconds = [format_float(pd.Timestamp(category).timestamp()) for category in categories]
            return self.format_quantity("date", reference, name), seconds
        if all(isinstance(category, Integral | np.bool_) for category in categories):
            return reference, list(map(self.format_literal, categories))
        if all(isinstance(category, Real) for category in categories):
            return self.format_quantity("number", reference, name), list(map(format_float, categories))
        text, literals = f"CAST({reference} AS TEXT)", [self.quote_text(str(value)) for value in categories]
        return text if "" in categories else f"NULLIF({text}, '')", literals


def _check_text(text: str) -> str:
    if "\0" in text:
        raise ValueError(f"SQL cannot express {text!r}, which contains a NUL character")
    return text


# SQLite's CAST turns invalid text into 0, and a SELECT cannot RAISE; an invalid JSON path fails with its own text.
_SQLITE_CHECK = "CASE WHEN %s THEN %s WHEN {0} <> '' THEN JSON_EXTRACT('[]', {1} || {0}) END"
_SQLITE_NUMBER = _SQLITE_CHECK % ("CAST({0} AS NUMERIC) = {0}", "CAST({0} AS REAL)")
# `DataFrame.to_sql` writes a duration as an integer in the dtype's unit, which the table does not record.
_SQLITE_DURATION = _SQLITE_CHECK % ("TYPEOF({0}) = 'real'", "{0}")
# STRFTIME rounds to milliseconds, so the fraction of a second is parsed separately.
_SQLITE_DATE = _SQLITE_CHECK % (
    "{0} LIKE '____-__-__%' AND JULIANDAY({0}) IS NOT NULL",
    "(STRFTIME('%s', SUBSTR({0}, 1, 19) || CASE WHEN SUBSTR({0}, 20, 1) = '.' "
    "THEN LTRIM(SUBSTR({0}, 20), '.0123456789') ELSE SUBSTR({0}, 20) END) * 1e6 "
    "+ CASE WHEN SUBSTR({0}, 20, 1) = '.' THEN ROUND(CAST(SUBSTR({0}, 20) AS REAL) * 1e6) ELSE 0 END) / 1e6",
)
SYNTAXES = {
    "sqlite": Syntax(
        "sqlite",
        " NOT INDEXED",
        "MAX",
        {"number": _SQLITE_NUMBER, "duration": _SQLITE_DURATION, "date": _SQLITE_DATE},
    ),
    "duckdb": Syntax(
        "duckdb",
        "",
        "GREATEST",
        {
            "number": "NULLIF(CAST({0} AS DOUBLE), CAST('NaN' AS DOUBLE))",
            "duration": "EPOCH_US(CAST({0} AS INTERVAL)) / 1e6",
            # A cast of a TIMESTAMPTZ would depend on the session's time zone.
            "date": "CASE WHEN TYPEOF({0}) = 'TIMESTAMP WITH TIME ZONE' THEN EPOCH_US(CAST({0} AS TIMESTAMPTZ)) "
            "ELSE EPOCH_US(CAST({0} AS TIMESTAMP)) END / 1e6",
        },
    ),
}
#: DuckDB's syntax, limited to the functions that sqlglot transpiles to other dialects.
PORTABLE_SYNTAX = Syntax(
    "duckdb",
    "",
    "GREATEST",
    {"number": "CAST({0} AS DOUBLE)", "duration": "EPOCH({0})", "date": "EPOCH({0})"},
)
