"""A law's arguments as Z3 variables, and the conversion of a Z3 model to concrete arguments."""

import itertools
import math
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NoReturn

import z3

from boxlattice.algebra import Hyperbox
from boxlattice.laws.checking.case_generator import make_weights
from boxlattice.laws.definition import Case, Law
from boxlattice.laws.piecewise_linear import PiecewiseLinear
from boxlattice.laws.symbolic.abstraction import AXIS, AXIS_SORT
from boxlattice.laws.symbolic.array import SymbolicArray
from boxlattice.laws.symbolic.axes import FIXED_AXES, GENERIC_AXES
from boxlattice.laws.symbolic.box import make_box
from boxlattice.laws.symbolic.generic_array import GenericVector
from boxlattice.laws.symbolic.increasing import SymbolicIncreasing
from boxlattice.laws.symbolic.logic import Condition
from boxlattice.laws.symbolic.number import SymbolicNumber, to_number
from boxlattice.laws.symbolic.paths import SolverUndecided, UnsupportedOperation, find_model

# The resource limit is reached before the timeout, so counterexamples do not depend on machine load.
_RESOURCE_LIMIT_PER_GRID, _SECONDS_PER_GRID = 200_000, 5.0


class SymbolicCase:
    """Symbolic arguments (`case`) that range over a law's domain, subject to `constraints`.

    If `ndim` is None the dimension is unknown, and `axis_facts` constrain the coordinates on every axis.
    """

    def __init__(self, law: Law, ndim: int | None) -> None:
        self._domain, self._indices = law.domain, range(ndim or 1)
        self._axes = GENERIC_AXES if ndim is None else FIXED_AXES
        self._variables: list[Any] = []
        #: The variables that do not belong to an axis.
        self.scalars: list[Any] = []
        self.constraints: list[Condition] = []
        self.axis_facts = [] if ndim is None else self.constraints
        self._argument_indices = itertools.count()
        self.case = tuple(kind.draw(self) for kind in law.kinds)

    def _create_axis_variable(self, name: str, sort: Any) -> Any:
        return z3.Const(name, sort) if self._axes is FIXED_AXES else z3.Function(name, AXIS_SORT, sort)(AXIS)

    def _add_axis_value(self, name: str) -> Any:
        self._variables.append(self._create_axis_variable(name, z3.RealSort()))
        return self._variables[-1]

    def _add_coordinate(self, name: str) -> Any:
        coordinate = self._add_axis_value(name)
        if self._domain.within:
            low, high = (to_number(bound).value for bound in self._domain.within)
            self.axis_facts += [low <= coordinate, coordinate <= high]
        return coordinate

    def draw_number(self) -> SymbolicNumber:
        variable = z3.Real(str(next(self._argument_indices)))
        self._variables.append(variable)
        self.scalars.append(variable)
        return SymbolicNumber(variable)

    def draw_positive(self) -> SymbolicNumber:
        number = self.draw_number()
        self.constraints.append(number.value > 0)
        return number

    def draw_point(self) -> Any:
        index = next(self._argument_indices)
        point = tuple(SymbolicNumber(self._add_coordinate(f"{index} at {axis}")) for axis in self._indices)
        return point if self._axes is FIXED_AXES else GenericVector(*point)

    def draw_weights(self) -> Any:
        index = next(self._argument_indices)
        weights = [self._add_axis_value(f"{index} at {axis}") for axis in self._indices]
        self.axis_facts += [weight > 0 for weight in weights]
        return self._axes.make_array(map(SymbolicNumber, weights))

    def draw_increasing(self) -> SymbolicIncreasing:
        return SymbolicIncreasing(f"{next(self._argument_indices)} function")

    def draw_box(self) -> Any:
        index, intervals = next(self._argument_indices), []
        for axis in self._indices:
            low, high = f"{index} lower {axis}", f"{index} upper {axis}"
            below, above = (
                self._domain.unbounded and self._create_axis_variable(f"{name} open", z3.BoolSort())
                for name in (low, high)
            )
            intervals.append(
                (
                    SymbolicNumber(self._add_coordinate(low), is_negative_infinity=below),
                    SymbolicNumber(self._add_coordinate(high), is_positive_infinity=above),
                )
            )
            self.axis_facts.append(intervals[-1][0].value <= intervals[-1][1].value)
        if not self._domain.empty:
            return make_box(self._axes, intervals)
        self.scalars.append(z3.Bool(f"{index} empty"))
        return make_box(self._axes, intervals, empty_if=self.scalars[-1])

    def draw_box_list(self) -> NoReturn:
        raise UnsupportedOperation("a `list[Hyperbox]` parameter has no bound on its length")

    def draw_granules(self) -> NoReturn:
        raise UnsupportedOperation("a `Granules` parameter has no bound on its length")

    draw_point_granules = draw_granules

    def find_exact_case(self, model: Any) -> Case | None:
        """Return the case that `model` describes, or None if a value is not exact in float64."""
        values = [model.eval(x, model_completion=True) for x in self._variables]
        with suppress(OverflowError, ValueError):
            if all(z3.is_rational_value(x) and float(x.as_fraction()) == x.as_fraction() for x in values):
                return tuple(_evaluate_argument(model, argument) for argument in self.case)
        return None

    def generate_concrete_cases(self, constraints: list[Condition]) -> Iterator[Case]:
        """Yield cases that satisfy `constraints`, first on grids where float arithmetic is exact."""
        grid_constraints = [[z3.IsInt(x * steps) for x in self._variables] for steps in (1, 8, 2**20)]
        small_integers = [z3.Or([x == value for value in range(4)]) for x in self._variables]
        for grid in [small_integers, *grid_constraints, []]:
            # A separate context makes the model independent of earlier proofs.
            with suppress(SolverUndecided, OverflowError, ValueError):
                deadline, steps = (
                    time.monotonic() + _SECONDS_PER_GRID,
                    _RESOURCE_LIMIT_PER_GRID if grid else 0,
                )
                model = find_model(constraints + grid, deadline, z3.Context(), steps)
                if model is not None:
                    yield tuple(_evaluate_argument(model, argument) for argument in self.case)


