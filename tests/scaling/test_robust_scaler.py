import numpy as np
import pytest

from boxlattice import HyperboxArray
from boxlattice.scaling import RobustScaler, clip_outliers
from boxlattice.strategies import Granules

X = np.random.default_rng(0).uniform(-1, 1, (50, 3))


def fit_scaler(X):
    samples = Granules.atoms(X, np.zeros(len(X), int))
    return RobustScaler.fit(samples), samples


@pytest.mark.parametrize("unit", [1e-300, 1, 1.7e308])
@pytest.mark.parametrize("width", [0, 0.5])
def test_inverse_transform_inverts_transform(unit, width):
    scaler, samples = fit_scaler(HyperboxArray(X * unit, (X + width * (X < 0)) * unit))
    restored = scaler.inverse_transform(scaler.transform(samples.boxes))
    assert restored.lower / unit == pytest.approx(samples.boxes.lower / unit, abs=1e-6)
    assert restored.upper / unit == pytest.approx(samples.boxes.upper / unit, abs=1e-6)


def test_round_trip_clips_exactly_the_outliers_and_keeps_a_constant_feature():
    scaler, samples = fit_scaler(np.column_stack((np.append(X[1:, 0], -9999), X[:, 1], np.full(50, 7.0))))
    restored = scaler.inverse_transform(scaler.transform(samples.boxes)).lower
    assert restored == pytest.approx(clip_outliers(samples).boxes.lower, abs=1e-6)
    assert restored[-1, 0] == X[1:, 0].min()


def test_transform_does_not_depend_on_units():
    (scaler, samples), (other_scaler, other) = fit_scaler(X), fit_scaler(X * [1000, 0.01, 3] + 5)
    assert other_scaler.transform(other.boxes).lower == pytest.approx(
        scaler.transform(samples.boxes).lower, abs=1e-6
    )


def test_inverse_transform_weights_gives_proportional_distances():
    (scaler, samples), weights = fit_scaler(np.exp(X) * [1000, 0.01, 3]), np.array([0.2, 0.5, 0.3])
    scaled = scaler.transform(samples.boxes).lower
    distances = np.abs(samples.boxes.lower[1:] - samples.boxes.lower[0]) @ scaler.inverse_transform_weights(
        weights
    )
    ratios = distances / (np.abs(scaled[1:] - scaled[0]) @ weights)
    assert ratios == pytest.approx(ratios[0], rel=1e-4)
