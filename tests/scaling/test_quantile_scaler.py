import numpy as np
import pytest
from scipy.stats import rankdata

from boxlattice.scaling import QuantileScaler

RNG = np.random.default_rng(0)
COLUMNS = {
    "heavy_tail": RNG.pareto(0.5, 500),
    "ties": RNG.integers(0, 3, 500).astype(float),
    "overflowing_range": np.array([-1.7e308, -1.6e308, 1.7e308]),
    "tiny_range": RNG.random(500) * 1e-305,
}


def transform_column(training_values, values):
    training, queries = training_values[:, None], values[:, None]
    return QuantileScaler.fit(training, training).transform(queries, queries).ravel()


@pytest.mark.parametrize("column", COLUMNS.values(), ids=COLUMNS)
def test_transform_is_monotonic_and_constant_outside_the_range(column):
    values = np.unique(column)
    queries = np.sort(np.concatenate((values, values[1:] / 2 + values[:-1] / 2, [-np.inf, np.inf])))
    result = transform_column(column, queries)
    assert (np.diff(result) >= 0).all()
    assert result[0] == result[1] < result[-2] == result[-1]


def test_knots_map_to_the_standardized_mean_of_rank_and_range_fraction():
    column = np.repeat([0.0, 1, 3, 100], [20, 10, 15, 5])
    expected = rankdata(column) / len(column) + column / 100
    assert transform_column(column, column) == pytest.approx(
        (expected - expected.mean()) / expected.std(), abs=1e-5
    )


def test_interval_features_add_a_width_and_missing_values_stay_nan():
    lower, upper = np.array([[0.0, 0], [1, 1], [2, 2]]), np.array([[0.0, 0], [1, 3], [2, 2]])
    scaler, missing = QuantileScaler.fit(lower, upper), np.array([[np.nan, 1]])
    assert (scaler.transform(lower, upper)[:, 2] > 0).tolist() == [False, True, False]
    assert np.isnan(scaler.transform(missing, missing)).tolist() == [[True, False, False]]
