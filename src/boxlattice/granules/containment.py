"""The assignment of samples to the granules that contain them."""

import numpy as np

from boxlattice._kernels.index.containment import assign_samples
from boxlattice._kernels.index.range_query import create_search
from boxlattice._kernels.signed_bounds import to_signed_bounds
from boxlattice._parallel import run_jobs
from boxlattice.algebra import Indices
from boxlattice.granules.granules import Granules
from boxlattice.granules.purity import get_sample_index

#: Up to this many comparisons, broadcasting is faster than an index, and needs no compilation.
_MAX_BROADCAST_SIZE = 20_000


def find_containing_boxes(samples: Granules, granules: Granules) -> Indices:
    """Return for each sample the index of the first granule of its class that contains it, or -1."""
    if 0 < len(samples) * granules.boxes.lower.size <= _MAX_BROADCAST_SIZE:
        return _find_by_broadcasting(samples, granules)
    assignments, index = np.full(len(samples), -1), get_sample_index(samples)
    bounds = to_signed_bounds(granules.boxes.lower, granules.boxes.upper)
    jobs = [
        assign_samples(index, create_search(index, samples.is_of(label)), bounds[rows], rows, assignments)
        for label, rows in granules.by_class()
    ]
    run_jobs("assign samples", jobs, len(granules))
    return assignments


def _find_by_broadcasting(samples: Granules, granules: Granules) -> Indices:
    inner, outer = samples.boxes, granules.boxes
    contains = ((outer.lower <= inner.lower[:, None]) & (inner.upper[:, None] <= outer.upper)).all(2)
    contains &= samples.labels[:, None] == granules.labels
    return np.where(contains.any(1), contains.argmax(1), -1)
