"""Each kernel equals its reference generator, which `ReferenceIsolate` or a wrapped criterion selects."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boxlattice._kernels.join import bottom_up as join_kernel
from boxlattice._kernels.join import candidate_queue
from boxlattice.granules.purity import find_witness_index
from boxlattice.strategies import Centre, Granules, Isolate, Join, MaxGranularity, MeetCorner, Pure, Shuffled
from tests.data_generators import any_samples, generate_noisy_data
from tests.reference_strategies import ReferenceIsolate


def is_pure_by_definition(offer):
    others = offer.samples.boxes[offer.samples.labels != offer.label]
    return (others & offer.joined).is_empty.all()


@settings(max_examples=200)
@given(any_samples, st.sampled_from([None, 0, 0.25, 0.6, 1]), st.booleans(), st.booleans())
def test_join(samples, rho, pure, after_isolate):
    granules = Isolate(margin=0.25).run(samples) if after_isolate else samples
    size = MaxGranularity(9 if rho is None else rho)
    compiled = Pure() if rho is None else Pure() & size if pure else size

    def admit_by_definition(offer):
        return (rho is None or size(offer)) and (compiled == size or is_pure_by_definition(offer))

    assert Join(admit=compiled)(granules, samples) == Join(admit=admit_by_definition)(granules, samples)


@settings(max_examples=300)
@given(any_samples, st.sampled_from([MeetCorner(), Centre()]), st.booleans(), st.booleans())
def test_isolate(samples, pivot, disjoint, after_join):
    granules = Join(admit=MaxGranularity(0.3)).run(samples) if after_join else samples
    expected = ReferenceIsolate(pivot=pivot, disjoint=disjoint)(granules, samples)
    assert Isolate(pivot=pivot, disjoint=disjoint)(granules, samples) == expected


@pytest.mark.parametrize(
    ("ndim", "levels"), [(1, None), (2, None), (2, 30), (5, None), (4, 6), (7, 3), (40, None)]
)
def test_join_with_an_indexed_and_compacted_queue(ndim, levels, monkeypatch):
    for name, value in {
        "_MIN_INDEXED_SIZE": 64,
        "_MIN_COMPACTED_SIZE": 16,
        "_BOXES_BEFORE_INDEXING": 2,
    }.items():
        monkeypatch.setattr(join_kernel, name, value)
    monkeypatch.setattr(candidate_queue, "_HEAD_FACTOR", 1)
    samples = Granules.atoms(*generate_noisy_data(700, ndim, levels=levels))
    assert Join(Shuffled(1)).run(samples) == Join(Shuffled(1), lambda offer: Pure()(offer)).run(samples)


@pytest.mark.parametrize(("ndim", "levels"), [(1, None), (2, None), (2, 100), (3, 12), (5, None)])
def test_isolate_with_segment_trees(ndim, levels):
    samples = Granules.atoms(*generate_noisy_data(900, ndim, levels=levels))
    assert Isolate().run(samples) == ReferenceIsolate().run(samples)


@pytest.mark.parametrize(
    ("size", "ndim", "levels"),
    [(10_000, 2, None), (9_000, 4, 8), (9_000, 6, 8), (9_000, 6, None), (270_000, 2, None)],
)
def test_witness_search_over_many_blocks(size, ndim, levels):
    samples = Granules.atoms(*generate_noisy_data(size, ndim, 3, levels))
    rng, found = np.random.default_rng(0), 0
    for row in rng.integers(0, size, 60):
        box, label = samples[row].box.expand(rng.random(ndim) * 3 / size ** (1 / ndim)), samples[row].label
        X = samples.boxes.lower
        inside = ((box.lower <= X) & (box.upper >= X)).all(1) & (samples.labels != label)
        witness = find_witness_index(box, label, samples)
        assert not inside.any() if witness is None else inside[witness]
        found += witness is not None
    assert 0 < found < 60
