"""The default rule: its vote against the definition, its axis weights, and its fit after an incremental update."""

import numpy as np
import pytest

from boxlattice import HyperboxArray, HyperboxClassifier
from boxlattice.decisions import CentroidPenalized, KernelVote, kernel_vote
from tests.data_generators import generate_noisy_data
from tests.explain.test_explainer import check_numeric_explanation


@pytest.mark.parametrize("row_count", [100, 1500])
def test_the_vote_equals_its_definition(row_count):
    X, y = generate_noisy_data(row_count + 300, 4, classes=3)
    decision = HyperboxClassifier().fit(X[:row_count], y[:row_count]).decision_
    granules, queries = decision.granules[decision.granules.ranking()], X[row_count:] * 1.2
    assert (len(granules) > 128) == (row_count == 1500)
    hull, weights = granules.boxes.hull(), decision.weights
    points = HyperboxArray.points(queries.clip(hull.lower, hull.upper))
    distances = points.pairwise(granules.boxes, weights=weights)
    centroids = HyperboxArray.points(decision.centroids[decision.granules.ranking()])
    costs = distances + 0.2 * points.pairwise(centroids, weights=weights)
    votes = (granules.support * np.exp(-costs / decision.temperature))[..., None] * np.eye(3)[granules.codes]
    totals = votes[:, :128].sum(1) + votes[:, 128:].max(1, initial=0)
    expected = np.where(distances.min(1) == 0, granules.codes[distances.argmin(1)], totals.argmax(1))
    assert decision.predict((queries, queries)).tolist() == expected.tolist()


@pytest.mark.parametrize("class_weight", [None, {0: 3}])
def test_the_radius_is_sound_with_more_boxes_than_voters(class_weight):
    (X, y), rng = generate_noisy_data(1504, 4, classes=3), np.random.default_rng(0)
    model = HyperboxClassifier(class_weight=class_weight).fit(X[:1500], y[:1500])
    assert all(check_numeric_explanation(model, X[:1500], x, rng).radius > 0 for x in X[1500:])


def test_the_vote_beats_the_box_of_lowest_cost_where_classes_overlap():
    X, y = generate_noisy_data(6000, 5)
    vote, lowest_cost = (
        HyperboxClassifier(decision=rule).fit(X[:1500], y[:1500]).score(X[1500:], y[1500:])
        for rule in (KernelVote(), CentroidPenalized())
    )
    assert vote > lowest_cost + 0.005


def test_irrelevant_columns_of_a_wide_table_are_ignored():
    X, y = np.random.default_rng(0).normal(size=(300, 2000)), np.arange(300) % 2
    X[:, :3] += 2 * y[:, None]
    assert HyperboxClassifier().fit(X[:100], y[:100]).score(X[100:], y[100:]) > 0.9


def test_columns_that_matter_only_together_get_the_largest_weights():
    X = np.random.default_rng(0).uniform(-1, 1, (1000, 6))
    weights = HyperboxClassifier().fit(X, X[:, 0] * X[:, 1] > 0).decision_.weights
    assert weights[:2].min() > weights[2:].max()


def test_a_stream_stays_correct_on_a_column_that_is_constant_in_the_subsample(monkeypatch):
    monkeypatch.setattr(kernel_vote, "_MAX_STREAM_SAMPLE_COUNT", 8)
    X, y = generate_noisy_data(300, 2)
    X, y = np.vstack((np.column_stack((X, np.zeros(300))), [*X[0], 1])), np.append(y, 1 - y[0])
    assert HyperboxClassifier().fit(X[:200], y[:200]).partial_fit(X[200:], y[200:]).score(X, y) == 1


@pytest.mark.parametrize("parameters", [{"centroid_weight": -1}, {"bandwidth": 0}, {"bandwidth": np.inf}])
def test_invalid_parameter_is_named_in_the_error(parameters):
    with pytest.raises(ValueError, match=next(iter(parameters))):
        KernelVote(**parameters)


def test_the_faces_decide_where_a_few_boxes_separate_the_classes():
    X = np.random.default_rng(0).lognormal(size=(2000, 102))
    y = (X[:, 0] > 0.5) * (1 + (X[:, 1] > 0.5))
    assert HyperboxClassifier().fit(X[:1000], y[:1000]).score(X[1000:], y[1000:]) > 0.98
