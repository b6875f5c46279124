import numpy as np
import pytest

from boxlattice import HyperboxArray
from boxlattice._kernels.index.bounding_volume_tree import BoxTree


@pytest.mark.parametrize("max_distance", [np.inf, 4.0])
@pytest.mark.parametrize(("box_count", "neighbor_count"), [(1, 1), (5, 5), (300, 1), (300, 70), (4500, 3)])
def test_k_nearest_boxes_equal_a_stable_sort(box_count, neighbor_count, max_distance):
    rng, weights = np.random.default_rng(0), np.array([1.0, 0.5])
    lower = rng.integers(0, 30, (box_count, 2))
    boxes = HyperboxArray(lower, lower + rng.integers(0, 3, lower.shape))
    queries = HyperboxArray.points(rng.integers(-5, 35, (40, 2))).expand(0.5)
    matrix = queries.pairwise(boxes, "mean", weights)
    order = np.argsort(matrix, kind="stable")[:, :neighbor_count]
    expected = np.take_along_axis(matrix, order, 1)
    indices, distances = BoxTree(boxes.lower, boxes.upper, weights).find_k_nearest(
        queries.lower, queries.upper, "mean", neighbor_count, max_distance=max_distance
    )
    assert np.array_equal(indices, np.where(expected <= max_distance, order, -1))
    assert np.array_equal(distances, np.where(expected <= max_distance, expected, np.inf))
