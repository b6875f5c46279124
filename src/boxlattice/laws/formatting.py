"""The arguments of a counterexample as Python expressions."""

import re

import numpy as np

from boxlattice.algebra import Hyperbox


def format_argument(value: object) -> str:
    """Format `value` as an expression that evaluates to it, omitting `.0` in coordinates."""
    if type(value) is list:
        return f"[{', '.join(map(format_argument, value))}]"
    if type(value) is np.ndarray:
        return f"np.array({value.tolist()})"
    return shorten_floats(repr(value)) if type(value) is Hyperbox else repr(value)


def shorten_floats(code: str) -> str:
    """Remove the `.0` from the floats in the list literals of `code`."""
    return re.sub(r"\.0(?=[,\]])", "", code)
