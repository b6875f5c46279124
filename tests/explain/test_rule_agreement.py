"""The rules' exact conditions, evaluated independently and compared with `predict`."""

import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from boxlattice import HyperboxArray, HyperboxClassifier, load, presets, save
from boxlattice.decisions import DEFAULT_DECISION, FirstMatch
from boxlattice.strategies import Granules, Join, Prune
from tests.data_generators import generate_noisy_data
from tests.explain.tables import MODELS, make_class_weights_overrule, make_mixed_table


def drop_axis_weights(granules, samples):
    """Set every third axis weight to 0."""
    return granules.with_axis_weights(samples.unit_weights * (np.arange(samples.boxes.ndim) % 3 > 0))


def reverse_order(granules, samples):
    return granules[granules.ranking()[::-1]]


ALL_MODELS = MODELS | {
    "refined preset": presets.refined,
    "pruned": lambda: HyperboxClassifier(Join().then(Prune(min_support=3))),
    "zero weights": lambda: HyperboxClassifier(Join().then(drop_axis_weights)),
    "raw flr": lambda: presets.flr(0.7).set_params(scale=None),
    "first match": lambda: HyperboxClassifier(Join().then(reverse_order), decision=FirstMatch()),
    "first match, flr": lambda: presets.flr(0.5).set_params(decision=FirstMatch()),
    "centroids, flr": lambda: presets.flr(0.5).set_params(decision=DEFAULT_DECISION),
}


def evaluate_condition(condition, values, training_values, note):
    """Which of `values` meet the condition, by its fields and the note's sentence on unseen categories."""
    is_met, is_missing = np.full(len(values), condition.allows_present), values.isna().to_numpy()
    if condition.lower is not None:
        is_met &= (values >= condition.lower).to_numpy()
    if condition.upper is not None:
        is_met &= (values <= condition.upper).to_numpy()
    if condition.categories is not None:
        is_met &= values.isin(condition.categories).to_numpy()
    if values.name == "colour":
        is_unseen = ~values.isin(training_values).to_numpy() & ~is_missing
        is_present = re.search("An unseen category counts as a missing value, except in [^.]*colour", note)
        is_met[is_unseen] = condition.allows_present if is_present else condition.allows_missing
    return np.where(is_missing, condition.allows_missing, is_met)


def evaluate_rules(rules, queries, X):
    """The `(rule, query)` mask of the queries that meet each rule."""
    is_met = np.ones((len(rules), len(queries)), bool)
    for rule in rules:
        for condition in rule.conditions:
            name = condition.column
            is_met[rule.number] &= evaluate_condition(condition, queries[name], X[name], rules.note)
    return is_met


def make_training_table(seed, missingness):
    X, y = make_mixed_table(70, seed, 0.08 * (missingness == "random"))
    if missingness == "informative":
        is_missing = np.random.default_rng(seed).random((2, len(X))) < 0.7
        X["colour"] = X["colour"].mask(is_missing[0] & (y == "mid"))
        X["price"] = X["price"].mask(is_missing[1] & (y == "top"))
    return X.assign(constant=1.0), y


def make_queries(X, seed):
    """The training rows, and copies with values that are swapped, beyond the range, unseen or missing."""
    rng = np.random.default_rng(seed)
    rows = X.iloc[rng.integers(len(X), size=500)].reset_index(drop=True)
    for name in X:
        swapped = X[name].iloc[rng.integers(len(X), size=len(rows))].reset_index(drop=True)
        rows[name] = rows[name].mask(rng.random(len(rows)) < 0.15, swapped)
    spans = {"price": 200.0, "sold": pd.Timedelta(days=150), "wait": pd.Timedelta(days=1), "constant": 2.0}
    for name, span in spans.items():
        rows[name] += pd.Series([span] * len(rows)) * rng.choice([-1, 0, 1], len(rows), p=[0.1, 0.8, 0.1])
    rows["colour"] = rows["colour"].mask(rng.random(len(rows)) < 0.15, "unseen")
    return pd.concat([X, rows.mask(rng.random(rows.shape) < 0.12)], ignore_index=True)


def check_agreement(name, seed, missingness, class_weight):
    X, y = make_training_table(seed, missingness)
    model = ALL_MODELS[name]().set_params(class_weight=class_weight).fit(X, y)
    rules, queries = model.rules(), make_queries(X, seed)
    is_met, labels = evaluate_rules(rules, queries, X), rules.to_frame()["label"].to_numpy()
    is_covered = is_met.any(0)
    assert (labels[is_met.argmax(0)] == model.predict(queries))[is_covered].all()
    assert is_covered.mean() > 0.1 or "prototypes" in rules.note
    assert [rule.coverage for rule in rules] == is_met[:, : len(X)].sum(1).tolist()
    is_correct = is_met[:, : len(X)] & (labels[:, None] == y)
    assert [rule.correct_count for rule in rules] == is_correct.sum(1).tolist()


@pytest.mark.parametrize("missingness", ["none", "random", "informative"])
@pytest.mark.parametrize("name", ALL_MODELS)
def test_first_matching_rule_gives_the_prediction(name, missingness):
    # Each model meets each class weight once, and each pair of parameters has its own seed.
    seed = 4 * list(ALL_MODELS).index(name) + ["none", "random", "informative"].index(missingness)
    check_agreement(name, seed, missingness, [None, "balanced", {"top": 20}][seed % 3])


