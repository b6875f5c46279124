"""Outliers and codes such as -9999 do not change the predictions for other rows."""

import numpy as np
import pytest
from hypothesis import given
from sklearn.base import clone

from boxlattice import HyperboxClassifier, load, presets, save
from boxlattice.scaling import clip_outliers, outliers
from boxlattice.strategies import Granules
from tests.data_generators import any_samples

X, QUERIES = np.random.default_rng(0).normal(size=(2, 600, 4))
y, QUERY_LABELS = (rows[:, 0] + rows[:, 1] > 0 for rows in (X, QUERIES))
MODELS = [HyperboxClassifier(), presets.compact(), presets.refined()]


def insert_outliers(value, index):
    table = X.copy()
    table[index] = value
    return table


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("value", [-9999, 1e12, -3.4e38, 1e308])
@pytest.mark.parametrize("index", [np.s_[0, 0], np.s_[0], np.s_[::30, 1]])
def test_outliers_do_not_degrade_predictions_probabilities_or_explanations(model, value, index):
    model = clone(model).fit(insert_outliers(value, index), y)
    assert model.score(QUERIES, QUERY_LABELS) > 0.92
    assert np.mean((model.predict_proba(QUERIES)[:, 1] - QUERY_LABELS) ** 2) < 0.06
    explanation = model.explain(QUERIES[0])
    assert model.predict([explanation.counterfactual])[0] != explanation.label
    assert 0 <= explanation.radius <= explanation.counterfactual_distance


def test_counterfactual_keeps_a_change_that_is_tiny_relative_to_the_range():
    model = HyperboxClassifier().fit([[-1e308], [0], [1e-20], [3e-20], [4e-20]], list("aaabb"))
    assert model.predict([model.explain([1e-20]).counterfactual]).tolist() == ["b"]


def test_compact_rules_save_their_axis_weights_and_are_not_prototypes(tmp_path):
    model = presets.compact().fit(insert_outliers(-9999, np.s_[0, 0]), y)
    save(model, tmp_path / "rules.json")
    assert np.array_equal(load(tmp_path / "rules.json").predict_proba(QUERIES), model.predict_proba(QUERIES))
    assert "prototype" not in str(model.rules())


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ([0, 1, 1, -99, -99, -99, -99], [0, 1, 1, 0, 0, 0, 0]),
        ([1, 2, 3, 4, 5, 999], [1, 2, 3, 4, 5, 5]),
        ([0, 0, 0, 0, 1e9], [0, 0, 0, 0, 1e9]),
        ([7], [7]),
    ],
)
def test_clip_outliers_replaces_outliers_with_the_nearest_inlier(column, expected):
    samples = Granules.atoms(np.c_[column], np.zeros(len(column), int))
    assert clip_outliers(samples).boxes.lower.ravel().tolist() == expected


@given(any_samples)
def test_clip_outliers_stays_within_the_hull_and_ignores_row_order(samples):
    assert clip_outliers(samples).boxes.hull() <= samples.boxes.hull()
    assert clip_outliers(samples[::-1]) == clip_outliers(samples)[::-1]


def test_compact_fit_searches_for_outliers_once(monkeypatch):
    calls, compute_inlier_range = [], outliers._compute_inlier_range
    monkeypatch.setattr(
        outliers, "_compute_inlier_range", lambda boxes: calls.append(1) or compute_inlier_range(boxes)
    )
    presets.compact().fit(insert_outliers(-9999, np.s_[0, 0]), y)
    assert len(calls) == 1


def test_cached_inlier_range_is_released_with_the_samples():
    samples = Granules.atoms(X, y)
    key = id(samples.boxes)
    clip_outliers(samples)
    assert key in outliers._INLIER_RANGE_CACHE
    del samples
    assert key not in outliers._INLIER_RANGE_CACHE
