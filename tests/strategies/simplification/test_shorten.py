import numpy as np
import pytest
from hypothesis import given, settings
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from boxlattice import HyperboxClassifier, presets
from boxlattice.strategies import DEFAULT_STRATEGY, Granules, Join, Shorten
from boxlattice.strategies.simplification import shorten
from tests.data_generators import any_samples, generate_noisy_data


def count_conditions(granules):
    return np.isfinite(granules.boxes.lower).sum() + np.isfinite(granules.boxes.upper).sum()


def generate_box_concept(sample_count, seed):
    X = np.random.default_rng(seed).random((sample_count, 6))
    return X, ((X[:, 1] > 0.4) & (X[:, 4] < 0.7)).astype(int)


def flip_labels(y):
    rng, count = np.random.default_rng(0), y.max() + 1
    return np.where(rng.random(len(y)) < 0.1, (y + rng.integers(1, count, len(y))) % count, y)


def make_pruned_tree():
    return GridSearchCV(
        DecisionTreeClassifier(random_state=0), {"ccp_alpha": np.geomspace(1e-3, 0.05, 6)}, cv=3
    )


@settings(max_examples=60)
@given(any_samples)
def test_every_class_keeps_a_rule_and_none_is_added(samples):
    granules = Join().run(samples)
    rules = Shorten()(granules, samples)
    assert len(rules) <= len(granules)
    assert set(rules.labels) == set(granules.labels)
    assert rules.support.sum() <= samples.support.sum()


def test_a_true_rule_is_recovered():
    model = presets.compact().fit(*generate_box_concept(1000, 0))
    assert (len(model.granules_), count_conditions(model.granules_)) == (3, 4)
    assert model.score(*generate_box_concept(2000, 1)) > 0.99


@pytest.mark.parametrize("seed", range(4))
def test_narrow_class_in_a_heavy_tailed_feature_is_kept(seed):
    X = np.random.default_rng(seed).pareto(0.7, (2000, 4))
    y = (X[:, 0] > 50) | (X[:, 1] < 0.3)
    assert presets.compact().fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.97


def test_classes_of_outliers_stay_separated():
    y = np.repeat([0, 1, 2], [160, 20, 20])
    X = np.random.default_rng(0).normal(size=(200, 1)) + 1e6 * y[:, None]
    assert presets.compact().fit(X, y).score(X, y) == 1


def test_support_counts_correctly_classified_samples(monkeypatch):
    monkeypatch.setattr(shorten, "MAX_SAMPLE_COUNT", 200)
    X, y = generate_noisy_data(600, 3)
    model, reversed_model = presets.compact().fit(X, y), presets.compact().fit(X[::-1], y[::-1])
    assert model.granules_.support.sum() == pytest.approx(600 * model.score(X, y), abs=6)
    assert reversed_model.granules_ == model.granules_


def test_coarse_samples_keep_rare_classes_and_heavy_samples():
    y, weights = np.repeat([0, 1], [19_950, 50]), np.where(np.arange(20_000) == 0, 100, 1)
    coarse = shorten._draw_coarse_samples(Granules.atoms(np.arange(20_000)[:, None], y, weights))
    assert len(coarse) == pytest.approx(shorten.COARSE_SAMPLE_COUNT, rel=0.1)
    assert coarse.support.sum() == pytest.approx(weights.sum(), rel=0.1)
    assert coarse.support[coarse.codes == 1].tolist() == [1] * 50
    assert coarse.support[coarse.boxes.lower[:, 0] == 0].tolist() == [100]


def test_coarse_sweeps_ignore_row_order_and_weight_scale(monkeypatch):
    monkeypatch.setattr(shorten, "COARSE_SAMPLE_COUNT", 100)
    X, y = generate_box_concept(2000, 0)
    model = presets.compact().fit(X, y)
    assert model.score(X, y) > 0.99
    reversed_model = presets.compact().fit(X[::-1], y[::-1], sample_weight=np.full(2000, 0.01))
    assert reversed_model.granules_.boxes.lower.tolist() == model.granules_.boxes.lower.tolist()


def generate_spirals(angles):
    arm = (20 - angles) * np.exp(1j * angles)
    points = np.concatenate((arm, -arm))
    return np.column_stack((points.real, points.imag)), np.repeat([0, 1], len(angles))


def test_underfit_factor_keeps_the_small_boxes_of_spirals():
    angles = np.linspace(0, 18, 200)
    scores = [
        HyperboxClassifier(DEFAULT_STRATEGY.then(Shorten(underfit_factor=factor)))
        .fit(*generate_spirals(angles[::2]))
        .score(*generate_spirals(angles[1::2]))
        for factor in (1, 0.1)
    ]
    assert scores[1] > max(0.8, scores[0] + 0.1)


@pytest.mark.parametrize("signal", [0, 0.5, 3])
def test_underfit_factor_does_not_fit_noise(signal):
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 300)
    samples = Granules.atoms(rng.normal(size=(300, 2)) + signal * y[:, None], y)
    assert Join().then(Shorten(underfit_factor=0.1)).run(samples) == Join().then(Shorten()).run(samples)


def test_a_wide_table_is_classified_about_as_well_as_by_a_tree():
    scores = []
    for rng in map(np.random.default_rng, range(4)):
        X, y = rng.normal(size=(400, 1000)), np.arange(400) % 2
        X[:, [300, 500, 700]] += 2 * y[:, None]
        models = presets.compact(), DecisionTreeClassifier(random_state=0)
        scores.append([model.fit(X[:80], y[:80]).score(X[80:], y[80:]) for model in models])
    compact_score, tree_score = np.mean(scores, 0)
    assert compact_score > tree_score - 0.02


def test_higher_price_gives_fewer_conditions():
    samples = Granules.atoms(*generate_noisy_data(400, 4))
    counts = [count_conditions(Join().then(Shorten(price)).run(samples)) for price in (0.2, 1, 5)]
    assert counts[0] > counts[1] > counts[2]


def test_label_noise_lowers_accuracy_no_more_than_for_a_pruned_tree():
    losses, rules = np.zeros(2), np.zeros(2)
    for X, y in load_wine(return_X_y=True), load_breast_cancer(return_X_y=True), generate_box_concept(800, 0):
        for train, test in StratifiedKFold(4, shuffle=True, random_state=0).split(X, y):
            for is_noisy, labels in enumerate((y[train], flip_labels(y[train]))):
                models = presets.compact().fit(X[train], labels), make_pruned_tree().fit(X[train], labels)
                losses += (-1) ** is_noisy * np.array([model.score(X[test], y[test]) for model in models])
                rules[is_noisy] += len(models[0].granules_)
    assert losses[0] <= losses[1]
    assert rules[1] < 2 * rules[0]


@parametrize_with_checks([presets.compact()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)
