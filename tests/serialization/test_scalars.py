import datetime as dt
import enum
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest

from boxlattice import HyperboxClassifier, load, save

DAYS = pd.date_range("2020-03-28", periods=2, freq="2D")
PAIRS = [
    ["1", "inf"],
    ['é\n"', "\U0001f600"],
    [-1, 2**70],
    [0.5, np.inf],
    [b"a", b"\xff"],
    [(1, "a"), (2, "b")],
    [Decimal("1.10"), Decimal(2)],
    [dt.date(2020, 1, 1), dt.date(2021, 1, 1)],
    [dt.time(1), dt.time(2, 30)],
    [dt.datetime(2020, month, 1, tzinfo=ZoneInfo("Europe/Paris")) for month in (1, 7)],
    [dt.timedelta(-1, 5), dt.timedelta(microseconds=1)],
    list(DAYS + pd.Timedelta(1, "ns")),
    list(DAYS.tz_localize("Europe/Paris")),
    list(DAYS - DAYS[0]),
    list(DAYS.to_period("D")),
    list(pd.interval_range(0, 2)),
    [pd.Interval(-np.inf, 0.5), pd.Interval(0.5, np.inf)],
]


def save_and_load(model, directory):
    save(model, directory / "model.json")
    return load(directory / "model.json")


def describe_types(values):
    return [(type(value), repr(value)) for value in values]


@pytest.mark.parametrize("pair", PAIRS, ids=repr)
def test_categories_and_column_names_keep_their_types(pair, tmp_path):
    values = pd.Index(pair, dtype=object, tupleize_cols=False)
    X = pd.DataFrame({0: pd.Categorical.from_codes([0, 1], values, ordered=True), 1: [0, 0]}).set_axis(
        values, axis=1
    )
    loaded = save_and_load(HyperboxClassifier().fit(X, ["a", "b"]), tmp_path)
    assert (
        describe_types(loaded.encoding_.names)
        == describe_types(loaded.encoding_.columns[0].categories)
        == describe_types(pair)
    )
    assert loaded.predict(X.iloc[:, ::-1]).tolist() == ["a", "b"]


@pytest.mark.parametrize(
    "y",
    [
        *(
            np.array([0, 1], dtype)
            for dtype in (bool, np.int8, np.uint64, np.float32, float, object, "M8[D]", "m8[ns]")
        ),
        *(np.array(["0", "1"], dtype) for dtype in ("U9", "S", "T", object)),
        np.array([2**64 - 2, 2**64 - 1], np.uint64),
        pd.Series(["a", "b"], dtype="category"),
        pd.Series([1, 2], dtype="Int64"),
        pd.Series(DAYS.tz_localize("UTC")),
        pd.cut([1, 2], 2),
    ],
    ids=lambda y: str(y.dtype),
)
def test_labels_keep_their_types(y, tmp_path):
    model = HyperboxClassifier().fit([[0], [1]], y)
    found, expected = save_and_load(model, tmp_path).predict([[0], [1]]), model.predict([[0], [1]])
    assert found.dtype == expected.dtype and describe_types(found) == describe_types(expected)


def test_unsupported_type_raises(tmp_path):
    labels = np.array(list(enum.IntEnum("Level", "LOW HIGH")), object)
    with pytest.raises(ValueError, match="does not support its type, Level"):
        save(HyperboxClassifier().fit([[0], [1]], labels), tmp_path / "model.json")
