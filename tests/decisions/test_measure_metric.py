import pickle

import numpy as np
import pytest
from sklearn.base import clone

from boxlattice import HyperboxClassifier, HyperboxForest, save
from boxlattice.algebra import HyperboxArray, Measure
from boxlattice.decisions import CentroidPenalized, FirstMatch, NearestBox, NearestBoxVote, Perturbation
from boxlattice.decisions.metrics import create_metric
from boxlattice.granules import Granules
from boxlattice.strategies import Join


def compute_excess(a, b):
    return max(0, b.lower - a.lower) + max(0, a.upper - b.upper)


def compute_squared_excess(a, b):
    return compute_excess(a, b) ** 2


def compute_center_distance(a, b):
    return abs(a.lower + a.upper - b.lower - b.upper) / 2


EXCESS = Measure(compute_excess)
MEASURES = [EXCESS, Measure(compute_squared_excess), Measure(compute_center_distance, "max")]
RULES = [NearestBox(), FirstMatch(), NearestBoxVote(), CentroidPenalized()]
GENERATOR = np.random.default_rng(0)
X, QUERIES = GENERATOR.random((2, 120, 3)) * [1, 10, 100]
Y = (X[:, 0] + X[:, 1] / 10 + GENERATOR.normal(0, 0.15, 120) > 1).astype(int)


@pytest.mark.parametrize("rule", RULES, ids=repr)
def test_a_measure_predicts_like_the_equivalent_callable(rule):
    def compute_matrix(queries, granules, weights):
        below, above = (
            granules.boxes.lower - queries.lower[:, None],
            queries.upper[:, None] - granules.boxes.upper,
        )
        return (np.maximum(below, 0) + np.maximum(above, 0)) @ weights

    actual, expected = (
        HyperboxClassifier(Join(), decision=rule, distance=distance).fit(X, Y)
        for distance in (EXCESS, compute_matrix)
    )
    incomplete = np.where(np.random.default_rng(1).random(X.shape) < 0.2, np.nan, QUERIES)
    for queries in (QUERIES, incomplete, HyperboxArray(QUERIES, QUERIES + 0.1)):
        np.testing.assert_allclose(actual.predict_proba(queries), expected.predict_proba(queries), atol=1e-9)


@pytest.mark.parametrize("class_weight", [None, {0: 1, 1: 3}], ids=["unweighted", "weighted"])
@pytest.mark.parametrize("measure", MEASURES, ids=repr)
@pytest.mark.parametrize("rule", RULES, ids=repr)
def test_no_move_within_the_radius_changes_the_class(rule, measure, class_weight):
    model = HyperboxClassifier(Join(), decision=rule, distance=measure, class_weight=class_weight).fit(X, Y)
    decision, radii = model.decision_, []
    directions = np.vstack((np.eye(3), -np.eye(3), np.random.default_rng(2).normal(size=(100, 3))))
    directions /= np.abs(directions).sum(1, keepdims=True) * decision.weights
    for point, label in zip(QUERIES[:20], model.predict(QUERIES[:20]), strict=True):
        radii.append(
            decision.compute_radius_bound(
                Perturbation(point, point, decision.weights, np.ones(3, bool)), label
            )
        )
        assert (model.predict(point + directions * radii[-1] * (1 - 1e-8)) == label).all()
    assert np.median(radii) > 0.001


def test_pickling_cloning_threads_and_saving(tmp_path):
    model = HyperboxClassifier(Join(), distance=EXCESS).fit(X, Y)
    expected = model.predict(QUERIES)
    for copy in (pickle.loads(pickle.dumps(model)), clone(model).set_params(n_jobs=2).fit(X, Y)):
        np.testing.assert_array_equal(copy.predict(QUERIES), expected)
    with pytest.raises(ValueError, match=r"Measure\(compute_excess.* your own code"):
        save(model, tmp_path / "model.json")


def test_rules_and_explanations_use_the_measure():
    model = HyperboxClassifier(Join(), distance=EXCESS).fit(X, Y)
    assert "compute_excess" in str(model.rules())
    explanation = model.explain([1.5, 12, 50])
    assert explanation.shares.sum() == pytest.approx(explanation.distance)
    assert explanation.distance > 0.5
    assert explanation.radius > 0


def test_forest_members_accept_a_measure():
    forest = HyperboxForest(3, estimator=HyperboxClassifier(Join(), distance=EXCESS), random_state=0)
    assert forest.fit(X, Y).score(X, Y) > 0.8


def test_pruned_search_matches_the_matrix_search():
    points = np.random.default_rng(3).integers(0, 30, (5000, 3)) / 10
    granules = Granules(HyperboxArray(points, points + 0.1), np.zeros(5000, int))
    queries = np.where(np.arange(180).reshape(60, 3) % 7, points[:60] + 0.25, np.nan)
    for measure in MEASURES:
        metric, indices = create_metric(measure, granules, np.array([1, 0.3, 2])), np.arange(5000)[::-1]
        actual = metric.create_search(indices).find_k_nearest((queries, queries), 5)
        np.testing.assert_array_equal(
            actual, metric.create_matrix_search(indices).find_k_nearest((queries, queries), 5)
        )
