"""CSV fields that a spreadsheet does not evaluate, and their conversion to lines."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_NUMBER_OR_SIGN = re.compile(r"[-+]|[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_FORMULA_START = re.compile(r"[\t\r]|\s*[-+=@]")
#: Spreadsheets in some locales also split a line at semicolons and tabs.
_NEEDS_QUOTES = re.compile(r'[,;"\t\r\n]|^\s*$')


def format_field(value: object) -> str:
    """Format `value` as a CSV field, with an apostrophe before text that would be a formula.

    >>> [format_field(label) for label in ("=1+1", "-1", "a,b")]
    ["'=1+1", '-1', '"a,b"']
    """
    text = str(value)
    if _FORMULA_START.match(text) and not _NUMBER_OR_SIGN.fullmatch(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def format_lines(columns: Sequence[NDArray[np.generic]]) -> str:
    """Format equally long `columns` as CSV lines."""
    fields = list(map(_format_column, columns))
    return "\n".join(fields[0] if len(fields) == 1 else map(",".join, zip(*fields, strict=True))) + "\n"


def _format_column(values: NDArray[np.generic]) -> list[str]:
    """Format each distinct value once; a rule list has few, which makes this faster than a CSV writer."""
    codes, distinct = pd.factorize(values)
    texts = map(str if values.dtype.kind in "iuf" else format_field, distinct.tolist())
    fields: list[str] = np.array(list(texts), dtype=object)[codes].tolist()
    return fields
