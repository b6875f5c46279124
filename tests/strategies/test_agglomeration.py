"""`Agglomerate` against `agglomerate`, and its hierarchy."""

import attrs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import GridSearchCV

from boxlattice import HyperboxClassifier
from boxlattice.algebra import Hyperbox
from boxlattice.granules import find_pure
from boxlattice.strategies import (
    Agglomerate,
    Emit,
    Granules,
    MaxGranularity,
    Offer,
    Pure,
    Verdict,
    agglomerate,
)
from tests.data_generators import any_samples, generate_noisy_data

X, y = generate_noisy_data(200, 2, classes=3, levels=20)
SAMPLES = Granules.atoms(X, y)


@attrs.frozen
class Node:
    box: Hyperbox
    labels: frozenset
    support: float

    def __or__(self, other):
        return Node(self.box | other.box, self.labels | other.labels, self.support + other.support)


def has_even_support(offer):
    return offer.support % 2 == 0


@settings(max_examples=50)
@given(
    any_samples,
    st.sampled_from([Pure(), Pure(0.3), MaxGranularity(0.6), has_even_support & Pure(), has_even_support]),
)
def test_joins_match_the_reference(samples, criterion):
    hierarchy = Agglomerate(criterion).build_hierarchy(samples[:14], samples)

    def measure(node):
        return np.rint(node.box.widths @ samples.unit_weights * 2**32)

    def admit(a, b, joined):
        offer = Offer(a.box, b.box, joined.box, min(a.labels), joined.support, samples)
        return len(joined.labels) == 1 and criterion(offer)

    leaves = [Node(box, frozenset([label]), support) for box, label, support in hierarchy.leaves]
    assert hierarchy.children.tolist() == [[a, b] for a, b, _ in agglomerate(leaves, measure, admit)]


def test_result_is_independent_of_row_order_and_units():
    order, expected = np.random.default_rng(0).permutation(len(X)), Agglomerate().run(SAMPLES)
    assert Agglomerate().run(SAMPLES[order]) == expected
    assert np.allclose(Agglomerate().run(Granules.atoms(X * 0.3, y)).boxes.lower, expected.boxes.lower * 0.3)


def test_cut_equals_the_granule_count_parameter():
    samples = Granules.atoms(*generate_noisy_data(100, 2))
    hierarchy = Agglomerate().build_hierarchy(samples)
    assert (np.diff(hierarchy.sizes) >= 0).all()
    for count in (hierarchy.root_count, 70, 100):
        granules = hierarchy.cut(count)
        assert (len(granules), granules.support.sum()) == (count, 100)
        assert find_pure(granules, samples).all()
        assert granules == Agglomerate(granule_count=count).run(samples)
    assert len(Agglomerate(granule_count=1).run(samples)) == hierarchy.root_count
    with pytest.raises(
        ValueError, match=f"granule_count must be an integer from {hierarchy.root_count} to 100"
    ):
        hierarchy.cut(101)


def test_trace_has_each_join_and_each_granule():
    hierarchy, steps = Agglomerate().build_hierarchy(SAMPLES), list(Agglomerate().steps(SAMPLES))
    assert sum(isinstance(step, Verdict) for step in steps) == len(hierarchy.children)
    assert [step.box for step in steps if isinstance(step, Emit)] == list(Agglomerate().run(SAMPLES).boxes)


def test_granule_count_is_tunable():
    search = GridSearchCV(HyperboxClassifier(Agglomerate()), {"strategy__granule_count": [150]}, cv=2)
    assert len(search.fit(*generate_noisy_data(200, 2)).best_estimator_.granules_) == 150


def test_empty_input():
    assert len(Agglomerate()(SAMPLES[:0], SAMPLES)) == 0


def test_limits():
    with pytest.raises(ValueError, match="granule_count must be an integer >= 1"):
        Agglomerate(granule_count=0)
    with pytest.raises(ValueError, match="at most 20,000 distinct granules, got 20,001"):
        Agglomerate().run(Granules.atoms(np.arange(20_001)[:, None], np.zeros(20_001)))
