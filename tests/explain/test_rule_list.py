"""A rule list's printed text and its frame are each the whole model."""

import ast
import io
import re

import numpy as np
import pandas as pd
import pytest

from boxlattice import HyperboxClassifier, load, save
from boxlattice.presets import make_rule_list

LABELS = np.array(["01", "1", "NA", "=1+1"])


def make_table(row_count, seed):
    generator = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "size": generator.random(row_count),
            "income": generator.random(row_count) * 1000,
            "code": generator.choice(["01", "NA", "1.0", "a and b", "x", "y", "z"], row_count),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(generator.integers(0, 10**7, row_count), "s"),
            "=flag": generator.random(row_count) < 0.5,
        }
    )
    X.loc[generator.random(row_count) < 0.15, "income"] = np.nan
    conditions = [
        X["income"].isna(),
        X["code"].isin(["01", "a and b"]) & (X["size"] < 0.6),
        (X["day"] > "2020-03-01") & (X["code"] != "NA"),
        (X["income"] > 300) & X["=flag"],
    ]
    codes = np.where(generator.random(row_count) < 0.05, 1, np.select(conditions, [0, 1, 2, 3], 0))
    return X, LABELS[codes]


@pytest.fixture(scope="module")
def model():
    return make_rule_list().fit(*make_table(800, 0))


@pytest.fixture(scope="module")
def queries(model):
    """Rows with unseen categories, missing values in every column, and values on the thresholds."""
    X, generator = make_table(400, 1)[0].astype({"=flag": object}), np.random.default_rng(2)
    X.loc[:40, "code"] = "unseen"
    for condition in (condition for rule in model.rules() for condition in rule.conditions):
        for bound in {condition.lower, condition.upper} - {None}:
            X.loc[generator.integers(0, len(X), 20), condition.column] = bound
    return X.mask(generator.random(X.shape) < 0.1)


def unquote(token):
    return ast.literal_eval(token) if token.startswith("'") else token


def meets_printed_condition(text, row):
    allows_missing = text.endswith((" or missing)", " is missing"))
    tokens = re.findall(r"'[^']*'|[^\s,{}()]+", text.removesuffix(" or missing)"))
    index = 2 if len(tokens) == 5 and tokens[1] == tokens[3] == "<=" else 0
    value, operator, operands = row[unquote(tokens[index])], tokens[index + 1], tokens[index + 2 :]
    if pd.isna(value) or value == "unseen":
        return allows_missing
    if operator == "is":
        return operands[0] == "not"
    if isinstance(value, str | bool):
        return (str(value) in map(unquote, operands)) != (operator == "not")
    parse = pd.Timestamp if isinstance(value, pd.Timestamp) else float
    bound = parse(" ".join(operands))
    is_met = {"<=": value <= bound, ">=": value >= bound, "=": value == bound}[operator]
    return is_met and (not index or parse(tokens[0]) <= value)


def predict_from_text(text, X):
    rules = []
    for label, body in re.findall(r"^rule \d+: class (\S+) .*\n((?:  .*\n)+)", text, re.MULTILINE):
        body = " ".join(body.split())
        conditions = [] if body == "else" else re.split(r" and (?=(?:[^']*'[^']*')*[^']*$)", body[3:])
        rules.append((unquote(label), conditions))
    return [
        next(
            label
            for label, conditions in rules
            if all(meets_printed_condition(item, row) for item in conditions)
        )
        for row in X.to_dict("records")
    ]


def read_from_csv(frame):
    return pd.read_csv(io.StringIO(frame.to_csv()))


def test_printed_text_predicts_as_the_model(model, queries):
    assert model.score(*make_table(400, 3)) > 0.85
    assert predict_from_text(str(model.rules()), queries) == model.predict(queries).tolist()


def test_probabilities_are_the_frequencies_of_the_decided_rows(model):
    X, y = make_table(800, 0)
    numbers = model.apply(X)
    expected = pd.crosstab(numbers, y, normalize="index").to_numpy()
    np.testing.assert_allclose(model.predict_proba(X), expected[numbers])
    np.testing.assert_allclose([list(dict(rule.frequencies).values()) for rule in model.rules()], expected)
    assert [rule.coverage for rule in model.rules()] == np.bincount(numbers).tolist()


