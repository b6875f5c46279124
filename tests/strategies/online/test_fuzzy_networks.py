import sqlite3

import numpy as np
import pandas as pd
import pytest

import boxlattice
from boxlattice import HyperboxClassifier, presets
from boxlattice.decisions import MaxChoice

PRESETS = [lambda: presets.make_gfmm(0.3, gamma=2), presets.make_fuzzy_artmap]


def generate_points(row_count=150, seed=0):
    X = np.random.default_rng(seed).random((row_count, 3))
    return X, (X[:, 0] + X[:, 1] + 0.2 * np.sin(50 * X[:, 2]) > 1).astype(int)


def generate_table():
    X, y = generate_points()
    frame = pd.DataFrame(
        {"size": X[:, 0] * 1e4, "age": X[:, 1], "color": np.where(X[:, 2] > 0.5, "red", "blue")}
    )
    frame.loc[::7, "age"] = np.nan
    return frame, y


def test_fuzzy_artmap_equals_the_published_algorithm_on_complement_coded_rows():
    (X, y), queries = generate_points(), generate_points(seed=1)[0] * 1.2 - 0.1
    scaled = [((rows - X.min(0)) / np.ptp(X, axis=0)).clip(0, 1) for rows in (X, queries)]
    inputs, coded_queries = (np.hstack((rows, 1 - rows)) for rows in scaled)
    weights, labels = np.empty((0, 6)), []

    def compute_choices(row):
        return np.minimum(row, weights).sum(1) / (0.01 + weights.sum(1))

    for row, label in zip(inputs, y, strict=True):
        vigilance = 0.6
        for index in np.argsort(-compute_choices(row), kind="stable"):
            if (match := np.minimum(row, weights[index]).sum() / 3) >= vigilance:
                if labels[index] == label:
                    weights[index] = np.minimum(row, weights[index])
                    break
                vigilance = match + 1e-10
        else:
            weights, labels = np.vstack((weights, row)), [*labels, label]
    model = presets.make_fuzzy_artmap(0.6, 0.01).fit(X, y)
    assert model.granules_.labels.tolist() == labels
    assert model.apply(queries).tolist() == [compute_choices(row).argmax() for row in coded_queries]


def test_gfmm_predicts_a_class_of_highest_membership():
    (X, y), queries = generate_points(), generate_points(seed=1)[0] * 1.2 - 0.1
    model = presets.make_gfmm(0.15, gamma=2).fit(X, y)
    boxes, points = model.granules_.boxes, queries[:, None]
    excess = np.maximum(boxes.lower - points, points - boxes.upper) / np.ptp(X, axis=0)
    memberships = 1 - np.clip(2 * excess, 0, 1).max(2)
    is_predicted = model.granules_.labels == model.predict(queries)[:, None]
    assert len(boxes) > 64
    assert (memberships * is_predicted).max(1) == pytest.approx(memberships.max(1), abs=1e-5)


def test_equal_memberships_are_ordered_by_the_summed_excess():
    model = presets.make_gfmm().fit([[0, 0, 0], [1, 1, 1]], ["a", "b"])
    assert model.predict([[1, 0, 0], [1, 1, 0]]).tolist() == ["a", "b"]


@pytest.mark.parametrize("create_model", PRESETS)
def test_mixed_table_is_explained_and_saved(create_model, tmp_path):
    frame, y = generate_table()
    model = create_model().fit(frame[:100], y[:100])
    predictions, probabilities = model.predict(frame), model.predict_proba(frame)
    assert (predictions[100:] == y[100:]).mean() > 0.7
    assert (probabilities.argmax(1) == predictions).all()
    for row in (104, 105):
        explanation = model.explain(frame[row : row + 1])
        assert explanation.label == predictions[row] != model.predict(explanation.counterfactual)[0]
        assert explanation.radius <= explanation.counterfactual_distance
    boxlattice.save(model, tmp_path / "model.json")
    loaded = boxlattice.load(tmp_path / "model.json")
    assert loaded.get_params() == model.get_params()
    assert (loaded.predict_proba(frame) == probabilities).all()
    assert str(loaded.rules()) == str(model.rules())


@pytest.mark.parametrize("create_model", PRESETS)
def test_partial_fit_equals_fit(create_model):
    (X, y), model = generate_points(), create_model()
    for start in range(0, len(X), 10):
        model.partial_fit(X[start : start + 10], y[start : start + 10])
    assert model.granules_ == create_model().fit(X, y).granules_


def test_unlabeled_value_is_never_a_class(tmp_path):
    X, y = generate_points()
    y[::3] = -1
    model = presets.make_gfmm(0.3, unlabeled_value=-1).set_params(class_weight="balanced").fit(X[:99], y[:99])
    boxlattice.save(model, tmp_path / "model.json", samples=True)
    resumed = boxlattice.load(tmp_path / "model.json").partial_fit(X[99:], y[99:])
    assert resumed.classes_.tolist() == model.classes_.tolist() == [0, 1]
    assert resumed.predict_proba(X).shape == (len(X), 2)
    assert str(resumed.rules()) == str(model.fit(X, y).rules())


@pytest.mark.parametrize("create_model", PRESETS)
def test_sql_equals_predict(create_model):
    frame, y = generate_table()
    model, connection = create_model().fit(frame[:70], y[:70]), sqlite3.connect(":memory:")
    frame.to_sql("rows", connection, index=False)
    predictions = [prediction for (prediction,) in connection.execute(model.to_sql("rows"))]
    connection.close()
    assert predictions == model.predict(frame).tolist()


def test_activation_rule_rejects_another_distance():
    with pytest.raises(ValueError, match="defines its own distance"):
        HyperboxClassifier(decision=MaxChoice(), distance="max").fit(*generate_points())
