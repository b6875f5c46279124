"""Per-feature outlier clipping (winsorization), for typing errors, heavy tails and codes such as -9999.

A single outlier would determine the range of its feature, and range scaling would then hide all other differences.
"""

import weakref

import numpy as np

from boxlattice.algebra import (
    Corners,
    Floats,
    HyperboxArray,
    compute_finite_range,
    ignore_overflow,
    wrap_box_array,
)
from boxlattice.granules import Granules

#: The tolerance keeps a value at exactly 20 quartile distances an inlier in any unit of measurement.
MAX_QUARTILE_DISTANCE = 20 + 1e-6
#: The inlier ranges of the live box arrays, by `id`. A strategy and a decision rule both clip the samples of a fit.
_INLIER_RANGE_CACHE: dict[int, Corners | None] = {}


def clip_outliers(samples: Granules) -> Granules:
    """Replace each outlier with the nearest value of its feature that is not an outlier.

    Among the distinct values of a feature, an outlier is more than 20 times as far from the median as the nearer
    quartile is. Sample weights and labels are ignored.

    Parameters
    ----------
    samples : Granules
        Points or intervals.

    Returns
    -------
    Granules
        The clipped samples, or `samples` itself if no value is an outlier.

    Examples
    --------
    >>> samples = Granules.atoms([[1], [2], [3], [4], [5], [999]], list("aaabbb"))
    >>> clip_outliers(samples).boxes.lower.ravel().tolist()
    [1.0, 2.0, 3.0, 4.0, 5.0, 5.0]
    """
    boxes = samples.boxes
    if (limits := _get_inlier_range(boxes)) is None:
        return samples
    lower = boxes.lower.clip(*limits)
    return samples.with_boxes(wrap_box_array(lower, lower if boxes.all_atomic else boxes.upper.clip(*limits)))


def _get_inlier_range(boxes: HyperboxArray) -> Corners | None:
    """Memoize `_compute_inlier_range` for the lifetime of `boxes`, which are immutable."""
    if (key := id(boxes)) not in _INLIER_RANGE_CACHE:
        _INLIER_RANGE_CACHE[key] = _compute_inlier_range(boxes)
        weakref.finalize(boxes, _INLIER_RANGE_CACHE.pop, key, None)
    return _INLIER_RANGE_CACHE[key]


def _compute_inlier_range(boxes: HyperboxArray) -> Corners | None:
    """Return the minimum and maximum inlier of each feature, or `None` if there are no outliers."""
    columns = _sort_columns(boxes)
    low, high = _compute_outlier_limits(columns)
    if (low <= columns[:, 0]).all() and (columns[:, -1] <= high).all():
        return None
    axes = np.arange(len(columns))
    return columns[axes, (columns < low[:, None]).sum(1)], columns[
        axes, (columns <= high[:, None]).sum(1) - 1
    ]


def _sort_columns(boxes: HyperboxArray) -> Floats:
    """Return one sorted row of bounds per feature; an infinite bound counts as the finite extreme."""
    bounds = boxes.lower
    if not boxes.all_atomic:
        bounds = np.vstack((boxes.lower, boxes.upper)).clip(*compute_finite_range(boxes.lower, boxes.upper))
    columns = bounds.T.copy()
    columns.sort()
    return columns


@ignore_overflow
def _compute_outlier_limits(columns: Floats) -> Corners:
    """Return the limits of each sorted row. Equal values count once, so a frequent code is still an outlier."""
    is_distinct = np.ones(columns.shape, bool)
    np.not_equal(columns[:, 1:], columns[:, :-1], out=is_distinct[:, 1:])
    values, counts = columns[is_distinct], is_distinct.sum(1)
    last = np.cumsum(counts) - 1
    first = last - counts + 1
    low_median, high_median = values[last - counts // 2], values[first + counts // 2]
    low_quartile, high_quartile = values[first + counts // 4], values[last - counts // 4]
    max_distance = MAX_QUARTILE_DISTANCE * np.minimum(high_median - low_quartile, high_quartile - low_median)
    return low_median - max_distance, high_median + max_distance
