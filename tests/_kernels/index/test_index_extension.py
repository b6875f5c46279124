"""An extended index answers queries like one that is built from all rows."""

import numpy as np
import pytest

from boxlattice import HyperboxArray
from boxlattice.granules import (
    Granules,
    find_containing_boxes,
    find_pure,
    get_sample_index,
    reuse_sample_index,
)


@pytest.mark.parametrize(("ndim", "width"), [(2, 0.01), (5, 0.16)])
def test_extended_index_equals_a_rebuilt_one(ndim, width):
    rng = np.random.default_rng(0)
    X = rng.random((21_000, ndim))
    X[:8192] = X[:8192].round(1)  # The first superblocks have fewer bin edges than the later ones.
    samples, corners = Granules.atoms(X, rng.integers(0, 2, len(X))), rng.random((500, ndim))
    granules = Granules(HyperboxArray(corners, corners + width), rng.integers(0, 2, 500))
    index = get_sample_index(samples[:100])
    for size in (4096, 4096, 4097, 8192, 9000, 12_500, 13_000, 16_384, 21_000):
        extended, rebuilt = samples[:size], samples[:size]
        reuse_sample_index(extended, index)
        index = get_sample_index(extended)
        for query in (find_pure, lambda boxes, rows: find_containing_boxes(rows, boxes)):
            assert np.array_equal(query(granules, extended), query(granules, rebuilt))
    assert not np.array_equal(index.rows, get_sample_index(rebuilt).rows)


def test_index_of_other_rows_is_not_reused():
    X = np.random.default_rng(0).random((5000, 2))
    samples = Granules.atoms(X, np.zeros(5000))
    reuse_sample_index(samples, get_sample_index(Granules.atoms(X[:4500] + 2, np.zeros(4500))))
    assert (find_containing_boxes(samples, samples.joined(samples.codes)) == 0).all()
