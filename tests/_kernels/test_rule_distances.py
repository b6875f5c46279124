"""The rule optimizer's distance kernels, against numpy definitions."""

import numpy as np
import pytest

from boxlattice._kernels import rule_distances
from boxlattice._kernels.rule_distances import DROPPED, NO_RULE_DISTANCE

RULE_COUNT, SAMPLE_COUNT = 9, 70


def compute_nearest(distances, rule_codes, sample_codes):
    is_correct, is_kept = rule_codes[:, None] == sample_codes, rule_codes[:, None] != DROPPED
    masks = is_correct, ~is_correct & is_kept
    return np.array([distances.min(0, where=mask, initial=NO_RULE_DISTANCE) for mask in masks])


def test_compute_distances_sums_the_excess_over_each_bound():
    values, bounds = np.random.default_rng(0).normal(size=(4, SAMPLE_COUNT)), np.array([0.5, np.inf, -1, 0])
    distances = np.full(SAMPLE_COUNT, np.nan)
    rule_distances.compute_distances(values, bounds, distances)
    assert distances == pytest.approx(np.maximum(values - bounds[:, None], 0).sum(0))


@pytest.mark.parametrize("class_count", [1, 2, 3, 5])
@pytest.mark.parametrize("seed", range(6))
def test_excluding_rules_gives_the_minima_over_the_remaining_rules(class_count, seed):
    rng = np.random.default_rng(seed)
    # Integer distances tie often, and code -1 is a class without rules.
    distances = rng.integers(0, 8, (RULE_COUNT, SAMPLE_COUNT)).astype(float)
    codes, sample_codes = (
        rng.integers(0, class_count, RULE_COUNT),
        rng.integers(-(seed % 2), class_count, SAMPLE_COUNT),
    )
    weights, context, rows = (
        rng.random(SAMPLE_COUNT),
        np.empty((3, SAMPLE_COUNT)),
        np.empty(SAMPLE_COUNT, np.int64),
    )
    nearest = np.full((2, SAMPLE_COUNT), NO_RULE_DISTANCE)
    for rule, code in enumerate(codes):
        rule_distances.include_rule(distances[rule], code, sample_codes, nearest)
    for rule, code in enumerate(codes.copy()):
        assert nearest.tolist() == compute_nearest(distances, codes, sample_codes).tolist()
        rule_distances.load_context(nearest, code, sample_codes, weights, context)
        assert context[2].tolist() == np.where(sample_codes == code, weights, -weights).tolist()

        others, totals = np.arange(RULE_COUNT), np.empty(RULE_COUNT)
        rule_distances.sum_member_distances(distances, rule, others, context, rows, totals)
        is_member = (sample_codes == code) & (distances[rule] == nearest[0])
        assert totals == pytest.approx(distances @ (weights * is_member))

        rule_distances.exclude_rule(distances, codes, rule, sample_codes, context[0], rows)
        assert codes[rule] == DROPPED
        rule_distances.store_context(np.full(SAMPLE_COUNT, np.inf), code, sample_codes, context, nearest)
