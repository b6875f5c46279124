"""Greedy counterexample shrinking, toward few axes and small integer coordinates."""

import heapq
import itertools
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from boxlattice.algebra import Floats, Hyperbox, HyperboxArray, to_box
from boxlattice.laws.checking.case_generator import make_weights
from boxlattice.laws.checking.case_runner import CaseRunner, Failure
from boxlattice.laws.definition import Case, Law, get_case_ndim
from boxlattice.laws.parameters import (
    BOX,
    BOX_LIST,
    FLOAT,
    GRANULES,
    INCREASING,
    POINT,
    POINT_GRANULES,
    POSITIVE,
    WEIGHTS,
    ParameterKind,
)
from boxlattice.laws.piecewise_linear import PiecewiseLinear

# Bounds the search when a failing value can approach 0 in arbitrarily many steps.
_MAX_ATTEMPT_COUNT = 5000
_START_COUNT = 4
_GRANULE_KINDS = GRANULES, POINT_GRANULES
_COLLECTION_KINDS = BOX_LIST, *_GRANULE_KINDS
_NUMERIC_KINDS = FLOAT, POSITIVE, WEIGHTS, INCREASING


def find_minimal_failure(
    law: Law, failures: Iterable[Failure], dimensions: tuple[int, ...]
) -> Failure | None:
    """Shrink the simplest few `failures`, since shrinking has local minima; return the best, or None."""

    def compute_complexity(failure: Failure) -> tuple[float, ...]:
        return _compute_case_complexity(law, failure.case)

    starts = heapq.nsmallest(_START_COUNT, failures, key=compute_complexity)
    return min(
        (shrink_failure(law, failure, dimensions) for failure in starts), key=compute_complexity, default=None
    )


def shrink_failure(law: Law, failure: Failure, dimensions: tuple[int, ...]) -> Failure:
    """Return the simplest case found that has the same verdict, in one of `dimensions`."""
    runner, best_complexity, start = (
        CaseRunner(law.function),
        _compute_case_complexity(law, failure.case),
        None,
    )
    while failure is not start and runner.case_count < _MAX_ATTEMPT_COUNT:
        start = failure
        for case in _generate_candidates(law, start.case, dimensions):
            found = runner.run_case(case) if _compute_case_complexity(law, case) < best_complexity else None
            if found and found.verdict == failure.verdict:
                best_complexity, failure = _compute_case_complexity(law, case), found
                break
    return failure


def _generate_candidates(law: Law, case: Case, dimensions: tuple[int, ...]) -> Iterator[Case]:
    """Yield variants of `case`: fewer axes, one simpler argument, and then simpler coordinates."""
    corners = _stack_corners(law, case)
    for axes in _list_axis_subsets(corners.shape[2], dimensions):
        projected = tuple(
            make_weights(x[axes]) if k == WEIGHTS else x for k, x in zip(law.kinds, case, strict=True)
        )
        if variant := _replace_corners(law, projected, corners[..., axes]):
            yield variant
    yield from _generate_argument_variants(law, case, _COLLECTION_KINDS)
    complexity = _compute_complexity(corners)
    for simpler in _generate_simpler_corners(corners, law.domain.floats) if len(corners) else ():
        if _compute_complexity(simpler) < complexity and (variant := _replace_corners(law, case, simpler)):
            yield variant
    yield from _generate_argument_variants(law, case, _NUMERIC_KINDS)


def _generate_argument_variants(law: Law, case: Case, kinds: tuple[ParameterKind, ...]) -> Iterator[Case]:
    for index, kind in enumerate(law.kinds):
        for value in _generate_simpler_values(kind, case[index], law.domain.floats) if kind in kinds else ():
            yield (*case[:index], value, *case[index + 1 :])


