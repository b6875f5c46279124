"""Counterexample search among user-supplied elements of any type: exhaustive, or with Hypothesis."""

import itertools
import math
import tempfile
from collections.abc import Iterable, Iterator, Sequence, Set, Sized
from contextlib import contextmanager, suppress
from random import Random
from typing import Any

import hypothesis
import numpy as np
from hypothesis import configuration, errors
from hypothesis import strategies as st

from boxlattice.algebra import Floats, Hyperbox
from boxlattice.laws.checking.case_generator import CaseGenerator, make_weights
from boxlattice.laws.checking.case_runner import CaseRunner, Failure
from boxlattice.laws.definition import Case, Law
from boxlattice.laws.introspection import collect_constants
from boxlattice.laws.parameters import BOX, POINT, WEIGHTS, ParameterKind

_MAX_ELEMENT_COUNT, _MAX_TUPLE_COUNT = 10**6, 10**7
_SAMPLING_HINT = "pass a Hypothesis strategy, such as st.sampled_from(elements), to test a sample"


def validate_collection(elements: Iterable[Any]) -> list[Any]:
    """Return `elements` as a list in a deterministic order, and enforce the size limit."""
    if not isinstance(elements, Iterable):
        raise TypeError(f"elements must be a Hypothesis strategy or a finite collection, got {elements!r}")
    element_list = list(itertools.islice(elements, _MAX_ELEMENT_COUNT + 1))
    if len(element_list) > _MAX_ELEMENT_COUNT:
        raise ValueError(f"got over {_MAX_ELEMENT_COUNT:,} elements; {_SAMPLING_HINT}")
    # Set order varies between processes, which would make the counterexample irreproducible.
    return (
        sorted(element_list, key=lambda x: (len(repr(x)), repr(x)))
        if isinstance(elements, Set)
        else element_list
    )


def _get_kinds(law: Law) -> tuple[ParameterKind, ...]:
    """Return the parameter kinds; if all are numeric, treat them as elements, which would be unused."""
    return (BOX,) * len(law.kinds) if all(kind.examples for kind in law.kinds) else law.kinds


def search_exhaustively(law: Law, runner: CaseRunner, elements: list[Any]) -> Failure | None:
    """Return the first failure among all tuples of `elements`; point parameters receive their corners."""
    accepted = [x for x in elements if _accept_element(law, runner, x)]
    points = (
        list(dict.fromkeys(p for x in accepted for p in _list_finite_corners(law, x)))
        if any(law.points)
        else []
    )
    derived: dict[ParameterKind, list[Any]] = {
        POINT: points,
        WEIGHTS: _list_weights(law, accepted) if WEIGHTS in law.kinds else [],
    }
    choices: list[Sequence[Any]] = [kind.examples or derived.get(kind, accepted) for kind in _get_kinds(law)]
    if (count := math.prod(map(len, choices))) > _MAX_TUPLE_COUNT:
        raise ValueError(
            f"{law.name} has {count:,} tuples to test, over {_MAX_TUPLE_COUNT:,}; {_SAMPLING_HINT}"
        )
    return next(filter(None, map(runner.run_case, itertools.product(*choices))), None)


def _list_weights(law: Law, elements: list[Any]) -> list[Floats]:
    """Return equal, ascending and descending weights, in the dimension of the first of `elements`."""
    if not elements:
        return []
    if not isinstance(getattr(elements[0], "lower", None), Sized):
        raise TypeError(f"{law.name} takes weights, so its elements need corners, `lower` and `upper`")
    ascending = np.arange(1.0, len(elements[0].lower) + 1)
    return [make_weights(x) for x in (ascending**0, ascending * 2, ascending[::-1] / 4)]


def search_with_hypothesis(
    law: Law, runner: CaseRunner, elements: st.SearchStrategy[Any], seed: int, case_count: int
) -> Failure | None:
    """Return the minimal failure that Hypothesis finds in `case_count` cases, or None."""
    failures: list[Failure] = []

    def is_failing(case: Case) -> bool:
        failure = runner.run_case(case)
        failures.extend([failure] if failure else [])
        return failure is not None

    phases = hypothesis.Phase.generate, hypothesis.Phase.shrink
    settings = hypothesis.settings(max_examples=case_count, phases=phases, database=None, deadline=None)
    # Hypothesis reports an intermittent failure as Flaky, but it is still a failure of the law.
    with _use_temporary_hypothesis_home(), suppress(errors.NoSuchExample, errors.Unsatisfiable, errors.Flaky):
        hypothesis.find(_draw_case(law, runner, elements), is_failing, settings=settings, random=Random(seed))
    return failures[-1] if failures else None


@st.composite
def _draw_case(draw: st.DrawFn, law: Law, runner: CaseRunner, elements: st.SearchStrategy[Any]) -> Case:
    accepted, drawn = elements.filter(lambda x: _accept_element(law, runner, x)), list[Any]()
    case = list[Any]()
    for kind in _get_kinds(law):
        if kind.examples:
            generator = CaseGenerator(
                lambda n: draw(st.integers(0, n - 1)), 1, law.domain, collect_constants(law)
            )
            case.append(kind.draw(generator))
            continue
        # Repeated elements satisfy premises such as a <= b <= a, which independent draws rarely do.
        is_repeat = drawn and draw(st.integers(0, 7)) == 7
        drawn.append(drawn[draw(st.integers(0, len(drawn) - 1))] if is_repeat else draw(accepted))
        if kind == WEIGHTS:
            case.append(draw(st.sampled_from(_list_weights(law, drawn))))
            continue
        case.append(_draw_corner(draw, law, drawn[-1]) if kind == POINT else drawn[-1])
    return tuple(case)


def _draw_corner(draw: st.DrawFn, law: Law, element: Any) -> tuple[float, ...]:
    corners = _list_finite_corners(law, element)
    return draw(st.sampled_from(corners) if corners else st.nothing())


def _list_finite_corners(law: Law, element: Any) -> list[tuple[float, ...]]:
    if not isinstance(getattr(element, "lower", None), Iterable):
        raise TypeError(f"{law.name} takes a point, so its elements need corners, `lower` and `upper`")
    corners = [tuple(map(float, corner)) for corner in (element.lower, element.upper)]
    return [corner for corner in corners if all(map(math.isfinite, corner))]


def _accept_element(law: Law, runner: CaseRunner, element: object) -> bool:
    """Return False, and record the exclusion in `runner`, for a `Hyperbox` outside the law's domain."""
    is_excluded = isinstance(element, Hyperbox) and not law.domain.contains(element)
    runner.has_excluded_elements |= is_excluded
    return not is_excluded


@contextmanager
def _use_temporary_hypothesis_home() -> Iterator[None]:
    """Redirect the caches that Hypothesis writes to the working directory even with no database."""
    home = configuration.storage_directory(intent_to_write=False)
    with tempfile.TemporaryDirectory() as temporary_directory:
        configuration.set_hypothesis_home_dir(temporary_directory)
        try:
            yield
        finally:
            # Older Hypothesis releases return the path itself.
            configuration.set_hypothesis_home_dir(getattr(home, "path", str(home)))
