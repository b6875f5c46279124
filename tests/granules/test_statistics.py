import numpy as np
import pytest

from boxlattice.granules.statistics import compute_group_means


@pytest.mark.parametrize("row_count", [50, 5000])
def test_group_means_equal_weighted_averages(row_count):
    rng = np.random.default_rng(0)
    points, weights = rng.normal(size=(row_count, 3)), rng.random(row_count)
    groups = rng.choice([0, 2], row_count)
    means, totals = compute_group_means(points, weights, groups, 4)
    for group in (0, 2):
        is_member = groups == group
        np.testing.assert_allclose(means[group], np.average(points[is_member], 0, weights[is_member]))
        assert totals[group] == pytest.approx(weights[is_member].sum())
    assert not means[[1, 3]].any() and not totals[[1, 3]].any()
