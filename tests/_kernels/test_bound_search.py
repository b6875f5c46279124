"""The compiled coordinate descent on a rule's bounds, against a direct evaluation of the loss."""

import numpy as np
import pytest

from boxlattice._kernels.bound_search import (
    EXCLUDED_FRACTIONS,
    compute_rule_gain,
    compute_soft_error,
    create_workspace,
    optimize_bounds,
    sort_values,
)

PRICE, SOFTNESS, SAMPLE_COUNT, NDIM = 0.3, 0.05, 80, 3


def compute_distances(values, bounds):
    return np.maximum(values - bounds[:, None], 0).sum(0)


def optimize_bounds_reference(values, bounds, same_side, other_side, weights, can_add_bounds):
    def compute_loss(candidate):
        moved = np.where(np.arange(len(bounds)) == index, candidate, bounds)
        errors = compute_soft_error(
            np.minimum(compute_distances(values, moved), same_side), other_side, SOFTNESS
        )
        return weights @ errors + PRICE * (candidate < np.inf)

    bounds = bounds.copy()
    for index in np.flatnonzero(can_add_bounds | (bounds < np.inf)):
        residuals = compute_distances(np.delete(values, index, 0), np.delete(bounds, index))
        is_attainable = (weights > 0) & (residuals < same_side) & (residuals <= other_side)
        candidates = np.sort(np.repeat(values[index, is_attainable], weights[is_attainable].astype(int)))[
            ::-1
        ]
        if len(candidates):
            candidates = candidates[(EXCLUDED_FRACTIONS * len(candidates) + 1e-9).astype(int)]
        candidates = candidates[candidates >= -bounds[index - NDIM]]
        bounds[index] = min([np.inf, bounds[index], *candidates], key=compute_loss)
    return bounds


@pytest.mark.parametrize("can_add_bounds", [False, True])
@pytest.mark.parametrize("seed", range(15))
def test_each_bound_moves_to_its_best_candidate(seed, can_add_bounds):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(NDIM, SAMPLE_COUNT))
    values = np.vstack((points, -points))
    bounds = np.where(rng.random(2 * NDIM) < 0.3, np.inf, rng.random(2 * NDIM))
    weights = rng.integers(1, 4, SAMPLE_COUNT).astype(float)
    weights *= np.where(points[0] + points[1] < rng.normal(size=SAMPLE_COUNT) / 2, 1, -1)
    sides = rng.exponential(2, SAMPLE_COUNT), rng.exponential(1, SAMPLE_COUNT)
    expected = optimize_bounds_reference(values, bounds, *sides, weights, can_add_bounds)

    rule, distances = np.array([bounds, 10 * bounds]), compute_distances(values, bounds)
    context, options = np.array([*sides, weights]), (PRICE, SOFTNESS, can_add_bounds)
    has_changed = optimize_bounds(
        sort_values(values), 10 * values, rule, distances, context, *options, create_workspace(SAMPLE_COUNT)
    )

    assert rule.tolist() == [expected.tolist(), (10 * expected).tolist()]
    assert has_changed == (expected != bounds).any()
    assert distances == pytest.approx(compute_distances(values, expected))
    without_rule, with_rule = (
        weights @ compute_soft_error(same_side, sides[1], SOFTNESS)
        for same_side in (sides[0], np.minimum(sides[0], distances))
    )
    assert compute_rule_gain(distances, context, SOFTNESS) == pytest.approx(without_rule - with_rule)
