"""Sample weights, class weights, and the probabilities that follow from them."""

import pickle

import numpy as np
import pytest
from sklearn.metrics import log_loss, recall_score

from boxlattice import HyperboxArray, HyperboxClassifier, HyperboxForest, load, presets, save
from boxlattice.granules.weights import compute_sample_unit
from boxlattice.strategies import Granules

CLASSIFIERS = {
    "default": HyperboxClassifier,
    "compact": presets.compact,
    "refined": presets.refined,
    "nphbgrc": presets.nphbgrc,
    "ihbgrc": presets.ihbgrc,
    "hbgrc": lambda: presets.hbgrc(0.4),
    "flr": lambda: presets.flr(0.8),
    "dmnn": presets.dmnn,
}
MODELS = CLASSIFIERS | {"forest": lambda: HyperboxForest(5, random_state=0)}


def generate_overlapping_classes(row_count, seed=0, positive_fraction=0.5):
    rng = np.random.default_rng(seed)
    y = (rng.random(row_count) < positive_fraction).astype(int)
    return rng.normal(size=(row_count, 3)) + np.outer(y, [1.2, 0.8, 0]), y


@pytest.mark.parametrize(
    ("weights", "expected"),
    [
        ([1, 1, 5], 1),
        ([1000] * 3, 1000),
        ([2, 2, 4], 3),
        ([1e-9, 1, 1], 1),
        ([1e300] * 3, 1e300),
        ([0, 1, 2], 1),
    ],
)
def test_sample_unit_is_one_for_counts_and_follows_kish_otherwise(weights, expected):
    samples = Granules.atoms([[0], [1], [2]], [0, 0, 1], weights)
    assert compute_sample_unit(samples) == pytest.approx(expected)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("factor", [1000, 1 / 300])
def test_equal_weights_give_the_unweighted_model(name, factor):
    X, y = generate_overlapping_classes(400)
    X[200:220], y[200:220] = X[0], y[0]
    unweighted = MODELS[name]().fit(X[:300], y[:300])
    weighted = MODELS[name]().fit(X[:300], y[:300], np.full(300, factor))
    np.testing.assert_allclose(weighted.predict_proba(X), unweighted.predict_proba(X), atol=1e-6)
    if name != "forest":
        np.testing.assert_allclose(weighted.granules_.support, factor * unweighted.granules_.support)


@pytest.mark.parametrize("name", ["default", "compact", "refined", "nphbgrc"])
def test_survey_weights_are_relative_and_stay_calibrated(name):
    X, y = generate_overlapping_classes(2500)
    weights = np.random.default_rng(1).lognormal(7, 0.6, 500)
    unweighted, weighted, rescaled = (
        MODELS[name]().fit(X[:500], y[:500], w).predict_proba(X[500:]) for w in (None, weights, weights / 7e5)
    )
    np.testing.assert_allclose(weighted, rescaled, atol=1e-5)
    assert log_loss(y[500:], weighted) < 1.15 * log_loss(y[500:], unweighted)


def test_one_tiny_weight_does_not_inflate_the_others():
    X, y = generate_overlapping_classes(400)
    weighted = presets.compact().fit(X, y, np.append(np.ones(399), 1e-9))
    assert abs(len(weighted.granules_) - len(presets.compact().fit(X[:-1], y[:-1]).granules_)) <= 2


def test_a_stream_normalizes_weights_over_all_rows():
    X, y = generate_overlapping_classes(300)
    weights = np.repeat([20.0, 50.0], 150)
    streamed = presets.compact().partial_fit(X[:150], y[:150], sample_weight=weights[:150])
    streamed.partial_fit(X[150:], y[150:], sample_weight=weights[150:])
    np.testing.assert_allclose(
        streamed.predict_proba(X), presets.compact().fit(X, y, weights).predict_proba(X)
    )


@pytest.mark.parametrize("name", MODELS)
def test_probabilities_in_impure_boxes_are_the_class_frequencies(name):
    X, y = np.repeat([[0.0], [1.0]], 100, 0), np.repeat(list("abab"), [70, 30, 30, 70])
    probabilities = MODELS[name]().fit(X, y).predict_proba([[0], [1]])[:, 0]
    np.testing.assert_allclose(probabilities, [0.7, 0.3], atol=0.08)


def test_a_query_near_an_impure_box_is_not_certain():
    X, y = np.repeat([[0.0], [1.0]], 100, 0), np.repeat(list("abab"), [70, 30, 30, 70])
    assert presets.compact().fit(X, y).predict_proba([[0.1]])[0, 0] == pytest.approx(0.7, abs=0.02)


@pytest.mark.parametrize("name", ["default", "forest"])
def test_class_weight_accepts_numerals_as_labels(name):
    X, y = generate_overlapping_classes(200)
    numeric = MODELS[name]().set_params(class_weight={0: 1, 1: 5}).fit(X, y)
    text = MODELS[name]().set_params(class_weight={"0": 1, "1": 5}).fit(X, y.astype(str))
    np.testing.assert_array_equal(text.predict_proba(X + 0.1), numeric.predict_proba(X + 0.1))
    with pytest.raises(ValueError, match=r"labels \[1\], but the classes are \['0', '1'\]"):
        text.set_params(class_weight={1: 5}).fit(X, y.astype(str))


