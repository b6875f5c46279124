"""`apply`, `score_rules`, `compute_distances` and `feature_importances_`."""

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import SelectFromModel

import boxlattice
from boxlattice import HyperboxArray, HyperboxClassifier, presets
from boxlattice.decisions import AdditiveVote, CentroidPenalized, FirstMatch, NearestBoxVote
from boxlattice.decisions.inverse_distance import InverseDistanceVote
from boxlattice.granules import Granules
from boxlattice.strategies import Boost

MODELS = {
    "default": HyperboxClassifier,
    "compact": presets.compact,
    "nphbgrc": presets.nphbgrc,
    "flr": lambda: presets.flr(0.7),
    "centroid": lambda: HyperboxClassifier(decision=CentroidPenalized()),
    "neighbors": lambda: HyperboxClassifier(decision=NearestBoxVote()),
    "inverse_distance": lambda: HyperboxClassifier(decision=InverseDistanceVote()),
    "rule_list": presets.make_rule_list,
    "first_match": lambda: HyperboxClassifier(decision=FirstMatch()),
    "additive": lambda: HyperboxClassifier(Boost(max_rounds=15), decision=AdditiveVote()),
}


def make_problem(seed, row_count=200):
    """The class depends on `size` and `colour` alone."""
    generator = np.random.default_rng(seed)
    table = pd.DataFrame(generator.random((row_count, 3)), columns=["noise", "size", "jitter"])
    table["colour"] = generator.choice(["red", "green", "blue"], row_count)
    labels = np.where((table["size"] > 0.4) & (table["colour"] != "red"), "yes", "no")
    table["noise"] = table["noise"].mask(generator.random(row_count) < 0.1)
    return table, labels


@pytest.mark.parametrize("class_weight", [None, {"yes": 4}])
@pytest.mark.parametrize("name", MODELS)
def test_applied_rules_have_the_predicted_labels(name, class_weight):
    table, labels = make_problem(0)
    labels[::9] = "maybe"
    model = MODELS[name]().set_params(class_weight=class_weight).fit(table, labels)
    queries, rules = make_problem(1)[0].replace("blue", "unseen"), list(model.rules())
    assert [rules[number].label for number in model.apply(queries)] == model.predict(queries).tolist()
    scores = model.score_rules(table, labels)
    assert (scores["coverage"] >= scores["decided_count"]).all() or name != "rule_list"
    assert scores["decided_count" if name == "rule_list" else "coverage"].tolist() == [
        rule.coverage for rule in rules
    ]
    correct_count = (scores["decided_count"] * scores["decided_precision"]).sum()
    assert correct_count / len(table) == pytest.approx(model.score(table, labels))


def test_score_rules_counts_met_and_decided_rows():
    rules = Granules(HyperboxArray([[2], [6], [-np.inf]], [[3], [7], [np.inf]]), list("bba"))
    model = HyperboxClassifier(lambda granules, samples: rules, decision=FirstMatch())
    model.fit([[0], [2], [9]], list("aba"))
    scores = model.score_rules([[2], [3], [5], [9]], ["b", "a", "a", "new"])
    np.testing.assert_equal(
        scores.drop(columns="label").to_numpy(), [[2, 0.5, 2, 0.5], [0, np.nan, 0, np.nan], [4, 0.5, 2, 0.5]]
    )
    with pytest.raises(ValueError, match="2 rows, but y has 1"):
        model.score_rules([[2], [3]], ["a"])


def test_distances_grow_outside_the_training_range():
    model = presets.nphbgrc().fit([[0, 0], [2, 0], [8, 1], [10, 1]], list("aabb"))
    distances = model.compute_distances([[1, 0], [3, 0], [110, 1], [np.nan, 1]])
    np.testing.assert_allclose(distances, [0, 0.2, 20, 0])


@pytest.mark.parametrize("name", ["default", "compact", "additive", "rule_list"])
def test_importances_select_the_relevant_columns_and_survive_saving(name, tmp_path):
    selector = SelectFromModel(MODELS[name](), max_features=2, threshold=0).fit(*make_problem(0))
    assert selector.get_feature_names_out().tolist() == ["size", "colour"]
    importances = selector.estimator_.feature_importances_
    assert importances.sum() == pytest.approx(1)
    boxlattice.save(selector.estimator_, tmp_path / "model.json")
    np.testing.assert_array_equal(boxlattice.load(tmp_path / "model.json").feature_importances_, importances)


def test_importances_of_one_class_are_zero():
    assert not hasattr(HyperboxClassifier(), "feature_importances_")
    assert HyperboxClassifier().fit([[0, 1], [1, 0]], ["a", "a"]).feature_importances_.tolist() == [0, 0]
