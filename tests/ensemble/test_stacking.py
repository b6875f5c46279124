import numpy as np
import pytest

from boxlattice.ensemble.stacking import average_by_type, calibrate_votes, fit_stacking


def draw_probabilities(*shape):
    return np.moveaxis(np.random.default_rng(0).dirichlet([1, 1], shape), -1, 1)


def draw_codes(probabilities):
    return (np.random.default_rng(1).random(len(probabilities)) < probabilities[:, 1]).astype(int)


def test_weights_recover_a_known_mixture():
    probabilities = draw_probabilities(20_000, 3)
    result = fit_stacking(probabilities, draw_codes(probabilities @ [0.7, 0.3, 0]), np.ones(20_000))
    assert result.type_weights == pytest.approx([0.7, 0.3, 0], abs=0.03)
    assert result.inverse_temperature == pytest.approx(1, abs=0.1)


def test_inverse_temperature_corrects_underconfident_votes():
    probabilities = draw_probabilities(20_000, 1)
    codes = draw_codes(calibrate_votes(probabilities[..., 0], 2))
    result = fit_stacking(probabilities, codes, np.ones(20_000))
    assert result.inverse_temperature == pytest.approx(2, abs=0.1)
    assert result.validation_error == pytest.approx(np.mean(probabilities[..., 0].argmax(1) != codes))


def test_many_equally_good_types_keep_some_weight():
    probabilities = np.repeat(draw_probabilities(100, 1), 50, axis=2)
    result = fit_stacking(probabilities, draw_codes(probabilities[..., 0]), np.ones(100))
    assert result.type_weights == pytest.approx(np.full(50, 1 / 50))


def test_only_rows_predicted_by_every_type_are_averaged():
    probabilities = [np.array([[1.0, 0], [1, 0]]), np.array([[0.0, 1]]), np.array([[0.0, 1]])]
    validation_rows = [np.array([4, 7]), np.array([7]), np.array([7])]
    rows, means = average_by_type(probabilities, np.array([0, 1, 0]), validation_rows)
    assert rows.tolist() == [7] and means.tolist() == [[[0.5, 0], [0.5, 1]]]
