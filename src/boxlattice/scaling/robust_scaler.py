"""Outlier-robust linear scaling, which gives GLVQ comparable axes that fit in float32."""

from __future__ import annotations

import attrs
import numpy as np

from boxlattice.algebra import Floats, HyperboxArray, compute_finite_range, wrap_box_array
from boxlattice.granules import Granules, compute_unit_weights, scale_to_range, unscale_from_range
from boxlattice.scaling.outliers import clip_outliers

_MIN_DEVIATION = 1e-6


@attrs.frozen(eq=False)
class RobustScaler:
    """Clip each feature to its range without outliers, and map it linearly to a scale without units.

    The unit of a feature is the geometric mean of that range and of its mean absolute deviation: the range alone
    shrinks a heavy-tailed feature, and the deviation alone inflates a feature that is almost constant.

    Parameters
    ----------
    low, high : ndarray of shape (n_features,)
        The range after `clip_outliers`.
    unit_weights : ndarray of shape (n_features,)
        ``1 / (high - low)``, or 0 for a constant feature.
    spread : ndarray of shape (n_features,)
        The unit of each feature, as a fraction of its range.

    Examples
    --------
    >>> samples = Granules.atoms([[10], [30]], ["a", "b"])
    >>> scaler = RobustScaler.fit(samples)
    >>> scaler.transform(samples.boxes).lower.round(2).tolist()
    [[0.0], [1.41]]
    """

    low: Floats
    high: Floats
    unit_weights: Floats
    spread: Floats

    @staticmethod
    def fit(samples: Granules) -> RobustScaler:
        """Fit the scaler.

        Parameters
        ----------
        samples : Granules
            Training samples; the deviation is weighted by their support.

        Returns
        -------
        RobustScaler
            The fitted scaler.
        """
        boxes, sample_weights = clip_outliers(samples).boxes, samples.support / samples.support.max()
        low, high = compute_finite_range(boxes.lower, boxes.upper)
        range_scaler = RobustScaler(low, high, compute_unit_weights(low, high), np.ones(boxes.ndim))
        centers = range_scaler.transform(boxes).center
        deviation = np.average(np.abs(centers - np.average(centers, 0, sample_weights)), 0, sample_weights)
        return attrs.evolve(range_scaler, spread=np.sqrt(np.maximum(deviation, _MIN_DEVIATION)))

    def transform(self, boxes: HyperboxArray) -> HyperboxArray:
        """Clip boxes to the fitted range, and scale them.

        Parameters
        ----------
        boxes : HyperboxArray
            Boxes in the units of the samples.

        Returns
        -------
        HyperboxArray
            The scaled boxes, with float32 precision.
        """
        lower = self._scale(boxes.lower)
        return wrap_box_array(lower, lower if boxes.all_atomic else self._scale(boxes.upper))

    def inverse_transform(self, boxes: HyperboxArray) -> HyperboxArray:
        """Convert scaled boxes to the units of the samples.

        Parameters
        ----------
        boxes : HyperboxArray
            Scaled boxes, which may extend beyond the fitted range.

        Returns
        -------
        HyperboxArray
            Boxes with finite bounds.
        """
        return wrap_box_array(self._invert_scale(boxes.lower), self._invert_scale(boxes.upper))

    def inverse_transform_weights(self, weights: Floats) -> Floats:
        """Convert the axis weights of a distance on scaled boxes to the units of the samples.

        Parameters
        ----------
        weights : ndarray of shape (n_features,)
            Axis weights for scaled boxes.

        Returns
        -------
        ndarray of shape (n_features,)
            Weights that give proportional distances, and that do not exceed `unit_weights`.
        """
        range_weights = weights / self.spread * (self.unit_weights > 0)
        return np.asarray(range_weights / range_weights.max() * self.unit_weights)

    def _scale(self, corners: Floats) -> Floats:
        scaled = scale_to_range(np.clip(corners, self.low, self.high), self.low, self.unit_weights)
        # Rounding to float32 absorbs the rounding errors of a change of units.
        return scaled.astype(np.float32) / self.spread

    def _invert_scale(self, corners: Floats) -> Floats:
        return unscale_from_range(corners * self.spread, self.low, self.unit_weights)
