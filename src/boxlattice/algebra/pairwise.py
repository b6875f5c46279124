"""Pairwise distances and nearest-box search, dispatched to numpy for small inputs and to kernels otherwise."""

from typing import NamedTuple

import numpy as np

from boxlattice.algebra import formulas
from boxlattice.algebra.formulas import Floats, HasCorners, Indices
from boxlattice.algebra.measures.measure import Measure
from boxlattice.algebra.measures.targets import MeasureTargets

# Below this many per-axis terms, numpy finishes in less time than importing numba takes.
_MIN_COMPILED_TERM_COUNT = 4096


class _Boxes(NamedTuple):
    lower: Floats
    upper: Floats


def check_distance(distance: str) -> None:
    if not isinstance(distance, str) or distance not in formulas.DISTANCES:
        raise ValueError(f"distance must be one of {list(formulas.DISTANCES)} or a Measure, not {distance!r}")


def _is_small(a: HasCorners, b: HasCorners) -> bool:
    return a.lower.size * len(b.lower) < _MIN_COMPILED_TERM_COUNT


def compute_pairwise_distances(
    a: HasCorners, b: HasCorners, distance: str | Measure, weights: Floats
) -> Floats:
    if isinstance(distance, Measure):
        return MeasureTargets(distance, (b.lower, b.upper), weights).compute_matrix((a.lower, a.upper))
    check_distance(distance)
    if _is_small(a, b):
        matrix: Floats = formulas.DISTANCES[distance](_Boxes(a.lower[:, None], a.upper[:, None]), b, weights)
    else:
        from boxlattice._kernels.distances import compute_distance_matrix

        matrix = compute_distance_matrix(a.lower, a.upper, b.lower, b.upper, weights, distance)
    matrix[:, formulas.is_empty(b)] = np.inf
    matrix[formulas.is_empty(a)] = 0.0
    return matrix


def find_nearest_boxes(
    a: HasCorners, b: HasCorners, distance: str | Measure, weights: Floats
) -> tuple[Indices, Floats]:
    if len(b.lower) == 0:
        raise ValueError("other has no boxes; nearest requires at least one")
    if _is_small(a, b):
        matrix = compute_pairwise_distances(a, b, distance, weights)
        return matrix.argmin(1), matrix.min(1)
    if isinstance(distance, Measure):
        targets = MeasureTargets(distance, (b.lower, b.upper), weights)
        indices, distances = targets.find_k_nearest((a.lower, a.upper), 1)
        return indices[:, 0], distances[:, 0]
    check_distance(distance)
    from boxlattice._kernels.index.bounding_volume_tree import BoxTree

    # An empty query is at distance 0 from every box, and an empty target at infinity; ties go to index 0.
    indices, distances = np.zeros(len(a.lower), np.intp), np.where(formulas.is_empty(a), 0.0, np.inf)
    query_rows, box_rows = np.flatnonzero(distances), np.flatnonzero(~formulas.is_empty(b))
    if len(box_rows):
        tree = BoxTree(b.lower[box_rows], b.upper[box_rows], weights)
        found, distances[query_rows] = tree.nearest(a.lower[query_rows], a.upper[query_rows], distance)
        indices[query_rows] = np.where(distances[query_rows] < np.inf, box_rows[found], 0)
    return indices, distances
