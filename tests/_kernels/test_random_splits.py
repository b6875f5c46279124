import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from boxlattice import Hyperbox
from boxlattice._kernels.partition import random_splits
from boxlattice._kernels.partition.random_splits import partition_randomly
from tests.data_generators import generate_noisy_data, sample_sets


def compute_impurity(codes, weights):
    totals = np.bincount(codes, weights)
    return totals.sum() - totals @ totals / totals.sum()


@given(sample_sets(), st.integers(1, 4), st.integers(1, 8))
def test_leaves_are_pure_and_disjoint_and_gains_sum_to_the_impurity(samples, feature_count, threshold_count):
    X, codes, weights = samples.boxes.lower, samples.codes, samples.support
    partition = partition_randomly(X, codes, weights, feature_count, threshold_count, seed=0)
    leaves = {leaf: partition.leaf_indices == leaf for leaf in np.unique(partition.leaf_indices)}
    for leaf, rows in leaves.items():
        hull, (has_lower, has_upper) = Hyperbox.around(*X[rows]), partition.has_split_bound[leaf].T
        assert len(set(codes[rows])) == 1 or hull.diagonal == 0
        opened = Hyperbox(np.where(has_lower, hull.lower, -np.inf), np.where(has_upper, hull.upper, np.inf))
        assert [row in opened for row in X] == rows.tolist()
    remaining = sum(compute_impurity(codes[rows], weights[rows]) for rows in leaves.values())
    assert partition.gains.sum() == pytest.approx(compute_impurity(codes, weights) - remaining, abs=1e-9)


def test_work_resumes_between_calls(monkeypatch):
    split_nodes, starts = random_splits._split_nodes, []
    monkeypatch.setattr(
        random_splits, "_split_nodes", lambda *args: starts.append(args[2]) or split_nodes(*args)
    )
    X, y = generate_noisy_data(4000, 600, levels=2)
    partition = partition_randomly(X.astype(float), y, np.ones(len(y)), 2, 2, seed=0)
    assert len(starts) > 1
    assert partition.gains.sum() == pytest.approx(compute_impurity(y, np.ones(len(y))))
    assert len(set(zip(partition.leaf_indices, y, strict=True))) == len(set(partition.leaf_indices))


def test_trying_every_axis_finds_the_informative_one():
    X = np.random.default_rng(0).random((400, 6))
    gains = partition_randomly(X, (X[:, 4] > 0.3).astype(np.intp), np.ones(400), 6, 8, seed=0).gains
    assert gains[4] > 0.9 * gains.sum()
