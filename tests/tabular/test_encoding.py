"""Tables as users have them, for every estimator."""

import datetime

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold, cross_val_score

from boxlattice import HyperboxArray, HyperboxClassifier, HyperboxForest, presets
from tests.data_generators import generate_noisy_data

MODELS = {
    "default": HyperboxClassifier(),
    "nphbgrc": presets.nphbgrc(),
    "ihbgrc": presets.ihbgrc(),
    "flr": presets.flr(0.9),
    "compact": presets.compact(),
    "refined": presets.refined(),
    "forest": HyperboxForest(n_estimators=10, random_state=0),
}
HALVES = np.arange(40) >= 20
COLUMNS = {
    "text": pd.Series(np.where(HALVES, "red", "blue")),
    "object": pd.Series(np.where(HALVES, "red", "blue"), dtype=object),
    "boolean": pd.Series(HALVES),
    "nullable boolean": pd.Series(HALVES, dtype="boolean"),
    "nullable integer": pd.Series(range(40), dtype="Int64"),
    "nullable float": pd.Series(range(40), dtype="Float64"),
    "nullable text": pd.Series(np.where(HALVES, "red", "blue"), dtype="string"),
    "unordered": pd.Series(np.where(HALVES, 5, 3), dtype="category"),
    "ordered": pd.Series(pd.Categorical(np.where(HALVES, "high", "low"), ["low", "high"], ordered=True)),
    "numerals": pd.Series(map(str, range(40))),
    "date": pd.Series(pd.date_range("2020-01-01", periods=40)),
    "zoned date": pd.Series(pd.date_range("2020-01-01", periods=40, freq="s", tz="Asia/Tokyo")),
    "calendar date": pd.Series([datetime.date(1900 + 9 * k, 1, 1) for k in range(40)]),
    "duration": pd.Series(pd.to_timedelta(range(40), "h")),
}


@pytest.fixture(params=MODELS)
def model(request):
    return clone(MODELS[request.param])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", COLUMNS)
def test_each_kind_of_column_with_a_missing_value(model, kind):
    frame = pd.DataFrame({"value": COLUMNS[kind]})
    holed = frame.where(np.arange(40)[:, None] != 25)
    assert model.fit(holed, HALVES).predict(frame.iloc[[3, 36]]).tolist() == [False, True]
    assert len(model.predict(holed)) == 40


def test_a_missing_training_value_takes_the_weighted_median_or_the_mode():
    frame = pd.DataFrame({"size": [1, 2, 9, None], "colour": ["a", "a", "b", None]})
    samples = presets.nphbgrc().fit(frame, [0, 0, 0, 1], [1, 1, 3, 1]).samples_
    assert samples.boxes.lower[3, :3].tolist() == [9, 0, 1]


def test_an_empty_column_and_an_empty_row(model):
    X = np.c_[np.arange(40.0), np.full(40, np.nan)]
    X[20] = np.nan
    assert model.fit(X, HALVES).predict([[2, 1e9], [38, np.nan]]).tolist() == [False, True]
    assert model.predict_proba([[np.nan, np.nan]]).sum() == pytest.approx(1)


def test_a_missing_query_value_adds_no_distance():
    model = presets.nphbgrc().fit([[0, 0], [1, 9]], ["a", "b"])
    assert model.predict([[0.6, np.nan], [0.6, 0], [np.nan, 4]]).tolist() == ["b", "a", "a"]


def test_an_unseen_category_is_missing(model):
    frame = pd.DataFrame({"colour": list("rgb") * 20, "size": np.arange(60.0)})
    model.fit(frame, (frame["size"] > 30) ^ (frame["colour"] == "r"))
    unseen, missing = (model.predict_proba(frame.assign(colour=value)) for value in ("pink", None))
    assert np.array_equal(unseen, missing)


def test_car_as_strings(table):
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    assert cross_val_score(HyperboxClassifier(), *table("car"), cv=folds).mean() >= 0.95


def test_columns_are_matched_by_name(model):
    X, y = generate_noisy_data(80, 3)
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    expected = model.fit(frame, y).predict(frame)
    assert np.array_equal(model.predict(frame[["c", "a", "b"]].assign(extra="x")), expected)
    with pytest.raises(ValueError, match=r"lacks the columns \['b'\]"):
        model.predict(frame.drop(columns="b"))


@pytest.mark.parametrize("order", [[0, 1], [1, 0]])
def test_numbered_columns_are_matched_by_number(order):
    frame = pd.DataFrame([[0, 1], [1, 0]])
    assert presets.nphbgrc().fit(frame[order], ["a", "b"]).predict(frame[order[::-1]]).tolist() == ["a", "b"]


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_mixed_rows_as_lists():
    frame = pd.DataFrame({"colour": ["red", "blue"], "size": [1.5, 2.5]})
    for X in (frame, frame.to_numpy().tolist()):
        assert presets.nphbgrc().fit(X, ["a", "b"]).predict([["blue", np.nan], [None, 1]]).tolist() == [
            "b",
            "a",
        ]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([f"id{k}" for k in range(40)], "'value' has 40 different values .* identifier"),
        ([*map(str, range(39)), "many"], "row 39, column 'value', has 'many'"),
        (2**60 + np.arange(40), "'value' has values that differ by less"),
        (pd.date_range("2020-01-01", periods=40, freq="ns"), "'value' has values that differ by less"),
    ],
)
def test_a_column_that_would_be_misread_is_rejected_by_name(values, message):
    with pytest.raises(ValueError, match=message):
        HyperboxClassifier().fit(pd.DataFrame({"value": values}), HALVES)


def test_intervals(model):
    X, y = generate_noisy_data(90, 2)
    X += 4 * y[:, None]
    assert cross_val_score(model, HyperboxArray(X, X + 0.1), y, cv=3).mean() > 0.9
    from_points = clone(model).fit(X, y).predict_proba(X + 0.3)
    assert np.array_equal(
        model.fit(HyperboxArray(X, X), y).predict_proba(HyperboxArray.points(X + 0.3)), from_points
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "convert",
    [
        lambda X: X * 8.9e306,
        lambda X: X * 1e-308,
        lambda X: X + 1.7e9,
        lambda X: (X.astype(np.int64) << 40) + 2**60,
        lambda X: X.astype(np.float32),
        np.asfortranarray,
        lambda X: np.broadcast_to(X, X.shape),
    ],
    ids=["huge", "tiny", "timestamps", "large integers", "float32", "fortran", "read-only"],
)
def test_extreme_values(model, convert):
    X = np.c_[np.arange(-20.0, 20), np.arange(40) % 2]
    model.fit(convert(X[::3]), HALVES[::3])
    queries = convert(X[[1, 10, 29, 38]])
    assert model.predict(queries).tolist() == [False, False, True, True]
    assert model.predict_proba(queries).argmax(1).tolist() == [0, 0, 1, 1]
