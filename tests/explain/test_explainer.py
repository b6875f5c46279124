"""`explain`, checked against `predict`."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boxlattice import Hyperbox, HyperboxArray, HyperboxClassifier, presets
from tests.data_generators import generate_noisy_data
from tests.explain.tables import COLORS, MODELS, SIZES, make_class_weights_overrule, make_mixed_table

WEIGHTS = [None, "balanced", {0: 30, 1: 1, 2: 1}, {0: 1000, 1: 1e-4, 2: 1}, {0: 0, 1: 1, 2: 2}]


def generate_moves(model, x, explanation, rng):
    """Moves to each corner and nearest point of each box, along each axis, at random and to the counterfactual."""
    lower, upper = np.clip([model.granules_.boxes.lower, model.granules_.boxes.upper], -99, 99)
    sparse = rng.normal(size=(200, len(x))) * (rng.random((200, len(x))) < 0.5)
    moves = [np.clip(x, lower, upper) - x, lower - x, upper - x, np.eye(len(x)), -np.eye(len(x)), sparse]
    return np.nan_to_num(
        np.vstack(moves + ([] if explanation.counterfactual is None else [explanation.counterfactual - x]))
    )


def check_numeric_explanation(model, X, x, rng):
    explanation, ranges = model.explain(x), np.ptp(X, axis=0)
    assert explanation.label == explanation.rule.label == model.predict([x])[0]
    assert explanation.shares.sum() == pytest.approx(explanation.distance) and (explanation.shares >= 0).all()
    assert not explanation.shares[np.isnan(x)].any()
    moves = generate_moves(model, x, explanation, rng)
    sizes = (np.abs(moves) / ranges).sum(1)
    moves = moves[sizes > 0] / sizes[sizes > 0, None] * min(explanation.radius, 1e3)
    assert all(
        (model.predict(x + fraction * moves) == explanation.label).all()
        for fraction in (0.3, 0.7, 1 - 1e-12)
        if len(moves)
    )
    if explanation.counterfactual is None:
        assert (model.predict(X) == explanation.label).all()
    else:
        assert (
            model.predict([explanation.counterfactual])[0]
            == explanation.counterfactual_label
            != explanation.label
        )
        is_changed = (explanation.counterfactual != x) & ~np.isnan(explanation.counterfactual)
        is_valid = (X.min(0) <= explanation.counterfactual) & (explanation.counterfactual <= X.max(0))
        is_valid &= (explanation.counterfactual % 1 == 0) | (X % 1 != 0).any(0)
        assert is_valid[is_changed].all()
        filled = np.isnan(x) & ~np.isnan(explanation.counterfactual)
        size = np.nansum(np.abs(explanation.counterfactual - x) / ranges) + filled.sum()
        assert explanation.radius <= size == pytest.approx(explanation.counterfactual_distance)
    return explanation


@pytest.mark.parametrize("name", MODELS)
@settings(max_examples=12)
@given(
    seed=st.integers(0, 2**32),
    ndim=st.integers(1, 4),
    weights=st.sampled_from(WEIGHTS),
    grid=st.booleans(),
    overrule=st.booleans(),
)
def test_explanations_of_numbers_are_true(name, seed, ndim, weights, grid, overrule):
    rng = np.random.default_rng(seed)
    X, y = generate_noisy_data(40, ndim, 3, 12 * grid, seed)
    X, y[:3] = X * rng.choice([1, 0.01, 5], ndim), range(3)
    model = MODELS[name]().set_params(class_weight=weights).fit(X, y)
    if overrule:
        make_class_weights_overrule(model)
    queries = np.vstack((X[:1], X[1:3] + X.std(0) * rng.normal(size=(2, ndim)), 3 * X[3:4]))
    for x in np.where(rng.random(queries.shape) < 0.15, np.nan, queries):
        check_numeric_explanation(model, X, x, rng)


def generate_nearby_rows(X, x, rng, count=400):
    """Rows that differ from `x` in a few of its non-missing values, and the size of each change."""
    rows, sizes = x.iloc[[0] * count].reset_index(drop=True), np.zeros(count)
    for name in x.columns[x.notna().iloc[0]]:
        moved, value = rng.random(count) < 0.3, x[name].iloc[0]
        if name in ("price", "sold", "wait"):
            fractions = moved * rng.normal(size=count) * 10 ** rng.uniform(-3, 0, count)
            rows[name] = value + pd.Series([X[name].max() - X[name].min()] * count) * fractions
        else:
            values = {"colour": COLORS, "size": SIZES, "new": [False, True]}[name]
            steps = np.where(moved, rng.integers(0, len(values), count), values.index(value)) - values.index(
                value
            )
            rows[name] = np.array(values)[values.index(value) + steps]
            fractions = steps / 3 if name == "size" else steps != 0
        sizes += np.abs(fractions)
    return rows, sizes


@pytest.mark.parametrize("weights", [None, "balanced"])
@pytest.mark.parametrize("name", MODELS)
def test_explanations_of_tables_are_true(name, weights):
    rng, (X, y), queries = (
        np.random.default_rng(0),
        make_mixed_table(120, 1, 0.03),
        make_mixed_table(4, 2, 0.2)[0],
    )
    model = MODELS[name]().set_params(class_weight=weights).fit(X, y)
    for x in (queries.iloc[[index]] for index in range(len(queries))):
        explanation, (rows, sizes) = model.explain(x), generate_nearby_rows(X, x, rng)
        assert explanation.shares.index.tolist() == X.columns.tolist()
        assert explanation.shares.sum() == pytest.approx(explanation.distance)
        assert model.predict(x)[0] == explanation.label != model.predict(explanation.counterfactual)[0]
        assert (
            explanation.counterfactual.drop(columns=list(explanation.changes))
            .iloc[0]
            .astype(str)
            .equals(x.drop(columns=list(explanation.changes)).iloc[0].astype(str))
        )
        flipped = model.predict(rows) != explanation.label
        assert explanation.radius <= min(
            explanation.counterfactual_distance, sizes.min(where=flipped, initial=np.inf)
        )


@pytest.mark.parametrize("name", ["default", "nphbgrc", "compact", "refined", "flr"])
def test_counterfactual_and_radius_are_close_to_the_true_minimum(name):
    X, y = generate_noisy_data(80, 2)
    model, queries = MODELS[name]().fit(X, y), generate_noisy_data(20, 2, seed=1)[0] * 0.7 + X.mean(0)
    grid = np.stack(np.meshgrid(*np.linspace(X.min(0), X.max(0), 200).T), -1).reshape(-1, 2)
    predictions, explanations = model.predict(grid), [model.explain(x) for x in queries]
    min_distances = np.array(
        [
            (np.abs(grid[predictions != explanation.label] - x) / np.ptp(X, axis=0)).sum(1).min()
            for x, explanation in zip(queries, explanations, strict=True)
        ]
    )
    assert (
        np.mean([explanation.counterfactual_distance for explanation in explanations] / min_distances) < 1.05
    )
    assert 0.2 < np.median([explanation.radius for explanation in explanations] / min_distances) <= 1


def test_a_worked_example():
    X = pd.DataFrame({"a": [0, 2, 8, 10], "b": [0, 50, 50, 100]})
    explanation = presets.nphbgrc().fit(X, list("ppqq")).explain({"a": 3, "b": 60})
    assert explanation.distance == pytest.approx(0.4) and explanation.shares.to_dict() == pytest.approx(
        {"a": 0.2, "b": 0.2}
    )
    assert explanation.radius == pytest.approx(0.15) and explanation.counterfactual == {"a": 5, "b": 60}
    assert "a  3 -> 5" in str(explanation) and "smaller than 0.149 " in str(explanation)


def test_out_of_range_value_gets_a_note():
    model = HyperboxClassifier().fit([[0], [1], [5]], list("aab"))
    assert "Outside the training range" in str(model.explain([-3]))
    assert model.explain([0.5]).notes == ()


def test_one_class_has_no_counterfactual():
    explanation = HyperboxClassifier().fit([[0], [1]], ["a", "a"]).explain([5])
    assert explanation.counterfactual is None and explanation.radius == np.inf
    assert "no counterfactual" in str(explanation) and "no counterfactual" in explanation._repr_html_()


def test_categories_alone_have_a_radius_of_one_step():
    X = pd.DataFrame({"colour": list("rgb") * 2, "shape": list("oooxxx")})
    explanation = HyperboxClassifier().fit(X, list("abbabb")).explain({"colour": "r", "shape": "unseen"})
    assert explanation.radius == pytest.approx(1) and explanation.counterfactual_distance == 1
    assert explanation.counterfactual in ({"colour": colour, "shape": "unseen"} for colour in "gb")


def test_missing_value_is_filled_only_if_necessary():
    model = HyperboxClassifier().fit([[0, 0], [0, 1], [1, 0], [1, 1], [0, 0]], list("aabba"))
    assert np.isnan(model.explain([0, np.nan]).counterfactual[1])
    for x in ([np.nan, 0.5], [np.nan, np.nan]):
        explanation = model.explain(x)
        assert list(explanation.changes) == ["x0"] and model.predict([explanation.counterfactual])[0] == "b"


def test_class_weights_that_decide_outside_the_boxes_are_named():
    model = HyperboxClassifier(class_weight={"a": 1, "b": 50}).fit([[0], [4], [6], [10]], list("aabb"))
    inside, outside = model.explain([3.9]), model.explain([4.9])
    assert inside.label == "a" and inside.notes == ()
    assert outside.label == "b" and "Class weights decided" in str(outside)


def test_a_custom_distance_gets_no_radius():
    def compute_center_distances(queries, granules, weights):
        return np.linalg.norm((queries.center[:, None] - granules.boxes.center) * weights, axis=2)

    X, y = generate_noisy_data(50, 3)
    model, x = HyperboxClassifier(distance=compute_center_distances).fit(X, y), X[0] * [1, np.nan, 1]
    explanation = check_numeric_explanation(model, X, x, np.random.default_rng(0))
    assert explanation.distance == pytest.approx(
        np.hypot(*((x - explanation.rule.box.center) / np.ptp(X, axis=0))[::2])
    )
    assert (
        explanation.radius == 0
        and "custom distance" in str(explanation)
        and "compute_center_distances" in model.rules().note
    )


@pytest.mark.parametrize(
    "values",
    [[-1e308, -5e307, 5e307, 1e308], [1e-308, 2e-308, 8e-308, 9e-308], [0, 1, np.nextafter(1, 2), 2]],
)
def test_extreme_values(values):
    model = HyperboxClassifier().fit(np.array(values)[:, None], list("aabb"))
    for x, label in zip(values, "aabb", strict=True):
        explanation = model.explain([x])
        assert explanation.label == label != model.predict([explanation.counterfactual])[0]
        assert 0 <= explanation.radius <= explanation.counterfactual_distance < 1


def test_a_model_of_intervals_explains_points():
    boxes = HyperboxArray([[-np.inf, 0], [3, 0]], [[1, 1], [np.inf, 1]])
    model = HyperboxClassifier().fit(boxes, ["a", "b"])
    explanation = model.explain(Hyperbox.point([0, 0.5]))
    assert model.predict([explanation.counterfactual])[0] == "b" and explanation.radius > 0
    with pytest.raises(ValueError, match="takes a point"):
        model.explain(boxes[0])