def _evaluate_argument(model: Any, argument: Any) -> Any:
    if isinstance(argument, SymbolicNumber):
        return evaluate_number(model, argument)
    if isinstance(argument, SymbolicArray):
        return make_weights([evaluate_number(model, x) for x in argument])
    if isinstance(argument, SymbolicIncreasing):
        graph = {
            evaluate_number(model, SymbolicNumber(x)): evaluate_number(model, SymbolicNumber(y))
            for x, y in argument._applications
        } or {0.0: 0.0}
        return PiecewiseLinear(sorted(graph), sorted(graph.values()))
    if isinstance(argument, tuple | list):
        return type(argument)(_evaluate_argument(model, x) for x in argument)
    lower, upper = (
        [evaluate_number(model, x) for x in corner] for corner in (argument.lower, argument.upper)
    )
    return Hyperbox.empty(len(lower)) if lower[0] == math.inf else Hyperbox(lower, upper)


def evaluate_number(model: Any, x: SymbolicNumber) -> float:
    """Return the float value of `x` in `model`."""
    for flag, infinity in (x.is_positive_infinity, math.inf), (x.is_negative_infinity, -math.inf):
        if flag if isinstance(flag, bool) else z3.is_true(_evaluate_term(model, flag)):
            return infinity
    value = _evaluate_term(model, x.value)
    return float((value.approx(20) if z3.is_algebraic_value(value) else value).as_fraction())


def _evaluate_term(model: Any, term: Any) -> Any:
    return model.eval(term if term.ctx is model.ctx else term.translate(model.ctx), model_completion=True)
