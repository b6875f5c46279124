"""Top-down isolation in plain Python: cells are split into orthants until their classes are separated.

These generators define what the kernels under `Isolate` compute.
"""

from collections.abc import Generator, Iterator
from itertools import combinations
from typing import TypeAlias

import numpy as np

from boxlattice.algebra import Bools, Floats, Hyperbox, Indices
from boxlattice.granules import Granules, Label
from boxlattice.strategies.isolation.pivots import MeetCorner, PivotLike
from boxlattice.strategies.trace_events import Emit, Meet, Split, Step

#: The rows of one class's granules in a cell, and the other classes' samples in that cell.
Cell: TypeAlias = tuple[Indices, Granules]
_MEET_CORNER = MeetCorner()


def top_down(granules: Granules, samples: Granules, pivot: PivotLike = _MEET_CORNER) -> Iterator[Step]:
    """Isolate each class from the others, with one partition per class.

    Parameters
    ----------
    granules : Granules
        The granules to group.
    samples : Granules
        The training samples, which boxes of other classes must exclude.
    pivot : callable, default=MeetCorner()
        `(own, others) -> point`: the point at which a cell is split.

    Yields
    ------
    Step
        Each `Meet`, `Split` and `Emit`, class by class.

    References
    ----------
    "Isolation-based hyperbox granular classification computing", Algorithms 1 and 2.

    Examples
    --------
    >>> samples = Granules.atoms([[0], [1], [2], [3]], ["a", "a", "b", "a"])
    >>> [step.box for step in top_down(samples, samples) if isinstance(step, Emit)]
    [Hyperbox([3.0], [3.0]), Hyperbox([0.0], [1.0]), Hyperbox([2.0], [2.0])]
    """
    for label, rows in granules.by_class():
        cells = [(rows, samples[~samples.is_of(label)])]
        while cells:
            rows, others = cells.pop()
            cells += yield from _isolate_cell(label, rows, granules[rows], others, pivot)


def _isolate_cell(
    label: Label, rows: Indices, own: Granules, others: Granules, pivot: PivotLike
) -> Generator[Step, None, list[Cell]]:
    """Emit the cell's box, or return the cells that replace it."""
    own_hull, other_hull = own.boxes.hull(), others.boxes.hull()
    yield Meet(label, own_hull, other_hull, own_hull & other_hull)
    if not own_hull & other_hull or (own.boxes == own_hull).all():
        yield Emit(label, own_hull, float(own.support.sum()), rows)
        return []
    point = call_pivot(pivot, own, others)
    cells = _split_cell(rows, own, others, point)
    if len(cells) == 1 and len(cells[0][1]) == len(others):
        # The split separated nothing, so the published algorithm would not terminate.
        if not (is_intersecting := find_intersecting(others, own_hull)).all():
            return [(rows, others[is_intersecting])]
        point = compute_median(own)
        cells = _split_cell(rows, own, others, point)
        if len(cells) == 1:
            yield from (
                Emit(label, box, support, rows[[index]]) for index, (box, _, support) in enumerate(own)
            )
            return []
    yield Split(label, own_hull | other_hull, tuple(point.tolist()))
    return cells


