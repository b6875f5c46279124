"""The signed-bound representation of boxes, and its block layout.

A box's *signed bounds* are the row `(upper, -lower)`, so every entry increases as the box grows. Join is then the
elementwise maximum of two rows, meet the minimum, and inclusion is elementwise `<=`.

A sample's *thresholds* are the row `(lower, -upper)`. A box intersects the sample if and only if its signed bounds
are elementwise `>=` the thresholds.

A *block* stores 64 rows transposed, with shape `(column_count, 64)`, so that one SIMD comparison tests a column of
all 64 rows. Unused lanes are NaN, which fails every comparison.
"""

import numpy as np

from boxlattice._kernels.jit import Floats, Ints, jit_inline, jit_without_allocation, to_read_only
from boxlattice._kernels.simd import LANES, allocate_blocks, count_blocks, mask_less_equal, reduce_min


def to_signed_bounds(lower: Floats, upper: Floats, rows: Ints | None = None) -> Floats:
    """Return the signed bounds of the boxes at `rows`; with `lower` and `upper` swapped, their thresholds."""
    rows = np.arange(len(lower)) if rows is None else rows
    bounds = np.empty((len(rows), 2 * lower.shape[1]))
    _copy_signed_bounds(to_read_only(lower), to_read_only(upper), to_read_only(rows), bounds)
    return bounds


@jit_without_allocation
def _copy_signed_bounds(lower: Floats, upper: Floats, rows: Ints, bounds: Floats) -> None:
    for position in range(len(rows)):
        load_signed_bounds(lower[rows[position]], upper[rows[position]], bounds[position])


@jit_inline
def load_signed_bounds(lower: Floats, upper: Floats, bounds: Floats) -> None:
    negated = bounds[len(lower) :]
    for axis in range(len(lower)):
        bounds[axis], negated[axis] = upper[axis], -lower[axis]


def to_signed_blocks(lower: Floats, upper: Floats, rows: Ints) -> tuple[Floats, Floats]:
    """Return `to_blocks(to_signed_bounds(...))`, computed in one pass, and each block's column minima."""
    blocks = allocate_blocks(count_blocks(len(rows)), 2 * lower.shape[1])
    minima = np.empty(blocks.shape[:2])
    _fill_blocks(to_read_only(lower), to_read_only(upper), to_read_only(rows), blocks, minima)
    return blocks, minima


@jit_without_allocation
def _fill_blocks(lower: Floats, upper: Floats, rows: Ints, blocks: Floats, minima: Floats) -> None:
    for block in range(len(blocks)):
        load_block(lower, upper, rows[block * LANES : (block + 1) * LANES], blocks[block])
        for bound in range(blocks.shape[1]):
            minima[block, bound] = reduce_min(blocks[block, bound])


@jit_inline
def load_block(lower: Floats, upper: Floats, rows: Ints, block: Floats) -> None:
    """Write the signed bounds of up to 64 `rows` into `block`."""
    ndim = lower.shape[1]
    for axis in range(ndim):
        upper_lanes, lower_lanes = block[axis], block[ndim + axis]
        for lane in range(len(rows)):
            row = np.uint64(rows[lane])  # An unsigned index skips the check for negative values.
            upper_lanes[lane], lower_lanes[lane] = upper[row, axis], -lower[row, axis]
        fill(upper_lanes[len(rows) :], np.nan)
        fill(lower_lanes[len(rows) :], np.nan)


@jit_inline
def filter_contained(block: Floats, box: Floats, mask: int) -> int:
    """Return the lanes of `mask` whose row of `block` is elementwise `<= box`."""
    for bound in range(len(box)):
        mask &= mask_less_equal(block[bound], box[bound])
        if not mask:
            break
    return mask


def to_blocks(table: Floats, rows: Ints | None = None) -> Floats:
    """Transpose the `rows` of `table` into shape `(block_count, column_count, 64)`, padded with NaN."""
    rows = np.arange(len(table)) if rows is None else rows
    blocks = allocate_blocks(count_blocks(len(rows)), table.shape[1])
    blocks[-1:] = np.nan
    _transpose(to_read_only(table), to_read_only(rows), blocks)
    return blocks


@jit_without_allocation
def _transpose(table: Floats, rows: Ints, blocks: Floats) -> None:
    for position in range(len(rows)):
        row = rows[position]
        for column in range(table.shape[1]):
            blocks[position >> 6, column, position & 63] = table[row, column]


def join_groups(lower: Floats, upper: Floats, groups: Ints, size: int) -> tuple[Floats, Floats]:
    """Return the lower and upper corners of the hull of each of `size` groups of boxes."""
    hulls = np.full((size, lower.shape[1]), np.inf), np.full((size, lower.shape[1]), -np.inf)
    _accumulate_hulls(to_read_only(lower), to_read_only(upper), to_read_only(groups), *hulls)
    return hulls


@jit_without_allocation
def _accumulate_hulls(lower: Floats, upper: Floats, groups: Ints, low: Floats, high: Floats) -> None:
    for row in range(len(groups)):
        group = groups[row]
        for axis in range(lower.shape[1]):
            low[group, axis] = select_min(low[group, axis], lower[row, axis])
            high[group, axis] = select_max(high[group, axis], upper[row, axis])


# Unlike `min` and `max`, these are one instruction each. Given a NaN, they return `b`.
@jit_inline
def select_min(a: float, b: float) -> float:
    return a if a < b else b


@jit_inline
def select_max(a: float, b: float) -> float:
    return a if a > b else b


@jit_inline
def join(a: Floats, b: Floats, joined: Floats) -> None:
    for bound in range(len(joined)):
        joined[bound] = select_max(a[bound], b[bound])


@jit_inline
def copy(source: Floats, target: Floats) -> None:
    for bound in range(len(target)):
        target[bound] = source[bound]


@jit_inline
def fill(target: Floats, value: float) -> None:
    for bound in range(len(target)):
        target[bound] = value


@jit_inline
def is_inside(a: Floats, b: Floats) -> bool:
    """Return whether no signed bound of `a` exceeds that of `b`."""
    exceeding_count = 0
    for bound in range(len(a)):
        exceeding_count += a[bound] > b[bound]
    return exceeding_count == 0
