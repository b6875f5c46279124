"""A strategy, an order, a criterion, a pivot and a distance, as a user writes them."""

import numpy as np
import pytest
from sklearn.datasets import load_iris

from boxlattice import HyperboxClassifier
from boxlattice.strategies import Isolate, Join, Pure

X, y = load_iris(return_X_y=True)


def drop_singletons(granules, samples):
    return granules[granules.support > 1]


def order_by_first_axis(granules, samples):
    return np.argsort(granules.boxes.lower[:, 0], kind="stable")


def admit_small_boxes(offer):
    return offer.joined.diagonal < 4


def split_widest_axis(class_samples, others):
    meet = class_samples.boxes.hull() & others.boxes.hull()
    return np.where(meet.widths == meet.widths.max(), meet.center, np.inf)


def compute_center_distances(queries, granules, weights):
    return np.linalg.norm((queries.center[:, None] - granules.boxes.center) * weights, axis=2)


@pytest.mark.parametrize(
    "model",
    [
        HyperboxClassifier(Isolate().then(drop_singletons)),
        HyperboxClassifier(Join(order=order_by_first_axis)),
        HyperboxClassifier(Join(admit=Pure() & admit_small_boxes)),
        HyperboxClassifier(Isolate(pivot=split_widest_axis)),
        HyperboxClassifier(Isolate(), distance=compute_center_distances),
    ],
)
def test_callable_is_used_and_the_model_is_accurate(model):
    assert model.fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.85
    for strategy in (Join(), Isolate()):
        other = HyperboxClassifier(strategy).fit(X[::2], y[::2])
        assert model.granules_ != other.granules_ or not np.allclose(
            model.predict_proba(X), other.predict_proba(X)
        )


def test_distance_receives_no_nan_for_a_missing_value():
    def compute_pairwise(queries, granules, weights):
        assert not np.isnan(queries.lower).any()
        return queries.pairwise(granules.boxes, weights=weights)

    queries = np.where(np.random.default_rng(0).random(X.shape) < 0.3, np.nan, X)
    custom, built_in = (
        HyperboxClassifier(Join(), distance=distance).fit(X[::2], y[::2])
        for distance in (compute_pairwise, "max")
    )
    assert np.array_equal(custom.predict(queries), built_in.predict(queries))


@pytest.mark.parametrize(
    ("result", "message"), [(np.zeros(3), "must return shape"), (np.full((1, 1), np.nan), "NaN")]
)
def test_invalid_distance_matrix_raises(result, message):
    with pytest.raises(ValueError, match=message):
        HyperboxClassifier(Join(), distance=lambda *_: result).fit([[0]], [0]).predict([[0]])