@pytest.mark.parametrize("convert", [pd.DataFrame.copy, read_from_csv])
def test_frame_gives_the_same_model(model, queries, convert, tmp_path):
    save(HyperboxClassifier.from_rules(convert(model.rules().to_frame())), tmp_path / "rules.json")
    restored = load(tmp_path / "rules.json")
    assert restored.predict(queries).tolist() == model.predict(queries).tolist()
    np.testing.assert_allclose(restored.predict_proba(queries), model.predict_proba(queries))
    assert predict_from_text(str(restored.rules()), queries) == model.predict(queries).tolist()


def test_saved_list_has_the_same_text(model, tmp_path):
    save(model, tmp_path / "rules.json")
    assert str(load(tmp_path / "rules.json").rules()) == str(model.rules())


def test_edited_frame_predicts_by_its_text(model, queries):
    frame = read_from_csv(model.rules().to_frame())
    frame = frame.iloc[[2, 0, *range(3, len(frame))]].copy()
    frame.loc[0, ["size min", "size allows missing", "code in", "label"]] = [0.25, False, "('NA', 'x')", "1"]
    edited = HyperboxClassifier.from_rules(frame)
    assert edited.rules()[1].label == "1"
    assert edited.rules()[1].conditions[0].lower == 0.25
    assert predict_from_text(str(edited.rules()), queries) == edited.predict(queries).tolist()
    assert (edited.predict(queries) != model.predict(queries)).any()


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("size min", "0,5x"),
        ("size max", -np.inf),
        ("day min", "soon"),
        ("code in", "('typo',)"),
        ("code in", "('01'"),
        ("income allows missing", "maybe"),
        ("label", "other"),
        ("support", -1),
        ("size type", "date"),
        ("schema", "{}"),
    ],
)
def test_unreadable_edit_names_row_and_column(model, header, cell):
    frame = model.rules().to_frame().astype(object)
    frame.loc[1, header] = cell
    with pytest.raises(ValueError, match=f"row 1, column '{header}'"):
        HyperboxClassifier.from_rules(frame)


def test_frame_without_else_rule_is_refused(model):
    with pytest.raises(ValueError, match="else rule"):
        HyperboxClassifier.from_rules(model.rules().to_frame().iloc[:-1])


def test_frame_of_another_model_is_refused():
    with pytest.raises(ValueError, match="rule list"):
        HyperboxClassifier.from_rules(HyperboxClassifier().fit([[0], [1]], [0, 1]).rules().to_frame())


@pytest.mark.parametrize(
    "labels", [["01", "1"], ["NA", "x"], ["True", "false"], [False, True], [-1, 1], ["1.0", "2"]]
)
def test_labels_survive_csv(labels):
    frame = make_rule_list().fit([[0], [1], [5], [6]], np.repeat(labels, 2)).rules().to_frame()
    assert HyperboxClassifier.from_rules(read_from_csv(frame)).predict([[0], [6]]).tolist() == labels


def test_csv_has_no_formula(model):
    cells = pd.read_csv(io.StringIO(model.rules().to_frame().to_csv()), header=None, dtype=str)
    assert not any(str(cell).startswith("=") for cell in cells.to_numpy().ravel())


@pytest.mark.parametrize("is_from_frame", [False, True])
def test_explanation_agrees_with_predict(model, queries, is_from_frame):
    model = HyperboxClassifier.from_rules(model.rules().to_frame()) if is_from_frame else model
    for index in range(36, 46):
        explanation = model.explain(queries.iloc[[index]])
        assert explanation.rule.number == model.apply(queries.iloc[[index]])[0]
        if explanation.counterfactual is not None:
            assert model.predict(explanation.counterfactual)[0] != explanation.label
            assert explanation.radius <= explanation.counterfactual_distance
