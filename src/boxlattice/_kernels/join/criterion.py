"""The compiled form of any conjunction of `Pure(tolerance)` and `MaxGranularity`, for one class."""

from typing import NamedTuple

import numpy as np

from boxlattice._kernels.index.kd_order import compute_kd_order
from boxlattice._kernels.index.range_query import SampleIndex, WitnessSearch, find_witness
from boxlattice._kernels.jit import Floats, Ints, jit_inline, jit_without_allocation
from boxlattice._kernels.join.bottom_up import GranularityLimit, is_within_limit
from boxlattice._kernels.signed_bounds import filter_contained, to_blocks, to_signed_blocks
from boxlattice._kernels.simd import LANES, count_bits, find_first_bit

#: The results of `check_join`. After `HAS_WITNESS`, `search.witness` has the thresholds of that sample.
PASSED, REJECTED, HAS_WITNESS = range(3)


class WeightIndex(NamedTuple):
    """The samples in k-d order, for summing the weights of those that intersect a box."""

    rows: Ints
    blocks: Floats
    block_minima: Floats  # (superblock, bound, 64)
    weights: Floats  # Empty if all are equal, in which case samples are counted.


class Tolerance(NamedTuple):
    """A box passes if other classes have at most `fraction` of the weight that it intersects."""

    samples: WeightIndex
    other_class: Ints  # (block,): masks of the samples of other classes.
    fraction: float
    class_weight: float  # The total of the box's own class, in the unit of `samples.weights`.


class CompiledCriterion(NamedTuple):
    """The three tests. A test that the criterion lacks has no samples, or an infinite limit."""

    samples: SampleIndex
    search: WitnessSearch
    limit: GranularityLimit
    tolerance: Tolerance


def build_weight_index(lower: Floats, upper: Floats, weights: Floats) -> WeightIndex:
    rows = compute_kd_order(lower, LANES)
    blocks, minima = to_signed_blocks(upper, lower, rows)
    is_uniform = (weights == weights[:1]).all() and weights.all()
    return WeightIndex(rows, blocks, to_blocks(minima), np.empty(0) if is_uniform else weights[rows])


@jit_without_allocation
def check_join(criterion: CompiledCriterion, box: Floats, joined: Floats) -> int:
    """Test the signed bounds `joined`, which contain `box`."""
    if not is_within_limit(joined, criterion.limit):
        return REJECTED
    if find_witness(criterion.samples, criterion.search, box, joined) >= 0:
        return HAS_WITNESS
    return PASSED if _is_within_tolerance(criterion.tolerance, joined) else REJECTED


@jit_inline
def _is_within_tolerance(tolerance: Tolerance, box: Floats) -> bool:
    index, own_weight, other_weight = tolerance.samples, 0.0, 0.0
    for superblock in range(len(index.block_minima)):
        blocks = filter_contained(index.block_minima[superblock], box, -1)
        while blocks:
            block = superblock * LANES + find_first_bit(blocks)
            blocks &= blocks - 1
            hits = filter_contained(index.blocks[block], box, -1)
            own_weight += _sum_weights(index, block, hits & ~tolerance.other_class[block])
            other_weight += _sum_weights(index, block, hits & tolerance.other_class[block])
            if other_weight > tolerance.fraction * (other_weight + tolerance.class_weight):
                return False
    return other_weight <= tolerance.fraction * (other_weight + own_weight)


@jit_inline
def _sum_weights(index: WeightIndex, block: int, mask: int) -> float:
    if not len(index.weights):
        return float(count_bits(mask))
    total = 0.0
    while mask:
        total += index.weights[block * LANES + find_first_bit(mask)]
        mask &= mask - 1
    return total
