"""`verify`: compare the verdict of every built-in law with its expected verdict."""

from collections.abc import Iterator

import attrs
import numpy as np

from boxlattice.laws.checking.case_runner import CaseRunner, Failure
from boxlattice.laws.checking.checker import check
from boxlattice.laws.checking.hypothesis_strategies import DEFAULT_DIMENSIONS
from boxlattice.laws.definition import Law, get_case_ndim
from boxlattice.laws.prover import Z3_INSTALL_MESSAGE, can_prove, prove
from boxlattice.laws.refuted import REFUTED, TRUE_DIMENSIONS
from boxlattice.laws.report import Report, Result, Verdict
from boxlattice.laws.theorems import THEOREMS

_PROOF_DIMENSIONS = 1, 2, 3
# Each proof takes about a second or less; the margin is for a loaded machine.
_TIMEOUT = 60.0
_PROOF_SCOPE_NOTE = "A proof covers real numbers, in the dimensions shown."


def verify() -> Report:
    """Test each law in `THEOREMS`, prove it for every dimension, and refute each in `REFUTED`.

    Without Z3 the laws are only tested. The command `boxlattice verify` prints this report.

    Returns
    -------
    Report
        A report that is `ok` if every verdict is the expected one.

    Examples
    --------
    >>> from boxlattice import laws
    >>> laws.verify().ok  # doctest: +SKIP
    True
    """
    has_prover = can_prove()
    results = [result for theorem in THEOREMS for result in _verify_theorem(theorem, has_prover)]
    # A claim that fails by rounding is tested on floats that overflow.
    with np.errstate(over="ignore", invalid="ignore"):
        results += [result for claim in REFUTED for result in _verify_false_claim(claim, has_prover)]
    return Report(results, _PROOF_SCOPE_NOTE if has_prover else f"Tested only. {Z3_INSTALL_MESSAGE}")


def _verify_theorem(theorem: Law, has_prover: bool) -> Iterator[Result]:
    yield _expect_verdict(Verdict.TESTED, check(theorem, ndim=DEFAULT_DIMENSIONS))
    if has_prover:
        proof = _expect_verdict(Verdict.PROVED, prove(theorem, "all", timeout=_TIMEOUT))
        if proof.verdict == Verdict.INEXPRESSIBLE:
            proof = attrs.evolve(proof, expected=(proof.verdict,), detail="tested only")
        yield proof


def _verify_false_claim(claim: Law, has_prover: bool) -> Iterator[Result]:
    """Yield the stored witness if `check` and `prove` both refute `claim`, or else their results."""
    true_dimensions = TRUE_DIMENSIONS.get(claim, ())
    false_dimensions = [ndim for ndim in _PROOF_DIMENSIONS if has_prover and ndim not in true_dimensions]
    searches = [check(claim), *(prove(claim, ndim) for ndim in false_dimensions)]
    results = [_expect_verdict(Verdict.REFUTED, report) for report in searches]
    detail = "as expected, by tests" + " and by Z3" * bool(false_dimensions)
    yield from [result for result in results if not result.ok] or [_replay_witness(claim, detail)]
    if has_prover and true_dimensions:
        yield _expect_verdict(Verdict.PROVED, prove(claim, true_dimensions), "true for real numbers")


def _replay_witness(claim: Law, detail: str) -> Result:
    assert claim.witness is not None
    failure = CaseRunner(claim.function).run_case(claim.witness)
    failure = failure or Failure(claim.witness, Verdict.ERROR, "the claim holds for its stored witness")
    dimensions = (get_case_ndim(failure.case),)
    return Result(
        claim, failure.verdict, dimensions, failure.case, failure.reason or detail, (Verdict.REFUTED,)
    )


def _expect_verdict(verdict: Verdict, report: Report, detail: str = "") -> Result:
    """Return the report's only result, with `verdict` as expected and `detail` set if it matches."""
    (result,) = report.results
    return attrs.evolve(
        result, expected=(verdict,), detail=detail if result.verdict == verdict else result.detail
    )
