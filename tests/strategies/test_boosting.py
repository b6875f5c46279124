"""`Boost`, and `AdditiveVote` on its boxes."""

import numpy as np
import pytest
from hypothesis import given, settings
from scipy.special import softmax

from boxlattice import HyperboxClassifier, load, presets, save
from boxlattice.decisions import AdditiveVote
from boxlattice.strategies import Boost, Granules
from tests.data_generators import any_samples, generate_noisy_data
from tests.explain.test_explainer import check_numeric_explanation


def create_model(**parameters):
    return HyperboxClassifier(Boost(), decision=AdditiveVote(), **parameters)


def test_the_first_box_is_the_best_bound_with_a_damped_newton_step():
    X, y = np.repeat([[0.0], [1.0]], 100, 0), np.repeat([0, 1], 100)
    granules = Boost(max_rounds=1).run(Granules.atoms(X, y))
    assert (granules.labels[0], granules.boxes.lower[0, 0]) == (0, -np.inf)
    assert granules.boxes.upper[0, 0] == pytest.approx(0.5, abs=1e-3)
    residual, curvature = 100 * 0.5, 100 * 0.25
    score = 0.5 * (residual - 1.2 * curvature**0.5) / (curvature + 3)
    assert granules.support.tolist() == pytest.approx([score, 0.01, 0.01])


@pytest.mark.parametrize("class_weights", [[1, 1, 1], [1, 50, 2]])
def test_probabilities_are_the_softmax_of_the_total_supports(class_weights, tmp_path):
    X, y = generate_noisy_data(600, 3, classes=3)
    model = create_model(class_weight=dict(enumerate(class_weights))).fit(X[:400], y[:400])
    granules = model.granules_
    is_inside = ((granules.boxes.lower <= X[:, None]) & (X[:, None] <= granules.boxes.upper)).all(2)
    totals = is_inside * granules.support @ np.eye(3)[granules.codes] + np.log(class_weights)
    assert granules == create_model().fit(X[:400], y[:400]).granules_
    assert model.predict_proba(X) == pytest.approx(softmax(totals, 1))
    assert model.predict(X).tolist() == totals.argmax(1).tolist()
    save(model, tmp_path / "model.json")
    assert np.array_equal(load(tmp_path / "model.json").predict_proba(X), model.predict_proba(X))


@pytest.mark.parametrize("class_weight", [None, {0: 3}])
def test_explanations_are_true(class_weight):
    (X, y), rng = generate_noisy_data(308, 3, classes=3), np.random.default_rng(0)
    model = create_model(class_weight=class_weight).fit(X[:300], y[:300])
    assert all(check_numeric_explanation(model, X[:300], x, rng).radius > 0 for x in X[300:])
    assert "highest total wins" in model.rules().note


def test_refined_selects_boosted_boxes_for_a_sum_of_steps():
    X = np.random.default_rng(0).lognormal(size=(2000, 7))
    y = (X > 1).sum(1) > 3
    model = presets.refined().fit(X[:1000], y[:1000])
    assert not model.granules_.are_prototypes and model.score(X[1000:], y[1000:]) > 0.93


@settings(max_examples=30)
@given(any_samples)
def test_every_class_keeps_a_box_with_at_most_max_conditions_bounds(samples):
    granules = Boost(max_conditions=2).run(samples)
    assert set(granules.labels) == set(samples.labels) and (granules.support > 0).all()
    assert np.isfinite([granules.boxes.lower, granules.boxes.upper]).sum((0, 2)).max() <= 2


@pytest.mark.parametrize("parameters", [{"max_rounds": 0}, {"learning_rate": 2}, {"sample_unit": 0}])
def test_invalid_parameter_is_named_in_the_error(parameters):
    with pytest.raises(ValueError, match=next(iter(parameters))):
        Boost(**parameters)
