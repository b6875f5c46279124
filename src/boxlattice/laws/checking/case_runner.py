"""Execution of a law on single cases, with a count of the cases that satisfy each premise."""

import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

import attrs
from hypothesis.errors import HypothesisDeprecationWarning, UnsatisfiedAssumption

from boxlattice.laws.definition import Case, Predicate
from boxlattice.laws.premises import CallSite, PremiseRecord, is_boolean, premise_record
from boxlattice.laws.report import Verdict


@attrs.frozen
class Failure:
    """A case for which a law returned False, raised an exception, or returned a non-Boolean value."""

    case: Case
    verdict: Verdict
    reason: str = ""


@attrs.define
class CaseRunner:
    """Runner of a law's function that counts cases and satisfied premises."""

    function: Predicate
    case_count: int = 0
    #: Whether an element was skipped because it is outside the law's domain.
    has_excluded_elements: bool = False
    _completed_count: int = 0
    _premise_counts: Counter[CallSite] = attrs.Factory(Counter)

    def run_case(self, case: Case) -> Failure | None:
        """Return the failure on `case`, or None if the law holds or an assumption rejects the case."""
        self.case_count += 1
        record = PremiseRecord()
        failure = self._evaluate_law(case, record)
        # While recording, `implies` returns a sentinel for True; confirm the failure without it.
        if failure and record.has_vacuous_result and not (failure := self._evaluate_law(case, None)):
            self._premise_counts.update(record.is_satisfied)
        return failure

    def _evaluate_law(self, case: Case, record: PremiseRecord | None) -> Failure | None:
        token = premise_record.set(record)
        try:
            result = self.function(*case)
        except UnsatisfiedAssumption:
            return None
        except Exception as error:
            return Failure(case, Verdict.ERROR, f"raised {type(error).__name__}: {error}")
        finally:
            premise_record.reset(token)
        if not is_boolean(result):
            return Failure(case, Verdict.ERROR, f"returned {type(result).__name__}, expected True or False")
        self._completed_count += 1
        self._premise_counts.update(record.is_satisfied if record else {})
        return None if result else Failure(case, Verdict.REFUTED)

    @property
    def support(self) -> int:
        """The number of cases that satisfied the rarest premise; 0 means the law is vacuous."""
        return int(min(self._premise_counts.values(), default=self._completed_count))


@contextmanager
def allow_assumptions() -> Iterator[None]:
    """Suppress the warning about `assume` outside a Hypothesis test, which `CaseRunner` handles."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*outside a property-based test", HypothesisDeprecationWarning)
        yield
