"""Nearest-box search in a bounding volume hierarchy with 64 children per node.

A leaf stores 64 boxes that are adjacent in k-d order, and an inner node stores the hulls of 64 nodes. The distance
to a hull is a lower bound on the distance to every box inside it, so the search is a depth-first branch and bound:
it visits the nearest child first, and prunes children that are farther than the best box found.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boxlattice._kernels.distances import TERMS_PER_CALL, compute_block_distances, select_distance_code
from boxlattice._kernels.index.kd_order import compute_kd_order
from boxlattice._kernels.jit import Floats, Ints, jit_inline, jit_without_allocation, to_read_only
from boxlattice._kernels.signed_bounds import select_max, select_min, to_blocks
from boxlattice._kernels.simd import LANES, find_first_bit, mask_equal, reduce_min_nonnegative
from boxlattice._parallel import run_in_blocks

_EPSILON = float(np.finfo(np.float64).eps)


class _Nodes(NamedTuple):
    """The nodes in level order, from the leaves to the root."""

    lower: Floats  # (node, axis, 64)
    upper: Floats
    children: Ints  # (node, 64): box indices in a leaf, node indices otherwise.
    padding: Floats  # (node, 64): NaN where a lane is unused, else 0.
    weights: Floats


class BoxTree:
    """A bounding volume hierarchy of non-empty boxes, for distances with one weight per axis."""

    def __init__(self, lower: Floats, upper: Floats, weights: Floats) -> None:
        # Order by both corners, not by centers, so that elongated boxes are grouped and widen few hulls.
        children = compute_kd_order(
            np.concatenate((lower, upper), 1), LANES, np.concatenate((weights, weights))
        )
        levels = [(to_blocks(lower, children), to_blocks(upper, children), _pad_children(children))]
        while len(levels[-1][0]) > 1:
            level_lower, level_upper, _ = levels[-1]
            children = np.arange(-len(level_lower), 0) + sum(len(level[0]) for level in levels)
            hulls = to_blocks(np.fmin.reduce(level_lower, 2)), to_blocks(np.fmax.reduce(level_upper, 2))
            levels.append((*hulls, _pad_children(children)))
        level_lower, level_upper, children = (
            map(np.concatenate, zip(*levels, strict=True)) if levels[1:] else levels[0]
        )
        self._nodes = _Nodes(
            level_lower, level_upper, children, np.where(children < 0, np.nan, 0.0), weights.copy()
        )
        self._depth = len(levels)

    def nearest(
        self,
        query_lower: Floats,
        query_upper: Floats,
        name: str,
        use_tie_tolerance: bool = False,
        within: float = np.inf,
    ) -> tuple[Ints, Floats]:
        """Return the index of each query's nearest box under the distance `name`, and that distance.

        Ties go to the lowest index, and a NaN coordinate adds no distance. With `use_tie_tolerance`, distances
        that differ only by rounding are tied. A query with no box at a distance `<= within` gets -1 and infinity.
        """
        indices, distances = self.find_k_nearest(query_lower, query_upper, name, 1, use_tie_tolerance, within)
        return indices[:, 0], distances[:, 0]

    def find_k_nearest(
        self,
        query_lower: Floats,
        query_upper: Floats,
        name: str,
        neighbor_count: int,
        use_tie_tolerance: bool = True,
        max_distance: float = np.inf,
    ) -> tuple[Ints, Floats]:
        """Return indices and distances of shape `(query_count, neighbor_count)`, nearest first.

        Each column is one search as in `nearest`, which skips the boxes of the earlier columns. The time per
        query is therefore quadratic in `neighbor_count`.
        """
        shape = len(query_lower), neighbor_count
        indices, distances = np.empty(shape, np.int64), np.empty(shape)
        options = select_distance_code(name, query_lower, query_upper), use_tie_tolerance, max_distance

        def search_block(rows: slice) -> None:
            stack = np.empty((self._depth + 1, LANES)), np.empty(self._depth, np.int64)
            is_selected = np.zeros(self._nodes.children.size if neighbor_count > 1 else 0, bool)
            queries = to_read_only(query_lower[rows]), to_read_only(query_upper[rows])
            _search(self._nodes, *queries, options, *stack, is_selected, indices[rows], distances[rows])

        block_size = min(4096, 1 + TERMS_PER_CALL // (self._nodes.lower.size * neighbor_count))
        run_in_blocks("nearest boxes", len(query_lower), block_size, search_block)
        return indices, distances


def _pad_children(children: Ints) -> Ints:
    return np.concatenate((children, np.full(-len(children) % LANES, -1))).reshape(-1, LANES)


@jit_without_allocation
def _search(
    nodes: _Nodes,
    query_lower: Floats,
    query_upper: Floats,
    options: tuple[int, bool, float],
    child_distances: Floats,
    path: Ints,
    is_selected: NDArray[np.bool_],
    indices: Ints,
    distances: Floats,
) -> None:
    """Fill `indices` and `distances`. `is_selected` marks the current query's neighbors, and is empty for k = 1."""
    neighbor_count = indices.shape[1]
    for query in range(len(query_lower)):
        lower, upper = query_lower[query], query_upper[query]
        for rank in range(neighbor_count):
            index, distance = _find_nearest(nodes, lower, upper, options, child_distances, path, is_selected)
            indices[query, rank], distances[query, rank] = index, distance
            if neighbor_count > 1 and index >= 0:
                is_selected[index] = True
        for rank in range(neighbor_count if neighbor_count > 1 else 0):
            is_selected[indices[query, rank]] = False


