"""Containers other than pandas frames and dense arrays, and feature-name warnings."""

import datetime as dt
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from boxlattice import HyperboxClassifier, HyperboxForest

pytestmark = pytest.mark.filterwarnings("error")

CONVERTERS = {
    "pandas": lambda frame: frame,
    "pandas with Arrow dtypes": lambda frame: pa.table(frame).to_pandas(types_mapper=pd.ArrowDtype),
    "polars": pl.from_pandas,
    "lazy polars": lambda frame: pl.from_pandas(frame).lazy(),
    "pyarrow": pa.table,
    "record batch": pa.RecordBatch.from_pandas,
}
INDICES = np.arange(12)
Y = INDICES >= 6
MIXED = pd.DataFrame(
    {
        "count": pd.array(INDICES, "Int64"),
        "size": INDICES / 3,
        "flag": pd.array(INDICES % 2 == 0, "boolean"),
        "text": list("abc") * 4,
        "code": pd.Categorical(list("zy") * 6),
        "grade": pd.Categorical.from_codes(INDICES // 4, ["low", "medium", "high"], ordered=True),
        "day": [dt.date(2020, 1, 1 + index) for index in range(12)],
        "time": pd.date_range("2020-01-01", periods=12, freq="h"),
        "zoned": pd.date_range("2020-01-01", periods=12, freq="h", tz="Asia/Tokyo"),
        "duration": pd.to_timedelta(INDICES, "min"),
        "price": [Decimal(index) / 4 for index in range(12)],
    }
).mask(np.tile(INDICES[:, None] == 3, 11))


@pytest.fixture(params=[HyperboxClassifier(), HyperboxForest(n_estimators=3, random_state=0)], ids=str)
def model(request):
    return clone(request.param)


@pytest.mark.parametrize("library", CONVERTERS)
def test_columns_are_matched_by_name_in_both_directions(model, library):
    X, y = load_iris(return_X_y=True, as_frame=True)
    convert, reversed_X = CONVERTERS[library], X.iloc[:, ::-1]
    expected = model.fit(X, y).predict_proba(X)
    assert np.array_equal(model.predict_proba(convert(reversed_X)), expected)
    assert np.array_equal(model.fit(convert(X), y).predict_proba(reversed_X), expected)
    assert model.feature_names_in_.tolist() == X.columns.tolist()


@pytest.mark.parametrize("library", CONVERTERS)
def test_each_dtype_is_encoded_as_in_pandas(library):
    # polars.from_pandas drops the order of categories.
    X = CONVERTERS[library](MIXED)
    if "polars" in library:
        X = X.cast({"grade": pl.Enum(["low", "medium", "high"])})
    expected, actual = HyperboxClassifier().fit(MIXED, Y), HyperboxClassifier().fit(X, Y)
    assert actual.encoding_ == expected.encoding_
    assert actual.samples_.boxes.equals(expected.samples_.boxes)
    assert np.array_equal(expected.predict_proba(X), expected.predict_proba(MIXED))


@pytest.mark.parametrize("make_series", [pl.Series, pa.array, lambda values: pa.chunked_array([values])])
def test_labels_and_weights_from_other_libraries(model, make_series):
    X, y, weights = INDICES[:, None], list("aaaaaabbbbbb"), [1, 2] * 6
    expected = model.fit(X, y, weights).predict_proba(X)
    assert np.array_equal(model.fit(X, make_series(y), make_series(weights)).predict_proba(X), expected)
    assert model.score(X, make_series(y), make_series(weights)) == model.score(X, y, weights)
    with pytest.raises(ValueError, match="label of row 11 is missing"):
        model.fit(X, make_series([*y[:11], None]))
    with pytest.raises(ValueError, match="is nan in row 11"):
        model.fit(X, y, make_series([*weights[:11], None]))


@pytest.mark.parametrize("library", ["polars", "pyarrow"])
@pytest.mark.parametrize("name", MIXED.columns)
def test_a_counterfactual_has_the_type_of_the_row(library, name):
    frame, y = MIXED[[name]].dropna(), MIXED[name].dropna().rank(method="dense") > 1
    model, row = HyperboxClassifier().fit(frame, y), CONVERTERS[library](frame.iloc[:1])
    explanation = model.explain(row)
    assert type(explanation.counterfactual) is type(row)
    assert model.predict(explanation.counterfactual)[0] == explanation.counterfactual_label != y.iloc[0]


@pytest.mark.parametrize("row", [pl.Series([1, 2]), sparse.csr_matrix([[1, 2]]), sparse.coo_array([1, 2])])
def test_a_counterfactual_of_a_series_or_sparse_row(row):
    model = HyperboxClassifier().fit([[0, 0], [9, 9]], ["a", "b"])
    counterfactual = model.explain(row).counterfactual
    assert type(counterfactual) is type(row) and model.explain(counterfactual).label == "b"


def test_polars_conversion_does_not_need_pyarrow(tmp_path):
    pl.from_pandas(MIXED).cast({"grade": pl.Enum(["low", "medium", "high"])}).write_ipc(tmp_path / "X")
    code = """
import sys
sys.modules["pyarrow"] = None
import polars as pl
from boxlattice import HyperboxClassifier
X, y = pl.read_ipc(sys.argv[1]), pl.Series(list("aaaaaabbbbbb"), dtype=pl.Categorical)
model = HyperboxClassifier().fit(X, y)
print(*model.predict(X[[0, 11]]), *model.predict(model.explain(X[0]).counterfactual))
"""
    result = subprocess.run([sys.executable, "-c", code, tmp_path / "X"], capture_output=True, text=True)
    assert result.stdout.split() == ["a", "b", "b"], result.stderr


@pytest.mark.parametrize("method", ["predict", "predict_proba", "partial_fit", "score", "explain"])
@pytest.mark.parametrize("is_named", [True, False])
def test_feature_name_warnings(model, method, is_named):
    if not hasattr(model, method):
        pytest.skip(f"{model} has no {method}")
    named = pd.DataFrame({"a": INDICES})
    training, query = (named, named.to_numpy()) if is_named else (named.to_numpy(), named)
    model.fit(training, Y)
    arguments = (query[:1], Y[:1]) if method in ("partial_fit", "score") else (query[:1],)
    with pytest.warns(UserWarning, match=f"fitted {'with' if is_named else 'without'} feature") as records:
        getattr(model, method)(*arguments)
    assert len(records) == 1


def test_sparse_input_equals_dense_input(model):
    X = np.array(list("abcd") * 3)[:, None]
    y = np.isin(X[:, 0], ["a", "d"])
    sparse_model = make_pipeline(OneHotEncoder(), model).fit(X, y)
    dense_model = make_pipeline(OneHotEncoder(sparse_output=False), clone(model)).fit(X, y)
    assert np.array_equal(sparse_model.predict_proba(X), dense_model.predict_proba(X))
    with pytest.raises(ValueError, match="at most 50,000,000 values"):
        model.fit(sparse.csr_array((12, 10**9)), y)


def test_masked_labels_and_weights_are_missing(model):
    X, y = INDICES[:4, None], [0, 0, 1, 1]
    masked = np.ma.masked_equal([1, 1, 2, 99], 99)
    model.fit(X, np.ma.masked_equal(y, 99))
    for method in (model.fit, model.partial_fit, model.score):
        with pytest.raises(ValueError, match="label of row 3 is missing"):
            method(X, masked)
        with pytest.raises(ValueError, match="is nan in row 3"):
            method(X, y, sample_weight=masked)


def test_a_null_in_dictionary_encoded_labels_is_missing(model):
    with pytest.raises(ValueError, match="label of row 2 is missing"):
        model.fit(INDICES[:3, None], pa.chunked_array([pa.array(["a", "b", None]).dictionary_encode()]))


def test_a_list_of_masked_rows_keeps_its_masks(model):
    X = np.ma.masked_equal([[0, 0], [1, 1], [8, 8], [9, 9], [0, 99]], 99)
    model.fit(X[:4].data, [0, 0, 1, 1])
    assert np.array_equal(model.predict_proba(list(X)), model.predict_proba(X.astype(float).filled(np.nan)))
