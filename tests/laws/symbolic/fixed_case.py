"""Evaluation of symbolic operations on variables that are constrained to one concrete case."""

import functools
import math

from boxlattice.laws.symbolic.number import SymbolicNumber, to_number
from boxlattice.laws.symbolic.paths import Path, current_path, find_model
from boxlattice.laws.symbolic.variables import evaluate_number


def list_coordinates(case):
    parts = ([*x] if isinstance(x, tuple) else [*x.lower, *x.upper] for x in case)
    return [coordinate for part in parts for coordinate in part]


@functools.lru_cache(maxsize=8)
def solve_case(symbolic_case, case):
    """Return the constraints that equate `symbolic_case` with `case`, and their model."""
    pairs = zip(list_coordinates(symbolic_case.case), list_coordinates(case), strict=True)
    constraints = [*symbolic_case.constraints, *(x.equals(to_number(value)) for x, value in pairs)]
    return constraints, find_model(constraints, math.inf)


class FixedCasePath(Path):
    """A path that reads each outcome from the case's model, which is far faster than solving for it."""

    def __init__(self, symbolic_case, case):
        constraints, model = solve_case(symbolic_case, case)
        super().__init__(list(constraints), math.inf, [], model)
        self.arguments, self.solved_count = symbolic_case.case, len(constraints)

    def get_model(self):
        # A norm adds a variable and its constraints.
        if len(self.constraints) > self.solved_count:
            self.model, self.solved_count = find_model(self.constraints, math.inf), len(self.constraints)
        return self.model

    def decide_branch(self, condition):
        outcome = bool(self.get_model().eval(condition, model_completion=True))
        self.branches.append((condition, outcome))
        return outcome

    def evaluate(self, function):
        """Call `function` on the symbolic arguments, and make the numbers in its returned list concrete."""
        token = current_path.set(self)
        try:
            values = function(*self.arguments)
            values = [x.resolve_type() if isinstance(x, SymbolicNumber) else x for x in values]
        finally:
            current_path.reset(token)
        model = self.get_model()
        return [
            x.scalar_type(evaluate_number(model, x)) if isinstance(x, SymbolicNumber) else x for x in values
        ]
