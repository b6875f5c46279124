"""One split of top-down isolation at a given point, for pivots that Python computes.

A cell is a segment of `order`, in which the rows ascend. A split reorders it into one segment per occupied orthant.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boxlattice._kernels.jit import Floats, Ints, jit_inline, jit_without_allocation
from boxlattice._kernels.signed_bounds import copy, join

#: When a cell is final: the hull of class 0 is a point or is disjoint from that of class 1; all hulls are
#: pairwise disjoint; or there is one class.
FIRST_CLASS_ISOLATED, ALL_DISJOINT, SINGLE_CLASS = range(3)


class CellTable(NamedTuple):
    """The rows of one partition, and the buffers of `split_cell`."""

    bounds: Floats
    codes: Ints
    order: Ints
    group_ids: Ints  # The first row of the same class in the row's latest cell.
    open_cells: Ints  # (cell, 3): the first row, start and stop of each orthant that is not final.
    is_start: NDArray[np.bool_]  # Whether an orthant starts at each position.
    buffer: Ints
    hulls: Floats  # (class, bound)
    first_rows: Ints  # (class,): -1, except while a cell is examined.


def create_cell_table(bounds: Floats, codes: Ints) -> CellTable:
    size, class_count = len(codes), int(codes.max()) + 1
    return CellTable(
        bounds,
        codes.astype(np.int64),
        np.arange(size),
        np.empty(size, np.int64),
        np.empty((size, 3), np.int64),
        np.empty(size + 1, bool),
        np.empty(size, np.int64),
        np.empty((class_count, bounds.shape[1])),
        np.full(class_count, -1),
    )


@jit_without_allocation
def split_cell(table: CellTable, start: int, stop: int, point: Floats, stopping_rule: int) -> int:
    """Split a cell at `point`, fill `open_cells`, and return their number."""
    for position in range(start, stop + 1):
        table.is_start[position] = position in (start, stop)
    for axis in range(len(point)):
        first = start if point[axis] > -np.inf else stop
        while first < stop:
            end = _find_orthant_end(table, first)
            table.is_start[_partition_segment(table, first, end, len(point) + axis, -point[axis])] = True
            first = end
    count = 0
    while start < stop:
        end = _find_orthant_end(table, start)
        class_count = _group_by_class(table, start, end)
        if not _is_final(table, table.buffer[:class_count], stopping_rule):
            cell = table.open_cells[count]
            cell[0], cell[1], cell[2] = table.order[start], start, end
            count += 1
        start = end
    return count


@jit_inline
def _find_orthant_end(table: CellTable, start: int) -> int:
    end = start + 1
    while not table.is_start[end]:
        end += 1
    return end


@jit_inline
def _partition_segment(table: CellTable, start: int, stop: int, bound: int, threshold: float) -> int:
    """Stably move the rows whose `bound` exceeds `threshold` to the front; return the position after them."""
    middle = start
    for position in range(start, stop):
        row = table.order[position]
        table.order[middle], table.buffer[position - middle] = row, row
        middle += table.bounds[row, bound] > threshold
    for position in range(middle, stop):
        table.order[position] = table.buffer[position - middle]
    return middle


@jit_inline
def _group_by_class(table: CellTable, start: int, stop: int) -> int:
    """Compute the group and the hull of each class in a segment; list the classes in `buffer`, and count them."""
    class_count = 0
    for position in range(start, stop):
        row = table.order[position]
        code = table.codes[row]
        if table.first_rows[code] < 0:
            table.first_rows[code], table.buffer[class_count] = row, code
            class_count += 1
            copy(table.bounds[row], table.hulls[code])
        join(table.hulls[code], table.bounds[row], table.hulls[code])
        table.group_ids[row] = table.first_rows[code]
    for index in range(class_count):
        table.first_rows[table.buffer[index]] = -1
    return class_count


@jit_inline
def _is_final(table: CellTable, codes: Ints, stopping_rule: int) -> bool:
    if len(codes) < 2 or stopping_rule == SINGLE_CLASS:
        return len(codes) < 2
    if stopping_rule == FIRST_CLASS_ISOLATED and _is_point(table.hulls[0]):
        return True
    for later in range(len(codes)):
        for earlier in range(later):
            if _intersects(table.hulls[codes[earlier]], table.hulls[codes[later]]):
                return False
    return True


@jit_inline
def _is_point(box: Floats) -> bool:
    ndim, is_point = len(box) // 2, True
    for axis in range(ndim):
        is_point &= box[axis] == -box[ndim + axis]
    return is_point


@jit_inline
def _intersects(a: Floats, b: Floats) -> bool:
    ndim, intersects = len(a) // 2, True
    for axis in range(ndim):
        intersects &= a[axis] >= -b[ndim + axis] and b[axis] >= -a[ndim + axis]
    return intersects
