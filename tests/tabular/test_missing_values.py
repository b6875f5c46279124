import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from boxlattice import HyperboxArray, HyperboxClassifier, HyperboxForest, load, presets, save
from boxlattice.tabular.missing_values import fill_missing_values

EXACT_MODELS = {
    "default": HyperboxClassifier(),
    "nphbgrc": presets.nphbgrc(),
    "ihbgrc": presets.ihbgrc(),
    "dmnn": presets.dmnn(),
}
MODELS = EXACT_MODELS | {
    "hbgrc": presets.hbgrc(0.5),
    "flr": presets.flr(0.8),
    "compact": presets.compact(),
    "refined": presets.refined(),
    "forest": HyperboxForest(5, random_state=0),
}
#: Each maps integers to a column of one type.
COLUMN_TYPES = {
    "number": lambda codes: codes / 2,
    "text": lambda codes: np.array(list("abcdef"))[codes],
    "flag": lambda codes: ["Y"] * len(codes),
    "boolean": lambda codes: pd.array(codes % 2 == 0, "boolean"),
    "ordered": lambda codes: pd.Categorical(codes, range(6), ordered=True),
    "date": lambda codes: pd.to_datetime(codes, unit="D"),
    "duration": lambda codes: pd.to_timedelta(codes, unit="h"),
}


def make_informative_table(column_type, row_count, seed):
    """Three noise columns, and one that is missing exactly for class 1."""
    random = np.random.default_rng(seed)
    X, y = (
        pd.DataFrame(random.normal(size=(row_count, 3)), columns=list("abc")),
        random.integers(0, 2, row_count),
    )
    return X.assign(
        code=pd.Series(COLUMN_TYPES[column_type](random.integers(0, 6, row_count))).mask(y == 1)
    ), y


def make_random_table(seed):
    """Distinct rows with random labels and few distinct values, so that filled rows coincide with others."""
    random = np.random.default_rng(seed)
    names = random.choice(list(COLUMN_TYPES), 3, replace=False).tolist()
    X = pd.DataFrame({name: COLUMN_TYPES[name](random.integers(0, 4, 40)) for name in names})
    X = X.mask(random.random(X.shape) < random.choice([0.05, 0.3])).drop_duplicates()
    return X, random.integers(0, 3, len(X))


def get_indicator_names(model):
    return [column.name for column in model.encoding_.columns if column.has_missing_axis]


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("column_type", COLUMN_TYPES)
def test_informative_missing_values_are_learnt(name, column_type):
    model = clone(MODELS[name]).fit(*make_informative_table(column_type, 100, 0))
    X, y = make_informative_table(column_type, 200, 1)
    assert model.score(X, y) >= 0.99
    assert (model.predict_proba(X).argmax(1) == model.predict(X)).all()


def test_missingness_that_separates_the_classes_is_learnt_from_few_rows():
    model = HyperboxClassifier().fit([[1, 0], [2, 5], [np.nan, 1], [np.nan, 6]], [0, 0, 1, 1])
    assert model.predict([[np.nan, 0], [np.nan, 5], [1, 1], [1, 6]]).tolist() == [1, 1, 0, 0]


def test_missingness_that_matters_only_in_interaction_is_learnt():
    random = np.random.default_rng(0)
    X, is_missing = random.normal(size=(800, 3)), random.random(800) < 0.5
    y, X[is_missing, 1] = is_missing ^ (X[:, 0] > 0), np.nan
    assert HyperboxClassifier().fit(X[:400], y[:400]).score(X[400:], y[400:]) > 0.97


@pytest.mark.parametrize("weight", [1, 1e-3, 1000])
def test_values_missing_at_random_get_no_indicator_axis(weight):
    random = np.random.default_rng(0)
    X = random.normal(size=(400, 8))
    y, X[random.random(X.shape) < 0.2] = X[:, 0] + X[:, 1] > 0, np.nan
    assert HyperboxClassifier().fit(X, y, np.full(len(y), weight)).granules_.boxes.ndim == 8


@pytest.mark.parametrize("name", [*EXACT_MODELS, "hbgrc", "flr"])
def test_training_row_with_a_missing_value_gets_its_label(name):
    X, y = [[3, 4], [4, 1], [0, 0], [1, 2], [np.nan, 3]], [0, 0, 1, 0, 1]
    model = clone(MODELS[name]).fit(X, y)
    assert model.predict(X).tolist() == model.predict_proba(X).argmax(1).tolist() == y


