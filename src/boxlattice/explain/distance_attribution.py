"""The distance from a point to its deciding box, attributed to the table's columns."""

import numpy as np

from boxlattice.algebra import Floats
from boxlattice.decisions import Metric
from boxlattice.explain.feature_space import FeatureSpace

#: Attributing an opaque distance takes one query per column, so its time is quadratic in the column count.
_MAX_PROBED_COLUMN_COUNT = 512


@np.errstate(all="ignore")
def attribute_distance(
    point: Floats, index: int, metric: Metric, space: FeatureSpace
) -> tuple[float, Floats]:
    """The distance to the granule `index`, and each column's contribution. The contributions sum to it."""
    terms = space.sum_per_column(metric.compute_axis_distances(point, index))
    if metric.is_indexed:
        return float(terms.sum()), terms
    if metric.is_opaque and len(terms) <= _MAX_PROBED_COLUMN_COUNT:
        # The distance need not be a sum, so each column is measured with all the others missing.
        probes = np.where(np.arange(-1, len(terms))[:, None] == space.axis_owners, point, np.nan)
        distances = metric.compute_matrix((probes, probes))[:, index]
        terms = np.abs(distances[1:] - distances[0])
    terms = terms if 0 < terms.sum() < np.inf else np.ones(len(terms))
    distance = float(metric.compute_point_distances(point)[index])
    return distance, np.where(terms > 0, distance * (terms / terms.sum()), 0.0)
