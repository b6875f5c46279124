"""Orders, in which `Join` visits the granules of one class.

An order is any callable `(granules, samples) -> indices` that returns a permutation.
"""

from collections.abc import Callable
from typing import TypeAlias

import attrs
import numpy as np
from numpy.typing import ArrayLike

from boxlattice._validation import validate_seed
from boxlattice.algebra import Indices
from boxlattice.granules import Granules

OrderLike: TypeAlias = Callable[[Granules, Granules], ArrayLike]


@attrs.frozen
class AsGiven:
    """Keep the input order.

    Examples
    --------
    >>> samples = Granules.atoms([[5], [0], [1]], ["a", "a", "a"])
    >>> AsGiven()(samples, samples).tolist()
    [0, 1, 2]
    """

    def __call__(self, granules: Granules, samples: Granules) -> Indices:
        return np.arange(len(granules))


@attrs.frozen
class Shuffled:
    """Shuffle the granules, as in paper 1.

    Parameters
    ----------
    seed : int, default=0
        Non-negative seed of the permutation.

    Examples
    --------
    >>> samples = Granules.atoms([[5], [0], [1]], ["a", "a", "a"])
    >>> Shuffled(seed=0)(samples, samples).tolist()
    [2, 0, 1]
    """

    seed: int = attrs.field(default=0, validator=validate_seed)

    def __call__(self, granules: Granules, samples: Granules) -> Indices:
        return np.random.default_rng(self.seed).permutation(len(granules))


@attrs.frozen
class LargestFirst:
    """Sort by descending support, and then by coordinates. The result is independent of the input order.

    Examples
    --------
    >>> samples = Granules.atoms([[5], [0], [1]], ["a", "a", "a"], sample_weight=[2, 1, 3])
    >>> LargestFirst()(samples, samples).tolist()
    [2, 0, 1]
    """

    def __call__(self, granules: Granules, samples: Granules) -> Indices:
        return granules.ranking()


@attrs.frozen
class CentralFirst:
    """Sort by range-scaled Manhattan distance to the class centroid. The result is independent of the input order.

    Examples
    --------
    >>> samples = Granules.atoms([[5], [0], [1]], ["a", "a", "a"])
    >>> CentralFirst()(samples, samples).tolist()
    [2, 1, 0]
    """

    def __call__(self, granules: Granules, samples: Granules) -> Indices:
        ranking = granules.ranking()
        centers = granules.boxes.center[ranking] * samples.unit_weights
        centroid = np.average(centers, 0, granules.support[ranking])
        return ranking[np.argsort(np.abs(centers - centroid).sum(1).round(9), kind="stable")]


BUILT_IN_ORDERS = (AsGiven, Shuffled, LargestFirst, CentralFirst)