@pytest.mark.parametrize("name", MODELS)
def test_a_weighted_class_may_arrive_in_a_later_batch(name):
    model = MODELS[name]().set_params(class_weight={"fraud": 9}).partial_fit([[0], [1], [2]] * 9, ["ok"] * 27)
    assert model.predict([[9]]).tolist() == ["ok"]
    assert model.partial_fit([[8], [9]] * 2, ["fraud"] * 4).predict([[0], [9]]).tolist() == ["ok", "fraud"]


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_class_weights_raise_recall_and_the_first_containing_box_decides(name):
    X, y = generate_overlapping_classes(1600, positive_fraction=0.12)
    unweighted = MODELS[name]().fit(X[:600], y[:600])
    weighted = MODELS[name]().set_params(class_weight="balanced").fit(X[:600], y[:600])
    assert recall_score(y[600:], weighted.predict(X[600:])) > recall_score(
        y[600:], unweighted.predict(X[600:])
    )
    ranked = weighted.granules_[weighted.decision_.ranking]
    is_inside = HyperboxArray.points(X).pairwise(ranked.boxes) == 0
    rows = is_inside.any(1)
    assert (weighted.predict(X)[rows] == ranked.labels[is_inside.argmax(1)][rows]).all()


@pytest.mark.parametrize(
    ("weights", "expected"), [({"a": 1.1}, "b"), ({"a": 2, "c": 1.5}, "a"), ({"a": 1.2, "c": 1.1}, "b")]
)
def test_equal_rows_go_to_the_weighted_majority(weights, expected):
    assert HyperboxClassifier(class_weight=weights).fit([[1]] * 6, list("aabbbc")).predict([[1]]) == expected


def test_a_class_of_weight_zero_is_never_predicted():
    X, y = generate_overlapping_classes(200)
    model = HyperboxClassifier(class_weight={1: 0}).fit(X[:100], y[:100])
    assert not model.predict(X).any() and not model.partial_fit(X[100:], y[100:]).predict(X).any()


@pytest.mark.parametrize("name", [*MODELS, "unseeded forest"])
def test_saved_and_pickled_models_resume_identically(name, tmp_path):
    X, y = generate_overlapping_classes(600)
    model = MODELS.get(name, lambda: HyperboxForest(5))().set_params(class_weight="balanced")
    model.partial_fit(X[:200], y[:200]).partial_fit(X[200:300], y[200:300])
    save(model, tmp_path / "model.json", samples=True)
    copies = load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))
    expected = model.partial_fit(X[300:380], y[300:380]).predict_proba(X)
    for copy in copies:
        np.testing.assert_array_equal(copy.partial_fit(X[300:380], y[300:380]).predict_proba(X), expected)


@pytest.mark.parametrize("name", ["default", "forest"])
def test_predict_log_proba_is_the_logarithm(name):
    X, y = generate_overlapping_classes(100)
    model = MODELS[name]().fit(X, y)
    np.testing.assert_allclose(np.exp(model.predict_log_proba(X + 0.2)), model.predict_proba(X + 0.2))


@pytest.mark.parametrize("create_random_state", [np.random.RandomState, np.random.default_rng])
@pytest.mark.parametrize(
    "create_model", [presets.nphbgrc, lambda state: HyperboxForest(5, random_state=state)]
)
def test_random_state_may_be_a_numpy_object(create_model, create_random_state, tmp_path):
    X, y = generate_overlapping_classes(100)
    first, same, other = (create_model(create_random_state(seed)).fit(X, y) for seed in (1, 1, 2))
    np.testing.assert_array_equal(first.predict_proba(X + 0.2), same.predict_proba(X + 0.2))
    assert (first.predict_proba(X + 0.2) != other.predict_proba(X + 0.2)).any()
    save(first, tmp_path / "model.json")
    refitted = load(tmp_path / "model.json").fit(X, y)
    np.testing.assert_array_equal(refitted.predict_proba(X + 0.2), first.fit(X, y).predict_proba(X + 0.2))


def test_assigning_to_granules_raises():
    model = HyperboxClassifier().fit([[0], [1]], [0, 1])
    with pytest.raises(AttributeError, match="granules_ is read-only"):
        model.granules_ = model.granules_[:1]


def test_class_weights_multiply_the_default_odds_outside_all_boxes():
    X, y = [[0], [1], [2], [8], [9], [10]], list("aaabbb")
    unweighted, weighted = (
        HyperboxClassifier(class_weight=weights).fit(X, y).predict_proba([[4.5]])[0]
        for weights in (None, {"b": 3})
    )
    assert weighted[1] / weighted[0] == pytest.approx(3 * unweighted[1] / unweighted[0])
