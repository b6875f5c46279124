"""State merging: all paths through a scalar function become one if-then-else term."""

from collections.abc import Callable
from typing import Any

import z3

from boxlattice.laws.symbolic.logic import Condition, make_conjunction, make_disjunction
from boxlattice.laws.symbolic.number import ZERO, SymbolicNumber, select_number, to_number
from boxlattice.laws.symbolic.paths import Path, UnsupportedOperation, current_path, decide_condition

_MAX_PATH_COUNT, _MAX_BRANCH_COUNT = 1024, 64


class _LocalPath(Path):
    """A path that takes both outcomes of each comparison, without asking which are feasible."""

    def __init__(self, parent: Path, branches: list[tuple[Condition, bool]]) -> None:
        super().__init__([], parent.deadline, branches, applications=parent.applications)
        self._parent = parent

    def add_fact(self, fact: Condition) -> None:
        self._parent.add_fact(fact)

    def _choose_branch(self, condition: Condition) -> bool:
        if len(self.branches) >= _MAX_BRANCH_COUNT:
            raise UnsupportedOperation(f"a per-axis function makes over {_MAX_BRANCH_COUNT} comparisons")
        known = [outcome for earlier, outcome in self.branches if earlier.eq(condition)]
        simplified = z3.simplify(condition)
        if known or z3.is_true(simplified) or z3.is_false(simplified):
            return known[0] if known else bool(z3.is_true(simplified))
        self.pending_branches.append(([*self.branches, (condition, True)], None))
        return False


def merge_paths(function: Callable[[], Any], reduce_any: Callable[[Condition], Condition]) -> SymbolicNumber:
    """Return the number that `function` computes; raise its error if `reduce_any` finds an axis with it."""
    parent = current_path.get()
    results: list[tuple[Condition, SymbolicNumber]] = []
    errors: list[tuple[Condition, BaseException]] = []
    pending: list[tuple[list[tuple[Condition, bool]], Any]] = [([], None)]
    while pending:
        if len(results) + len(errors) >= _MAX_PATH_COUNT:
            raise UnsupportedOperation(f"a per-axis function has over {_MAX_PATH_COUNT} paths")
        path = _LocalPath(parent, pending.pop()[0])
        token = current_path.set(path)
        try:
            value = to_number(function())
            results.append((make_conjunction(*path.constraints), value))
        except (Exception, UnsupportedOperation) as error:
            errors.append((make_conjunction(*path.constraints), error))
        finally:
            current_path.reset(token)
        pending += path.pending_branches
    if decide_condition(reduce_any(make_disjunction(*(condition for condition, _ in errors)))):
        raise next(
            (e for condition, e in errors[:-1] if decide_condition(reduce_any(condition))), errors[-1][1]
        )
    merged = results[0][1] if results else ZERO
    for condition, value in results[1:]:
        merged = select_number(condition, value, merged)
    return merged
