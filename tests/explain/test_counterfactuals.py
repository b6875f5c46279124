"""Counterfactuals keep each column's step and range, and memory is linear in the column count."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

from boxlattice import HyperboxClassifier, load, presets, save
from tests.explain.tables import DECISIONS, MODELS


def make_patients(row_count=120):
    rng = np.random.default_rng(0)
    days = pd.to_timedelta(rng.integers(0, 40, row_count), unit="D")
    X = pd.DataFrame(
        {
            "smoker": rng.integers(0, 2, row_count),
            "age": rng.integers(13, 22, row_count),
            "visit": pd.Timestamp("2020-01-01", tz="Asia/Kolkata") + days,
            "wait": pd.to_timedelta(rng.integers(0, 30, row_count), unit="min"),
        }
    )
    score = X.rank(pct=True).sum(axis=1) + rng.normal(0, 0.1, row_count)
    return X, score > score.median()


@pytest.mark.parametrize("name", ["default", "compact", "refined"])
def test_changed_values_keep_the_step_and_the_training_range(name, tmp_path):
    X, y = make_patients()
    save(MODELS[name]().fit(X, y), tmp_path / "model.json")
    model, changed_columns = load(tmp_path / "model.json"), set()
    for index, age in enumerate([*X["age"][:5], 8, 40]):
        explanation = model.explain(X.iloc[[index]].assign(age=age))
        assert model.predict(explanation.counterfactual)[0] != explanation.label
        assert explanation.counterfactual["age"].dtype.kind == "i"
        for column, (_, value) in explanation.changes.items():
            step = {"visit": pd.Timedelta(days=1), "wait": pd.Timedelta(minutes=1)}.get(column, 1)
            assert X[column].min() <= value <= X[column].max() and not (value - X[column].min()) % step
            changed_columns.add(column)
    assert len(changed_columns) > 1


@pytest.mark.parametrize(
    "values", [[1.5, 2.5], ["Y", "Y"], ["p", "q"], pd.to_datetime([0, 9], unit="D", utc=True)]
)
def test_missingness_can_be_the_change(values):
    X = pd.DataFrame({"x": [*values, None] * 20, "noise": np.arange(60) % 4})
    model = HyperboxClassifier().fit(X, list("aab") * 20)
    for index in (0, 2):
        explanation = model.explain(X.iloc[[index]])
        assert list(explanation.changes) == ["x"] and explanation.shares.index.tolist() == ["x", "noise"]
        assert explanation.counterfactual["x"].isna().item() == (index == 0)
        assert model.predict(explanation.counterfactual)[0] != explanation.label
        assert 0 < explanation.radius <= explanation.counterfactual_distance == 1


@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize("name", ["default", "compact", "flr"])
def test_radius_holds_with_fill_values_and_indicators(name, class_weight):
    check_radius_with_missing_values(name, class_weight, 0)


def check_radius_with_missing_values(name, class_weight, seed):
    rng = np.random.default_rng(seed)
    X = rng.random((90, 3))
    y = (X.sum(1) + rng.normal(0, 0.2, 90) > 1.7).astype(int)
    X[(y == 1) & (rng.random(90) < 0.6), 0] = X[rng.random(90) < 0.2, 1] = np.nan
    model = MODELS[name]().set_params(class_weight=class_weight).fit(X, y)
    ranges = np.nanmax(X, 0) - np.nanmin(X, 0)
    for row in np.where(rng.random((6, 3)) < 0.3, np.nan, rng.uniform(-0.1, 1.1, (6, 3))):
        explanation, perturbations = (
            model.explain(row),
            rng.normal(size=(500, 3)) ** 3 * ~np.isnan(row) + 1e-300,
        )
        perturbations *= (
            explanation.radius * rng.random((500, 1)) ** 0.2 / np.abs(perturbations).sum(1, keepdims=True)
        )
        assert (model.predict(row + perturbations * ranges) == explanation.label).all()
        assert explanation.radius <= explanation.counterfactual_distance
        assert model.predict([explanation.counterfactual])[0] != explanation.label


@pytest.mark.parametrize("name", DECISIONS)
def test_explanation_agrees_with_predict_under_each_decision_rule(name):
    X, y = make_patients()
    model = HyperboxClassifier(decision=DECISIONS[name]).fit(X[:100], y[:100])
    explanations = [model.explain(X.iloc[[index]]) for index in range(100, 105)]
    for explanation, label in zip(explanations, model.predict(X[100:105]), strict=True):
        assert explanation.label == explanation.rule.label == label
        assert model.predict(explanation.counterfactual)[0] == explanation.counterfactual_label != label
        assert explanation.radius <= explanation.counterfactual_distance
    assert any(explanation.radius > 0 for explanation in explanations) == (name != "callable")


def test_memory_is_linear_in_the_column_count():
    def measure_peak_memory(column_count):
        X = np.random.default_rng(0).normal(size=(20, column_count))
        model = presets.compact().fit(X, X[:, 0] > 0)
        model.predict(X[:1])
        tracemalloc.start()
        explanation = model.explain(X[0])
        peak_memory = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert model.predict([explanation.counterfactual])[0] != explanation.label
        return peak_memory

    assert measure_peak_memory(2000) < 2.2 * measure_peak_memory(1000)
