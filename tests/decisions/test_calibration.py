import numpy as np
import pytest

from boxlattice.decisions.calibration import estimate_class_overlap, fit_temperature
from boxlattice.strategies import Granules

SAMPLES = Granules.atoms([[0], [2], [4], [8], [9], [10]], list("aaabbb"))


def test_class_overlap_follows_its_formula_and_scales_with_the_weights():
    granules = SAMPLES.joined([0, 0, 0, 1, 1, 1])
    # The mean diagonal is 3, the range is 10, and there is one box for three samples.
    expected = (3 + 10 / 9) / np.sqrt(3)
    assert estimate_class_overlap(granules, SAMPLES, np.ones(1)) == pytest.approx(expected)
    assert estimate_class_overlap(granules, SAMPLES, np.full(1, 0.1)) == pytest.approx(expected / 10)


def test_class_overlap_is_one_without_any_range():
    samples = Granules.atoms([[1], [1]], list("ab"))
    assert estimate_class_overlap(samples, samples, np.ones(1)) == 1


@pytest.mark.parametrize("temperature", [0.5, 2.0])
def test_fit_temperature_recovers_the_temperature_of_the_labels(temperature):
    points, prototypes = np.linspace(-1, 1, 101), Granules.atoms([[-1], [1]], [0, 1])
    # The difference between the two distances is 4 * x.
    probabilities = 1 / (1 + np.exp(-4 * points / temperature))
    weights = np.concatenate((1 - probabilities, probabilities))
    samples = Granules.atoms(np.tile(points, 2)[:, None], np.repeat([0, 1], len(points)), weights)
    assert fit_temperature(prototypes, samples, np.ones(1)) == pytest.approx(temperature, rel=0.08)
