"""Counterexample-guided refinement of an `Abstraction` with lemmas about its sums.

Every lemma says that a sum of non-negative terms is at least its part on some distinct axes. It is valid for
any coefficients, so the search for them affects only which laws are proved, and not soundness.
"""

from fractions import Fraction
from typing import Any

import z3

from boxlattice.laws.symbolic.abstraction import Abstraction, evaluate_at
from boxlattice.laws.symbolic.logic import Condition
from boxlattice.laws.symbolic.paths import Path, SolverUndecided, find_model, solve
from boxlattice.laws.symbolic.variables import SymbolicCase

_MAX_LEMMA_COUNT = 40
_MAX_SAMPLE_COUNT = 50
_MAX_DIGIT_COUNT = 1000
#: Limits on the L1 norm of integer coefficients, then None for rational ones. Small ones generalize best.
_NORM_LIMITS = 1, 2, 3, 4, 8, 32, None
_SMALL_NORM_LIMITS = _NORM_LIMITS[:5]

Vector = list[Fraction]
NormLimits = tuple[int | None, ...]


def is_infeasible(path: Path, case: SymbolicCase) -> bool:
    """Return whether lemmas show that no value of `case` takes `path`."""
    solver = z3.SimpleSolver()
    solver.add(*path.constraints)
    for _ in range(_MAX_LEMMA_COUNT):
        if (model := solve(solver, path.deadline)) is None:
            return True
        if (lemma := _find_lemma(path, case, model)) is None:
            return False
        solver.add(lemma)
    return False


def _find_lemma(path: Path, case: SymbolicCase, model: Any) -> Condition | None:
    """Return a lemma that excludes `model`, preferring one that does not depend on its real values."""
    abstraction: Abstraction = path.abstraction
    scaled_sums = _list_scaled_sums(abstraction, case.scalars)
    variables = [*case.scalars, *abstraction.variables]
    for fixed_variables, norm_limits in (
        (list(filter(z3.is_bool, variables)), _SMALL_NORM_LIMITS),
        (variables, _NORM_LIMITS),
    ):
        for sums in [abstraction.sums, abstraction.sums + scaled_sums][: 1 + bool(scaled_sums)]:
            search = _LemmaSearch(path, case, model, fixed_variables)
            if (lemma := search.find_lemma(sums, norm_limits)) is not None:
                return lemma
    return None


def _list_scaled_sums(abstraction: Abstraction, scalars: list[Any]) -> list[tuple[Any, Any]]:
    """List the sums that follow from distributivity: of a scalar times a term, and of a maximum."""
    factors = [x for x in scalars if z3.is_real(x)]
    sums = [(factor * total, factor * term) for factor in factors for total, term in abstraction.sums]
    if abstraction.dimension is not None:
        sums += [(maximum * abstraction.dimension.value, maximum) for maximum in abstraction.maxima]
    return sums


def make_lemma(abstraction: Abstraction, total: Any, term: Any, is_joint: bool) -> Condition:
    """State that `term` is negative on some axis, or that its sum `total` is at least the witnesses' part.

    That part is the sum over all distinct witnesses if `is_joint`, and otherwise each witness alone, which
    is weaker but faster to solve.
    """
    axis = abstraction.create_axis()
    parts = (
        [abstraction.sum_distinct_witnesses(term)]
        if is_joint
        else [evaluate_at(term, witness) for witness in abstraction.witnesses]
    )
    is_negative = z3.And(abstraction.instantiate_facts(axis), evaluate_at(term, axis) < 0)
    return z3.Or(is_negative, z3.And([total >= part for part in parts]))


class _LemmaSearch:
    """The search for a lemma that excludes one `model` of the abstraction."""

    def __init__(self, path: Path, case: SymbolicCase, model: Any, fixed_variables: list[Any]) -> None:
        self._abstraction, self._model, self._deadline = path.abstraction, model, path.deadline
        self._values = [(x, model.eval(x, True)) for x in fixed_variables]
        self._axis_facts = self._fix_variables(z3.And([*case.constraints, *path.abstraction.axis_facts]))
        self._axis_models: list[Any] = []

    def _fix_variables(self, term: Any) -> Any:
        return z3.simplify(z3.substitute(term, *self._values))

    def find_lemma(self, sums: list[tuple[Any, Any]], norm_limits: NormLimits) -> Condition | None:
        """Return a lemma about a linear combination of `sums` that the model violates, if one is found."""
        if not sums:
            return None
        totals, terms = zip(*sums, strict=True)
        axes = {str(self._model.eval(axis, True)): axis for axis in self._abstraction.witnesses}.values()
        rows = [_evaluate_terms(self._model, [evaluate_at(x, axis) for x in terms]) for axis in axes]
        values = _evaluate_terms(self._model, totals)
        fixed_terms = [self._fix_variables(term) for term in terms]
        joint_row = [sum(column, Fraction()) for column in zip(*rows, strict=True)]
        for is_joint, parts in (False, rows), (True, [joint_row]):
            remainders = [[x - y for x, y in zip(values, part, strict=True)] for part in parts]
            if coefficients := self._find_coefficients(fixed_terms, rows, remainders, norm_limits):
                total, term = _combine(coefficients, totals), _combine(coefficients, terms)
                return make_lemma(self._abstraction, total, term, is_joint)
        return None

    def _find_coefficients(
        self, terms: list[Any], rows: list[Vector], remainders: list[Vector], norm_limits: NormLimits
    ) -> Vector | None:
        """Find c with c . terms >= 0 on every possible axis, and c . remainder < 0 for some remainder."""
        samples = rows + [_evaluate_terms(model, terms) for model in self._axis_models]
        for norm_limit in norm_limits:
            solver, unknowns = _make_coefficient_solver(len(terms), norm_limit)
            solver.add(z3.Or([_combine(remainder, unknowns) < 0 for remainder in remainders]))
            solver.add([_combine(sample, unknowns) >= 0 for sample in samples])
            while len(samples) < _MAX_SAMPLE_COUNT and (model := solve(solver, self._deadline)) is not None:
                coefficients = _evaluate_terms(model, unknowns)
                constraints = [self._axis_facts, _combine(coefficients, terms) < 0]
                if (axis_model := find_model(constraints, self._deadline)) is None:
                    return coefficients
                self._axis_models.append(axis_model)
                samples.append(_evaluate_terms(axis_model, terms))
                solver.add(_combine(samples[-1], unknowns) >= 0)
        return None


def _make_coefficient_solver(count: int, norm_limit: int | None) -> tuple[Any, list[Any]]:
    solver = z3.SimpleSolver()
    if norm_limit is None:
        return solver, [z3.Real(f"coefficient {i}") for i in range(count)]
    integers = [z3.Int(f"coefficient {i}") for i in range(count)]
    solver.add(z3.Sum([z3.Abs(x) for x in integers]) <= norm_limit)
    solver.add([z3.And(-norm_limit <= x, x <= norm_limit) for x in integers])
    return solver, [z3.ToReal(x) for x in integers]


def _combine(coefficients: Vector, terms: Any) -> Any:
    products = [z3.RealVal(str(c)) * term for c, term in zip(coefficients, terms, strict=True) if c]
    return z3.Sum(products) if products else z3.RealVal(0)


def _evaluate_terms(model: Any, terms: Any) -> Vector:
    values = [model.eval(term, True) for term in terms]
    rationals = [x.approx(20) if z3.is_algebraic_value(x) else x for x in values]
    if any(len(x.as_string()) > _MAX_DIGIT_COUNT for x in rationals):
        raise SolverUndecided("the search for a lemma about its sums diverges")
    return [x.as_fraction() for x in rationals]
