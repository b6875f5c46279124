"""Parse the cells of a rule frame, whether they hold Python values or what `pandas.read_csv` made of their text."""

import ast
import io
import math
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import attrs
import numpy as np
import pandas as pd

from boxlattice.explain.rule_frames.writer import escape_formula
from boxlattice.tabular import Column, encode_column, is_time, match_categories

_Value = TypeVar("_Value")
_FLAGS = {"true": True, "1": True, "1.0": True, "false": False, "0": False, "0.0": False}


@attrs.frozen
class RuleFrame:
    """A frame of rules, whose errors name the row and the column."""

    frame: pd.DataFrame

    def parse_column(self, header: str, parse: Callable[[Any], _Value]) -> list[_Value]:
        if (count := list(self.frame.columns).count(header)) != 1:
            raise ValueError(f"the frame of rules must have one column {header!r}, but has {count}")
        values = []
        for row, cell in enumerate(self.frame[header].tolist()):
            try:
                values.append(parse(cell))
            except (ValueError, TypeError, OverflowError) as error:
                raise self.create_error(row, header, f"cannot read {cell!r}: {error}") from None
        return values

    def create_error(self, row: int, header: str, reason: str) -> ValueError:
        numbers = self.frame.get("rule", self.frame.index)
        number = numbers.tolist()[row]
        suffix = "" if is_blank(number) or number == row else f" (rule {number})"
        return ValueError(f"row {row}{suffix}, column {header!r}: {reason}")


def is_blank(cell: Any) -> bool:
    return not cell.strip() if isinstance(cell, str) else pd.api.types.is_scalar(cell) and bool(pd.isna(cell))


def parse_literal(text: str) -> Any:
    """Parse a Python literal, without running code."""
    try:
        return ast.literal_eval(text.strip())
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise ValueError("expected values in quotes and parentheses, such as ('a', 'b')") from None


def parse_flag(cell: Any) -> bool:
    if (flag := _FLAGS.get(str(cell).strip().lower())) is None:
        raise ValueError("expected True or False")
    return flag


def parse_weight(cell: Any) -> float:
    """Parse a count or a frequency. A new rule may leave it blank."""
    if not 0 <= (weight := 0.0 if is_blank(cell) else float(cell)) < math.inf:
        raise ValueError("expected a finite number >= 0")
    return weight


def parse_bound(column: Column, open_bound: float, cell: Any) -> float:
    """Parse a bound as a coordinate; a blank cell is `open_bound`."""
    if is_blank(cell):
        return open_bound
    if is_time(column):
        return _parse_time(column, cell)
    if math.isnan(bound := float(cell)) or bound == -open_bound:
        raise ValueError(f"expected a number, or {open_bound} for no bound")
    return bound + 0.0


def _parse_time(column: Column, cell: Any) -> float:
    if pd.api.types.is_number(cell) or (isinstance(cell, str) and cell.strip().isdigit()):
        raise ValueError(f"expected a {column.kind}, not a number")
    try:
        time = (
            pd.to_datetime(cell, format="ISO8601", utc=True) if column.kind == "date" else pd.Timedelta(cell)
        )
    except ValueError:
        raise ValueError(
            f"expected a {column.kind} such as {'2024-12-31' if column.kind == 'date' else '3 days'}"
        ) from None
    if pd.isna(time):
        raise ValueError(f"expected a {column.kind}, or a blank cell for no bound")
    return float(encode_column(Column(column.name, column.kind), pd.Series([time]))[0, 0])


def parse_categories(column: Column, cell: Any) -> list[int]:
    """Parse a collection of categories, or one category, as sorted indices. A blank cell allows them all."""
    if is_blank(cell):
        return list(range(len(column.categories)))
    values = parse_literal(cell) if isinstance(cell, str) and cell not in column.categories else cell
    values = list(values) if isinstance(values, tuple | list | set | frozenset | np.ndarray) else [values]
    indices = match_categories(column.name, column.categories, values)
    if None in indices or not indices:
        raise ValueError(f"expected one or more of the categories {column.categories}")
    return sorted({index for index in indices if index is not None})


def parse_label(classes: Sequence[Any], cell: Any) -> list[int]:
    """Return the indices of the classes that `cell` may denote: `read_csv` reads both ``01`` and ``1`` as 1."""
    indices = [index for index, label in enumerate(classes) if _is_same_value(cell, label)]
    if not indices and is_blank(cell):
        indices = [index for index, label in enumerate(classes) if is_blank(_read_as_csv(label))]
    elif not indices:
        indices = [
            index for index, label in enumerate(classes) if match_categories("label", [label], [cell])[0] == 0
        ]
    if not indices:
        raise ValueError(f"expected one of the classes {list(classes)}")
    return indices


def _is_same_value(cell: Any, label: Any) -> bool:
    return not is_blank(cell) and cell in (label, escape_formula(label))


def _read_as_csv(label: Any) -> Any:
    return pd.read_csv(io.StringIO(pd.DataFrame([[label, 0]]).to_csv(index=False))).iloc[0, 0]
