"""`Bisect`: the leaves of a k-d tree as boxes."""

from collections.abc import Iterator

import attrs
import numpy as np

from boxlattice._validation import validate_count
from boxlattice.algebra import Floats, Indices
from boxlattice.granules import Granules
from boxlattice.strategies.base import Strategy
from boxlattice.strategies.unsupervised.scaled_centers import compute_scaled_centers


@attrs.frozen
class Bisect(Strategy):
    """Split each class near the median of its axis of largest variance, recursively, and join each leaf.

    The axes are standardized first. Boxes are small where the samples are dense.

    Parameters
    ----------
    leaf_size : int, default=4
        A node with at most this many granules is not split.
    leaf_count : int, default=1024
        Approximate limit on the number of boxes: on large inputs, `leaf_size` is raised to the number of
        granules divided by `leaf_count`.

    References
    ----------
    Friedman, Bentley and Finkel, "An algorithm for finding best matches in logarithmic expected time",
    ACM Transactions on Mathematical Software 3, 1977.

    Examples
    --------
    >>> Bisect(leaf_size=2).run(Granules.atoms([[0], [1], [8], [9]], [0, 0, 0, 0])).boxes
    HyperboxArray.of([Hyperbox([0.0], [1.0]), Hyperbox([8.0], [9.0])])
    """

    leaf_size: int = attrs.field(default=4, validator=validate_count)
    leaf_count: int = attrs.field(default=1024, validator=validate_count)

    def __call__(self, granules: Granules, samples: Granules) -> Granules:
        if not len(granules):
            return granules
        # A canonical order makes the rounding independent of the row order.
        granules = granules[granules.ranking()]
        points = compute_scaled_centers(granules)
        deviations = points.std(0)
        points /= np.where(deviations > 0, deviations, 1.0)
        leaf_size = max(self.leaf_size, -(-len(granules) // self.leaf_count))
        leaves = (leaf for _, rows in granules.by_class() for leaf in _split_rows(points, rows, leaf_size))
        groups = np.empty(len(granules), np.intp)
        for index, leaf in enumerate(leaves):
            groups[leaf] = index
        return granules.joined(groups)


def _split_rows(points: Floats, rows: Indices, leaf_size: int) -> Iterator[Indices]:
    """Yield the leaves of the tree on `points[rows]`. Equal values stay on one side of a split."""
    stack = [rows]
    while stack:
        rows = stack.pop()
        node = points[rows]
        if len(rows) <= leaf_size or not (is_varying := np.ptp(node, axis=0) > 0).any():
            yield rows
            continue
        variances = np.where(is_varying, node.var(0), -1.0)
        # Standardized axes tie at the root, and rounding must not choose between them.
        values = node[:, (variances >= variances.max() * (1 - 1e-9)).argmax()]
        # Splitting at a multiple of `leaf_size` fills the leaves.
        rank = -(-len(rows) // leaf_size) // 2 * leaf_size
        threshold = np.partition(values, rank)[rank]
        is_left = values < threshold if threshold > values.min() else values == threshold
        stack += [rows[~is_left], rows[is_left]]
