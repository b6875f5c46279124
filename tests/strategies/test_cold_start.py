"""The interpreted join of a new process equals the kernel, and has a bounded budget."""

from unittest.mock import patch

from hypothesis import given

from boxlattice.strategies import Granules, Join
from boxlattice.strategies.joining import cold_start, join
from tests.data_generators import any_samples, generate_noisy_data


@given(any_samples)
def test_interpreted_join_equals_the_kernel(samples):
    with patch.object(join, "reserve_interpreted_join", return_value=True):
        interpreted = Join().run(samples)
    with patch.object(join, "reserve_interpreted_join", return_value=False):
        assert Join().run(samples) == interpreted


def test_repeated_joins_switch_to_the_kernel(monkeypatch):
    monkeypatch.setattr(cold_start, "is_join_compiled", lambda: False)
    monkeypatch.setattr(cold_start, "_remaining_test_count", 500)
    samples = Granules.atoms(*generate_noisy_data(20, 2))
    assert [cold_start.reserve_interpreted_join(samples, samples) for _ in range(3)] == [True, True, False]
