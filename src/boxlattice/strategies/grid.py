"""`Grid`: the one-byte bins on which boosted boxes have their bounds."""

from __future__ import annotations

import attrs
import numpy as np

from boxlattice._kernels.boosting import BIN_COUNT, Bins, Float32Array
from boxlattice._kernels.simd import LANES, count_blocks
from boxlattice.algebra import Floats


@attrs.frozen(eq=False)
class Grid:
    """The map from points to one-byte bins of equal width. Its axes are the columns, then their projections."""

    projection: Float32Array
    origins: Float32Array
    bins_per_unit: Float32Array

    @staticmethod
    def fit(points: Float32Array, projection: Float32Array) -> Grid:
        """Spread the bins over the range of each axis."""
        coordinates = _compute_coordinates(points, projection)
        low, high = coordinates.min(1), coordinates.max(1)
        return Grid(projection, low, BIN_COUNT / np.maximum(high - low, np.float32(1e-3)))

    def to_bins(self, points: Float32Array) -> Bins:
        """Compute the padded `(axis, row)` bins."""
        coordinates = _compute_coordinates(points, self.projection)
        coordinates -= self.origins[:, None]
        coordinates *= self.bins_per_unit[:, None]
        bins = np.zeros((len(coordinates), count_blocks(len(points)) * LANES), np.uint8)
        bins[:, : len(points)] = coordinates.clip(0, BIN_COUNT - 1, out=coordinates)
        return bins

    def compute_column_gains(self, gains: Floats) -> Floats:
        """Divide the gain of each projected axis among the columns, by their squared coefficients."""
        squares, column_count = np.square(self.projection, dtype=float), len(self.projection)
        return np.asarray(gains[:column_count] + squares / squares.sum(0).clip(1e-30) @ gains[column_count:])


def _compute_coordinates(points: Float32Array, projection: Float32Array) -> Float32Array:
    """Compute the `(axis, row)` coordinates. A missing value becomes 0, the mean of a scaled column."""
    coordinates = np.empty((sum(projection.shape), len(points)), np.float32)
    columns = coordinates[: len(projection)]
    columns[:] = points.T
    columns[np.isnan(columns)] = 0
    coordinates[len(projection) :] = projection.T @ columns
    return coordinates