def _generate_simpler_values(kind: ParameterKind, value: Any, floats: bool) -> Iterator[Any]:
    """Yield simpler values of `kind`, leaving the coordinates of boxes unchanged."""
    if kind in (FLOAT, POSITIVE):
        yield from (float(x) for x in _list_simpler_numbers(value, floats) if kind == FLOAT or x > 0)
    elif kind == WEIGHTS:
        yield from (make_weights(x) for x in _generate_simpler_vectors(value, floats) if (x > 0).all())
    elif kind == INCREASING:
        yield from _generate_simpler_functions(value, floats)
    elif kind == BOX_LIST:
        yield from (value[:index] + value[index + 1 :] for index in range(len(value)) if len(value) > 1)
    else:
        from boxlattice.laws.checking.sample_granules import generate_smaller_samples

        yield from generate_smaller_samples(value)


def _generate_simpler_vectors(values: Floats, floats: bool) -> Iterator[Floats]:
    yield from (rescaled + offset for rescaled in _list_rescalings(values) for offset in (0, 1))
    for index, value in enumerate(values.tolist()):
        is_replaced = np.arange(len(values)) == index
        yield from (np.where(is_replaced, x, values) for x in _list_simpler_numbers(value, floats))


def _generate_simpler_functions(function: PiecewiseLinear, floats: bool) -> Iterator[PiecewiseLinear]:
    knots, values = np.array(function.knots), np.array(function.values)
    for candidate in itertools.chain(
        [(np.zeros(1), np.zeros(1))],
        ((np.delete(knots, index), np.delete(values, index)) for index in range(len(knots))),
        ((simpler, values) for simpler in _generate_simpler_vectors(knots, floats)),
        ((knots, simpler) for simpler in _generate_simpler_vectors(values, floats)),
    ):
        # A candidate that is not strictly increasing is invalid.
        with suppress(ValueError):
            yield PiecewiseLinear(*candidate)


def _compute_case_complexity(law: Law, case: Case) -> tuple[float, ...]:
    """Return the sort key: the dimension, the box count, the coordinates and then the other numbers."""
    corners = _stack_corners(law, case)
    numbers = [x for kind, value in zip(law.kinds, case, strict=True) for x in _list_numbers(kind, value)]
    return (
        corners.shape[2],
        len(corners),
        *_compute_complexity(corners),
        *_compute_complexity(np.array(numbers)),
    )


def _list_numbers(kind: ParameterKind, value: Any) -> list[float]:
    """Return the numbers in an argument that are not coordinates."""
    if kind == INCREASING:
        return [*value.knots, *value.values]
    if kind in _GRANULE_KINDS:
        return [*value.support, *value.labels]
    return np.ravel(value).tolist() if kind in _NUMERIC_KINDS else []


def _list_boxes(kind: ParameterKind, value: Any) -> list[Hyperbox]:
    """Return the boxes in an argument; a point gives its atomic box."""
    if kind in _COLLECTION_KINDS:
        return list(value if kind == BOX_LIST else value.boxes)
    return [to_box(value)] if kind in (BOX, POINT) else []


def _stack_corners(law: Law, case: Case) -> Floats:
    """Stack the boxes and points of `case` into an array of shape (n_boxes, 2, ndim)."""
    boxes = (box for kind, value in zip(law.kinds, case, strict=True) for box in _list_boxes(kind, value))
    return np.array([(box.lower, box.upper) for box in boxes]).reshape(-1, 2, get_case_ndim(case))


def _replace_corners(law: Law, case: Case, corners: Floats) -> Case | None:
    """Return `case` with new `corners`, or None if they are invalid or outside the law's domain."""
    try:
        boxes = [_make_box(lower, upper) for lower, upper in corners]
        if not all(map(law.domain.contains, boxes)):
            return None
        remaining = iter(boxes)
        return tuple(_replace_boxes(kind, x, remaining) for kind, x in zip(law.kinds, case, strict=True))
    except ValueError:
        return None


