"""What every decision rule guarantees, under every distance: valid probabilities, true explanations, saving."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone

from boxlattice import HyperboxArray, HyperboxClassifier, load, save
from boxlattice.decisions import (
    AdditiveVote,
    CentroidPenalized,
    FirstMatch,
    KernelVote,
    NearestBox,
    NearestBoxVote,
)
from boxlattice.strategies import DEFAULT_STRATEGY, Generalize, Join, Prune, Refine, inclusion_distance
from tests.data_generators import generate_noisy_data
from tests.explain.test_explainer import check_numeric_explanation


def format_rule_id(rule):
    return getattr(rule, "__name__", repr(rule))


def score_by_softmax(distances, granules):
    return np.exp(-5 * distances) * granules.support @ np.eye(len(granules.classes))[granules.codes]


def compute_center_distances(queries, granules, weights):
    centers = granules.boxes.lower.clip(-9, 9) / 2 + granules.boxes.upper.clip(-9, 9) / 2
    return np.linalg.norm((queries.center[:, None] - centers) * weights, axis=2)


BUILTIN_RULES = [
    NearestBox(),
    CentroidPenalized(0.7, 2),
    NearestBoxVote(3),
    FirstMatch(),
    KernelVote(),
    AdditiveVote(),
]
RULES = [*BUILTIN_RULES, score_by_softmax]
PARAMETERS = {
    "default": {"strategy": DEFAULT_STRATEGY},
    "raw, weighted": {"strategy": Join(), "scale": None, "distance": "max", "class_weight": {0: 5}},
    "pruned, inclusion": {"strategy": Join().then(Prune(min_support=2)), "distance": inclusion_distance},
    "prototypes": {"strategy": Join().then(Refine(trial=None)), "class_weight": "balanced"},
    "unbounded": {"strategy": Join().then(Generalize())},
    "callable": {"strategy": Join(), "distance": compute_center_distances},
}


@pytest.mark.parametrize("name", PARAMETERS)
@pytest.mark.parametrize("rule", RULES, ids=format_rule_id)
def test_probabilities_agree_with_predictions_on_points_and_intervals(rule, name):
    X, y = generate_noisy_data(200, 3, classes=3)
    model = HyperboxClassifier(decision=rule, **PARAMETERS[name])
    incomplete = np.where(np.random.default_rng(0).random(X.shape) < 0.15, np.nan, X)
    for rows in (incomplete, HyperboxArray(X, X + 0.1)):
        probabilities = model.fit(rows[:100], y[:100]).predict_proba(rows)
        assert (probabilities >= 0).all() and probabilities.sum(1) == pytest.approx(1)
        assert np.array_equal(probabilities.argmax(1), model.predict(rows))
        assert model.score(rows[:100], y[:100]) > 0.5
        assert np.array_equal(pickle.loads(pickle.dumps(model)).predict_proba(rows), probabilities)


@pytest.mark.parametrize("name", PARAMETERS)
@pytest.mark.parametrize("rule", RULES, ids=format_rule_id)
def test_explanations_are_true(rule, name):
    (X, y), rng = generate_noisy_data(42, 2, classes=3), np.random.default_rng(0)
    model = HyperboxClassifier(decision=rule, **PARAMETERS[name]).fit(X[:40], y[:40])
    radii = [
        check_numeric_explanation(model, X[:40], x, rng).radius for x in (X[0], X[40], X[41] * [1, np.nan])
    ]
    assert (max(radii) > 0) == (rule in BUILTIN_RULES and name != "callable")


@pytest.mark.parametrize("name", ["default", "raw, weighted", "pruned, inclusion", "prototypes"])
@pytest.mark.parametrize("rule", BUILTIN_RULES, ids=format_rule_id)
def test_saved_model_keeps_its_rule(rule, name, tmp_path):
    X, y = generate_noisy_data(100, 2, classes=3)
    model = HyperboxClassifier(decision=rule, **PARAMETERS[name]).fit(X[:50], y[:50])
    save(model, tmp_path / "model.json")
    loaded = load(tmp_path / "model.json")
    assert loaded.decision == rule and loaded.granules_ == model.granules_
    assert np.array_equal(loaded.predict_proba(X), model.predict_proba(X))
    assert str(loaded.rules()) == str(model.rules())


@pytest.mark.parametrize("rule", RULES, ids=format_rule_id)
def test_callable_distance_gives_the_result_of_the_indexed_search(rule):
    def compute_pairwise(queries, granules, weights):
        return queries.pairwise(granules.boxes, weights=weights)

    X, y = generate_noisy_data(900, 3, classes=3)
    indexed = HyperboxClassifier(Join(), decision=rule).fit(X[:600], y[:600])
    plain = clone(indexed).set_params(distance=compute_pairwise).fit(X[:600], y[:600])
    queries = X.clip(X[:600].min(0), X[:600].max(0))
    assert len(indexed.granules_) > 64
    assert plain.predict_proba(queries) == pytest.approx(indexed.predict_proba(queries))


@pytest.mark.parametrize("rule", RULES, ids=format_rule_id)
def test_extreme_queries_get_probabilities(rule):
    model = HyperboxClassifier(decision=rule, scale=None).fit([[0, 0], [1, 1], [4, 4]], list("aab"))
    assert model.predict_proba([[1e308, 1e308], [np.nan, np.nan]]).sum(1) == pytest.approx(1)
