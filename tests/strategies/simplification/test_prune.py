import numpy as np
import pytest
from hypothesis import given

from boxlattice.strategies import Granules, Join, Prune
from tests.data_generators import any_samples

LINE = np.arange(6)[:, None]
GRANULES = Granules.atoms(LINE, list("aaaabb"), [9, 2, 3, 5, 1, 2])


@given(any_samples)
def test_prune_keeps_a_subset_with_every_class(samples):
    granules = Join().run(samples)
    kept = Prune()(granules, samples)
    assert set(kept) <= set(granules)
    assert set(kept.labels) == set(granules.labels)
    assert {granule for granule in granules if granule.support >= 3} <= set(kept)


@pytest.mark.parametrize(
    ("prune", "support"),
    [
        (Prune(), [9, 3, 5, 2]),
        (Prune(4), [9, 5, 2]),
        (Prune(0, 3), [9, 5, 2]),
        (Prune(max_granules=1), [9, 2]),
    ],
)
def test_prune_keeps_the_largest_granules(prune, support):
    assert prune.run(GRANULES).support.tolist() == support


def test_weights_that_sum_to_one_count_as_samples():
    X, y = np.arange(10)[:, None], list("aaabbbaaab")
    unweighted, fractional = (Join().then(Prune()).run(Granules.atoms(X, y, weight)) for weight in (1, 0.1))
    assert len(unweighted) == 3
    assert fractional.boxes.equals(unweighted.boxes)


@pytest.mark.parametrize(
    "parameters",
    [{"min_support": -1}, {"max_granules": 0}, {"max_granules": 2.5}, {"seed": -1}, {"sample_unit": -1}],
)
def test_invalid_parameter_is_named_in_the_error(parameters):
    with pytest.raises(ValueError, match=next(iter(parameters))):
        Prune(**parameters)


def test_sample_unit_scales_min_support():
    assert Prune(2, sample_unit=2).run(GRANULES) == Prune(4).run(GRANULES) != Prune(2).run(GRANULES)


def test_seed_breaks_only_ties_at_random():
    granules = Granules.atoms(LINE, list("aaaaaa"), [2, 2, 5, 2, 2, 1])
    results = {tuple(Prune(0, 2, seed=seed).run(granules).boxes.lower.ravel()) for seed in range(30)}
    assert results == {(0, 2), (1, 2), (2, 3), (2, 4)}
