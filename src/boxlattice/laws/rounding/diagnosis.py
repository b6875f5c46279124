"""The decision whether a refutation is due to rounding alone, and its description."""

import itertools
from collections.abc import Callable
from decimal import Context
from functools import cached_property
from typing import Any

import attrs
import numpy as np
from hypothesis.errors import UnsatisfiedAssumption

from boxlattice.laws.definition import Case, Law
from boxlattice.laws.report import Result, Verdict
from boxlattice.laws.rounding.exact_number import Comparison, comparison_log, to_decimal
from boxlattice.laws.rounding.exact_values import convert_argument, convert_value

# Exact arithmetic is slow, so only the failing cases are all replayed.
_PASSING_REPLAY_COUNT = 300
_ROUNDING_NOTE = (
    "only by floating-point rounding or saturation: every counterexample found holds in exact arithmetic"
)


class _ExactReplay:
    """A law's function in exact arithmetic."""

    def __init__(self, law: Law) -> None:
        self._law = law
        #: Whether the law was false for any case replayed so far.
        self.has_exact_failure = False

    @cached_property
    def _function(self) -> Any:
        return convert_value(self._law.function, {})

    def find_rounded_comparisons(self, case: Case) -> list[Comparison] | None:
        """Return the comparisons of rounded values if the law holds exactly on `case`, and otherwise None."""
        comparisons: list[Comparison] = []
        token = comparison_log.set(comparisons)
        try:
            with np.errstate(all="ignore"):
                arguments = convert_argument(case)
                holds = bool(self._function(*arguments))
        except UnsatisfiedAssumption:
            holds = True
        except Exception:
            # An operation has no exact counterpart, so the counterexample may be a real one.
            return None
        finally:
            comparison_log.reset(token)
        self.has_exact_failure |= not holds
        return comparisons if holds else None


def check_with_diagnosis(law: Law, check_law: Callable[[Law], Result]) -> Result:
    """Return `check_law(law)`, preferring a counterexample that is not due to rounding, or noting that all are."""
    result, replay, function = check_law(law), _ExactReplay(law), law.function
    if result.verdict != Verdict.REFUTED or result.counterexample is None:
        return result
    if not (comparisons := replay.find_rounded_comparisons(result.counterexample)):
        return result

    passing_indices = itertools.count()

    def holds_up_to_rounding(*case: object) -> object:
        if not (value := function(*case)):
            # The list can be empty: from eight terms on, numpy rounds a sum in another order than the replay.
            return replay.find_rounded_comparisons(case) is not None
        # Rounding can also hide a real counterexample.
        if next(passing_indices) < _PASSING_REPLAY_COUNT:
            replay.find_rounded_comparisons(case)
        return value

    other_result = check_law(attrs.evolve(law, function=holds_up_to_rounding))
    if other_result.verdict == Verdict.REFUTED:
        return attrs.evolve(other_result, law=law)
    if replay.has_exact_failure or other_result.verdict == Verdict.ERROR:
        return result
    return attrs.evolve(result, detail=_ROUNDING_NOTE + _describe_disagreement(comparisons))


def _describe_disagreement(comparisons: list[Comparison]) -> str:
    """Describe the last comparison that rounding inverts, preferring one that the law itself makes."""
    inverted = [x for x in comparisons if x.float_result != x.exact_result]
    if not inverted:
        return ""
    left, symbol, right, float_result, _, _ = ([x for x in inverted if not x.is_internal] or inverted)[-1]
    relation = "the sides are equal"
    if left != right:
        difference = Context(prec=3).normalize(to_decimal(abs(left.low - right.low)))
        relation = f"the left side is {'greater' if left > right else 'less'} by {difference:g}"
    return f". In float64, {left.rounded!r} {symbol} {right.rounded!r} is {float_result}; exactly, {relation}"
