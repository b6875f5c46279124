"""Write a rule list as a DataFrame.

Whatever `pandas.read_csv` would convert, such as the category ``01``, is inside a Python literal. The `schema`
column repeats in every row, so that any row can be deleted.
"""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from boxlattice.algebra import Hyperbox
from boxlattice.explain.conditions import Condition
from boxlattice.explain.rules import Rule
from boxlattice.tabular import Column, get_value_axes, is_time

_FORMULA = re.compile(r"(?![+-]?[\d.]+$)\s*[=+\-@]|[\t\r]")


def escape_formula(value: Any) -> Any:
    """Prefix an apostrophe to text that a spreadsheet would evaluate."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def format_header(name: Any, suffix: str) -> str:
    return str(escape_formula(f"{name} {suffix}"))


def format_frequency_header(label: Any) -> str:
    return f"frequency({label})"


def write_rule_frame(
    rules: list[Rule], columns: Sequence[Column], classes: list[Any], hull: Hyperbox
) -> pd.DataFrame:
    """Return one row per rule, with the columns of `Rules.to_frame` and those that a model needs besides."""
    cells: dict[str, Any] = {
        "label": [escape_formula(rule.label) for rule in rules],
        "support": [rule.support for rule in rules],
        "coverage": [rule.coverage for rule in rules],
        "correct_count": [rule.correct_count for rule in rules],
    }
    for label in classes:
        cells[format_frequency_header(label)] = [dict(rule.frequencies or ())[label] for rule in rules]
    conditions = [{condition.column: condition for condition in rule.conditions} for rule in rules]
    for column in columns:
        if column.kind != "empty":
            free = Condition(column.name, "")
            column_cells = _write_conditions(
                column, [by_name.get(column.name, free) for by_name in conditions]
            )
            cells |= {format_header(column.name, suffix): values for suffix, values in column_cells.items()}
    cells |= {format_header(column.name, "type"): column.kind for column in columns}
    cells["schema"] = _write_schema(columns, classes, hull)
    return pd.DataFrame(cells, pd.Index([rule.number for rule in rules], name="rule"))


def _write_conditions(column: Column, conditions: list[Condition]) -> dict[str, list[Any]]:
    cells: dict[str, list[Any]] = {}
    if column.categories:
        sets = (column.categories if item.categories is None else item.categories for item in conditions)
        cells["in"] = [tuple(map(_to_literal, categories)) for categories in sets]
    else:
        lowest, highest = (pd.NaT, pd.NaT) if is_time(column) else (-np.inf, np.inf)
        cells["min"] = [lowest if item.lower is None else item.lower for item in conditions]
        cells["max"] = [highest if item.upper is None else item.upper for item in conditions]
    cells["allows missing"] = [item.allows_missing for item in conditions]
    if column.has_missing_axis:
        cells["allows present"] = [item.allows_present for item in conditions]
    return cells


def _write_schema(columns: Sequence[Column], classes: list[Any], hull: Hyperbox) -> str:
    descriptions = []
    for column, axes in zip(columns, get_value_axes(columns), strict=True):
        bounds = np.nan_to_num([hull.lower[axes.start], hull.upper[axes.start]]).tolist()
        fields = {
            "name": _to_literal(column.name),
            "categories": tuple(map(_to_literal, column.categories)) or None,
            "range": None if column.categories else bounds,
            "has_time_zone": column.has_time_zone,
            "text_format": column.text_format,
        }
        descriptions.append({key: value for key, value in fields.items() if value is not None})
    return repr({"classes": list(map(_to_literal, classes)), "columns": descriptions})


def _to_literal(value: Any) -> Any:
    """Return a value whose `repr` is a Python literal. A category of another type matches its text."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, tuple):
        return tuple(map(_to_literal, value))
    return (
        value
        if type(value) in (str, int, bool) or (type(value) is float and np.isfinite(value))
        else str(value)
    )
