"""A user's decision rule, as a callable `(distances, granules) -> class_scores`."""

import numpy as np
import pytest

from boxlattice import HyperboxClassifier, save
from boxlattice.decisions import NearestBox, nearest_search
from boxlattice.strategies import Granules

X, LABELS = [[0], [1], [9], [10]], list("aabb")


def score_by_inverse_distance(distances, granules):
    return 1 / (1 + distances) @ np.eye(len(granules.classes))[granules.codes]


def test_normalized_weighted_scores_are_the_probabilities():
    model = HyperboxClassifier(decision=score_by_inverse_distance, scale=None, class_weight={"b": 2}).fit(
        X, LABELS
    )
    scores = np.array([[1 / 5, 2 / 13], [1 / 21, 2 / 39]])
    assert model.predict_proba([[3], [-10]]) == pytest.approx(scores / scores.sum(1, keepdims=True))
    assert "score_by_inverse_distance" in model.rules().note and "takes the first" not in model.rules().note
    assert "no known bound" in str(model.explain([3]))


def test_rule_is_called_on_blocks(monkeypatch):
    block_sizes = []

    def record_block(distances, granules):
        block_sizes.append(len(distances))
        return score_by_inverse_distance(distances, granules)

    monkeypatch.setattr(nearest_search, "_VALUES_PER_BLOCK", 6)
    predictions = (
        HyperboxClassifier(decision=record_block).fit(X, LABELS).predict(np.arange(0.5, 10)[:, None])
    )
    assert predictions.tolist() == list("aaaaabbbbb") and block_sizes == [4, 4, 2]


def test_all_zero_scores_fall_back_to_the_nearest_box():
    model = HyperboxClassifier(decision=lambda distances, granules: np.zeros((len(distances), 2))).fit(
        X, LABELS
    )
    assert model.predict_proba([[2], [8]]).tolist() == [[1, 0], [0, 1]]


def test_class_without_a_box_is_predicted_but_not_explained():
    granules = Granules.atoms([[0]], ["a"])
    model = HyperboxClassifier(
        lambda *_: granules, decision=lambda distances, _: np.c_[1 / (1 + distances), distances]
    )
    assert model.fit(X, LABELS).predict([[0], [9]]).tolist() == ["a", "b"]
    with pytest.raises(ValueError, match="class that has no box"):
        model.explain([9])


@pytest.mark.parametrize(
    ("scores", "error", "message"),
    [
        ([1, 2], ValueError, r"shape \(query_count, class_count\) = \(1, 2\)"),
        ([[1, -2]], ValueError, "non-negative scores, got -2"),
        ([[1, np.nan]], ValueError, "got nan"),
        ([[1, np.inf]], ValueError, "got inf"),
        ("a", TypeError, "array of numbers"),
    ],
)
def test_invalid_scores_raise(scores, error, message):
    with pytest.raises(error, match=message):
        HyperboxClassifier(decision=lambda *_: scores).fit(X, LABELS).predict([[0]])


@pytest.mark.parametrize("decision", ["nearest", NearestBox, lambda distances: distances])
def test_invalid_decision_raises(decision):
    with pytest.raises(TypeError, match="decision must be"):
        HyperboxClassifier(decision=decision).fit(X, LABELS)


def test_save_rejects_a_callable_rule(tmp_path):
    with pytest.raises(ValueError, match=r"decision rule .*score_by_inverse_distance.* is your own code"):
        save(HyperboxClassifier(decision=score_by_inverse_distance).fit(X, LABELS), tmp_path / "model.json")
