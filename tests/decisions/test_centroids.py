import numpy as np
import pytest

from boxlattice import HyperboxClassifier
from boxlattice.decisions import CentroidPenalized
from boxlattice.decisions.centroids import fit_centroids
from boxlattice.strategies import Granules

SAMPLES = Granules.atoms([[0, 0], [4, 2], [8, 0], [10, 2]], list("aabb"), [3, 1, 1, 1])
GRANULES = SAMPLES.joined([0, 0, 1, 1])
CENTROIDS = np.array([[1, 0.5], [9, 1]])
WITHIN_VARIANCES = np.array([14, 5]) / 6


def test_centroids_weights_and_deviation_follow_their_definitions():
    centroids, weights, deviation = fit_centroids(GRANULES, SAMPLES, SAMPLES, is_scaled=True)
    between_variances = 2 / 9 * np.diff(CENTROIDS, axis=0)[0] ** 2
    relevance = np.sqrt(0.09 + 0.91 * between_variances / (between_variances + WITHIN_VARIANCES))
    assert centroids == pytest.approx(CENTROIDS) and weights == pytest.approx(relevance / [10, 2])
    assert deviation == pytest.approx((np.sqrt(WITHIN_VARIANCES) * weights).mean())


def test_learned_axis_weights_are_used_only_if_scaled():
    granules = GRANULES.with_axis_weights([3, 0])
    assert fit_centroids(granules, SAMPLES, SAMPLES, is_scaled=True).axis_weights.tolist() == [3, 0]
    assert fit_centroids(granules, SAMPLES, SAMPLES, is_scaled=False).axis_weights.tolist() == [1, 1]


def test_uncovered_sample_counts_for_the_nearest_box():
    granules = Granules.atoms([[2, 1], [9, 1]], list("ab"))
    assert fit_centroids(granules, SAMPLES, SAMPLES, is_scaled=True).centroids == pytest.approx(CENTROIDS)


def test_support_cost_is_the_penalty_times_the_deviation_times_the_log_ratio():
    decision = CentroidPenalized(support_penalty=3).fit(GRANULES, SAMPLES, scale=None)
    assert decision.support_costs == pytest.approx([0, 3 * np.sqrt(WITHIN_VARIANCES).mean() * np.log(2)])


def test_note_omits_a_term_of_weight_zero():
    note = HyperboxClassifier(decision=CentroidPenalized(0, 1)).fit([[0], [1]], [0, 1]).rules().note
    assert "more support" in note and "mean of its training rows" not in note


@pytest.mark.parametrize("name", ["centroid_weight", "support_penalty"])
def test_negative_parameter_raises(name):
    with pytest.raises(ValueError, match=name):
        CentroidPenalized(**{name: -1})
