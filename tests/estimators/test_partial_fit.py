import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone

from boxlattice import HyperboxClassifier, presets
from boxlattice.strategies import Join, Pure, incremental
from tests.data_generators import any_samples, generate_noisy_data

COVERING = [
    presets.nphbgrc(),
    presets.ihbgrc(),
    presets.dmnn(),
    HyperboxClassifier(),
    HyperboxClassifier(Join(admit=Pure() & (lambda offer: offer.joined.diagonal < 3))),
]


def check_stream(model, X, y, weights, batch_count, uncontradicted):
    for rows in np.array_split(np.arange(len(y)), min(batch_count, len(y))):
        model.partial_fit(X[rows], y[rows], sample_weight=weights[rows])
        seen = slice(rows[-1] + 1)
        assert (model.predict(X[seen]) == y[seen])[uncontradicted[seen]].all()
        assert model.granules_.support.sum() == weights[seen].sum()


@given(any_samples, st.sampled_from(COVERING), st.integers(2, 5))
def test_training_accuracy_is_one_after_every_batch(samples, model, batch_count):
    is_uncontradicted = [
        (samples.boxes[samples.labels != label] & box).is_empty.all() for box, label, _ in samples
    ]
    check_stream(
        clone(model), samples.boxes, samples.labels, samples.support, batch_count, np.array(is_uncontradicted)
    )


@pytest.mark.parametrize("model", COVERING[:4])
def test_large_boxes_as_proxies_keep_training_accuracy(model, monkeypatch):
    monkeypatch.setattr(incremental, "MIN_PROXY_SAMPLE_COUNT", 4)
    monkeypatch.setattr(incremental, "MAX_REGROUPED_BOX_COUNT", 20)
    X, y = generate_noisy_data(1500, 3, classes=3)
    check_stream(clone(model), X + 2 * y[:, None], y, np.ones(1500), 12, np.ones(1500, bool))


def test_only_the_contradicted_box_is_reopened():
    model = presets.nphbgrc().fit([[0], [2], [5], [7]], list("aabb")).partial_fit([[6], [1]], ["c", "a"])
    actual = {(*box.lower, *box.upper, label, support) for box, label, support in model.granules_}
    assert actual == {(0, 2, "a", 3), (5, 5, "b", 1), (7, 7, "b", 1), (6, 6, "c", 1)}


def test_the_scale_follows_a_growing_range():
    model = presets.nphbgrc().partial_fit([[0, 0], [1, 1]], ["a", "b"], classes=["a", "b", "z"])
    assert model.predict([[0, 0.7]]).tolist() == ["a"] and model.classes_.tolist() == ["a", "b", "z"]
    assert model.partial_fit([[100, 1]], ["c"]).predict([[0, 0.7]]).tolist() == ["b"]


@pytest.mark.parametrize("model", [presets.nphbgrc(), HyperboxClassifier()])
def test_new_categories_and_a_column_that_fills_later(model):
    first = pd.DataFrame({"colour": ["red", "green"], "note": [None, None], "size": [1.0, 2.0]})
    later = pd.DataFrame({"size": [None, 1.0], "colour": ["blue", "red"], "note": ["x", "x"]})
    model.fit(first, ["r", "g"]).partial_fit(later, ["b", "r"])
    assert model.predict(pd.concat([first, later])).tolist() == ["r", "g", "b", "r"]
    assert [column.categories for column in model.encoding_.columns] == [("blue", "green", "red"), ("x",), ()]


@pytest.mark.parametrize("model", [presets.compact(), presets.refined(), presets.flr(0.8)])
def test_non_incremental_strategies_refit_on_all_rows(model):
    X, y = generate_noisy_data(200, 2)
    refitted = clone(model).fit(X, y)
    assert model.fit(X[:90], y[:90]).partial_fit(X[90:], y[90:]).granules_ == refitted.granules_


def test_invalid_batch_changes_nothing():
    model = presets.nphbgrc().fit([[0], [1]], ["a", "b"])
    with pytest.raises(ValueError, match="mix the types"):
        model.partial_fit([[2]], [3])
    assert len(model.samples_) == 2 and model.classes_.tolist() == ["a", "b"]
