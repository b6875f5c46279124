import numpy as np
import pytest
from scipy.special import softmax

from boxlattice._kernels import boosting
from boxlattice._kernels.jit import to_read_only
from boxlattice.ensemble import BoostedBoxes

ROW_COUNT, AXIS_COUNT = 150, 3


def generate_inputs(output_count, seed):
    rng = np.random.default_rng(seed)
    bins = rng.choice([0, 1, 40, 127, 128, 200, 255], (AXIS_COUNT, 192)).astype(np.uint8)
    shape = ROW_COUNT, output_count
    return rng, bins, np.hstack((rng.normal(size=shape), rng.random(shape))).astype(np.float32)


def compute_containment(bins, bounds):
    """Return the `(box, row)` flags by the definition of a bound."""
    axes, remainders = np.divmod(bounds, boosting.BOUNDS_PER_AXIS)
    thresholds, is_upper = np.divmod(remainders[..., None], 2)
    return ((bins[axes, :ROW_COUNT] < thresholds) == is_upper).all(1)


@pytest.mark.parametrize("output_count", [1, 3])
def test_sums_equal_products_with_the_containment_matrix(output_count):
    rng, bins, derivatives = generate_inputs(output_count, 0)
    bounds = rng.integers(0, AXIS_COUNT * boosting.BOUNDS_PER_AXIS, (200, 3)) * (rng.random((200, 3)) < 0.7)
    contains, box_scores = compute_containment(bins, bounds), rng.random((200, output_count), np.float32)
    row_scores, sums = np.zeros((ROW_COUNT, output_count), np.float32), np.zeros((200, 2 * output_count))
    boosting.add_box_scores(bins, to_read_only(bounds), to_read_only(box_scores), row_scores)
    boosting.sum_derivatives(bins, bounds, derivatives, sums)
    np.testing.assert_allclose(row_scores, contains.T @ box_scores, rtol=1e-5)
    np.testing.assert_allclose(sums, contains @ derivatives.astype(float), atol=1e-9)


def partition_greedily(bins, derivatives, rows, max_bounds):
    """Return the row sets of the exhaustive greedy partition, with a regularization of 1."""

    def score_rows(subset):
        gradients, hessians = np.split(derivatives[subset].sum(0, dtype=float), 2)
        return (gradients**2 / (hessians + 1)).sum()

    splits = [
        (rows[column < value], rows[column >= value])
        for column in bins[:, rows]
        for value in np.unique(column)[1:]
    ]
    if max_bounds and splits and np.split(derivatives[rows], 2, 1)[1].sum() >= 1:
        best = max(splits, key=lambda sides: sum(map(score_rows, sides)))
        if sum(map(score_rows, best)) > score_rows(rows) + 1e-6:
            return [
                leaf for side in best for leaf in partition_greedily(bins, derivatives, side, max_bounds - 1)
            ]
    return [rows.tolist()]


def find_boxes(bins, derivatives, threshold_count, rng):
    member_type = BoostedBoxes(4, feature_fraction=1, threshold_count=threshold_count)
    workspace = member_type._allocate_workspace(AXIS_COUNT, derivatives.shape[1] // 2)
    bounds, rows, seeds = np.zeros((16, 4), np.int64), np.arange(ROW_COUNT), rng.integers(1, 2**30, 16)
    count = boosting.find_boxes(bins, derivatives, rows, seeds, workspace, bounds)
    return compute_containment(bins, bounds[:count])


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("output_count", [1, 3])
def test_boxes_equal_the_exhaustive_greedy_partition(output_count, seed):
    rng, bins, derivatives = generate_inputs(output_count, seed)
    leaves = [np.flatnonzero(flags).tolist() for flags in find_boxes(bins, derivatives, 256, rng)]
    assert sorted(leaves) == sorted(partition_greedily(bins, derivatives, np.arange(ROW_COUNT), 4))


@pytest.mark.parametrize("threshold_count", [1, 2, 16])
def test_coarse_thresholds_give_a_partition_without_empty_boxes(threshold_count):
    rng, bins, derivatives = generate_inputs(1, 0)
    contains = find_boxes(bins, derivatives, threshold_count, rng)
    assert len(contains) > 1 and (contains.sum(0) == 1).all() and contains.any(1).all()


def grow_box_greedily(bins, gradients, hessians, is_searched, max_bounds):
    """Return the flags of the searched rows in the exhaustive greedy box, with a regularization of 3."""

    def score_rows(flags):
        gradient = gradients[flags].sum()
        return -gradient * abs(gradient) / (hessians[flags].sum() + 3)

    for min_gain in [1e-6] + [0.5] * (max_bounds - 1):
        sides = [
            is_searched & ((column < value) == is_upper)
            for column in bins
            for value in np.unique(column[is_searched])[1:]
            for is_upper in (False, True)
        ]
        best = max(sides, key=score_rows, default=is_searched)
        if score_rows(best) <= max(score_rows(is_searched), 0) + min_gain:
            break
        is_searched = best
    return is_searched


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("class_count", [2, 3])
def test_single_boxes_equal_greedy_boxes_with_damped_newton_steps(class_count, seed):
    rng, bins, _ = generate_inputs(1, seed)
    codes = (bins[:2, :ROW_COUNT] > 100).sum(0) % class_count
    weights, row_scores = rng.uniform(0.5, 3, ROW_COUNT), np.zeros((class_count, ROW_COUNT))
    odds, buffers = np.exp(row_scores), (np.empty((ROW_COUNT, 2)), np.empty(ROW_COUNT, np.int64))
    state = boosting.SoftmaxState(codes, weights, odds, odds.sum(0), *buffers)
    inputs = 0.5, rng.permutation(ROW_COUNT), 100, rng.integers(1, 2**30, 12), np.arange(12) % class_count
    rounds = boosting.SingleBoxRounds(*inputs, np.zeros((12, 3), np.int64), np.zeros(12))
    workspace = boosting.allocate_workspace(AXIS_COUNT, 1, 3, feature_fraction=1, threshold_count=256)
    boosting.fit_single_boxes(bins, state, rounds, workspace, 0, 12)
    for index, is_inside in enumerate(compute_containment(bins, rounds.bounds)):
        code, offset = rounds.codes[index], rounds.seeds[index] % (ROW_COUNT - 100)
        probabilities = softmax(row_scores, 0)[code]
        gradients = weights * (probabilities - (codes == code))
        hessians = weights * probabilities * (1 - probabilities)
        is_searched = np.isin(np.arange(ROW_COUNT), rounds.shuffled_rows[offset : offset + 100])
        expected = grow_box_greedily(bins[:, :ROW_COUNT], gradients, hessians, is_searched, 3)
        assert np.array_equal(is_inside & is_searched, expected)
        gradient, hessian = gradients @ is_inside, hessians @ is_inside
        score = 0.5 * np.clip(-(gradient + 1.2 * hessian**0.5) / (hessian + 3), 0, 4)
        assert rounds.scores[index] == pytest.approx(score)
        row_scores[code, is_inside] += score
    assert np.count_nonzero(rounds.scores) > 6
