"""A quantifier-free description of reductions over any number of axes.

A coordinate is an uninterpreted function of the axis, and a per-axis term mentions the constant `AXIS`. Each
reduction becomes a variable, constrained only by facts that hold in every dimension. So every concrete case
gives a model of the constraints, and unsatisfiability is a proof. docs/proofs.md has the full argument.
"""

import itertools
from typing import Any

import z3

from boxlattice.laws.symbolic.logic import Condition, make_conjunction, negate_condition
from boxlattice.laws.symbolic.number import SymbolicNumber, to_number
from boxlattice.laws.symbolic.paths import UnsupportedOperation, current_path

AXIS_SORT = z3.DeclareSort("Axis")
#: The axis that a per-axis term is evaluated on.
AXIS = z3.Const("axis", AXIS_SORT)
_FIRST_AXIS = z3.Const("axis at index 0", AXIS_SORT)


def evaluate_at(term: Any, axis: Any) -> Any:
    """Return the per-axis `term` with `axis` substituted for `AXIS`."""
    return term if isinstance(term, bool) else z3.substitute(term, (AXIS, axis))


class Abstraction:
    """The reductions on one path. Their defining facts are appended to the path's `constraints`."""

    def __init__(self, constraints: list[Condition], axis_facts: list[Condition]) -> None:
        self._constraints = constraints
        #: Per-axis conditions that hold on every axis.
        self.axis_facts = list(axis_facts)
        #: Named axes, any of which may coincide.
        self.witnesses: list[Any] = []
        #: Each sum's variable, with its per-axis term.
        self.sums: list[tuple[Any, Any]] = []
        #: The variables of all reductions.
        self.variables: list[Any] = []
        self.maxima: list[Any] = []
        self.dimension: SymbolicNumber | None = None
        self._cache: dict[tuple[object, ...], tuple[Any, Any]] = {}
        self._indices = itertools.count()
        self._add_witness(_FIRST_AXIS)

    def require_axis_independent(self, condition: Condition) -> None:
        """Raise if `condition` mentions `AXIS`, since a branch on it would apply to every axis at once."""
        if not evaluate_at(condition, _FIRST_AXIS).eq(condition):
            raise UnsupportedOperation("the law branches on a per-axis value")

    def add_fact(self, fact: Condition) -> None:
        """Assert the per-axis `fact` on every axis."""
        self.axis_facts.append(fact)
        self._constraints += [evaluate_at(fact, witness) for witness in self.witnesses]

    def create_axis(self) -> Any:
        """Return a new axis constant."""
        return z3.Const(f"axis {next(self._indices)}", AXIS_SORT)

    def instantiate_facts(self, axis: Any) -> Condition:
        """Return the conjunction of `axis_facts` on `axis`."""
        return evaluate_at(z3.And(self.axis_facts), axis)

    def _add_witness(self, axis: Any) -> Any:
        self.witnesses.append(axis)
        self._constraints.append(self.instantiate_facts(axis))
        return axis

    def _create_variable(self, constructor: Any) -> Any:
        self.variables.append(constructor(f"reduction {next(self._indices)}"))
        return self.variables[-1]

    def _reduce_once(self, reduce: Any, *terms: Any) -> Any:
        key = reduce.__name__, *(str(x) if isinstance(x, bool) else x.get_id() for x in terms)
        if key not in self._cache:
            # The entry references the terms, so that Z3 does not reuse their ids.
            self._cache[key] = reduce(*terms), terms
        return self._cache[key][0]

    def reduce_all(self, condition: Condition) -> Condition:
        """Return a condition that is true if and only if `condition` holds on every axis."""
        return condition if isinstance(condition, bool) else self._reduce_once(self._define_all, condition)

    def reduce_any(self, condition: Condition) -> Condition:
        return negate_condition(self.reduce_all(negate_condition(condition)))

    def _define_all(self, condition: Condition) -> Condition:
        variable, witness = self._create_variable(z3.Bool), self._add_witness(self.create_axis())
        self.add_fact(z3.Implies(variable, condition))
        self._constraints.append(z3.Implies(evaluate_at(condition, witness), variable))
        return variable

    def reduce_sum(self, term: SymbolicNumber) -> SymbolicNumber:
        """Return the sum of `term`, with both infinity conditions true if it is NaN."""
        return SymbolicNumber(
            self._reduce_once(self._define_sum, term.value),
            self.reduce_any(term.is_positive_infinity),
            self.reduce_any(term.is_negative_infinity),
        )

    def _define_sum(self, term: Any) -> Any:
        self.sums.append((self._create_variable(z3.Real), term))
        return self.sums[-1][0]

    def reduce_maximum(self, term: SymbolicNumber) -> SymbolicNumber:
        return self._reduce_once(self._define_maximum, *_list_parts(term))  # type: ignore[no-any-return]

    def _define_maximum(self, *parts: Any) -> SymbolicNumber:
        maximum = self._define_item(self._add_witness(self.create_axis()), *parts)
        self.add_fact(SymbolicNumber(*parts).is_at_most(maximum))
        self.maxima.append(maximum.value)
        return maximum

    def get_item(self, term: SymbolicNumber, index: int) -> SymbolicNumber:
        """Return `term` on the first (0) or last (-1) axis, the only indices valid in every dimension."""
        axis = z3.Const(f"axis at index {index}", AXIS_SORT)
        if not any(map(axis.eq, self.witnesses)):
            self._add_witness(axis)
        return self._reduce_once(self._define_item, axis, *_list_parts(term))  # type: ignore[no-any-return]

    def _define_item(self, axis: Any, *parts: Any) -> SymbolicNumber:
        variables = []
        for part in parts:
            if not isinstance(part, bool):
                variable = self._create_variable(z3.Bool if z3.is_bool(part) else z3.Real)
                self._constraints.append(variable == evaluate_at(part, axis))
                part = variable
            variables.append(part)
        return SymbolicNumber(*variables)

    def get_dimension(self) -> SymbolicNumber:
        """Return the number of axes, which is the sum of 1."""
        if self.dimension is None:
            self.dimension = self.reduce_sum(to_number(1)).cast_to(int)
            count = self.dimension.value
            self._constraints.append(z3.Or(count == 1, count >= 2))
        return self.dimension

    def sum_distinct_witnesses(self, term: Any) -> Any:
        """Return the sum of `term` over the witnesses, in which coinciding ones count once."""
        return z3.Sum(
            [
                z3.If(make_conjunction(*(axis != x for x in self.witnesses[:i])), evaluate_at(term, axis), 0)
                for i, axis in enumerate(self.witnesses)
            ]
        )


def _list_parts(number: SymbolicNumber) -> tuple[Any, Condition, Condition]:
    return number.value, number.is_positive_infinity, number.is_negative_infinity


def get_abstraction() -> Abstraction:
    """Return the abstraction of the current path."""
    abstraction: Abstraction | None = current_path.get().abstraction
    if abstraction is None:
        raise UnsupportedOperation("a per-axis function reduces over the axes")
    return abstraction