@pytest.mark.parametrize("name", EXACT_MODELS)
def test_all_training_rows_get_their_labels_from_predict_and_the_first_containing_rule(name):
    for seed in range(8):
        X, y = make_random_table(seed)
        model = clone(MODELS[name]).fit(X, y)
        assert model.predict(X).tolist() == y.tolist()
        rules, points = (
            list(model.rules()),
            fill_missing_values(model._encode_queries(X)[0], model.encoding_.columns),
        )
        assert [next(rule.label for rule in rules if point in rule.box) for point in points] == y.tolist()


@pytest.mark.parametrize("name", EXACT_MODELS)
def test_stream_classifies_all_rows_correctly_after_every_batch(name):
    for seed in range(4):
        (X, y), model = make_random_table(seed), clone(MODELS[name])
        for stop in range(5, len(y), 5):
            model.partial_fit(X.iloc[stop - 5 : stop], y[stop - 5 : stop])
            assert model.predict(X.iloc[:stop]).tolist() == y[:stop].tolist()


@pytest.mark.parametrize("name", ["default", "compact", "forest"])
@pytest.mark.parametrize("column_type", ["number", "text"])
@pytest.mark.parametrize("first_class", [0, 1])
def test_first_missing_or_present_value_may_come_in_a_later_batch(name, column_type, first_class):
    (X, y), model = make_informative_table(column_type, 100, 0), clone(MODELS[name])
    for rows in (y == first_class, y != first_class):
        model.partial_fit(X[rows], y[rows])
    assert model.score(*make_informative_table(column_type, 200, 1)) >= 0.99


def test_indicator_axis_added_after_loading_marks_the_earlier_missing_rows(tmp_path):
    X, y = make_informative_table("number", 200, 0)
    first = np.append(np.flatnonzero(y == 0)[:3], np.flatnonzero(y == 1)[:3])
    X.iloc[first[3], -1] = 9.0
    model = HyperboxClassifier().fit(X.iloc[first], y[first])
    assert get_indicator_names(model) == []
    save(model, tmp_path / "model.json", samples=True)
    model = load(tmp_path / "model.json").partial_fit(X, y)
    assert get_indicator_names(model) == ["code"]
    assert model.samples_.boxes.lower[:6, -1].tolist() == [0, 0, 0, 0, 1, 1]


@pytest.mark.parametrize("name", ["default", "forest"])
def test_loaded_model_uses_its_indicator_axis(name, tmp_path):
    model = clone(MODELS[name]).fit(*make_informative_table("text", 100, 0))
    X = make_informative_table("text", 50, 1)[0]
    save(model, tmp_path / "model.json")
    np.testing.assert_array_equal(load(tmp_path / "model.json").predict_proba(X), model.predict_proba(X))


def test_unseen_category_is_not_a_missing_value():
    model = HyperboxClassifier().fit(*make_informative_table("text", 100, 0))
    assert not model.predict(make_informative_table("text", 50, 1)[0].assign(code="unseen")).any()


@pytest.mark.parametrize("name", ["default", "nphbgrc", "forest"])
def test_intervals_count_as_present_values(name):
    X, y = make_informative_table("number", 100, 0)
    X, present = X.to_numpy(), X.to_numpy()[y == 0]
    model, intervals = clone(MODELS[name]).fit(X, y), HyperboxArray(present - 0.1, present + 0.1)
    assert not model.predict(intervals).any()
    assert model.partial_fit(intervals, y[y == 0]).score(X, y) == 1


def measure_gaps(queries, granules, weights):
    lower, upper, points = granules.boxes.lower, granules.boxes.upper, queries.lower[:, None]
    return np.abs(points - points.clip(lower, upper)).sum(2)


def measure_pairwise(queries, granules, weights):
    return queries.pairwise(granules.boxes)


def measure_join_growth(queries, granules, weights):
    return [(granules.boxes | query).diagonal - granules.boxes.diagonal for query in queries]


def measure_corner_distance(queries, granules, weights):
    return np.linalg.norm(queries.lower[:, None] - granules.boxes.upper, axis=2)


@pytest.mark.parametrize(
    "distance", [measure_gaps, measure_pairwise, measure_join_growth, measure_corner_distance]
)
def test_distance_that_ignores_weights_does_not_take_a_missing_value_for_zero(distance):
    model = HyperboxClassifier(distance=distance).fit([[0, 0], [1, 1], [100, 5], [101, 6]], list("aabb"))
    assert model.predict([[np.nan, 5.5], [np.nan, 7], [0, 5.5], [np.nan, 0.5]]).tolist() == list("bbaa")
