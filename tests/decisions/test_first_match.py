import numpy as np
import pytest

from boxlattice import HyperboxArray, HyperboxClassifier
from boxlattice.decisions import FirstMatch
from boxlattice.strategies import Granules

X, LABELS = [[0], [2], [2.2], [2.4], [2.6], [9]], list("abbbaa")
RULE_LIST = Granules(HyperboxArray([[2], [-np.inf]], [[3], [np.inf]]), ["b", "a"], [4, 20])


def prefer_last_box(queries, granules, weights):
    return np.tile(-np.arange(len(granules)), (len(queries), 1))


@pytest.mark.parametrize("parameters", [{}, {"class_weight": {"a": 9}}, {"distance": prefer_last_box}])
def test_order_of_the_granules_decides(parameters):
    model = HyperboxClassifier(lambda *_: RULE_LIST, decision=FirstMatch(), **parameters).fit(X, LABELS)
    assert model.predict([[2.5], [5], [-99]]).tolist() == list("baa")
    assert [rule.label for rule in model.rules()] == ["b", "a"]
    assert "takes the first rule that it meets" in model.rules().note


def test_probabilities_are_the_class_frequencies():
    model = HyperboxClassifier(lambda *_: RULE_LIST, decision=FirstMatch()).fit(X, LABELS)
    assert model.predict_proba([[2.5], [5]]) == pytest.approx(np.array([[1 / 4, 3 / 4], [1, 0]]))


def test_query_outside_all_boxes_takes_the_nearest():
    model = HyperboxClassifier(decision=FirstMatch()).fit([[0], [1], [4], [5]], list("aabb"))
    assert model.predict([[2.4], [2.6]]).tolist() == ["a", "b"]
