"""The `update` protocol, on strategies and through `partial_fit`."""

import pickle

import attrs
import numpy as np
import pytest

from boxlattice import HyperboxClassifier
from boxlattice.granules import find_pure
from boxlattice.strategies import Chain, Granules, Isolate, Join, Prune, Shuffled, incremental
from boxlattice.strategies.box_repair import split_contradicted_groups
from tests.data_generators import generate_noisy_data

X, y = generate_noisy_data(120, 2, classes=3)
SAMPLES = Granules.atoms(X, y)
SEEN, BATCH = SAMPLES[:80], SAMPLES[80:]


@attrs.define
class ClassHulls:
    """A user's incremental strategy, which records the sizes of the arguments of `update`."""

    calls: list = attrs.Factory(list)

    def __call__(self, granules, samples):
        return granules.joined(granules.codes)

    def update(self, granules, seen_samples, batch):
        self.calls.append((len(granules), len(seen_samples), len(batch)))
        return self(granules + batch, seen_samples + batch)


@pytest.mark.parametrize("strategy", [Join(), Isolate(), Isolate(disjoint=True).then(Join())])
def test_update_covers_all_samples_with_pure_boxes(strategy):
    granules = strategy.update(strategy.run(SEEN), SEEN, BATCH)
    for box, label, _ in SAMPLES:
        assert set(granules.labels[box <= granules.boxes]) == {label}
    assert np.bincount(granules.codes, granules.support).tolist() == np.bincount(y).tolist()


@pytest.mark.parametrize("strategy", [Join(Shuffled()), Isolate(), Isolate().then(Join())])
def test_update_does_not_refit_for_a_covered_batch(strategy):
    samples = Granules.atoms([[0], [1], [2], [9]], list("aaab"))
    # A refit would join the two granules of class "a".
    granules = samples.joined([0, 0, 1, 2])
    updated = strategy.update(granules, samples, Granules.atoms([[0.5]], ["a"]))
    assert updated.boxes.equals(granules.boxes)
    assert updated.support.tolist() == [3, 1, 1]


@pytest.mark.parametrize("strategy", [Isolate(disjoint=True), Join().then(Prune()), Chain()])
def test_update_refits_if_it_cannot_resume(strategy):
    assert strategy.update(strategy.run(SEEN), SEEN, BATCH) == strategy.run(SAMPLES)


def test_update_accepts_a_class_that_sorts_first():
    seen, batch = Granules.atoms([[0], [2]], ["b", "b"]), Granules.atoms([[1]], ["a"])
    granules = Join().update(Join().run(seen), seen, batch)
    assert {(box.lower[0], label) for box, label, _ in granules} == {(0, "b"), (1, "a"), (2, "b")}


@pytest.mark.parametrize("wrap", [lambda strategy: strategy, Chain], ids=["alone", "in_chain"])
def test_partial_fit_calls_a_users_update(wrap):
    strategy = ClassHulls()
    model = HyperboxClassifier(wrap(strategy)).partial_fit(X[:80], y[:80]).partial_fit(X[80:], y[80:])
    assert strategy.calls == [(3, 80, 40)]
    assert model.granules_ == strategy(SAMPLES, SAMPLES)


def test_refit_in_partial_fit_receives_the_class_weights_of_all_samples():
    class_weights = []

    def record_class_weights(granules, samples):
        class_weights.append(samples.class_weights.tolist())
        return granules

    model = HyperboxClassifier(Join().then(record_class_weights), class_weight="balanced")
    model.partial_fit(X[:80], y[:80]).partial_fit(X[80:], y[80:]).fit(X, y)
    assert class_weights[0] != class_weights[1] == class_weights[2]


@pytest.mark.parametrize("decimals", [1, 9])
def test_long_stream_stays_correct_and_a_pickled_copy_resumes_identically(monkeypatch, decimals):
    monkeypatch.setattr(incremental, "MAX_EAGER_BOX_COUNT", 300)
    monkeypatch.setattr(incremental, "CHECKPOINT_BITS", 1)
    X, y = generate_noisy_data(11_000, 5)
    X, first_rows = np.unique(X.round(decimals), axis=0, return_index=True)
    X, y = X[np.argsort(first_rows)], y[np.sort(first_rows)]
    model = HyperboxClassifier()
    for rows in np.split(np.arange(10_000), 10):
        model.partial_fit(X[rows], y[rows])
    copy = pickle.loads(pickle.dumps(model))
    assert len(model.granules_) > 2 * incremental.MAX_EAGER_BOX_COUNT
    for resumed in (model, copy):
        resumed.partial_fit(X[10_000:], y[10_000:])
    assert model.granules_ == copy.granules_
    assert find_pure(model.granules_, model.samples_).all()
    assert model.score(X, y) == 1
    assert model.granules_.support.sum() == len(X)


def test_contradicted_group_is_split_around_the_witness():
    points = Granules.atoms([[0, 0], [1, 1], [2, 2], [3, 3], [3, 3]], list("aaaaa"))
    batch = Granules.atoms([[0.5, 1.5], [3, 3]], list("bb"))
    hulls = split_contradicted_groups(points, np.zeros(5, int), batch)
    corners = sorted((*box.lower, *box.upper, support) for box, _, support in hulls)
    assert corners == [(0, 0, 0, 0, 1), (1, 1, 2, 2, 2), (3, 3, 3, 3, 2)]
