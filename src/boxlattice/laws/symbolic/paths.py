"""Path exploration: depth-first enumeration of the feasible outcomes of a law's comparisons."""

import time
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any

import attrs
import z3

from boxlattice.laws.symbolic.logic import Condition


class UnsupportedOperation(BaseException):
    """An operation has no symbolic implementation. Not an `Exception`, which would count as a law's error."""


class SolverUndecided(BaseException):
    """Z3 returned unknown, or the timeout expired."""


@attrs.define
class Path:
    """One symbolic run of a law: its path constraints, and the feasible branches that it did not take."""

    constraints: list[Condition]
    deadline: float
    #: The conditions on this path, each with its outcome.
    branches: list[tuple[Condition, bool]]
    #: A Z3 model of the path, or None before the first branch.
    model: Any = None
    pending_branches: list[tuple[list[tuple[Condition, bool]], Any]] = attrs.Factory(list)
    branch_index: int = 0
    #: The `Abstraction` of the reductions over the axes, or None in a fixed dimension.
    abstraction: Any = None
    #: The argument and result of each call of an uninterpreted function, by its name.
    applications: dict[str, list[tuple[Any, Any]]] = attrs.Factory(dict)

    def add_fact(self, fact: Condition) -> None:
        """Assert `fact`, which holds for every case and on every axis."""
        if self.abstraction is None:
            self.constraints.append(fact)
        else:
            self.abstraction.add_fact(fact)

    def decide_branch(self, condition: Condition) -> bool:
        """Replay the recorded outcome of `condition`, or choose one, and add it to the constraints."""
        if self.branch_index == len(self.branches):
            if self.abstraction is not None:
                self.abstraction.require_axis_independent(condition)
            self.branches.append((condition, self._choose_branch(condition)))
        recorded_condition, outcome = self.branches[self.branch_index]
        if not recorded_condition.eq(condition):
            raise UnsupportedOperation("the law is not deterministic")
        self.branch_index += 1
        self.constraints.append(condition if outcome else z3.Not(condition))
        return outcome

    def _choose_branch(self, condition: Condition) -> bool:
        """Return False if that outcome is feasible, and queue True if it is feasible too."""
        if (model := self._find_model(z3.Not(condition))) is None:
            return True
        self.model = model
        if (model := self._find_model(condition)) is not None:
            self.pending_branches.append(([*self.branches, (condition, True)], model))
        return False

    def _find_model(self, condition: Condition) -> Any:
        return find_model([*self.constraints, condition], self.deadline)


current_path: ContextVar[Path] = ContextVar("current_path")


def decide_condition(condition: Condition) -> bool:
    """Return the outcome of `condition` on the current path."""
    return condition if isinstance(condition, bool) else current_path.get().decide_branch(condition)


def explore_paths(constraints: list[Condition], deadline: float) -> Iterator[Path]:
    """Yield every feasible path; the caller must run the law on each before requesting the next."""
    pending_paths: list[tuple[list[tuple[Condition, bool]], Any]] = [([], None)]
    while pending_paths:
        path = Path(list(constraints), deadline, *pending_paths.pop())
        yield path
        if path.branch_index < len(path.branches):
            raise UnsupportedOperation("the law is not deterministic")
        pending_paths += path.pending_branches


def find_model(
    constraints: list[Condition], deadline: float, context: Any = None, resource_limit: int = 0
) -> Any:
    """Return a model of `constraints`, or None if unsatisfiable. A `resource_limit` of 0 is unlimited."""
    solver = z3.SimpleSolver(context)
    solver.set(rlimit=resource_limit)
    solver.add(*(x.translate(context) if context else x for x in constraints))
    return solve(solver, deadline)


def solve(solver: Any, deadline: float) -> Any:
    """Return a model of the assertions of `solver`, or None if they are unsatisfiable."""
    if (seconds := deadline - time.monotonic()) <= 0:
        raise SolverUndecided("timeout")
    solver.set(timeout=max(1, int(min(seconds, 1e6) * 1000)))
    outcome = solver.check()
    if outcome == z3.unknown:
        raise SolverUndecided("timeout" if time.monotonic() > deadline - 0.01 else "Z3 returned unknown")
    return solver.model() if outcome == z3.sat else None
