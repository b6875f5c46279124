"""The result of agglomerative joining: a forest of joins, which can be cut at any granule count."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np

from boxlattice.algebra import Floats, Indices
from boxlattice.granules import Granules


@dataclass(frozen=True, eq=False, repr=False)
class Hierarchy:
    """The joins of `Agglomerate.build_hierarchy`, in order.

    Node ``i`` is leaf ``i``, and node ``len(leaves) + i`` is join ``i``, as in SciPy's linkage matrices. Classes
    are never joined, nor are pairs that the criterion rejects, so there are usually several roots.

    Parameters
    ----------
    leaves : Granules
        The distinct input granules, sorted by their coordinates.
    children : ndarray of shape (n_joins, 2)
        The two nodes of each join.
    sizes : ndarray of shape (n_joins,)
        The sum of each joined box's widths, in units of the samples' ranges. It never decreases.

    Examples
    --------
    >>> from boxlattice.strategies import Agglomerate
    >>> hierarchy = Agglomerate().build_hierarchy(Granules.atoms([[0], [1], [3], [4]], ["a", "a", "a", "b"]))
    >>> hierarchy.sizes.tolist(), hierarchy.cut(3).support.tolist()
    ([0.25, 0.75], [2.0, 1.0, 1.0])
    """

    leaves: Granules
    children: Indices
    sizes: Floats

    @property
    def root_count(self) -> int:
        """The number of granules after the last join."""
        return len(self.leaves) - len(self.children)

    def cut(self, granule_count: int) -> Granules:
        """Apply the joins in order until `granule_count` granules remain.

        Parameters
        ----------
        granule_count : int
            The number of granules, from `root_count` to ``len(leaves)``.

        Returns
        -------
        Granules
            The granules, sorted by descending support.
        """
        leaf_count = len(self.leaves)
        if not isinstance(granule_count, Integral) or not self.root_count <= granule_count <= leaf_count:
            raise ValueError(
                f"granule_count must be an integer from {self.root_count} to {leaf_count}, got {granule_count!r}"
            )
        roots = np.arange(2 * leaf_count - granule_count)
        for index in reversed(range(leaf_count - granule_count)):
            roots[self.children[index]] = roots[leaf_count + index]
        granules = self.leaves.joined(roots[:leaf_count])
        return granules[granules.ranking()]

    def __repr__(self) -> str:
        return f"<Hierarchy: {len(self.leaves)} leaves, {self.root_count} roots>"
