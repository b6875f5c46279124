"""Each move of the rule optimizer, against a loss and distances that are recomputed from the bounds."""

import numpy as np
import pytest

from boxlattice._kernels.bound_search import compute_soft_error
from boxlattice._kernels.rule_distances import DROPPED
from boxlattice.strategies import Granules, Join
from boxlattice.strategies.simplification.rule_optimizer import LossParameters, RuleSetOptimizer
from tests.data_generators import generate_noisy_data

PARAMETERS = LossParameters(bound_price=0.3, softness=0.1, can_add_bounds=True, rule_price=0.3)


def compute_distances(optimizer, X, weights):
    """Compute the (rule, sample) distances in ranges, divided by the mean standard deviation."""
    ranges = np.ptp(X, axis=0)
    deviation = np.sqrt([np.cov(column, aweights=weights, ddof=0) for column in (X / ranges).T]).mean()
    bounds = optimizer.bounds[optimizer.codes != DROPPED, 1]
    return (np.maximum(np.hstack((X, -X)) - bounds[:, None], 0) / np.tile(ranges, 2)).sum(2) / deviation


def check_caches_and_compute_loss(optimizer, X, y, weights):
    distances, is_kept = compute_distances(optimizer, X, weights), optimizer.codes != DROPPED
    is_correct = optimizer.codes[is_kept, None] == y
    nearest = [distances.min(0, where=mask, initial=np.inf) for mask in (is_correct, ~is_correct)]
    np.testing.assert_allclose(optimizer.distances[is_kept], distances, atol=1e-9)
    np.testing.assert_allclose(optimizer.nearest, nearest, atol=1e-9)
    price = sum(
        PARAMETERS.rule_price + PARAMETERS.bound_price * np.isfinite(bounds).sum()
        for bounds in optimizer.bounds[is_kept, 1]
    )
    return weights @ compute_soft_error(*nearest, PARAMETERS.softness) + price


def create_optimizer(samples):
    return RuleSetOptimizer(Join().run(samples), samples, 1.0, np.ones(len(samples.classes)))


@pytest.mark.parametrize("move", ["optimize_rule", "try_merge_nearest_rule"])
@pytest.mark.parametrize("seed", range(5))
def test_moves_never_raise_the_loss_and_keep_the_cached_distances_correct(move, seed):
    X, y = generate_noisy_data(120, 3, classes=3, levels=[None, 20][seed % 2], seed=seed)
    weights = 1 + np.arange(120) % 3
    optimizer = create_optimizer(Granules.atoms(X, y, weights))
    losses = [check_caches_and_compute_loss(optimizer, X, y, weights)]
    for rule in reversed(range(len(optimizer.codes))):
        getattr(optimizer, move)(rule, PARAMETERS)
        losses.append(check_caches_and_compute_loss(optimizer, X, y, weights))
        optimizer.try_expand_rules(PARAMETERS)
        losses.append(check_caches_and_compute_loss(optimizer, X, y, weights))
    assert np.diff(losses).max() < 1e-7
    assert losses[-1] < losses[0] - 1


def test_try_expand_rules_restores_a_sharp_boundary():
    X, y = np.arange(10.0)[:, None], np.repeat([0, 1], 5)
    samples = Granules.atoms(X, y)
    optimizer = RuleSetOptimizer(samples[[2, 7]], samples, 1.0, np.ones(2))
    optimizer.try_expand_rules(PARAMETERS)
    assert optimizer.to_granules() == Join().run(samples)
    check_caches_and_compute_loss(optimizer, X, y, np.ones(10))
