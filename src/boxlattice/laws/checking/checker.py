"""`check`: test laws on generated boxes, on a Hypothesis strategy, or on all tuples of a finite collection."""

import itertools
import time
from collections.abc import Iterable, Iterator
from functools import partial
from random import Random
from typing import Any

import numpy as np
from hypothesis.strategies import SearchStrategy

from boxlattice.laws.checking.case_generator import CaseGenerator
from boxlattice.laws.checking.case_runner import CaseRunner, Failure, allow_assumptions
from boxlattice.laws.checking.element_search import (
    search_exhaustively,
    search_with_hypothesis,
    validate_collection,
)
from boxlattice.laws.checking.hypothesis_strategies import DEFAULT_DIMENSIONS
from boxlattice.laws.checking.shrinking import find_minimal_failure
from boxlattice.laws.definition import (
    Law,
    Laws,
    flatten_laws,
    get_case_ndim,
    require_supported_annotations,
    validate_dimensions,
)
from boxlattice.laws.introspection import collect_constants, collect_names
from boxlattice.laws.report import Report, Result, Verdict
from boxlattice.laws.rounding.diagnosis import check_with_diagnosis

_BOX_CASE_COUNT = 2000
# Hypothesis takes about ten times as long to draw a case.
_STRATEGY_CASE_COUNT = 300
# By default each of these gets a twentieth of the cases, unless the law's cost is exponential in ndim.
_HIGH_DIMENSIONS, _HIGH_DIMENSION_DIVISOR = (10, 12, 16, 24, 32, 64), 20
_EXPONENTIAL_NAMES = frozenset({"vertices", "split", "product", "permutations", "meshgrid"})
_CPU_SECONDS_PER_HIGH_DIMENSION = 1.0


def check(
    laws: Laws,
    elements: SearchStrategy[Any] | Iterable[Any] | None = None,
    *,
    ndim: int | Iterable[int] | None = None,
    seed: int = 0,
    cases: int | None = None,
) -> Report:
    """Test laws on many cases, and shrink each counterexample.

    If every counterexample found holds in exact arithmetic, the result's `detail` names floating-point
    rounding as the cause. Nothing is written to disk.

    Parameters
    ----------
    laws : Law, callable or iterable of them
        The laws to test. Iterables may be nested.
    elements : SearchStrategy or iterable, default=None
        The source of the arguments. A finite iterable is tested exhaustively. If None, correlated boxes
        are generated from each law's domain.
    ndim : int or iterable of int, default=None
        The dimensions of the generated boxes. If None, 1 to 8 and then up to 64. Must be None if
        `elements` is given.
    seed : int, default=0
        The random seed. Equal seeds generate equal cases.
    cases : int, default=None
        The number of cases per law. If None, 2,000 for generated boxes and 300 for a Hypothesis strategy.
        Ignored for a finite iterable.

    Returns
    -------
    Report
        One result per law.

    Examples
    --------
    >>> check(lambda a, b: a & b <= a | b).ok
    True
    >>> check(lambda a, b: a <= b or b <= a, [{1}, {2}]).results[0].counterexample
    ({1}, {2})
    """
    if cases is not None and cases < 1:
        raise ValueError(f"cases must be at least 1, got {cases}")
    if elements is not None and ndim is not None:
        raise ValueError("ndim applies only to generated boxes; it must be None when elements is given")
    dimensions = validate_dimensions(DEFAULT_DIMENSIONS if ndim is None else ndim)
    law_list = flatten_laws(laws)
    if elements is None:
        require_supported_annotations(law_list)
        cases = cases or _BOX_CASE_COUNT
        check_law = partial(
            check_on_boxes, dimensions=dimensions, seed=seed, cases=cases, add_high_dimensions=ndim is None
        )
    elif isinstance(elements, SearchStrategy):
        check_law = partial(
            _check_on_strategy, elements=elements, seed=seed, cases=cases or _STRATEGY_CASE_COUNT
        )
    else:
        check_law = partial(_check_on_collection, elements=validate_collection(elements))
    # Generated floats can be huge, and an overflow is part of the result, not a reason to warn.
    with allow_assumptions(), np.errstate(over="ignore", invalid="ignore"):
        return Report(check_with_diagnosis(law, check_law) for law in law_list)


def check_on_boxes(
    law: Law, dimensions: tuple[int, ...], seed: int, cases: int, add_high_dimensions: bool = False
) -> Result:
    """Test `law` on generated boxes in `dimensions`, and then in high dimensions if requested."""
    runner, choose_index, constants = CaseRunner(law.function), Random(seed).randrange, collect_constants(law)
    tested_dimensions: set[int] = set()

    def find_failures(schedule: Iterable[int]) -> Iterator[Failure]:
        for ndim in schedule:
            tested_dimensions.add(ndim)
            if failure := runner.run_case(
                CaseGenerator(choose_index, ndim, law.domain, constants).draw_case(law)
            ):
                yield failure

    add_high_dimensions = add_high_dimensions and not collect_names(law) & _EXPONENTIAL_NAMES
    high_count = cases // _HIGH_DIMENSION_DIVISOR if add_high_dimensions else 0
    # The three lowest dimensions are sampled more often, since ties are most likely there.
    cycle = itertools.cycle(dimensions[:3] * 2 + dimensions)
    schedule = itertools.islice(cycle, cases - high_count * len(_HIGH_DIMENSIONS))
    failure = find_minimal_failure(law, find_failures(schedule), dimensions)
    if not failure and (first := next(find_failures(_iter_high_dimensions(high_count)), None)):
        failure = find_minimal_failure(law, [first], tuple(range(1, _HIGH_DIMENSIONS[-1] + 1)))
    return _make_result(
        law, runner, failure, (get_case_ndim(failure.case),) if failure else tuple(sorted(tested_dimensions))
    )


def _iter_high_dimensions(count: int) -> Iterator[int]:
    """Yield each high dimension `count` times; stop once one dimension exceeds its CPU time limit."""
    for ndim in _HIGH_DIMENSIONS:
        deadline = time.thread_time() + _CPU_SECONDS_PER_HIGH_DIMENSION * max(count / 100, 1)
        for _ in range(count):
            yield ndim
            if time.thread_time() > deadline:
                return


def _check_on_strategy(law: Law, elements: SearchStrategy[Any], seed: int, cases: int) -> Result:
    runner = CaseRunner(law.function)
    return _make_result(law, runner, search_with_hypothesis(law, runner, elements, seed, cases))


def _check_on_collection(law: Law, elements: list[Any]) -> Result:
    runner = CaseRunner(law.function)
    return _make_result(law, runner, search_exhaustively(law, runner, elements))


def _make_result(
    law: Law, runner: CaseRunner, failure: Failure | None, dimensions: tuple[int, ...] = ()
) -> Result:
    if failure:
        return Result(law, failure.verdict, dimensions, failure.case, failure.reason)
    domain_note = f"; only {law.domain} are in its domain" if runner.has_excluded_elements else ""
    if not runner.support:
        reason = (
            f"none of {runner.case_count:,} cases met the premise"
            if runner.case_count
            else "no elements to test"
        )
        return Result(law, Verdict.VACUOUS, dimensions, detail=reason + domain_note)
    premise_note = f", {runner.support:,} met the premise" if runner.support < runner.case_count else ""
    return Result(
        law, Verdict.TESTED, dimensions, detail=f"{runner.case_count:,} cases{premise_note}{domain_note}"
    )
