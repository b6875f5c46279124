from concurrent.futures import CancelledError
from threading import Event

import numpy as np
import pytest
from scipy.special import softmax

from boxlattice import HyperboxForest
from boxlattice.ensemble import SHALLOW_MEMBER, BoostedBoxes
from boxlattice.ensemble.prototype_learner import Rows


def fit_member(member_type, X, y):
    return member_type(Rows(X.astype(np.float32), y, np.ones(len(y))), y.max() + 1)


@pytest.mark.parametrize("class_count", [2, 3, 7])
def test_probabilities_approach_the_true_ones(class_count):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(5000, 3)).astype(np.float32)
    expected = softmax(np.sign(X) @ rng.normal(size=(3, class_count)), 1)
    y = (rng.random((len(X), 1)) > expected.cumsum(1)).sum(1)
    assert np.abs(fit_member(BoostedBoxes(2), X, y).predict_proba(X) - expected).mean() < 0.04


def test_boosting_stops_early_on_random_labels():
    rng = np.random.default_rng(0)
    assert fit_member(BoostedBoxes(2), rng.random((2000, 3)), rng.integers(0, 2, 2000)).box_count < 4 * 20


def test_projection_learns_an_oblique_boundary():
    X = np.random.default_rng(0).normal(size=(1200, 10))
    y = (X.sum(1) > 0).astype(int)
    plain, projected = (
        HyperboxForest(2, estimator=member_type, random_state=0).fit(X[:600], y[:600]).score(X[600:], y[600:])
        for member_type in (BoostedBoxes(3), SHALLOW_MEMBER)
    )
    assert projected > max(plain + 0.05, 0.93)


def test_missing_coordinate_is_treated_as_the_mean():
    X = np.random.default_rng(0).normal(size=(300, 2))
    member = fit_member(SHALLOW_MEMBER, X, (X.sum(1) > 0).astype(int))
    missing, mean = (member.predict_proba(np.array([[value, 0.3]], np.float32)) for value in (np.nan, 0))
    assert np.array_equal(missing, mean)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("max_bounds", 13),
        ("learning_rate", 0),
        ("feature_fraction", 2),
        ("threshold_count", 3),
        ("regularization", 0),
    ],
)
def test_invalid_parameter_raises(name, value):
    with pytest.raises(ValueError, match=name):
        BoostedBoxes(**{name: value})


def test_an_error_cancels_the_member_on_another_thread():
    started, failed, finished, outcomes = Event(), Event(), Event(), []

    class SlowBoxes(BoostedBoxes):
        def __call__(self, rows, class_count):
            started.set()
            failed.wait(30)
            try:
                outcomes.append(BoostedBoxes()(rows, class_count))
            except CancelledError:
                outcomes.append("cancelled")
            finished.set()

    def raise_error(points, codes):
        started.wait(30)
        raise ValueError("invalid projection")

    forest = HyperboxForest(2, estimator=[BoostedBoxes(projection=raise_error), SlowBoxes()], n_jobs=2)
    with pytest.raises(ValueError, match="invalid projection"):
        forest.fit(np.arange(40)[:, None], np.arange(40) // 20)
    failed.set()
    assert finished.wait(30) and outcomes == ["cancelled"]