@jit_inline
def _find_nearest(
    nodes: _Nodes,
    lower: Floats,
    upper: Floats,
    options: tuple[int, bool, float],
    child_distances: Floats,
    path: Ints,
    is_selected: NDArray[np.bool_],
) -> tuple[int, float]:
    """Find the nearest unselected box. `path` and `child_distances` are the stack; NaN marks a visited child."""
    code, use_tie_tolerance, search_radius = options
    rounding_error = _estimate_rounding_error(lower, upper, nodes.weights) if use_tie_tolerance else 0.0
    root_level, scratch = len(path) - 1, child_distances[len(path)]
    best_index, best_distance = -1, np.inf
    level, node = root_level, len(nodes.lower) - 1
    while level <= root_level:
        if node >= 0:
            _compute_child_distances(nodes, node, lower, upper, code, child_distances[level], scratch)
            path[level], node = node, -1
        distance = reduce_min_nonnegative(child_distances[level])
        if not distance <= search_radius:
            level += 1
            continue
        lane = find_first_bit(mask_equal(child_distances[level], distance))
        child_distances[level, lane] = np.nan
        child = nodes.children[path[level], lane]
        if level > 0:
            level, node = level - 1, child
        elif not (len(is_selected) and is_selected[child]):
            tie_limit = _compute_tie_limit(distance, rounding_error) if use_tie_tolerance else distance
            search_radius = select_min(search_radius, tie_limit)
            if best_index < 0 or child < best_index or best_distance > search_radius:
                best_index, best_distance = child, distance
    return best_index, best_distance


@jit_inline
def _compute_child_distances(
    nodes: _Nodes,
    node: int,
    query_lower: Floats,
    query_upper: Floats,
    code: int,
    out: Floats,
    scratch: Floats,
) -> None:
    compute_block_distances(
        query_lower, query_upper, nodes.lower[node], nodes.upper[node], nodes.weights, code, out, scratch
    )
    for lane in range(len(out)):
        out[lane] += nodes.padding[node, lane]


@jit_inline
def _estimate_rounding_error(query_lower: Floats, query_upper: Floats, weights: Floats) -> float:
    """Estimate the error in a distance that is due to the rounding of the query and of nearby bounds."""
    magnitude = 0.0
    for axis in range(len(weights)):
        magnitude += select_max(
            select_max(abs(query_lower[axis]), abs(query_upper[axis])) * weights[axis], 0.0
        )
    return 8 * _EPSILON * magnitude


@jit_inline
def _compute_tie_limit(distance: float, rounding_error: float) -> float:
    """Return the largest distance that ties with `distance`; 0 ties only with 0."""
    return distance + select_min(select_max(rounding_error, 1e-9 * distance), 1e-3 * distance)
