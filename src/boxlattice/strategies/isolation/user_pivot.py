"""`top_down` and `shared_top_down` for a pivot without a kernel: Python calls it, and a kernel splits the cell.

The pivot receives the same cells in the same order as under the reference generators.
"""

import numpy as np

from boxlattice._kernels.partition.cell_split import (
    ALL_DISJOINT,
    FIRST_CLASS_ISOLATED,
    SINGLE_CLASS,
    CellTable,
    create_cell_table,
    split_cell,
)
from boxlattice._kernels.signed_bounds import to_signed_bounds
from boxlattice._parallel import Job
from boxlattice.algebra import Floats, Indices
from boxlattice.granules import Granules
from boxlattice.strategies.isolation.pivots import PivotLike
from boxlattice.strategies.isolation.reference import (
    call_pivot,
    compute_median,
    find_intersecting,
    split_off_majority,
)


def isolate_by_pivot(granules: Granules, samples: Granules, pivot: PivotLike, group_ids: Indices) -> Job:
    """Fill `group_ids` as `top_down` does, for atomic `granules` and `samples`."""
    for label, rows in granules.by_class():
        group_rows = np.empty(len(rows), np.intp)
        yield from _isolate_class(granules[rows], samples[~samples.is_of(label)], pivot, group_rows)
        group_ids[rows] = rows[group_rows]


def _isolate_class(granules: Granules, obstacles: Granules, pivot: PivotLike, group_ids: Indices) -> Job:
    points, own_count = np.vstack((granules.boxes.lower, obstacles.boxes.lower)), len(granules)
    table = create_cell_table(
        to_signed_bounds(points, points), (np.arange(len(points)) >= own_count).astype(int)
    )
    no_split = np.full(granules.boxes.ndim, -np.inf)
    cells = _find_open_cells(table, (0, len(points)), no_split, FIRST_CLASS_ISOLATED)
    while cells:
        start, stop = cell = cells.pop()
        rows = table.order[start:stop]
        size = int(rows.searchsorted(own_count))
        own, others = granules[rows[:size]], obstacles[rows[size:] - own_count]
        children = _find_open_cells(table, cell, call_pivot(pivot, own, others), FIRST_CLASS_ISOLATED)
        if children == [cell]:
            remaining = rows[size:][find_intersecting(others, own.boxes.hull())]
            rows[size : size + len(remaining)] = remaining
            point = compute_median(own) if len(remaining) == len(others) else no_split
            children = _find_open_cells(
                table, (start, start + size + len(remaining)), point, FIRST_CLASS_ISOLATED
            )
        cells += children
        yield 0
    group_ids[:] = table.group_ids[:own_count]
    yield own_count


def partition_shared_by_pivot(granules: Granules, pivot: PivotLike, group_ids: Indices) -> Job:
    """Fill `group_ids` as `shared_top_down` does."""
    table = create_cell_table(to_signed_bounds(granules.boxes.lower, granules.boxes.upper), granules.codes)
    rule = SINGLE_CLASS if getattr(pivot, "splits_until_pure", False) else ALL_DISJOINT
    max_greedy_depth, no_split = (
        getattr(pivot, "max_greedy_depth", np.inf),
        np.full(granules.boxes.ndim, -np.inf),
    )
    cells = [(cell, 0) for cell in _find_open_cells(table, (0, len(granules)), no_split, rule)]
    yield 0 if cells else len(granules)
    while cells:
        cell, depth = cells.pop()
        members = granules[table.order[slice(*cell)]]
        point = call_pivot(pivot, *split_off_majority(members))
        if depth >= max_greedy_depth:
            point = np.where(point > -np.inf, compute_median(members), point)
        children = _find_open_cells(table, cell, point, rule)
        if children == [cell]:
            children = _find_open_cells(table, cell, compute_median(members), rule)
        if children == [cell]:
            children = []
        cells += [(child, depth + 1) for child in children]
        yield len(members) - sum(stop - start for start, stop in children)
    group_ids[:] = table.group_ids


def _find_open_cells(
    table: CellTable, cell: tuple[int, int], point: Floats, stopping_rule: int
) -> list[tuple[int, int]]:
    """Split `cell` at `point`, and return the orthants that need another split, ordered by their first row."""
    # The copy is writable and contiguous, so that the kernel is compiled once.
    count = split_cell(table, *cell, point.copy(), stopping_rule)
    return [(start, stop) for _, start, stop in sorted(table.open_cells[:count].tolist())]
