"""The compiled random tree against the plain pivot, under `Isolate` and `GrowTree`."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boxlattice.strategies import Centre, Granules, GrowTree, Isolate, RandomSplit
from tests.data_generators import generate_noisy_data, sample_sets

parameter_sets = st.tuples(st.none() | st.integers(1, 4), st.integers(1, 8), st.integers(0, 2**40))


class PlainRandomSplit(RandomSplit):
    """A subclass has no kernel, so its `__call__` runs."""


def sort_granules(granules):
    return granules[granules.ranking()]


@settings(max_examples=40)
@given(sample_sets(), parameter_sets)
def test_isolate_matches_the_plain_pivot(samples, parameters):
    compiled = Isolate(pivot=RandomSplit(*parameters), disjoint=True).run(samples)
    assert compiled == Isolate(pivot=PlainRandomSplit(*parameters), disjoint=True).run(samples)
    assert compiled == sort_granules(GrowTree(RandomSplit(*parameters)).run(samples))


@pytest.mark.parametrize("parameters", [(None, 2, 0), (5, 8, 1)])
def test_relevance_and_open_bounds_match_the_plain_pivot(parameters):
    samples = Granules.atoms(*generate_noisy_data(120, 5, classes=3), np.linspace(0.5, 2, 120))
    compiled, plain = (
        sort_granules(GrowTree(pivot(*parameters), 0.5, open_bounds=True).run(samples))
        for pivot in (RandomSplit, PlainRandomSplit)
    )
    assert compiled.boxes.equals(plain.boxes)
    np.testing.assert_allclose(compiled.axis_weights, plain.axis_weights)


def test_result_depends_on_the_seed_and_not_on_the_row_order():
    samples = Granules.atoms(*generate_noisy_data(200, 4))
    first, second = (Isolate(pivot=RandomSplit(seed=seed), disjoint=True) for seed in (0, 1))
    assert first.run(samples) == first.run(samples[::-1]) != second.run(samples)


@pytest.mark.parametrize(
    "values",
    [[0, 5e-324, 1e-323], [-1.7e308, 0, 1.7e308], [1, 1 + 2**-52, 1 + 2**-51], [1e9, 1e9 + 1, 1e9 + 2]],
)
def test_extreme_values_are_separated(values):
    assert len(GrowTree().run(Granules.atoms(np.array(values, float)[:, None], [0, 1, 0]))) == 3


def test_a_split_on_several_axes_divides_its_gain():
    leaves = GrowTree(Centre(), 1, open_bounds=True).run(Granules.atoms([[0, 0, 3], [1, 1, 3]], [0, 1]))
    assert leaves.axis_weights.tolist() == [1, 1, 0]
    assert leaves.boxes.upper.tolist() == [[0, 0, np.inf], [np.inf] * 3]


@pytest.mark.parametrize("parameters", [{"max_features": 0}, {"threshold_count": 1.5}, {"seed": -1}])
def test_invalid_parameter_is_named_in_the_error(parameters):
    with pytest.raises(ValueError, match=next(iter(parameters))):
        RandomSplit(**parameters)
