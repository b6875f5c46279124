import numpy as np
import pytest
from hypothesis import given, settings
from sklearn.datasets import load_wine, make_classification

from boxlattice import HyperboxClassifier, presets
from boxlattice.strategies import DEFAULT_STRATEGY, Granules, Join, Refine
from tests.data_generators import any_samples, generate_noisy_data


def generate_correlated_data(row_count=1400):
    return make_classification(row_count, 24, n_informative=8, n_redundant=10, n_classes=3, random_state=0)


def score_holdout(model, X, y):
    return model.fit(X[::2], y[::2]).score(X[1::2], y[1::2])


def test_refined_beats_the_default_on_correlated_features_with_no_more_boxes():
    refined, default = presets.refined(), HyperboxClassifier()
    assert (
        score_holdout(refined, *generate_correlated_data())
        > score_holdout(default, *generate_correlated_data()) + 0.02
    )
    assert len(refined.granules_) <= len(default.granules_)


def test_selection_preserves_axis_parallel_boundaries():
    X = np.random.default_rng(0).lognormal(size=(3000, 4))
    y = (X[:, 0] > 0.5) * (1 + (X[:, 1] > 0.7) * (1 + (X[:, 1] > 1)))
    unselected = HyperboxClassifier(Join().then(Refine(trial=None)))
    assert score_holdout(presets.refined(), X, y) >= 0.995 > score_holdout(unselected, X, y)


def test_bounds_open_where_few_axes_matter_and_labels_are_noisy():
    rng = np.random.default_rng(0)
    X = rng.lognormal(size=(2000, 12))
    y = ((X[:, 0] > 1) & (X[:, 1] > 0.7) | (X[:, 2] > 3)) ^ (rng.random(len(X)) < 0.05)
    assert score_holdout(presets.refined(), X, y) > score_holdout(HyperboxClassifier(), X, y) + 0.02


def test_few_boxes_are_kept_where_the_classes_overlap():
    refined, default = presets.refined(), HyperboxClassifier(DEFAULT_STRATEGY)
    assert (
        score_holdout(refined, *generate_noisy_data(3000, 5))
        > score_holdout(default, *generate_noisy_data(3000, 5)) + 0.01
    )
    assert len(refined.granules_) < len(default.granules_) / 2


def test_repeated_rows_are_memorized():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 10, (3000, 2))
    y = rng.integers(0, 2, (10, 10))[X[:, 0], X[:, 1]]
    assert score_holdout(presets.refined(), X, y) > 0.99


def test_collapsed_training_is_reverted():
    values = np.random.default_rng(0).integers(0, 100, 2000)
    X, y = np.eye(100)[values], values % 2
    assert score_holdout(HyperboxClassifier(Join().then(Refine(trial=None))), X, y) > 0.99


def test_irrelevant_axis_gets_little_weight():
    X = np.random.default_rng(0).random((600, 3))
    weights = Join().then(Refine(trial=None)).run(Granules.atoms(X, X[:, 0] > X[:, 1])).axis_weights
    assert weights[2] < 0.5 * weights[:2].min()


def test_row_order_does_not_matter_and_integer_weights_equal_copies():
    (X, y), rng = generate_correlated_data(900), np.random.default_rng(0)
    weights = rng.integers(0, 4, len(y))
    rows = rng.permutation(np.repeat(np.arange(len(y)), weights))
    weighted, copied = presets.refined().fit(X, y, weights), presets.refined().fit(X[rows], y[rows])
    assert weighted.granules_ == copied.granules_
    assert weighted.granules_.axis_weights.tolist() == copied.granules_.axis_weights.tolist()


@pytest.mark.parametrize("factor", [2.0**-1020, 2.0**1010])
def test_extreme_units_change_nothing(factor):
    X, y = load_wine(return_X_y=True)
    plain, scaled = presets.refined().fit(X[::2], y[::2]), presets.refined().fit(X[::2] * factor, y[::2])
    assert np.mean(plain.predict(X) == scaled.predict(X * factor)) > 0.98


def test_outliers_do_not_suppress_their_features():
    X, y = load_wine(return_X_y=True)
    X[::60] *= 1e12
    assert score_holdout(presets.refined(), X, y) > 0.9


@settings(max_examples=40)
@given(any_samples)
def test_any_samples_give_no_more_granules_and_lose_no_class(samples):
    granules = Join().run(samples)
    for refine in Refine(passes=1), Refine(passes=1, trial=None):
        refined = refine(granules, samples)
        assert len(refined) <= len(granules) and set(refined.labels) == set(granules.labels)
        assert (refined.boxes.lower <= refined.boxes.upper).all()
        assert refined.support.sum() == samples.support.sum()


def test_samples_of_a_class_without_granules_are_ignored():
    X, y = generate_noisy_data(200, 3, classes=3)
    granules = Join().run(Granules.atoms(X[y > 0], y[y > 0]))
    assert set(Refine(trial=None)(granules, Granules.atoms(X, y)).labels) == {1, 2}


@pytest.mark.parametrize("parameters", [{"size": -1}, {"passes": np.inf}, {"trial": "join"}])
def test_invalid_parameter_is_named_in_the_error(parameters):
    with pytest.raises((ValueError, TypeError), match=next(iter(parameters))):
        Refine(**parameters)
