"""The proof of one law: explore its paths, then confirm the proof or refutation on concrete boxes."""

from functools import partial

import attrs

from boxlattice.laws.checking.case_runner import CaseRunner, Failure
from boxlattice.laws.checking.checker import check_on_boxes
from boxlattice.laws.checking.shrinking import shrink_failure
from boxlattice.laws.definition import Case, Law
from boxlattice.laws.report import Result, Verdict
from boxlattice.laws.symbolic.bytecode_check import describe_error, run_with_bytecode_check
from boxlattice.laws.symbolic.paths import (
    Path,
    SolverUndecided,
    UnsupportedOperation,
    current_path,
    explore_paths,
)
from boxlattice.laws.symbolic.rebinding import rebind_names
from boxlattice.laws.symbolic.variables import SymbolicCase

_CONFIRMATION_CASE_COUNT = 200
_FLOAT_MISMATCH_MESSAGE = "holds for real numbers but fails for this float64 case, possibly by rounding"


def prove_law(law: Law, dimensions: tuple[int, ...], deadline: float) -> Result:
    """Return the result in the first dimension where `law` is not proved, or the proof for all."""
    runner = create_runner(law)
    for ndim in dimensions:
        if (result := prove_in_dimension(law, runner, ndim, deadline)) is not None:
            return result
    if not runner.support:
        return Result(law, Verdict.VACUOUS, dimensions, detail="no boxes meet the premise")
    return confirm_proof(law, dimensions)


def create_runner(law: Law) -> CaseRunner:
    """Return a runner of `law` on symbolic cases."""
    return CaseRunner(partial(run_with_bytecode_check, rebind_names(law.function)))


def prove_in_dimension(law: Law, runner: CaseRunner, ndim: int, deadline: float) -> Result | None:
    """Return None if `law` holds in `ndim` dimensions, and otherwise the result that says why not."""
    try:
        return _find_failure(law, runner, ndim, deadline)
    except UnsupportedOperation as error:
        return Result(law, Verdict.INEXPRESSIBLE, (ndim,), detail=f"{error}; use check")
    except SolverUndecided as reason:
        return Result(law, Verdict.UNKNOWN, (ndim,), detail=str(reason))


def _find_failure(law: Law, runner: CaseRunner, ndim: int, deadline: float) -> Result | None:
    """Return the result of the first failing path in `ndim` dimensions, or None if all paths pass."""
    symbolic_case = SymbolicCase(law, ndim)
    for path in explore_paths(symbolic_case.constraints, deadline):
        if symbolic_failure := run_path(path, runner, symbolic_case.case):
            replays = map(
                CaseRunner(law.function).run_case, symbolic_case.generate_concrete_cases(path.constraints)
            )
            return _make_replay_result(law, ndim, symbolic_failure, next(filter(None, replays), None))
        # Random tests rarely reach a narrow path, such as that of an equality.
        case = None if path.model is None else symbolic_case.find_exact_case(path.model)
        if case and (failure := CaseRunner(law.function).run_case(case)):
            return Result(law, Verdict.UNKNOWN, (ndim,), failure.case, _FLOAT_MISMATCH_MESSAGE)
    return None


def run_path(path: Path, runner: CaseRunner, case: Case) -> Failure | None:
    token = current_path.set(path)
    try:
        return runner.run_case(case)
    except UnsupportedOperation as error:
        return Failure(case, Verdict.INEXPRESSIBLE, describe_error(error))
    finally:
        current_path.reset(token)


def _make_replay_result(law: Law, ndim: int, symbolic_failure: Failure, replay: Failure | None) -> Result:
    """Return the shrunk concrete `replay`; raise if no concrete case reproduced `symbolic_failure`."""
    if replay:
        failure = shrink_failure(law, replay, (ndim,))
        return Result(law, failure.verdict, (ndim,), failure.case, failure.reason)
    if symbolic_failure.verdict == Verdict.REFUTED:
        raise SolverUndecided("the law fails symbolically, but no float64 counterexample was found")
    raise UnsupportedOperation(describe_failure(symbolic_failure))


def describe_failure(failure: Failure) -> str:
    """Describe a path that ended in an unsupported operation or an error."""
    is_unsupported = failure.verdict == Verdict.INEXPRESSIBLE
    return failure.reason if is_unsupported else f"on symbolic values the law {failure.reason}"


def check_exact_cases(law: Law, dimensions: tuple[int, ...]) -> Result:
    """Test `law` on a few cases whose sums are exact in float64."""
    exact_law = attrs.evolve(law, domain=attrs.evolve(law.domain, floats=False))
    return check_on_boxes(exact_law, dimensions, 0, _CONFIRMATION_CASE_COUNT)


def confirm_proof(law: Law, dimensions: tuple[int, ...]) -> Result:
    """Test a proved law on exact coordinates, to detect rounding, randomness and hidden state."""
    test = check_exact_cases(law, dimensions)
    if test.counterexample is None:
        return Result(law, Verdict.PROVED, dimensions, detail="for real numbers")
    return Result(law, Verdict.UNKNOWN, test.dimensions, test.counterexample, _FLOAT_MISMATCH_MESSAGE)
