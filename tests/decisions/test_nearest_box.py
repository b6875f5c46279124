"""The rules of lowest distance or cost: the winning box, the probabilities, and class weights."""

import numpy as np
import pytest
from sklearn.metrics import brier_score_loss, recall_score, roc_auc_score
from sklearn.tree import DecisionTreeClassifier

from boxlattice import HyperboxArray, HyperboxClassifier, presets
from boxlattice.decisions import CentroidPenalized
from boxlattice.strategies import Join
from tests.data_generators import generate_noisy_data

MODELS = {
    "default": HyperboxClassifier,
    "nphbgrc": presets.nphbgrc,
    "compact": presets.compact,
    "refined": presets.refined,
    "flr": lambda: presets.flr(0.9),
}


@pytest.fixture(params=MODELS)
def model(request):
    return MODELS[request.param]()


def generate_two_gaussians(size, seed, positive_fraction=0.5):
    rng = np.random.default_rng(seed)
    y = (rng.random(size) < positive_fraction).astype(int)
    return rng.normal(size=(size, 4)) + y[:, None], y


@pytest.mark.parametrize("ndim", [2, 8])
def test_the_indexed_search_finds_the_box_of_least_cost(ndim):
    X, y = generate_noisy_data(2500, ndim, classes=3)
    decision, queries = (
        HyperboxClassifier(decision=CentroidPenalized()).fit(X[:2000], y[:2000]).decision_,
        X[2000:] * 1.2,
    )
    granules, weights, hull = decision.granules, decision.weights, decision.granules.boxes.hull()
    points = HyperboxArray.points(queries.clip(hull.lower, hull.upper))
    distances = points.pairwise(granules.boxes, weights=weights)
    costs = distances + decision.rule.centroid_weight * points.pairwise(
        HyperboxArray.points(decision.centroids), weights=weights
    )
    costs += decision.penalty_scale * np.log(granules.support.max() / granules.support)
    ranking = granules.ranking()
    expected = ranking[np.where(distances == 0, 0, costs)[:, ranking].argmin(1)]
    assert decision.find_winners((queries, queries)).tolist() == expected.tolist()


def test_explicit_strategy_predicts_by_the_nearest_box():
    X, y = generate_noisy_data(700, 6)
    model = HyperboxClassifier(Join()).fit(X[:400], y[:400])
    granules = model.granules_[model.granules_.ranking()]
    nearest, _ = HyperboxArray.points(X[400:]).nearest(granules.boxes, weights=1 / np.ptp(X[:400], axis=0))
    assert model.predict(X[400:]).tolist() == granules.labels[nearest].tolist()


@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 0, 1: 1, 2: 5}])
def test_probabilities_agree_with_predictions(model, class_weight):
    X, y = generate_noisy_data(500, 3, classes=3, levels=5)
    X[300::7, 1], X[-1], X[-2] = np.nan, np.nan, 1e300
    model.set_params(class_weight=class_weight).fit(X[:300], y[:300])
    probabilities = model.predict_proba(X)
    assert (probabilities >= 0).all()
    assert probabilities.sum(1) == pytest.approx(1)
    assert probabilities.argmax(1).tolist() == model.predict(X).tolist()


def test_probabilities_rank_and_fit_better_than_a_trees(model):
    train, (X, y) = generate_two_gaussians(600, 0), generate_two_gaussians(2000, 1)
    probabilities, tree_probabilities = (
        estimator.fit(*train).predict_proba(X)[:, 1]
        for estimator in (model, DecisionTreeClassifier(random_state=0))
    )
    assert brier_score_loss(y, probabilities) < 0.85 * brier_score_loss(y, tree_probabilities)
    assert roc_auc_score(y, probabilities) > roc_auc_score(y, tree_probabilities) + 0.05


def test_duplicate_rows_give_weighted_class_frequencies():
    model = HyperboxClassifier().fit([[1.0]] * 5, list("bbbaa"))
    assert model.predict_proba([[1.0]])[0] == pytest.approx([0.4, 0.6])
    assert model.set_params(class_weight={"a": 2}).fit([[1.0]] * 5, list("bbbaa")).predict([[1.0]]) == "a"


def test_balanced_weights_raise_macro_recall(model):
    train, (X, y) = (
        generate_two_gaussians(1000, 0, positive_fraction=0.08),
        generate_two_gaussians(3000, 1, positive_fraction=0.08),
    )
    unweighted_recall = recall_score(y, model.fit(*train).predict(X), average="macro")
    model.set_params(class_weight="balanced")
    assert recall_score(y, model.fit(*train).predict(X), average="macro") > unweighted_recall + 0.02


def test_a_users_distance_may_have_any_scale():
    def create_scaled_distance(factor):
        return lambda queries, granules, weights: factor * queries.pairwise(granules.boxes, weights=weights)

    X, y = generate_noisy_data(300, 3)
    small, large = (
        HyperboxClassifier(Join(), distance=create_scaled_distance(k)).fit(X[:200], y[:200])
        for k in (1e-3, 1e3)
    )
    assert small.predict_proba(X) == pytest.approx(large.predict_proba(X))


def test_unscaled_distances_near_the_float_limits():
    X = np.array([[-1.7, 1.7], [-1.6, -1.7], [1.6, 1.7], [1.7, -1.7]]) * 1e308
    model = HyperboxClassifier(scale=None).fit(X, [0, 0, 1, 1])
    assert model.predict_proba([[-1.5e308, 0], [1.5e308, 0]]).argmax(1).tolist() == [0, 1]
