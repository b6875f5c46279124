"""Nearest-box search over a subset of the boxes, by a spatial index or by blocks of a distance matrix.

Distances that differ only by rounding are tied, and the tie goes to the box that is first in `indices`.
"""

from collections.abc import Callable
from typing import Protocol, TypeAlias

import attrs
import numpy as np

from boxlattice._kernels.index.bounding_volume_tree import BoxTree
from boxlattice._parallel import run_in_blocks
from boxlattice.algebra import (
    Corners,
    Floats,
    Hyperbox,
    HyperboxArray,
    Indices,
    MeasureTargets,
    ignore_overflow,
)

#: The index of a box for each query, and its distance or cost.
Neighbors: TypeAlias = tuple[Indices, Floats]
_VALUES_PER_BLOCK = 2**23
_TIE_TOLERANCE = 1e-9
#: Each neighbor takes one search. Above this count, one sort is faster, although only equal distances tie in it.
MAX_SEARCHED_NEIGHBOR_COUNT = 32


class Search(Protocol):
    def find_nearest(self, queries: Corners) -> Neighbors: ...


class NeighborSearch(Search, Protocol):
    def find_k_nearest(self, queries: Corners, neighbor_count: int) -> Neighbors: ...


def clip_points(queries: Corners, domain: Hyperbox | None) -> Corners:
    """Clip point queries to `domain`, which contains all the boxes. Interval queries are not changed.

    The distance to `domain` is the same for every box, and a large one would round away their differences.
    """
    lower, upper = queries
    if domain is None or lower is not upper:
        return queries
    points = np.minimum(np.maximum(lower, domain.lower), domain.upper)
    return points, points


def select_queries(queries: Corners, selection: slice | Indices) -> Corners:
    """Select rows. Points remain one array twice, which is what marks them as points."""
    lower = queries[0][selection]
    return lower, lower if queries[0] is queries[1] else queries[1][selection]


def compute_block_size(boxes: HyperboxArray) -> int:
    """The number of queries whose `(query, box, axis)` temporaries fit in a bounded amount of memory."""
    return 1 + _VALUES_PER_BLOCK // boxes.lower.size


class IndexedSearch:
    """Searches `boxes[indices]` in a bounding volume hierarchy, after clipping points to `domain`.

    A query with no box within `max_distance` gets an arbitrary index and an infinite distance.
    """

    def __init__(
        self,
        boxes: HyperboxArray,
        indices: Indices,
        weights: Floats,
        domain: Hyperbox | None,
        distance: str = "mean",
        max_distance: float = np.inf,
    ) -> None:
        self._indices, self._domain = indices, domain
        self._distance, self._max_distance = distance, max_distance
        self._tree = BoxTree(boxes.lower[indices], boxes.upper[indices], weights)

    def find_nearest(self, queries: Corners) -> Neighbors:
        lower, upper = clip_points(queries, self._domain)
        found, distances = self._tree.nearest(lower, upper, self._distance, True, self._max_distance)
        return self._indices[found], distances

    def find_k_nearest(self, queries: Corners, neighbor_count: int) -> Neighbors:
        """The `(query, neighbor_count)` nearest boxes, nearest first."""
        lower, upper = clip_points(queries, self._domain)
        found, distances = self._tree.find_k_nearest(lower, upper, self._distance, neighbor_count)
        return self._indices[found], distances


@attrs.frozen
class MeasureSearch:
    """Searches `targets`, which are the boxes `indices`, under a compiled `Measure`."""

    targets: MeasureTargets
    indices: Indices

    def find_nearest(self, queries: Corners) -> Neighbors:
        indices, distances = self.find_k_nearest(queries, 1)
        return indices[:, 0], distances[:, 0]

    def find_k_nearest(self, queries: Corners, neighbor_count: int) -> Neighbors:
        """The `(query, neighbor_count)` nearest boxes, nearest first."""
        found, distances = self.targets.find_k_nearest(queries, neighbor_count, _TIE_TOLERANCE)
        return self.indices[found], distances


@attrs.frozen
class MatrixSearch:
    """Searches the columns `indices` of the `(query, box)` matrix that `compute_matrix` returns."""

    compute_matrix: Callable[[Corners], Floats]
    indices: Indices
    block_size: int

    def find_nearest(self, queries: Corners) -> Neighbors:
        indices, distances = self.find_k_nearest(queries, 1)
        return indices[:, 0], distances[:, 0]

    def find_k_nearest(self, queries: Corners, neighbor_count: int) -> Neighbors:
        """The `(query, neighbor_count)` nearest boxes, nearest first."""
        shape = len(queries[0]), neighbor_count
        indices, distances = np.empty(shape, np.intp), np.empty(shape)

        def search_block(block: slice) -> None:
            matrix = self.compute_matrix(select_queries(queries, block))[:, self.indices]
            if neighbor_count > MAX_SEARCHED_NEIGHBOR_COUNT:
                order = np.argsort(matrix, 1, kind="stable")[:, :neighbor_count]
                indices[block], distances[block] = self.indices[order], np.take_along_axis(matrix, order, 1)
                return
            for rank in range(neighbor_count):
                distances[block, rank] = np.fmin.reduce(matrix, 1)
                columns = _find_first_tied(matrix, distances[block, rank, None])
                indices[block, rank] = self.indices[columns]
                matrix[np.arange(len(matrix)), columns] = np.nan

        run_in_blocks("nearest boxes", shape[0], self.block_size, search_block)
        return indices, distances


@attrs.frozen
class FallbackSearch:
    """Uses `primary` for the queries that it finds at distance 0, and `fallback` for the others."""

    primary: Search
    fallback: Search

    def find_nearest(self, queries: Corners) -> Neighbors:
        indices, costs = self.primary.find_nearest(queries)
        if len(outside := np.flatnonzero(costs)):
            indices[outside], outside_costs = self.fallback.find_nearest(select_queries(queries, outside))
            # A cost of 0 is reserved for containment.
            costs[outside] = np.where(outside_costs == 0, np.finfo(float).tiny, outside_costs)
        return indices, costs


@ignore_overflow
def _find_first_tied(matrix: Floats, minimum: Floats) -> Indices:
    return np.asarray((matrix <= np.fmax(minimum, minimum + _TIE_TOLERANCE * np.abs(minimum))).argmax(1))
