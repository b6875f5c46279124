"""The default model's invariants: coverage, and independence of row order, class names and units."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer, load_digits, load_wine
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.tree import DecisionTreeClassifier

from boxlattice import HyperboxClassifier
from boxlattice.strategies import Isolate, Join
from tests.data_generators import any_samples, generate_noisy_data


@st.composite
def draw_table(draw):
    """Distinct rows with many tied values; their labels; and queries on and between their values."""
    ndim, levels = draw(st.integers(1, 5)), draw(st.sampled_from([2, 5, 40]))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    X = np.unique(rng.integers(0, levels, (draw(st.integers(2, 80)), ndim)), axis=0).astype(float)
    return X, rng.integers(0, 3, len(X)), rng.integers(-2, 2 * levels + 1, (200, ndim)) / 2, rng


def assert_same_predictions(model, other, queries, other_queries):
    assert other.predict(other_queries).tolist() == model.predict(queries).tolist()
    assert other.predict_proba(other_queries) == pytest.approx(model.predict_proba(queries), abs=1e-6)


@given(draw_table())
def test_predictions_are_invariant_to_row_order(table):
    X, y, queries, rng = table
    weights, order = rng.choice([0.1, 0.3, 1], len(y)), rng.permutation(len(y))
    shuffled = HyperboxClassifier().fit(X[order], y[order], weights[order])
    assert_same_predictions(HyperboxClassifier().fit(X, y, weights), shuffled, queries, queries)


@given(draw_table(), st.permutations(["a", "b", "c"]))
def test_predictions_are_invariant_to_class_names(table, names):
    (X, y, queries, _), names = table, np.array(names)
    expected = names[HyperboxClassifier().fit(X, y).predict(queries)]
    assert HyperboxClassifier().fit(X, names[y]).predict(queries).tolist() == expected.tolist()


@settings(max_examples=200)
@given(draw_table())
def test_predictions_are_invariant_to_units(table):
    X, y, queries, rng = table
    factor = 10 ** rng.uniform(-6, 6, X.shape[1])
    offset = factor * rng.uniform(-1000, 1000, X.shape[1])
    converted = HyperboxClassifier().fit(X * factor + offset, y)
    assert_same_predictions(HyperboxClassifier().fit(X, y), converted, queries, queries * factor + offset)


@given(draw_table())
def test_integer_weights_equal_repeated_rows(table):
    X, y, queries, rng = table
    copies = np.append(1, rng.integers(1, 5, len(y) - 1))
    copied = HyperboxClassifier().fit(X.repeat(copies, 0), y.repeat(copies))
    assert_same_predictions(HyperboxClassifier().fit(X, y, copies), copied, queries, queries)


@given(draw_table())
def test_training_accuracy_is_one(table):
    X, y, _, _ = table
    assert HyperboxClassifier().fit(X, y).score(X, y) == 1


@given(any_samples)
def test_the_boxes_cover_their_samples(samples):
    granules = HyperboxClassifier().fit(samples.boxes, samples.labels, samples.support).granules_
    assert granules.support.sum() == samples.support.sum()
    assert all((granules.boxes[granules.is_of(label)] >= box).any() for box, label, _ in samples)


def test_noise_feature_gets_a_lower_weight():
    X, y = generate_noisy_data(500, 2)
    X[:, 0] += 6 * y
    relevance = HyperboxClassifier().fit(X, y).decision_.weights * np.ptp(X, axis=0)
    assert relevance[0] > 2 * relevance[1]


def test_default_outperforms_a_tree_and_the_papers_strategies():
    models = (
        HyperboxClassifier(),
        HyperboxClassifier(Isolate().then(Join())),
        DecisionTreeClassifier(random_state=0),
    )
    folds, accuracies = StratifiedKFold(5, shuffle=True, random_state=0), []
    for load in load_wine, load_breast_cancer, load_digits:
        runs = [
            cross_validate(model, *load(return_X_y=True), cv=folds, return_estimator=True) for model in models
        ]
        accuracies.append([run["test_score"].mean() for run in runs])
        boxes = sum(len(model.granules_) for model in runs[0]["estimator"])
        assert boxes < 0.6 * sum(tree.get_n_leaves() for tree in runs[2]["estimator"])
    default, papers, tree = np.mean(accuracies, 0)
    assert default > max(papers + 0.005, tree + 0.023)