def fit_fixed_boxes(lower, upper, X):
    granules = Granules(HyperboxArray(lower, upper), ["a", "b"], [2, 1])
    return HyperboxClassifier(lambda *_: granules).fit(X, ["a", "b"])


def list_conditions(model):
    return [" and ".join(map(str, rule.conditions)) for rule in model.rules()]


def test_bound_at_the_training_range_is_kept_if_another_box_extends_past_it():
    model = fit_fixed_boxes([[0], [-np.inf]], [[1], [9]], [[0], [9]])
    assert list_conditions(model) == ["0 <= x0 <= 1", ""]
    assert model.predict([[-1]]).tolist() == ["b"]


def test_box_between_categories_allows_none():
    X = pd.DataFrame({"size": pd.Categorical(["S", "L"], ["S", "M", "L"], ordered=True)})
    model = fit_fixed_boxes([[0.2], [0]], [[0.4], [2]], X)
    assert list_conditions(model) == ["size in {} (nearest: S)", ""]
    assert model.rules()[0].conditions[0].categories == ()
    assert model.predict(X).tolist() == ["b", "b"]


def test_unseen_category_is_not_claimed_by_a_negation():
    X = pd.DataFrame({"port": ["Oslo"] * 5 + ["Bergen", "Cork", "Riga"]})
    model = HyperboxClassifier().fit(X, list("aaaaabbb"))
    assert list_conditions(model) == ["port = Oslo", "port in {Bergen, Cork, Riga}"]
    assert "An unseen category meets any condition" in model.rules().note
    assert model.predict(pd.DataFrame({"port": ["Vigo"]})).tolist() == ["a"]


@pytest.mark.parametrize(
    ("values", "labels", "expected"),
    [
        ([1, 2, np.nan], "aab", ["x0 is not missing", "x0 is missing"]),
        (["Y", "Y", None], "aab", ["x0 is not missing", "x0 is missing"]),
        ([1, 3, 3, np.nan, 7, 9], "aaaabb", ["(x0 <= 3 or missing)", "x0 >= 7"]),
    ],
)
def test_conditions_on_missing_values(values, labels, expected):
    model = HyperboxClassifier().fit(pd.DataFrame({"x0": values * 20}), list(labels) * 20)
    assert list_conditions(model) == expected
    assert model.rules().to_frame()["x0 allows missing"].tolist() == [
        text.endswith(("is missing", "or missing)")) for text in expected
    ]


def test_note_states_overruling_class_weights_with_their_constants():
    X, y = generate_noisy_data(80, 2)
    model = presets.nphbgrc().set_params(class_weight={0: 1, 1: 40}).fit(X, y)
    make_class_weights_overrule(model)
    rules = model.rules()
    weights = np.array(re.search(r"weights are 0: (\S+), 1: (\S+)\. ", rules.note).groups(), float)
    temperature = float(re.search(r"exp\(-cost / (\S+)\)", rules.note)[1])
    labels, support = rules.to_frame()[["label", "support"]].to_numpy().T
    boxes = HyperboxArray.of(rule.box for rule in rules)
    costs = HyperboxArray.points(X).pairwise(boxes, weights=model.decision_.weights)
    relative_support = support / support[(costs == 0).argmax(1), None]
    scores = (
        np.where(costs == 0, relative_support, np.exp(-costs / temperature)) * weights[labels.astype(int)]
    )
    assert np.array_equal(labels[scores.argmax(1)], model.predict(X))
    assert not np.array_equal(labels[(costs == 0).argmax(1)], model.predict(X))
    assert "takes the first" not in rules.note


def test_counts_are_printed_and_survive_saving(tmp_path):
    X, y = generate_noisy_data(200, 3)
    model = presets.compact().fit(X, y)
    save(model, tmp_path / "model.json")
    first = model.rules()[0]
    assert f"({first.coverage} rows, {first.correct_count} of this class)" in str(first)
    for restored in (load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
        assert restored.rules() == model.rules() and restored.rules().to_frame().equals(
            model.rules().to_frame()
        )


@pytest.mark.parametrize("name", ["compact", "compact_class_weights", "default_class_weights"])
def test_version1_file_has_counts_only_with_samples(name):
    model = load(Path(__file__).parents[1] / f"serialization/version1/{name}.json")
    rules, has_samples = model.rules(), model.samples_ is not None
    assert (rules[0].coverage is not None) == ("coverage" in rules.to_frame()) == has_samples
    assert ("(support " in str(rules)) != has_samples
    assert ("can overrule" in rules.note) == name.endswith("class_weights")


def test_preview_of_many_rules_has_the_counts_of_the_full_list():
    X, y = generate_noisy_data(600, 2)
    rules = presets.nphbgrc().fit(X, y).rules()
    preview = [rule.coverage for rule in rules[:20]]
    expected = [sum(row in rule.box for row in X) for rule in rules[:20]]
    assert len(rules) > 32 and preview == expected == rules.to_frame()["coverage"].tolist()[:20]


@pytest.mark.parametrize(("weights", "coverage", "support"), [([1, 3, 1], 4, 4), ([1e3] * 3, 2, 2e3)])
def test_counts_include_copies_but_not_relative_weights(weights, coverage, support):
    rule = HyperboxClassifier().fit([[0], [1], [5]], list("aab"), weights).rules()[0]
    assert (rule.coverage, rule.correct_count, rule.support) == (coverage, coverage, support)
