"""`KeepLargest`: select prototypes by their cumulative support."""

import attrs
import numpy as np

from boxlattice._validation import validate_nonnegative
from boxlattice.granules import Granules
from boxlattice.strategies.base import Strategy


@attrs.frozen
class KeepLargest(Strategy):
    """Keep the largest granules of each class, until their support exceeds a fraction of the class's.

    The result is sorted by descending support. Where classes overlap, a few large boxes generalize best.

    Parameters
    ----------
    fraction : float, default=0.7
        Fraction of each class's support. 0 keeps one granule per class, and 1 keeps all.

    Examples
    --------
    >>> granules = Granules.atoms([[0], [1], [2]], ["a", "a", "a"], [1, 6, 3])
    >>> KeepLargest(0.7).run(granules).support.tolist()
    [6.0, 3.0]
    """

    fraction: float = attrs.field(default=0.7, validator=[validate_nonnegative, attrs.validators.le(1)])

    def __call__(self, granules: Granules, samples: Granules) -> Granules:
        ranked = granules[granules.ranking()]
        is_kept = np.empty(len(ranked), bool)
        for _, rows in ranked.by_class():
            cumulative = np.cumsum(ranked.support[rows])
            is_kept[rows] = cumulative - ranked.support[rows] <= self.fraction * cumulative[-1]
        return ranked[is_kept]