def _replace_boxes(kind: ParameterKind, value: Any, remaining: Iterator[Hyperbox]) -> Any:
    """Rebuild an argument from the next of the `remaining` boxes; raise `ValueError` if they do not fit."""
    if kind in _NUMERIC_KINDS:
        return value
    boxes = list(itertools.islice(remaining, len(value) if kind in _COLLECTION_KINDS else 1))
    if kind in (POINT, POINT_GRANULES) and any(not box or box.widths.any() for box in boxes):
        raise ValueError(f"an argument of kind {kind.name} needs atomic boxes")
    if kind in _GRANULE_KINDS:
        return type(value)(HyperboxArray.of(boxes), value.labels, value.support)
    if kind == POINT:
        return tuple(boxes[0].lower.tolist())
    return boxes if kind == BOX_LIST else boxes[0]


def _list_axis_subsets(ndim: int, dimensions: tuple[int, ...]) -> list[list[int]]:
    axes = list(range(ndim))
    prefixes = [axes[:length] for length in dimensions if length < ndim]
    return prefixes + [axes[:axis] + axes[axis + 1 :] for axis in axes if ndim - 1 in dimensions]


def _make_box(lower: Floats, upper: Floats) -> Hyperbox:
    is_empty = (lower == np.inf).all() and (upper == -np.inf).all()
    return Hyperbox.empty(len(lower)) if is_empty else Hyperbox(lower, upper)


def _compute_complexity(corners: Floats) -> tuple[float, ...]:
    """Return the sort key: infinity count, digit count and sum of magnitudes."""
    finite = corners[np.isfinite(corners)].tolist()
    digits = sum(len(np.format_float_positional(x + 0.0, trim="-")) for x in finite)
    return corners.size - len(finite), digits, sum(map(abs, finite))


def _generate_simpler_corners(corners: Floats, floats: bool) -> Iterator[Floats]:
    """Yield candidate corners, largest change first: rescale, then replace single values."""
    axes = range(corners.shape[2])
    yield from _list_rescalings(corners)
    for axis in axes:
        for column in _list_rescalings(corners[..., axis]):
            yield np.where(np.equal(axes, axis), column[..., None], corners)
    for axis in axes:
        yield from _generate_value_replacements(corners, axis, floats)


def _list_rescalings(values: Floats) -> list[Floats]:
    """Return monotone transforms of `values` that move them toward small integers."""
    finite = np.isfinite(values)
    distinct_values = np.unique(values[finite])
    ranks = np.searchsorted(distinct_values, values).astype(float)
    with np.errstate(all="ignore"):
        scaled = [values * 8, values * 2, np.round(values / 2), np.round(values)]
        options = [ranks * 0, ranks, values - distinct_values.min(initial=np.inf), *scaled]
    return [np.where(finite, option, values) for option in options]


def _generate_value_replacements(corners: Floats, axis: int, floats: bool) -> Iterator[Floats]:
    """Replace one value on `axis` with a simpler one: everywhere, in one argument, or in one corner."""
    arguments, sides, axes = np.ogrid[: len(corners), :2, : corners.shape[2]]
    for value in np.unique(corners[..., axis]).tolist():
        equal = (corners == value) & (axes == axis)
        argument_masks = [equal & (arguments == i) for i in np.flatnonzero(equal.any((1, 2)))]
        for mask in [
            equal,
            *argument_masks,
            *(selected & (sides == side) for selected in argument_masks for side in (0, 1)),
        ]:
            yield from (np.where(mask, simpler, corners) for simpler in _list_simpler_numbers(value, floats))


def _list_simpler_numbers(x: float, floats: bool) -> list[float]:
    numbers = [0.0, 1.0, 2.0, 3.0]
    if np.isfinite(x):
        integer_part = abs(int(x))
        toward_zero = [
            np.copysign(float(integer_part - (integer_part >> k)), x)
            for k in range(1, min(integer_part.bit_length(), 24))
        ]
        numbers += [-x, float(int(x)), *toward_zero]
    if floats:
        numbers += [0.1, 0.2, 0.3, *(float(f"{x:.{digits}g}") for digits in (1, 2, 4))]
    return [number for number in numbers if number != x]
