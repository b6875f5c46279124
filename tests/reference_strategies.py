"""Strategies that always run the reference generators, as oracles for the kernels."""

from boxlattice.strategies import Isolate
from boxlattice.strategies.trace_events import record_groups


class ReferenceIsolate(Isolate):
    """`Isolate` through `top_down` or `shared_top_down`, for any pivot."""

    def _create_jobs(self, granules, samples, is_atomic, group_ids):
        return [record_groups(self._run_reference(granules, samples), group_ids)]
