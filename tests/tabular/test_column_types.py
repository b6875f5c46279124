"""Columns whose type differs between training, queries and batches."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from boxlattice import HyperboxClassifier, HyperboxForest, load, presets, save

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(params=[HyperboxClassifier(), HyperboxForest(n_estimators=3, random_state=0)], ids=str)
def model(request):
    return clone(request.param)


def make_frame(values, dtype=None):
    return pd.DataFrame({"x": pd.Series(values, dtype=dtype)})


def reload_model(model, directory):
    save(model, directory / "model.json", samples=True)
    return load(directory / "model.json")


@pytest.mark.parametrize(
    ("training", "dtype", "queries"),
    [
        (["2", "4", "5more"], None, [2, 4]),
        (["2", "4", "5more"], None, [2.0, 4.0]),
        (["0.10", "2.0", "x"], None, [0.1, 2]),
        (["01", "02", "x"], None, [1, 2]),
        (["1", "01", "x"], None, [1, "01"]),
        (["1", "01", "2", "3", "4", "5"], None, ["1", "01"]),
        (["True", "False", "maybe"], None, [True, False]),
        ([True, False], None, ["TRUE", "false"]),
        ([1, 2, 3], "category", ["1", "2.0"]),
        ([3, 1], pd.CategoricalDtype([3, 1], ordered=True), ["3", "1"]),
    ],
)
def test_a_category_matches_across_types(model, training, dtype, queries):
    model.fit(make_frame(training * 8, dtype), list(range(len(training))) * 8)
    assert model.predict(make_frame(queries)).tolist() == [0, 1]


def test_different_strings_never_match_and_an_ambiguous_number_raises():
    model = presets.nphbgrc().fit(make_frame(["01", "001", "x"]), [0, 1, 2])
    assert np.isnan(model.encoding_.encode_corners(make_frame(["1"]))[0]).all()
    with pytest.raises(ValueError, match="1 in column 'x' could be any of the categories"):
        model.predict(make_frame([1]))


def test_a_mixed_training_column_has_one_category_per_value():
    model = presets.nphbgrc().fit(make_frame([2, "2", 4.0, "4", "5more"]), [0, 0, 1, 1, 2])
    assert model.encoding_.columns[0].categories == ("2", "4", "5more")


@pytest.mark.parametrize(
    "values",
    [
        ["2", "4", "2", "4", "5more", "4", "2", "5more"],
        ["5more", "4", "2", "5more", "2", "4", "2", "4"],
        ["2", "", "4", "2", "5more", "4", "2", "2"],
        ["True", "False", "True", "True", "maybe", "False", "True", "maybe"],
    ],
)
def test_a_file_read_in_chunks_has_the_categories_of_the_whole_file(model, values):
    text = "x,y\n" + "".join(f"{value},{value == values[0]}\n" for value in values * 4)
    for chunk in pd.read_csv(io.StringIO(text), chunksize=4):
        model.partial_fit(chunk[["x"]], chunk["y"])
    whole = pd.read_csv(io.StringIO(text))
    assert sorted(map(str, model.encoding_.columns[0].categories)) == sorted(set(values) - {""})
    assert model.score(whole.dropna()[["x"]], whole.dropna()["y"]) == 1


def test_numerals_in_small_batches_become_numbers(model):
    for start in range(0, 12, 3):
        numbers = np.arange(start, start + 3)
        model.partial_fit(make_frame(numbers.astype(str)), numbers >= 6)
    assert model.samples_.boxes.lower.ravel().tolist() == list(range(12))


def test_invalid_text_in_a_later_batch_of_measurements_raises(model):
    model.partial_fit(make_frame(np.arange(40.0)), np.arange(40) >= 20)
    with pytest.raises(ValueError, match="row 1, column 'x', has 'many'"):
        model.partial_fit(make_frame(["3", "many"]), [False, True])


def test_a_stream_accepts_many_categories_but_no_identifier(model):
    codes = np.arange(128) % 50
    states = make_frame([f"state {chr(65 + code)}" for code in codes])
    for start in range(0, 128, 32):
        model.partial_fit(states[start : start + 32], codes[start : start + 32] % 2)
    assert len(model.encoding_.columns[0].categories) == 50
    with pytest.raises(ValueError, match="identifier"):
        model.partial_fit(make_frame([f"id{index}" for index in range(300)]), np.arange(300) % 2)


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.parametrize("zone", [None, "Asia/Tokyo"])
def test_a_time_zone_on_one_side_only_raises(model, tmp_path, zone, as_text):
    times, y = pd.date_range("2020-01-01", periods=12, freq="h"), np.arange(12) >= 6
    model = reload_model(model.fit(make_frame(times.tz_localize(zone)), y), tmp_path)
    matching = times.tz_localize(zone).tz_convert("Europe/Oslo") if zone else times
    assert model.predict(make_frame(matching.astype(str) if as_text else matching))[[0, -1]].tolist() == [
        0,
        1,
    ]
    other = times.tz_localize(None if zone else "UTC")
    query = make_frame(other.astype(str) if as_text else other)
    for call in (model.predict, lambda X: model.partial_fit(X, y)):
        with pytest.raises(ValueError, match=r"column 'x' had (a|no) time zone"):
            call(query)


def test_a_column_that_mixes_naive_and_aware_times_raises():
    times = [pd.Timestamp("2020-01-01"), pd.Timestamp("2020-01-02", tz="UTC")]
    with pytest.raises(ValueError, match="column 'x' mixes times"):
        HyperboxClassifier().fit(make_frame(times, object), [0, 1])


@pytest.mark.parametrize(
    ("training", "query", "expected"),
    [
        (["1.200,5 €", "830,25 €", "?"], "1.100 €", 1100),
        (["$1,200.50", "$830", "n/a"], "$1,100", 1100),
        (["13/01/1970", "20/02/1970", ""], "02/01/1970", 86400),
        (["01/13/1970", "02/20/1970", ""], "01/02/1970", 86400),
    ],
)
def test_a_loaded_model_parses_text_in_the_training_format(tmp_path, training, query, expected):
    model = reload_model(HyperboxClassifier().fit(make_frame(training), [0, 1, 1]), tmp_path)
    assert model.encoding_.encode_corners(make_frame([query]))[0].item() == expected
    assert model.encoding_.find_missing(make_frame(training)).ravel().tolist() == [False, False, True]
    assert model.encoding_.columns[0].missing_rows.tolist() == [2]


def test_ambiguous_text_raises_if_training_had_no_text():
    model = HyperboxClassifier().fit(make_frame([1.0, 2000.0]), [0, 1])
    with pytest.raises(ValueError, match="could mark decimals or thousands"):
        model.predict(make_frame(["1,234"]))
