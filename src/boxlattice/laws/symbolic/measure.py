"""The symbolic value of a `Measure`, from the merged paths of its per-axis function."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from boxlattice.algebra import Measure
from boxlattice.laws.symbolic.box import to_symbolic_box
from boxlattice.laws.symbolic.bytecode_check import call_user_code
from boxlattice.laws.symbolic.merging import merge_paths
from boxlattice.laws.symbolic.number import SymbolicNumber

_REDUCTIONS: dict[str, Callable[..., Any]] = {"sum": np.sum, "max": np.max, "min": np.min}


class _Interval(NamedTuple):
    lower: SymbolicNumber
    upper: SymbolicNumber


def evaluate_measure(measure: Measure, function: Callable[..., Any], a: Any, b: Any) -> Any:
    """Return `measure(a, b)`; `function` is its per-axis function after `rebind_names`."""
    box = to_symbolic_box(a)
    terms = [
        merge_paths(
            functools.partial(call_user_code, function, _Interval(*x), _Interval(*y), **measure.parameters),
            lambda condition: box._axes.reduce_any([condition]),
        )
        for x, y in box._zip_intervals(b)
    ]
    return _REDUCTIONS[measure.reduction](box._axes.make_array(terms)).cast_to(float)
