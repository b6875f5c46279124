"""The points that represent granules in the unsupervised strategies."""

import numpy as np

from boxlattice.algebra import Floats, compute_finite_range
from boxlattice.granules import Granules, scale_to_range


def compute_scaled_centers(granules: Granules) -> Floats:
    """Return the boxes' centers, min-max scaled to [0, 1]. Infinite bounds are clipped to the finite range."""
    boxes = granules.boxes
    low, high = compute_finite_range(boxes.lower, boxes.upper)
    centers = np.clip(boxes.lower, low, high) / 2 + np.clip(boxes.upper, low, high) / 2
    # An axis without a finite bound gives NaN.
    with np.errstate(invalid="ignore"):
        return np.nan_to_num(scale_to_range(centers, low, granules.unit_weights))
