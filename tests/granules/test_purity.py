import pickle
import weakref

from boxlattice.granules import Granules
from boxlattice.granules.purity import find_pure, get_sample_index


def test_index_is_built_once_and_is_released_with_the_samples():
    samples = Granules.atoms([[0], [1], [2], [5], [6]], list("ababb"))
    pickled = pickle.dumps(samples)
    assert find_pure(samples.joined([0, 1, 0, 2, 2]), samples).tolist() == [False, True, True]
    assert get_sample_index(samples) is get_sample_index(samples)
    assert pickle.dumps(samples) == pickled
    reference = weakref.ref(samples._purity_index)
    del samples
    assert reference() is None
