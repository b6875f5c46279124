"""Purity queries. A box is pure if it intersects no sample of another class; such a sample is a witness."""

import numpy as np

from boxlattice._kernels.index.index_extension import extend_sample_index
from boxlattice._kernels.index.range_query import SampleIndex, find_box_witness, find_box_witnesses
from boxlattice._kernels.signed_bounds import to_signed_bounds
from boxlattice.algebra import Bools, Hyperbox, Indices
from boxlattice.granules.granules import Granules, Label
from boxlattice.granules.purity_index import PurityIndex


def get_sample_index(samples: Granules) -> SampleIndex:
    """Return the range query index of `samples`, which is built on first use."""
    return samples._purity_index.sample_index


def reuse_sample_index(samples: Granules, prefix_index: SampleIndex) -> None:
    """Index `samples` by extending `prefix_index`, if that is an index of their first rows."""
    lower, upper, size = samples.boxes.lower, samples.boxes.upper, len(prefix_index.rows)
    if np.array_equal(prefix_index.lower, lower[:size]) and np.array_equal(prefix_index.upper, upper[:size]):
        vars(samples)["_purity_index"] = PurityIndex(extend_sample_index(prefix_index, lower, upper))


def find_witness_index(box: Hyperbox, label: Label, samples: Granules) -> int | None:
    """Return the index of a sample that intersects `box` and is not of class `label`, or `None`."""
    if box.ndim != samples.boxes.ndim:
        raise ValueError(f"the box has {box.ndim} axes and the samples have {samples.boxes.ndim}")
    if not box:
        return None
    index = samples._purity_index
    row = find_box_witness(index.sample_index, index.get_search(label, samples.is_of), box.lower, box.upper)
    return None if row < 0 else row


def pad_tolerance(tolerance: float) -> float:
    """Enlarge a purity `tolerance` so that exactly that fraction passes, in any order of summation."""
    return float(tolerance) * (1 + 1e-9)


def is_within_tolerance(box: Hyperbox, label: Label, samples: Granules, tolerance: float) -> bool:
    """Return whether classes other than `label` have at most `tolerance` of the weight that `box` intersects."""
    weights = samples.support * ((samples.boxes.lower <= box.upper) & (box.lower <= samples.boxes.upper)).all(
        1
    )
    return bool(weights[~samples.is_of(label)].sum() <= pad_tolerance(tolerance) * weights.sum())


def find_pure(granules: Granules, samples: Granules) -> Bools:
    """Return a mask of the `granules` that intersect no sample of another class."""
    return find_witness_indices(granules, samples) < 0


def find_witness_indices(granules: Granules, samples: Granules) -> Indices:
    """Return for each granule the index of a sample of another class that intersects it, or -1."""
    witnesses = np.empty(len(granules), np.intp)
    signed_bounds = to_signed_bounds(granules.boxes.lower, granules.boxes.upper)
    for label, rows in granules.by_class():
        search = samples._purity_index.get_search(label, samples.is_of)
        witnesses[rows] = find_box_witnesses(get_sample_index(samples), search, signed_bounds[rows])
    return witnesses
