import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError

from boxlattice import HyperboxClassifier

X = pd.DataFrame({"a": [0, 2, 8, 10], "b": ["u", "v", "u", "v"]})


@pytest.fixture(scope="module")
def model():
    return HyperboxClassifier().fit(X, list("ppqq"))


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize(
    ("x", "kind", "shape"),
    [
        ([1, "v"], np.ndarray, (2,)),
        ((1, "v"), np.ndarray, (2,)),
        ([[1, "v"]], np.ndarray, (1, 2)),
        (np.array([1, "v"], object), np.ndarray, (2,)),
        ({"b": "v", "a": 1, "other": 0}, dict, ()),
        (pd.Series({"b": "v", "a": 1}), pd.Series, (2,)),
        (pd.Series([1, "v"]), pd.Series, (2,)),
        (pd.DataFrame({"b": ["v"], "a": [1]}, [7]), pd.DataFrame, (1, 2)),
    ],
)
def test_the_counterfactual_has_the_container_type_of_the_row(model, x, kind, shape):
    why = model.explain(x)
    assert type(why.counterfactual) is kind and np.shape(why.counterfactual) == shape
    assert list(why.changes) == ["a"] and why.changes["a"][0] == 1
    assert (why.label, model.explain(why.counterfactual).label) == ("p", "q")


def test_a_date_keeps_its_time_zone():
    days = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=4, freq="100D", tz="Asia/Tokyo")})
    model = HyperboxClassifier().fit(days, list("ppqq"))
    changed = model.explain(days.iloc[[0]]).counterfactual
    assert str(changed["day"].dt.tz) == "Asia/Tokyo" and model.predict(changed)[0] == "q"


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (X, "one row, but got 4"),
        ([1], "1 features"),
        ({"a": 1}, r"lacks the columns \['b'\]"),
        (3, "one row"),
    ],
)
def test_input_other_than_one_row_is_rejected(model, x, message):
    with pytest.raises(ValueError, match=message):
        model.explain(x)


def test_an_unfitted_model_raises():
    with pytest.raises(NotFittedError):
        HyperboxClassifier().explain([1])