def shared_top_down(granules: Granules, pivot: PivotLike = _MEET_CORNER) -> Iterator[Step]:
    """Isolate all classes in one partition: a cell is split until its classes' hulls are disjoint.

    Parameters
    ----------
    granules : Granules
        The granules to group.
    pivot : callable, default=MeetCorner()
        `(own, others) -> point`, where `own` is the cell's class of largest support. If the pivot has a true
        attribute `splits_until_pure`, a cell is split until it has one class. If it has an attribute
        `max_greedy_depth`, a cell of at least that depth is split at its median, on the axes that the pivot splits.

    Yields
    ------
    Step
        Each `Meet`, `Split` and `Emit`.

    Examples
    --------
    >>> samples = Granules.atoms([[0], [1], [2]], ["a", "a", "b"])
    >>> [step.box for step in shared_top_down(samples)]
    [Hyperbox([0.0], [1.0]), Hyperbox([2.0], [2.0])]
    """
    cells = [(np.arange(len(granules)), 0)] if len(granules) else []
    splits_until_pure = getattr(pivot, "splits_until_pure", False)
    max_greedy_depth = getattr(pivot, "max_greedy_depth", np.inf)
    while cells:
        rows, depth = cells.pop()
        cell = granules[rows]
        hulls = _compute_class_hulls(cell, rows)
        if not any(splits_until_pure or first.box & second.box for first, second in combinations(hulls, 2)):
            yield from hulls
            continue
        label = _find_majority_label(hulls)
        own, others = cell[cell.is_of(label)], cell[~cell.is_of(label)]
        own_hull, other_hull = own.boxes.hull(), others.boxes.hull()
        yield Meet(label, own_hull, other_hull, own_hull & other_hull)
        point = call_pivot(pivot, own, others)
        if depth >= max_greedy_depth:
            point = np.where(point > -np.inf, compute_median(cell), point)
        if len(group_by_orthant(cell, point)) == 1:
            point = compute_median(cell)
        if len(orthants := group_by_orthant(cell, point)) == 1:
            yield from hulls
        else:
            yield Split(label, own_hull | other_hull, tuple(point.tolist()))
            cells += [(rows[members], depth + 1) for members in orthants.values()]


def split_off_majority(cell: Granules) -> tuple[Granules, Granules]:
    """Return the granules of the class with the largest support, and the others."""
    supports = np.bincount(cell.codes, cell.support)
    is_own = cell.codes == supports.argmax()
    # Only a near tie needs the hulls.
    if np.count_nonzero(supports >= supports.max() * (1 - 1e-9)) > 1:
        is_own = cell.is_of(_find_majority_label(_compute_class_hulls(cell, np.arange(len(cell)))))
    return cell[is_own], cell[~is_own]


def _compute_class_hulls(cell: Granules, rows: Indices) -> list[Emit]:
    return [
        Emit(label, cell.boxes[members].hull(), float(cell.support[members].sum()), rows[members])
        for label, members in cell.by_class()
    ]


def _find_majority_label(hulls: list[Emit]) -> Label:
    """Return the label of largest support; ties are broken by coordinates, not by label."""
    max_support = max(hull.support for hull in hulls)
    tied = [hull for hull in hulls if hull.support >= max_support * (1 - 1e-12)]
    return min(tied, key=lambda hull: (*hull.box.lower, *hull.box.upper)).label


def call_pivot(pivot: PivotLike, own: Granules, others: Granules) -> Floats:
    """Call `pivot`, and validate the point that it returns."""
    point = np.asarray(pivot(own, others), dtype=np.float64)
    if point.shape != (own.boxes.ndim,) or np.isnan(point).any():
        raise ValueError(f"the pivot {pivot!r} must return {own.boxes.ndim} numbers and no NaN, got {point}")
    return point


def compute_median(granules: Granules) -> Floats:
    """Compute the upper median of each axis's distinct values; an average would round differently by unit."""
    return np.array([values[len(values) // 2] for values in map(np.unique, granules.boxes.lower.T)])


def group_by_orthant(granules: Granules, point: Floats) -> dict[bytes, list[int]]:
    """Map each occupied orthant around `point` to its rows. A box belongs where its lower corner is."""
    orthants: dict[bytes, list[int]] = {}
    for row, sides in enumerate(granules.boxes.lower >= point):
        orthants.setdefault(sides.tobytes(), []).append(row)
    return orthants


def _split_cell(rows: Indices, own: Granules, others: Granules, point: Floats) -> list[Cell]:
    """Return the orthants that contain `own`, each with the `others` that lie in it or intersect its hull."""
    cells, other_orthants = [], group_by_orthant(others, point)
    is_atomic = own.boxes.all_atomic and others.boxes.all_atomic
    for sides, members in group_by_orthant(own, point).items():
        other_rows = np.array(other_orthants.get(sides, []), np.intp)
        if not is_atomic:
            is_intersecting = find_intersecting(others, own.boxes[members].hull())
            other_rows = np.union1d(other_rows, np.flatnonzero(is_intersecting))
        cells.append((rows[members], others[other_rows]))
    return cells


def find_intersecting(granules: Granules, box: Hyperbox) -> Bools:
    """Return a mask of the `granules` that intersect `box`."""
    return ~(granules.boxes & box).is_empty
