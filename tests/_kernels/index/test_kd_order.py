import numpy as np
import pytest

from boxlattice._kernels.index.kd_order import compute_kd_order

LEAF_SIZE = 16


def is_split_by_an_axis(left, right):
    return (left.max(0) <= right.min(0)).any()


@pytest.mark.parametrize("size", [129, 256, 1000])
@pytest.mark.parametrize("level_count", [1, 3, 10**9])
def test_every_node_is_split_by_an_axis(size, level_count):
    points = np.random.default_rng(0).integers(level_count, size=(size, 3)).astype(float)
    order = compute_kd_order(points, LEAF_SIZE)
    assert sorted(order) == list(range(size))
    for half_size in LEAF_SIZE * 2 ** np.arange(6):
        for start in range(0, size - half_size, 2 * half_size):
            node = points[order[start : start + 2 * half_size]]
            assert is_split_by_an_axis(node[:half_size], node[half_size:])


def test_weights_select_the_split_axis():
    points = np.random.default_rng(0).random((256, 3))
    order = compute_kd_order(points, LEAF_SIZE, np.array([0.0, 1.0, 0.0]))
    leaves = np.sort(points[order, 1].reshape(-1, LEAF_SIZE))
    assert np.array_equal(leaves.ravel(), np.sort(points[:, 1]))


def test_default_order_does_not_depend_on_units():
    points = np.random.default_rng(0).random((500, 3))
    scaled = points * [2.0**-20, 1, 2.0**20]
    assert np.array_equal(compute_kd_order(scaled, LEAF_SIZE), compute_kd_order(points, LEAF_SIZE))


def test_infinite_coordinates_give_a_permutation():
    points = np.random.default_rng(0).choice([-np.inf, 0, 1, np.inf], (300, 2))
    assert sorted(compute_kd_order(points, LEAF_SIZE)) == list(range(300))


@pytest.mark.parametrize("size", [0, 1, 128])
def test_small_inputs_keep_their_order(size):
    points = np.random.default_rng(0).random((size, 2))
    assert compute_kd_order(points, LEAF_SIZE).tolist() == list(range(size))
