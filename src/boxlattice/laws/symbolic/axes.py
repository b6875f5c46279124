"""Reductions over the axes of a box: term by term in a fixed dimension, or abstracted in every dimension."""

import functools
from collections.abc import Iterable
from typing import Any

import numpy as np
import z3

from boxlattice.laws.symbolic.abstraction import get_abstraction
from boxlattice.laws.symbolic.array import SymbolicArray, convert_to_items
from boxlattice.laws.symbolic.generic_array import GenericArray, GenericVector, get_axis_term
from boxlattice.laws.symbolic.logic import Condition, make_conjunction, negate_condition
from boxlattice.laws.symbolic.number import INFINITY, SymbolicNumber
from boxlattice.laws.symbolic.paths import UnsupportedOperation, current_path, decide_condition


class FixedAxes:
    """The axes of a known dimension. Each method takes one term per axis."""

    def reduce_all(self, conditions: Iterable[Condition]) -> Condition:
        return make_conjunction(*conditions)

    def reduce_any(self, conditions: Iterable[Condition]) -> Condition:
        return negate_condition(self.reduce_all(map(negate_condition, conditions)))

    def sum_lengths(self, lengths: Iterable[SymbolicNumber]) -> SymbolicNumber:
        return functools.reduce(SymbolicNumber.add_unchecked, lengths)

    def make_array(self, items: Iterable[SymbolicNumber]) -> Any:
        return SymbolicArray(np.fromiter(items, object))

    def count_axes(self, terms: list[Any]) -> Any:
        return len(terms)

    def require_fixed(self, construct: str) -> None:
        """Raise if `construct` cannot enumerate the axes."""

    def compute_norm(self, lengths: list[SymbolicNumber]) -> SymbolicNumber:
        """Return the Euclidean norm of non-negative `lengths`, as a variable constrained by its square."""
        if decide_condition(self.reduce_any(length.is_positive_infinity for length in lengths)):
            return INFINITY
        constraints = current_path.get().constraints
        root = z3.Real(f"norm {len(constraints)}")
        square = self._sum_squares([length.value for length in lengths])
        constraints += [root >= 0, root * root == square]
        return SymbolicNumber(root)

    def _sum_squares(self, values: list[Any]) -> Any:
        constraints = current_path.get().constraints
        # One variable per length keeps if-then-else terms out of the products, where Z3 times out.
        sides = [z3.Real(f"norm {len(constraints)} {i}") for i in range(len(values))]
        constraints += [side == value for side, value in zip(sides, values, strict=True)]
        return z3.Sum([side * side for side in sides])


class GenericAxes(FixedAxes):
    """The axes of an unknown dimension. Each method takes a single term, which mentions `AXIS`."""

    def reduce_all(self, conditions: Iterable[Condition]) -> Condition:
        return get_abstraction().reduce_all(*conditions)

    def sum_lengths(self, lengths: Iterable[SymbolicNumber]) -> SymbolicNumber:
        return get_abstraction().reduce_sum(*lengths)

    def make_array(self, items: Iterable[SymbolicNumber]) -> Any:
        return GenericArray(*items)

    def count_axes(self, terms: list[Any]) -> Any:
        return get_abstraction().get_dimension()

    def require_fixed(self, construct: str) -> None:
        raise UnsupportedOperation(f"{construct} needs a fixed dimension")

    def _sum_squares(self, values: list[Any]) -> Any:
        return self.sum_lengths(SymbolicNumber(value * value) for value in values).value


FIXED_AXES, GENERIC_AXES = FixedAxes(), GenericAxes()


def read_corner(values: Any) -> tuple[FixedAxes, list[SymbolicNumber]]:
    """Return the axes of a flat sequence of numbers, and its terms."""
    if isinstance(values, GenericVector):
        return GENERIC_AXES, [get_axis_term(values).cast_to(float)]
    corner = SymbolicArray(convert_to_items(values))
    if corner.ndim != 1:
        raise ValueError(f"a corner must be a flat sequence, got shape {corner.shape}")
    return FIXED_AXES, corner.tolist()


def require_same_axes(first: FixedAxes, second: FixedAxes) -> None:
    if first is not second:
        GENERIC_AXES.require_fixed("a box or point with a constant number of axes")
