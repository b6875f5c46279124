"""`RandomSplit`: the pivot of an extremely randomized tree, as a plain definition and as a kernel call."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import ClassVar

import attrs
import numpy as np

from boxlattice._kernels.partition import random_splits
from boxlattice._kernels.partition.random_splits import Partition, draw_uniform
from boxlattice._validation import validate_count, validate_seed
from boxlattice.algebra import Floats
from boxlattice.granules import Granules
from boxlattice.strategies.isolation.pivots import compute_gini_purity, tabulate_cell


@attrs.frozen
class RandomSplit:
    """Split one axis at the best of a few random thresholds, by the Gini impurity.

    The random numbers are a hash of `seed` and the cell's coordinates, so the result does not depend on the
    row order. Under `Isolate(disjoint=True)` and `GrowTree` it is compiled, and a cell is split until it has
    one class, even if the classes' hulls are already disjoint.

    Parameters
    ----------
    max_features : int or None, default=None
        Number of non-constant axes drawn in each cell. None is the square root of the number of axes.
    threshold_count : int, default=2
        Number of evenly spaced thresholds, with a random offset, tried on each of those axes.
    seed : int, default=0
        Seed of the random numbers.

    References
    ----------
    Geurts, Ernst and Wehenkel, "Extremely randomized trees", Machine Learning 63, 2006.

    Examples
    --------
    >>> from boxlattice.strategies import Isolate
    >>> samples = Granules.atoms([[0], [0], [9]], ["a", "a", "b"])
    >>> Isolate(pivot=RandomSplit(seed=1), disjoint=True).run(samples).support.tolist()
    [2.0, 1.0]
    """

    max_features: int | None = attrs.field(default=None, validator=attrs.validators.optional(validate_count))
    threshold_count: int = attrs.field(default=2, validator=validate_count)
    seed: int = attrs.field(default=0, validator=validate_seed)

    #: Read by `shared_top_down`.
    splits_until_pure: ClassVar[bool] = True

    def __call__(self, own: Granules, others: Granules) -> Floats:
        corners, class_weights = tabulate_cell(own, others)
        key = int(self.seed) % 2**32 + int(random_splits.hash_rows(corners).sum())
        corners, count = random_splits.clip_to_finite(corners), min(self.threshold_count, len(corners) - 1)
        pivot, best_score = np.full(own.boxes.ndim, -np.inf), -np.inf
        for axis, offset in islice(_draw_axes(corners, key), _count_features(self, len(pivot))):
            for threshold in _generate_thresholds(corners[:, axis], count, offset):
                is_left = corners[:, axis] < threshold
                score = sum(compute_gini_purity(class_weights[side].sum(0)) for side in (is_left, ~is_left))
                if score > best_score + random_splits.GAIN_TOLERANCE:
                    best_score, pivot[:] = float(score), -np.inf
                    pivot[axis] = threshold
        return pivot


def partition_by_random_splits(granules: Granules, pivot: RandomSplit) -> Partition:
    """Grow the whole tree of `pivot` on the lower corners of `granules`, with the kernel."""
    feature_count = _count_features(pivot, granules.boxes.ndim)
    threshold_count = min(pivot.threshold_count, len(granules))
    return random_splits.partition_randomly(
        granules.boxes.lower, granules.codes, granules.support, feature_count, threshold_count, pivot.seed
    )


def _count_features(pivot: RandomSplit, ndim: int) -> int:
    return min(pivot.max_features or round(math.sqrt(ndim)), ndim)


def _draw_axes(corners: Floats, key: int) -> Iterator[tuple[int, float]]:
    """Yield the non-constant axes in random order, each with a random offset in (0, 1)."""
    axes = list(range(corners.shape[1]))
    for index in range(len(axes)):
        drawn = index + int(draw_uniform(key, 2 * index) * (len(axes) - index))
        axes[index], axes[drawn] = axes[drawn], axes[index]
        if corners[:, axes[index]].min() < corners[:, axes[index]].max():
            yield axes[index], 0.001 + 0.998 * draw_uniform(key, 2 * index + 1)


def _generate_thresholds(values: Floats, count: int, offset: float) -> Iterator[float]:
    """Yield `count` evenly spaced thresholds above the minimum of `values`, up to their maximum."""
    low, high = float(values.min()), float(values.max())
    density = count / max(high / 2 - low / 2, random_splits.MIN_HALF_RANGE)
    for index in range(count):
        threshold = (low / 2 + (index + 1 - offset) / density) * 2
        yield threshold if low < threshold <= high else high
