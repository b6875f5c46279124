"""The proof of one law for every dimension: a proof on the abstraction, or else a search by dimension."""

import time

import attrs

from boxlattice.laws.definition import Law
from boxlattice.laws.report import Result, Verdict
from boxlattice.laws.symbolic.abstraction import Abstraction
from boxlattice.laws.symbolic.paths import SolverUndecided, UnsupportedOperation, explore_paths
from boxlattice.laws.symbolic.proof import (
    check_exact_cases,
    confirm_proof,
    create_runner,
    describe_failure,
    prove_in_dimension,
    prove_law,
    run_path,
)
from boxlattice.laws.symbolic.refinement import is_infeasible
from boxlattice.laws.symbolic.variables import SymbolicCase

_SEARCH_DIMENSIONS = range(1, 17)
# A law may enumerate 2**ndim vertices, and a test cannot be interrupted.
_TEST_DIMENSIONS = tuple(range(1, 9))
#: The part of the remaining time for the abstraction. The search for a counterexample gets the rest.
_ABSTRACTION_TIME_FRACTION = 0.6
#: Above this dimension, the abstraction is usually faster than a term for each axis.
_MAX_DIRECT_DIMENSION = 4
_PROOF_METHOD = "for real numbers, by abstracting the axes"


def prove_for_every_dimension(law: Law, deadline: float) -> Result:
    """Return a proof for every dimension, the first counterexample, or the dimensions that were proved."""
    runner, obstacle = create_runner(law), None
    proved_dimensions: tuple[int, ...] = ()
    for ndim in _SEARCH_DIMENSIONS:
        if (failure := prove_in_dimension(law, runner, ndim, deadline)) is not None:
            if failure.counterexample is not None:
                return failure
            return _make_partial_result(law, proved_dimensions, obstacle, failure)
        proved_dimensions += (ndim,)
        # Most false laws fail in one dimension, where the search is fastest.
        if ndim == 1:
            obstacle = find_obstacle(law, _get_abstraction_deadline(deadline))
        # The abstraction has spurious cases, so only a fixed dimension shows that a premise can be met.
        if obstacle is None and runner.support:
            result = confirm_proof(law, _TEST_DIMENSIONS)
            proof = Result(law, Verdict.PROVED, detail=_PROOF_METHOD, all_dimensions=True)
            return proof if result.ok else result
    if obstacle is None:
        return Result(law, Verdict.VACUOUS, proved_dimensions, detail="no boxes meet the premise")
    return _make_partial_result(law, proved_dimensions, obstacle, None)


def prove_for_dimensions(law: Law, dimensions: tuple[int, ...], deadline: float) -> Result:
    """Return the result in `dimensions`; if they are high, a proof for every dimension is tried first."""
    is_high = dimensions[-1] > _MAX_DIRECT_DIMENSION
    # The tests also show that the premises can be met in these dimensions.
    if (
        is_high
        and find_obstacle(law, _get_abstraction_deadline(deadline)) is None
        and check_exact_cases(law, dimensions).ok
    ):
        return Result(law, Verdict.PROVED, dimensions, detail=_PROOF_METHOD)
    return prove_law(law, dimensions, deadline)


def _get_abstraction_deadline(deadline: float) -> float:
    now = time.monotonic()
    return now + (deadline - now) * _ABSTRACTION_TIME_FRACTION


def find_obstacle(law: Law, deadline: float) -> str | None:
    """Return None if `law` holds in every dimension, and otherwise the reason why that is not proved."""
    runner = create_runner(law)
    try:
        case = SymbolicCase(law, None)
        for path in explore_paths(case.constraints, deadline):
            path.abstraction = Abstraction(path.constraints, case.axis_facts)
            failure = run_path(path, runner, case.case)
            if failure is None or is_infeasible(path, case):
                continue
            if failure.verdict == Verdict.REFUTED:
                return "no lemma about its sums excludes a failure"
            return describe_failure(failure)
    except (UnsupportedOperation, SolverUndecided) as reason:
        return str(reason)
    return None


def _make_partial_result(
    law: Law, proved_dimensions: tuple[int, ...], obstacle: str | None, failure: Result | None
) -> Result:
    """Return a counterexample from tests in the undecided dimensions, or else what was proved."""
    if dimensions := _TEST_DIMENSIONS[len(proved_dimensions) :]:
        test = check_exact_cases(law, dimensions)
        if test.counterexample is not None:
            detail = "found by tests in float64, where the solver did not decide"
            return attrs.evolve(test, law=law, detail="; ".join(filter(None, [detail, test.detail])))
    if failure is not None and not proved_dimensions:
        return attrs.evolve(failure, dimensions=(), detail=f"N = 1: {failure.detail}")
    reasons = [
        "proved only in the dimensions shown"
        if obstacle
        else "no boxes meet the premise in the dimensions shown",
        *([] if obstacle is None else [f"every N: {obstacle}"]),
        *([] if failure is None else [f"N = {failure.dimensions[0]}: {failure.detail}"]),
    ]
    return Result(law, Verdict.UNKNOWN, proved_dimensions, detail="; ".join(reasons))
