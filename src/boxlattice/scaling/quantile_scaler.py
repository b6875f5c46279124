"""The forest's feature scaling: the mean of the quantile transform and the min-max transform.

The quantile transform keeps a heavy tail from compressing the other values, and the min-max transform
preserves the gaps between clusters.
"""

from __future__ import annotations

import attrs
import numpy as np
from numpy.typing import NDArray

from boxlattice.algebra import Floats, Indices
from boxlattice.granules import compute_unit_weights, scale_to_range

_MAX_KNOT_COUNT = 128
#: The mean and the variance are estimated from at most this many rows.
_MAX_MOMENT_SAMPLE_COUNT = 4096
_MIN_DEVIATION = 0.01


@attrs.frozen(eq=False)
class QuantileScaler:
    """A non-decreasing, piecewise linear map of each feature, constant outside the training range.

    Parameters
    ----------
    knots : ndarray of shape (n_features, n_knots)
        Sorted training values.
    levels : ndarray of shape (n_features, n_knots)
        The output at each knot.
    interval_axes : ndarray of shape (n_interval_features,)
        Indices of the features that contained intervals. Each adds an output column, the interval's width.

    Examples
    --------
    >>> X = np.array([[0.0], [1.0], [2.0], [1000.0]])
    >>> QuantileScaler.fit(X, X).transform(X, X).astype(float).round(1).ravel().tolist()
    [-0.9, -0.6, -0.2, 1.7]
    """

    knots: Floats
    levels: Floats
    interval_axes: Indices

    @staticmethod
    def fit(lower: Floats, upper: Floats) -> QuantileScaler:
        """Fit the map, so that each feature has mean 0 and the mean variance is 1.

        Parameters
        ----------
        lower, upper : ndarray of shape (n_samples, n_features)
            Bounds of the training samples; equal for points. Values that are not finite give no knot.

        Returns
        -------
        QuantileScaler
            The fitted scaler.
        """
        interval_axes = np.flatnonzero((lower != upper).any(0))
        columns = (np.vstack((lower, upper)) if len(interval_axes) else lower).T
        knot_count = min(_MAX_KNOT_COUNT, columns.shape[1])
        knots, levels = np.stack(
            [_compute_knots_and_levels(column, knot_count) for column in columns], axis=1
        )
        rows = slice(None, None, len(lower) // _MAX_MOMENT_SAMPLE_COUNT + 1)
        centers = (
            QuantileScaler(knots, levels, interval_axes[:0]).transform(lower[rows], upper[rows]).astype(float)
        )
        deviation = max(np.sqrt(centers.var(0).mean()), _MIN_DEVIATION)
        return QuantileScaler(knots, (levels - centers.mean(0)[:, None]) / deviation, interval_axes)

    def transform(self, lower: Floats, upper: Floats) -> NDArray[np.float32]:
        """Transform boxes to points: the scaled center, followed by the scaled widths.

        Parameters
        ----------
        lower, upper : ndarray of shape (n_samples, n_features)
            Bounds of the boxes; equal for points.

        Returns
        -------
        ndarray of shape (n_samples, n_features + n_interval_features)
            The float32 points. A missing value stays NaN.
        """
        low = self._transform_bounds(lower)
        high = low if lower is upper else self._transform_bounds(upper)
        return np.hstack(((low + high) / 2, (high - low)[:, self.interval_axes]))

    def _transform_bounds(self, bounds: Floats) -> NDArray[np.float32]:
        result = np.empty(bounds.shape, np.float32)
        for axis, (knots, levels) in enumerate(zip(self.knots, self.levels, strict=True)):
            result[:, axis] = _interpolate(bounds[:, axis], knots, levels)
        return result


def _compute_knots_and_levels(column: Floats, knot_count: int) -> Floats:
    finite = column[np.isfinite(column)]
    values = np.sort(finite) if len(finite) else np.zeros(1)
    # Chebyshev spacing puts more knots in the tails, where the values are sparse.
    quantiles = (1 - np.cos(np.linspace(0, np.pi, knot_count))) / 2
    knots = values[np.rint(quantiles * (len(values) - 1)).astype(int)]
    midranks = (np.searchsorted(values, knots, "left") + np.searchsorted(values, knots, "right")) / 2
    return np.array([knots, (midranks / len(values) + _scale_between(knots, knots[0], knots[-1])) / 2])


def _interpolate(values: Floats, knots: Floats, levels: Floats) -> Floats:
    """Compute `np.interp`, whose own slopes overflow between knots that are very close or very far apart."""
    right = np.minimum(np.searchsorted(knots, values), len(knots) - 1)
    left = np.maximum(right - 1, 0)
    low, high = levels[left], levels[right]
    return np.asarray(low + (high - low) * _scale_between(values, knots[left], knots[right]))


def _scale_between(values: Floats, low: Floats, high: Floats) -> Floats:
    """Clip to `[low, high]`, and map that interval to `[0, 1]`."""
    return scale_to_range(np.minimum(np.maximum(values, low), high), low, compute_unit_weights(low, high))
