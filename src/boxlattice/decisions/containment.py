"""The base of the decision rules that test containment first, whatever the classifier's `distance`."""

from functools import cached_property

import attrs
import numpy as np

from boxlattice.algebra import Bools, Indices
from boxlattice.decisions.metrics import BuiltinMetric, Metric
from boxlattice.decisions.nearest_box import NearestBoxDecision
from boxlattice.decisions.nearest_search import FallbackSearch, Search
from boxlattice.granules import Granules


def find_universal_boxes(granules: Granules) -> Bools:
    """Whether each box contains every point, as an `else` rule or an intercept does."""
    return np.asarray((np.isneginf(granules.boxes.lower) & np.isposinf(granules.boxes.upper)).all(1))


@attrs.frozen(eq=False, slots=False, kw_only=True)
class ContainmentDecision(NearestBoxDecision):
    """Containment does not depend on `distance`, which only decides the queries that are in no box."""

    @cached_property
    def matching_metric(self) -> Metric:
        name = self.distance if self.metric.is_indexed else "mean"
        return BuiltinMetric(name, self.granules, self.weights, self.metric.domain)

    def _create_search(self, indices: Indices) -> Search:
        search = self.metric.create_search(indices)
        if self.metric.is_indexed:
            return search
        return FallbackSearch(self.matching_metric.create_zero_distance_search(indices), search)

    def _describe_fallback(self) -> str:
        """The printed note's sentence on the rows that meet no rule, without its full stop."""
        clause = (
            f" by the distance {self.metric.name}" if self.metric.is_opaque else self.metric.nearest_clause
        )
        return f"A row outside every rule takes the nearest{clause}"
