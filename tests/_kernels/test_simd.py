"""Each intrinsic equals its numpy definition."""

import numba
import numpy as np
import pytest

from boxlattice._kernels import simd

SPECIAL_VALUES = [-np.inf, -1.5, -0.0, 0.0, 5e-324, 1.5, np.inf, np.nan]


def unpack_mask(mask):
    return [bool(mask >> lane & 1) for lane in range(simd.LANES)]


@numba.njit
def compare(vector, value):
    return simd.mask_less(vector, value), simd.mask_less_equal(vector, value), simd.mask_equal(vector, value)


@numba.njit
def reduce_minima(vector, nonnegative):
    return simd.reduce_min(vector), simd.reduce_min_nonnegative(nonnegative)


@numba.njit
def intersect(masks, others):
    return simd.mask_nonzero(masks), simd.intersect_masks(masks, others)


@numba.njit
def inspect_bits(mask):
    return simd.count_bits(mask), simd.find_first_bit(mask)


@pytest.mark.parametrize("value", SPECIAL_VALUES)
def test_comparisons_match_numpy_on_an_unaligned_vector(value):
    vector = simd.allocate_blocks(2).ravel()[1:65]
    vector[:] = np.random.default_rng(0).choice(SPECIAL_VALUES, simd.LANES)
    expected = [(vector < value).tolist(), (vector <= value).tolist(), (vector == value).tolist()]
    assert [unpack_mask(mask) for mask in compare(vector, value)] == expected


def test_minima_read_every_lane_and_ignore_nan():
    vector = np.r_[-0.25, 3.0, -2.0, np.inf, np.full(60, np.nan)]
    for shift in range(simd.LANES):
        rolled = np.roll(vector, shift)
        assert reduce_minima(rolled, np.abs(rolled)) == (-2.0, 0.25)
    assert np.isnan(reduce_minima(np.full(64, np.nan), np.full(64, np.nan))).all()


def test_intersect_masks_updates_only_its_first_64_values():
    masks, others = np.random.default_rng(0).integers(-2, 4, (2, simd.LANES + 1))
    expected, was_nonzero = np.r_[(masks & others)[:-1], masks[-1]], masks[:-1] != 0
    before, after = intersect(masks, others)
    assert np.array_equal(masks, expected)
    assert unpack_mask(before) == was_nonzero.tolist()
    assert unpack_mask(after) == (expected[:-1] != 0).tolist()


@pytest.mark.parametrize(
    ("mask", "expected"), [(1, (1, 0)), (0b101000, (2, 3)), (-1, (64, 0)), (-(2**63), (1, 63))]
)
def test_bit_count_and_first_bit(mask, expected):
    assert inspect_bits(mask) == expected


@pytest.mark.parametrize(("size", "block_count"), [(0, 0), (1, 1), (64, 1), (65, 2)])
def test_pack_masks_pads_with_zeros(size, block_count):
    flags = np.arange(size) % 3 != 1
    assert simd.count_blocks(size) == block_count
    bits = [bit for mask in simd.pack_masks(flags, 3).tolist() for bit in unpack_mask(mask)]
    assert bits == flags.tolist() + [False] * (3 * simd.LANES - size)


def test_allocated_blocks_are_aligned_to_cache_lines():
    for count in range(1, 20):
        blocks = simd.allocate_blocks(count, 3)
        assert blocks.shape == (count, 3, simd.LANES) and blocks.ctypes.data % 64 == 0
