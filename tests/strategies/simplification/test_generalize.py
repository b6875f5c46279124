import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from boxlattice import Hyperbox
from boxlattice.strategies import Generalize, Granules, Join, MaxGranularity, Pure
from tests.data_generators import any_samples


def find_other_class_samples(box, label, samples):
    return np.flatnonzero(~(samples.boxes & box).is_empty & (samples.labels != label)).tolist()


def open_each_bound(box):
    for axis in np.flatnonzero(np.isfinite(box.lower)):
        yield Hyperbox(np.where(np.arange(box.ndim) == axis, -np.inf, box.lower), box.upper)
    for axis in np.flatnonzero(np.isfinite(box.upper)):
        yield Hyperbox(box.lower, np.where(np.arange(box.ndim) == axis, np.inf, box.upper))


@given(any_samples, st.sampled_from([Pure(), MaxGranularity(0.6)]))
def test_generalize_keeps_exactly_the_required_bounds(samples, admit):
    granules = Join(admit=admit).run(samples)
    for before, (box, label, support) in zip(granules, Generalize()(granules, samples), strict=True):
        assert (label, support) == (before.label, before.support)
        assert ((box.lower == before.box.lower) | (box.lower == -np.inf)).all()
        assert ((box.upper == before.box.upper) | (box.upper == np.inf)).all()
        impurities = find_other_class_samples(box, label, samples)
        assert impurities == find_other_class_samples(before.box, label, samples)
        assert all(
            find_other_class_samples(wider, label, samples) != impurities for wider in open_each_bound(box)
        )


def test_generalize_keeps_only_the_informative_axis():
    X = np.random.default_rng(0).random((300, 6))
    rules = Join().then(Generalize()).run(Granules.atoms(X, X[:, 2] > 0.5)).boxes
    assert np.argwhere(np.isfinite(rules.lower) | np.isfinite(rules.upper)).tolist() == [[0, 2], [1, 2]]
