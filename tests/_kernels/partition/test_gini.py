"""The compiled partition equals `shared_top_down` under the `Gini` pivot."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boxlattice._kernels.partition import gini
from boxlattice._parallel import set_temporarily, thread_count
from boxlattice.strategies import Gini, Granules, Isolate, Join, MaxGranularity, MeetCorner, Split
from tests.data_generators import any_samples, generate_noisy_data
from tests.reference_strategies import ReferenceIsolate

COMPILED = Isolate(pivot=Gini(), disjoint=True)


def create_reference(pivot):
    return ReferenceIsolate(pivot=pivot, disjoint=True)


REFERENCE = create_reference(Gini())


@settings(max_examples=200)
@given(any_samples, st.booleans())
def test_small_tables(samples, after_join):
    granules = Join(admit=MaxGranularity(0.3)).run(samples) if after_join else samples
    assert COMPILED(granules, samples) == REFERENCE(granules, samples)


@pytest.mark.parametrize(("ndim", "classes", "levels"), [(1, 2, None), (3, 5, 6), (12, 3, None)])
def test_fractional_weights_over_many_calls(ndim, classes, levels, monkeypatch):
    monkeypatch.setattr(gini, "_TERMS_PER_CALL", 100)
    samples = Granules.atoms(
        *generate_noisy_data(300, ndim, classes, levels), np.random.default_rng(0).random(300) + 0.01
    )
    assert COMPILED.run(samples) == REFERENCE.run(samples)


def test_uninformative_axes_are_not_split():
    X = np.random.default_rng(0).random((400, 8))
    assert len(COMPILED.run(Granules.atoms(X, X[:, 5] > 0.3))) == 2


@pytest.mark.parametrize("pivot", [Gini(), MeetCorner()])
def test_periodic_labels_are_split_at_the_median_below_the_depth_limit(pivot):
    values = np.arange(460.0)
    samples = Granules.atoms(np.column_stack((values // 2, values // 6)), values // 4 % 2)
    samples += Granules.atoms(np.arange(300.0, 460).reshape(-1, 2), np.arange(80) % 2.0)
    strategy = Isolate(pivot=pivot, disjoint=True)
    assert strategy.run(samples) == create_reference(pivot).run(samples)
    periodic = Granules.atoms(values[:230, None], values[:230] % 2)
    cells = [step.hull for step in strategy.steps(periodic) if isinstance(step, Split)]
    assert sum(cell.widths[0] > 70 for cell in cells) == pivot.max_greedy_depth + 1


def test_threads_give_the_same_boxes(monkeypatch):
    monkeypatch.setattr(gini, "_MIN_THREADED_SIZE", 0)
    samples = Granules.atoms(*generate_noisy_data(2000, 3, 3))
    with set_temporarily(thread_count, 3):
        threaded = COMPILED.run(samples)
    assert threaded == COMPILED.run(samples)
