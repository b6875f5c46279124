import numpy as np
import pytest

from boxlattice.granules.weights import are_copy_counts


@pytest.mark.parametrize(
    ("weights", "expected"), [([1, 1], True), ([1, 7], True), ([2, 4], False), ([1, 1.5], False), ([], False)]
)
def test_copy_counts_are_integers_with_minimum_one(weights, expected):
    assert are_copy_counts(np.array(weights, float)) is expected
