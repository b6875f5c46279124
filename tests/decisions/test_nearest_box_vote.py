import numpy as np
import pytest

from boxlattice import HyperboxArray, HyperboxClassifier
from boxlattice.decisions import NearestBox, NearestBoxVote
from boxlattice.strategies import Granules, Join
from tests.data_generators import generate_noisy_data


@pytest.mark.parametrize("neighbor_count", [2, 5, 10_000])
def test_probabilities_are_the_weighted_votes_of_the_printed_rules(neighbor_count):
    X, y = generate_noisy_data(500, 3, classes=3)
    class_weights = np.array([1, 1.5, 0.8])
    model = HyperboxClassifier(
        Join(), decision=NearestBoxVote(neighbor_count), class_weight=dict(enumerate(class_weights))
    ).fit(X[:400], y[:400])
    rules, queries = model.rules(), X[350:].clip(X[:400].min(0), X[:400].max(0))
    labels, support = (rules.to_frame()[name].to_numpy() for name in ("label", "support"))
    boxes = HyperboxArray.of(rule.box for rule in rules)
    matrix = HyperboxArray.points(queries).pairwise(boxes, weights=1 / np.ptp(X[:400], axis=0))
    for distances, probabilities in zip(matrix, model.predict_proba(queries), strict=True):
        nearest = np.argsort(distances, kind="stable")[:neighbor_count]
        is_contained = distances[nearest] == 0
        votes = support[nearest] * is_contained if is_contained.any() else 1 / distances[nearest]
        totals = np.bincount(labels[nearest], votes, 3) * class_weights
        assert probabilities == pytest.approx(totals / totals.sum())
    assert f"votes from its {min(neighbor_count, len(rules))} nearest rules" in rules.note
    assert "takes the first" not in rules.note


def test_one_neighbor_predicts_as_nearest_box_on_ties():
    X, y = generate_noisy_data(400, 3, classes=3, levels=8)
    queries = np.random.default_rng(0).integers(-12, 12, (500, 3)) / 20
    vote, nearest = (
        HyperboxClassifier(Join(), decision=rule).fit(X / 10, y).predict(queries)
        for rule in (NearestBoxVote(1), NearestBox())
    )
    assert np.array_equal(vote, nearest)


def test_two_boxes_outvote_a_nearer_one_and_explain_the_prediction():
    granules = Granules.atoms([[0], [5], [5.5]], list("abb"))
    model = HyperboxClassifier(lambda *_: granules, decision=NearestBoxVote(3)).fit([[0], [5.5]], list("ab"))
    explanation = model.explain([2])
    assert explanation.label == "b" and explanation.rule.box.lower.tolist() == [5]
    # The votes are equal where 1 / x = 1 / (5 - x) + 1 / (5.5 - x), at x = 1.746.
    assert explanation.radius == pytest.approx((2 - 1.746) / 5.5, rel=0.01)


@pytest.mark.parametrize("neighbor_count", [0, 1.5, True, None])
def test_invalid_neighbor_count_raises(neighbor_count):
    with pytest.raises(ValueError, match="neighbor_count must be an integer >= 1"):
        NearestBoxVote(neighbor_count)


def test_negative_distance_raises():
    model = HyperboxClassifier(decision=NearestBoxVote(), distance=lambda *_: [[-1.0]]).fit([[0]], [0])
    with pytest.raises(ValueError, match="needs distances >= 0"):
        model.predict([[0]])
