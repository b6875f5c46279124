"""`Shrink`: scale each box about the centroid of its samples."""

import attrs
import numpy as np

from boxlattice._validation import validate_nonnegative
from boxlattice.algebra import Floats, HyperboxArray, Indices, ignore_overflow, wrap_box_array
from boxlattice.granules import Granules, compute_group_means, compute_midpoints, wrap_granules
from boxlattice.strategies.base import Strategy
from boxlattice.strategies.selection import get_axis_weights, select_represented


@attrs.frozen
class Shrink(Strategy):
    """Scale each box about the centroid of its samples, which makes it a prototype.

    Each sample is assigned to the nearest box of its class, unless the granules have `assignments`. Supports
    are recounted, and boxes without samples are dropped. An infinite bound is first moved to the samples'
    hull. The result has `axis_weights`: those of the input, or else the inverse ranges.

    Parameters
    ----------
    size : float, default=0.2
        The new widths as a fraction of the old. 0 leaves the centroids, and 1 only reassigns the samples.

    Examples
    --------
    >>> from boxlattice.strategies import Join
    >>> Join().then(Shrink(0.5)).run(Granules.atoms([[0], [1], [5]], ["a", "a", "a"])).boxes
    HyperboxArray.of([Hyperbox([1.0], [3.5])])
    """

    size: float = attrs.field(default=0.2, validator=validate_nonnegative)

    def __call__(self, granules: Granules, samples: Granules) -> Granules:
        weights, groups = get_axis_weights(granules, samples), granules.assignments
        if not len(samples := select_represented(samples, granules)):
            return granules
        boxes, codes = _close_bounds(granules.boxes, samples), granules.codes
        if groups is None or len(groups) != len(samples):
            nearest = _assign_samples(granules.with_boxes(boxes), samples, weights)
            used, groups = np.unique(nearest, return_inverse=True)
            boxes, codes = boxes[used], codes[used]
        support = np.bincount(groups, samples.support, len(boxes)).astype(float)
        if self.size != 1:
            boxes = _scale_boxes(boxes, _compute_centroids(samples, groups, support), self.size)
        return wrap_granules(boxes, support, granules.classes, codes, weights, are_prototypes=True)


def _close_bounds(boxes: HyperboxArray, samples: Granules) -> HyperboxArray:
    """Replace each infinite bound by that of the samples' hull."""
    lower, upper = boxes.lower, boxes.upper
    if np.isfinite(lower).all() and np.isfinite(upper).all():
        return boxes
    hull = samples.boxes.hull()
    return wrap_box_array(
        np.where(lower == -np.inf, np.minimum(hull.lower, upper), lower),
        np.where(upper == np.inf, np.maximum(hull.upper, lower), upper),
    )


def _assign_samples(granules: Granules, samples: Granules, weights: Floats) -> Indices:
    """Find for each sample the nearest granule of its class."""
    nearest = np.empty(len(samples), np.intp)
    for label, sample_rows in samples.by_class():
        rows = np.flatnonzero(granules.is_of(label))
        nearest[sample_rows] = rows[
            samples.boxes[sample_rows].nearest(granules.boxes[rows], "mean", weights)[0]
        ]
    return nearest


def _compute_centroids(samples: Granules, groups: Indices, support: Floats) -> Floats:
    # The weights of each group sum to at most 1, so that no weighted sum overflows.
    weights = np.ldexp(samples.support, -np.frexp(support)[1][groups])
    return compute_group_means(compute_midpoints(samples.boxes), weights, groups, len(support))[0]


@ignore_overflow
def _scale_boxes(boxes: HyperboxArray, centers: Floats, factor: float) -> HyperboxArray:
    if not factor:
        return wrap_box_array(centers, centers)
    return wrap_box_array(*(centers + factor * (corner - centers) for corner in (boxes.lower, boxes.upper)))
