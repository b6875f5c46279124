"""A file's values before type inference, and helpers that treat them as stripped text."""

from collections.abc import Collection, Sequence
from typing import NoReturn

import attrs
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from boxlattice.tabular import describe_values, factorize_values

Fields = tuple[str, ...]
Row = tuple[int, Fields]
"""A line number, counted from 1, and the line's fields."""


@attrs.frozen(eq=False)
class RawTable:
    """A parsed file, whose `values` are indexed by line or row number.

    `decimal_marks` are those that the already parsed numbers required. The other fields store what the
    file declares, if anything.
    """

    values: pd.DataFrame
    separator: str | None = None
    decimal_marks: frozenset[str] = frozenset()
    inputs: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()
    sample_weight: pd.Series | None = None
    allows_unlabeled_rows: bool = False
    notes: tuple[str, ...] = ()

    def is_untyped(self, name: str) -> bool:
        """Return whether the column needs type inference. Delimited files use `category` only for speed."""
        dtype = self.values[name].dtype
        return bool(dtype == "object" or (self.separator is not None and dtype == "category"))

    def is_declared_categorical(self, name: str) -> bool:
        return bool(self.values[name].dtype == "category") and not self.is_untyped(name)


def check_field_count(line: int, fields: Sequence[object], column_count: int) -> None:
    """Reject a row of another length, which must be neither padded nor truncated."""
    if len(fields) != column_count:
        raise ValueError(
            f"line {line} (starting {str(fields[0])[:30]!r}) has {len(fields)} fields where the table has "
            f"{column_count}; remove a title or footer, write ? for a missing value, "
            "and quote a value that contains the separator or a decimal comma"
        )


def deduplicate_names(names: Sequence[str]) -> list[str]:
    """Append the column number to each repeated name."""
    is_repeated = pd.Index(names).duplicated()
    return [f"{name} (column {i + 1})" if is_repeated[i] else name for i, name in enumerate(names)]


def factorize_texts(values: pd.Series) -> tuple[NDArray[np.intp], pd.Series]:
    """Return each value's index among the stripped texts, and those texts. A null's text is empty."""
    codes, distinct = factorize_values(values)
    texts = [str(value).strip() for value in distinct] + [""] * bool((codes < 0).any())
    return codes, pd.Series(texts, dtype=object)


def strip_values(values: pd.Series) -> pd.Series:
    codes, texts = factorize_texts(values)
    return pd.Series(texts.to_numpy()[codes], values.index, object, values.name)


def match_values(values: pd.Series, expected: Collection[str]) -> NDArray[np.bool_]:
    """Return a mask of the values that, as stripped text, are in `expected`."""
    codes, texts = factorize_texts(values)
    return texts.isin(expected).to_numpy(dtype=bool)[codes]


def reject_values(values: pd.Series, reason: str) -> NoReturn:
    raise ValueError(f"{describe_values(values)}, {reason}")
