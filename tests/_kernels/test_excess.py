"""The scalar excess equals the numpy definition."""

import itertools

import numba
import numpy as np
import pytest

from boxlattice._kernels.excess import compute_bound_excess, compute_interval_excess
from boxlattice.algebra.formulas import compute_axis_excess, ignore_overflow

VALUES = [-np.inf, -1.5, 0.0, 2.0, np.inf]


@numba.njit
def compute_excesses(case):
    excess = compute_interval_excess(case[0], case[1], case[2], case[3], case[4])
    return excess, compute_bound_excess(case[1], case[3])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_scalar_excess_matches_numpy_and_keeps_the_dtype(dtype):
    queries = [*VALUES, np.nan]
    cases = np.array(list(itertools.product(queries, queries, VALUES, VALUES, [0, 0.5])), dtype)
    interval_excess, bound_excess = np.array([compute_excesses(case) for case in cases]).T
    assert np.array_equal(interval_excess, ignore_overflow(compute_axis_excess)(*cases.T))
    assert np.array_equal(bound_excess, np.fmax(ignore_overflow(np.subtract)(cases[:, 1], cases[:, 3]), 0))
    assert compute_excesses.nopython_signatures[-1].return_type[0] == numba.from_dtype(np.dtype(dtype))
