"""A strictly increasing function as an uninterpreted function, with monotonicity at its arguments."""

from typing import Any

import z3

from boxlattice.laws.symbolic.array import convert_to_items, map_items, wrap_result
from boxlattice.laws.symbolic.generic_array import GenericVector, map_axes
from boxlattice.laws.symbolic.number import SymbolicNumber
from boxlattice.laws.symbolic.paths import UnsupportedOperation, current_path, decide_condition


class SymbolicIncreasing:
    """Any strictly increasing function of a finite number, applied to a scalar or to each item."""

    def __init__(self, name: str) -> None:
        self._name, self._function = name, z3.Function(name, z3.RealSort(), z3.RealSort())
        #: The argument and result of each call on the latest path.
        self._applications: list[tuple[Any, Any]] = []

    def __call__(self, values: Any) -> Any:
        if isinstance(values, GenericVector):
            return map_axes(self._apply_to_number, values)
        result = wrap_result(map_items(self._apply_to_number, convert_to_items(values)))
        return result.cast_to(float) if isinstance(result, SymbolicNumber) else result

    def _apply_to_number(self, number: SymbolicNumber) -> SymbolicNumber:
        if decide_condition(number.is_infinite):
            raise UnsupportedOperation("the law can apply an increasing function to infinity")
        path, x = current_path.get(), number.value
        y = self._function(x)
        self._applications = path.applications.setdefault(self._name, [])
        if not any(x.eq(other) for other, _ in self._applications):
            facts = [z3.And((x < u) == (y < v), (u < x) == (v < y)) for u, v in self._applications]
            path.add_fact(z3.And(facts))
            self._applications.append((x, y))
        return SymbolicNumber(y)
