"""Conjunctions with a user's criterion, and `Pure(tolerance)`, against the reference generator."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boxlattice import HyperboxClassifier, load, save
from boxlattice.strategies import AllOf, Emit, Granules, Isolate, Join, MaxGranularity, Pure
from tests.data_generators import any_samples, generate_noisy_data

X, y = generate_noisy_data(300, 2, classes=3)
SAMPLES = Granules.atoms(X, y)
BUILT_IN = [
    Pure(),
    Pure(0.25),
    MaxGranularity(0.5),
    Pure() & MaxGranularity(0.6),
    Pure(0.5) & MaxGranularity(0.6),
]


def run_reference(admit, granules, samples):
    """A criterion that has no built-in conjunct runs in `bottom_up`."""
    return Join(admit=lambda offer: admit(offer))(granules, samples)


def compare_offers(built_in, granules, samples):
    offers = []

    def admit_some(offer):
        offers.append((offer.box, offer.candidate, offer.joined, offer.label, offer.support))
        return len(offers) % 3 > 0

    expected = run_reference(admit_some & built_in, granules, samples)
    expected_offers, offers = offers, []
    assert Join(admit=admit_some & built_in)(granules, samples) == expected
    assert offers == expected_offers


@settings(max_examples=60)
@given(any_samples, st.sampled_from(BUILT_IN), st.booleans())
def test_user_criterion_receives_the_offers_of_the_reference(samples, built_in, after_isolate):
    compare_offers(built_in, Isolate(margin=0.25).run(samples) if after_isolate else samples, samples)


@pytest.mark.parametrize("built_in", [Pure(), MaxGranularity(0.9)])
def test_user_criterion_on_several_blocks(built_in):
    compare_offers(built_in, SAMPLES, SAMPLES)


def test_user_criterion_is_called_only_for_pure_offers():
    results = []
    joined = Join(admit=AllOf(lambda offer: results.append(Pure()(offer)) or True, Pure())).run(SAMPLES)
    assert joined == Join().run(SAMPLES)
    assert set(results) == {True}


@pytest.mark.parametrize("error", [KeyError("missing"), KeyboardInterrupt()])
def test_exception_of_a_criterion_propagates(error):
    def raise_error(offer):
        raise error

    with pytest.raises(type(error)) as caught:
        Join(admit=Pure() & raise_error).run(SAMPLES)
    assert caught.value is error


@pytest.mark.parametrize("weights", [None, np.random.default_rng(0).random(150)])
def test_tolerance_matches_the_reference_and_the_trace(weights):
    samples, strategy = Granules.atoms(X[:150], y[:150], weights), Join(admit=Pure(0.2))
    granules = strategy.run(samples)
    assert granules == run_reference(Pure(0.2), samples, samples)
    assert [step.box for step in strategy.steps(samples) if isinstance(step, Emit)] == list(granules.boxes)
    assert len(granules) < len(Join().run(samples))


@pytest.mark.parametrize(("weight", "granule_count"), [(0.5, 2), (0.51, 3)])
def test_tolerance_is_an_inclusive_fraction_of_the_weight(weight, granule_count):
    samples = Granules.atoms([[0], [1], [2]], list("aba"), [1, weight, 1])
    assert len(Join(admit=Pure(0.2)).run(samples)) == granule_count


@pytest.mark.parametrize("tolerance", [-0.1, 1, float("nan"), "0.1"])
def test_tolerance_out_of_range(tolerance):
    with pytest.raises(ValueError, match="tolerance must be a number >= 0 and < 1"):
        Pure(tolerance)


@pytest.mark.parametrize(
    "strategy", [Join(admit=Pure(0.2)), Isolate(disjoint=True).then(Join(admit=Pure(0.2)))]
)
def test_update_keeps_every_box_within_the_tolerance(strategy):
    granules = strategy.run(SAMPLES[:60])
    for start in range(60, 300, 60):
        granules = strategy.update(granules, SAMPLES[:start], SAMPLES[start : start + 60])
    fractions = [(y[SAMPLES.boxes <= box] != label).mean() for box, label, _ in granules]
    assert 0 < max(fractions) <= 0.2
    assert granules.support.sum() == 300


def test_tolerance_is_saved(tmp_path):
    model = HyperboxClassifier(Join(admit=Pure(0.2))).fit(X[:200], y[:200])
    save(model, tmp_path / "model.json", samples=True)
    loaded = load(tmp_path / "model.json")
    assert loaded.strategy == model.strategy
    assert loaded.partial_fit(X[200:], y[200:]).granules_ == model.partial_fit(X[200:], y[200:]).granules_
