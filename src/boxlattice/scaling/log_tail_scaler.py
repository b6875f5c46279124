"""The rule optimizer's scaling of signed bounds: linear near the data, and logarithmic far from it."""

from __future__ import annotations

import attrs
import numpy as np

from boxlattice.algebra import Floats, ignore_overflow
from boxlattice.granules import Granules, compute_midpoints, scale_to_range
from boxlattice.scaling.outliers import clip_outliers

#: Beyond this many ranges from the origin the scale is logarithmic, so that sums of distances keep their precision.
_LINEAR_LIMIT = 100.0
_MAX_FLOAT = np.finfo(float).max


@attrs.frozen(eq=False)
class LogTailScaler:
    """Range scaling that ignores outliers in the fit, but does not clip them: a rule can still separate them.

    `origin` and `unit_weights` have one entry for each signed bound, `(upper, -lower)`.
    """

    origin: Floats
    unit_weights: Floats
    #: The mean standard deviation of the features, in ranges; the unit of the output.
    deviation: float
    has_outliers: bool

    @staticmethod
    def fit(samples: Granules) -> LogTailScaler:
        """Measure the ranges and the deviation of `clip_outliers(samples)`."""
        clipped = clip_outliers(samples)
        points, unit_weights = compute_midpoints(clipped.boxes), clipped.unit_weights
        minimum, scaled = points.min(0), points * unit_weights
        variances = np.average((scaled - np.average(scaled, 0, samples.support)) ** 2, 0, samples.support)
        deviation = float(np.sqrt(variances).sum() / max(1, np.count_nonzero(unit_weights)))
        origin = np.concatenate((minimum, -minimum))
        return LogTailScaler(origin, np.tile(unit_weights, 2), deviation or 1.0, clipped is not samples)

    @ignore_overflow
    def transform(self, bounds: Floats) -> Floats:
        """Scale rows of signed bounds; an infinite bound stays infinite."""
        linear = scale_to_range(bounds, self.origin, self.unit_weights)
        tail_factor = 1 + np.log(np.abs(linear).clip(_LINEAR_LIMIT, _MAX_FLOAT) / _LINEAR_LIMIT)
        scaled = linear.clip(-_LINEAR_LIMIT, _LINEAR_LIMIT) * tail_factor / self.deviation
        return np.where(bounds < np.inf, scaled, np.inf)
