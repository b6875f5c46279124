"""Errors for a value that cannot be parsed, or can be parsed in more than one way."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Literal, TypeAlias

import pandas as pd

Problem: TypeAlias = Literal["invalid", "decimal_mark", "date_order"]


class ColumnValueError(ValueError):
    """A `ValueError` whose `problem` lets the caller append advice in terms of its own parameters."""

    def __init__(self, message: str, problem: Problem = "invalid") -> None:
        super().__init__(message)
        self.problem = problem


def describe_values(values: pd.Series) -> str:
    """Format the index label, column name and text of the first value. The index's name replaces "row"."""
    count = f" (the first of {len(values)})" if len(values) > 1 else ""
    location = f"{values.index.name or 'row'} {values.index[0]}, column {values.name!r}"
    return f"{location}, has {str(values.iloc[0])[:40]!r}{count}"


class InvalidTextError(Exception):
    """Raised by the parsers of distinct texts, which do not know the column or its rows."""

    def __init__(self, texts: Iterable[str], reason: str, problem: Problem = "invalid") -> None:
        self.texts, self.reason, self.problem = set(texts), reason, problem


@contextmanager
def append_training_advice() -> Iterator[None]:
    """Re-raise a `ColumnValueError` with advice for a caller of `fit` or `predict`."""
    try:
        yield
    except ColumnValueError as error:
        action = "correct it or make it missing" if error.problem == "invalid" else "parse the column first"
        advice = f"{action}, or declare the column with astype('category') in training"
        raise ColumnValueError(f"{error}; {advice}", error.problem) from None
