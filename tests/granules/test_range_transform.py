import numpy as np
import pytest

from boxlattice.granules.range_transform import compute_unit_weights, scale_to_range, unscale_from_range

LOW, HIGH = np.array([-1.7e308, 2, 1e-300, 5]), np.array([1.7e308, 6, 3e-300, 5])


def test_range_maps_to_the_unit_interval_and_back_without_overflow():
    values, weights = np.array([LOW, HIGH]), compute_unit_weights(LOW, HIGH)
    scaled = scale_to_range(values, LOW, weights)
    np.testing.assert_allclose(scaled, [[0, 0, 0, 0], [1, 1, 1, 0]])
    np.testing.assert_allclose(unscale_from_range(scaled, LOW, weights), values)


def test_unscale_saturates_at_the_largest_float():
    values = unscale_from_range(np.full(4, 3.0), LOW, compute_unit_weights(LOW, HIGH))
    assert values[0] == np.finfo(float).max
    assert values[1] == pytest.approx(14)
