"""The compiled scan and descent, against the algebra's distances and the loss that they define."""

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from boxlattice import Hyperbox, HyperboxArray
from boxlattice._kernels.glvq import SATURATION, SOFTNESS
from boxlattice.decisions import InverseDistanceVote
from boxlattice.strategies import Granules, Join
from boxlattice.strategies.lvq.prototypes import LearningRates, Prototypes
from tests.data_generators import generate_noisy_data, sample_sets


def make_prototypes(samples, euclidean, size=0.5, projected=False):
    granules, rng, ndim = Join().run(samples), np.random.default_rng(0), samples.boxes.ndim
    centers, radii = granules.boxes.center, size * granules.boxes.widths / 2
    granules = granules.with_boxes(HyperboxArray(centers - radii, centers + radii))
    shrunk = Prototypes.from_granules(granules, np.arange(ndim), is_euclidean=euclidean)
    weights, projection = rng.uniform(0.5, 1.5, ndim), np.eye(ndim) + rng.normal(0, 0.1, (ndim, ndim))
    metric = {"weights": weights / weights.mean(), "projection": projection[: ndim * projected]}
    return attrs.evolve(shrunk, **{name: array.astype(np.float32) for name, array in metric.items()})


def compute_reference_distances(prototypes, row):
    """The minimum Euclidean or Manhattan distance from the row to each class."""
    weights, projection = prototypes.weights.astype(float), prototypes.projection
    point = Hyperbox.point((row @ projection if len(projection) else row) * weights)
    boxes = HyperboxArray(prototypes.boxes.lower * weights, prototypes.boxes.upper * weights)
    distances = np.array([point.gap(box) if prototypes.is_euclidean else (point >> box) / 2 for box in boxes])
    return np.array([distances[prototypes.codes == code].min() for code in np.unique(prototypes.codes)])


@given(sample_sets(), st.booleans(), st.booleans())
def test_distances_match_the_algebra(samples, euclidean, projected):
    prototypes, rows = (
        make_prototypes(samples, euclidean, projected=projected),
        samples.boxes.lower[:5] + 0.125,
    )
    expected = [compute_reference_distances(prototypes, row) for row in rows]
    np.testing.assert_allclose(
        prototypes.compute_class_distances(rows.astype(np.float32)), expected, atol=3e-4
    )


def test_missing_value_adds_no_distance():
    prototypes = make_prototypes(Granules.atoms([[0, 0], [4, 9]], [0, 1]), euclidean=False)
    distances = prototypes.compute_class_distances(np.array([[1, np.nan]], np.float32))
    np.testing.assert_allclose(distances, prototypes.weights[0] * np.array([[1, 3]]), atol=3e-4)


def compute_margin(prototypes, row, code):
    distances = compute_reference_distances(prototypes, row)
    correct, incorrect = distances[code], np.delete(distances, code).min()
    return (correct - incorrect) / (correct + incorrect)


@pytest.mark.parametrize("euclidean", [False, True])
@pytest.mark.parametrize("rates", [LearningRates(0.01, 0), LearningRates(0, 0.01), LearningRates(0, 0, 0.01)])
def test_each_update_increases_the_margin(euclidean, rates):
    X, y = generate_noisy_data(30, 3, classes=3)
    before = make_prototypes(Granules.atoms(X, y), euclidean, size=0.2, projected=True)
    borderline_rows = [row for row in range(len(X)) if abs(compute_margin(before, X[row], y[row])) < 0.4]
    assert len(borderline_rows) > 3
    for row in borderline_rows:
        after = before.train(X.astype(np.float32), y, np.array([row]), rates)
        assert compute_margin(after, X[row], y[row]) < compute_margin(before, X[row], y[row])


@pytest.mark.parametrize("euclidean", [False, True])
def test_the_projection_follows_the_gradient(euclidean):
    X, y = generate_noisy_data(30, 3, classes=3)
    before = make_prototypes(Granules.atoms(X, y), euclidean, size=0.2, projected=True)
    row = min(range(len(X)), key=lambda row: abs(compute_margin(before, X[row], y[row])))
    start, slopes = compute_margin(before, X[row], y[row]), []
    for perturbation in 1e-6 * np.eye(9).reshape(9, 3, 3):
        slopes.append(
            (
                compute_margin(
                    attrs.evolve(before, projection=before.projection + perturbation), X[row], y[row]
                )
                - start
            )
            / 1e-6
        )
    loss = 1 / (1 + np.exp(-start / SOFTNESS))
    moved = (
        before.train(X.astype(np.float32), y, np.array([row]), LearningRates(0, 0, 0.1)).projection
        - before.projection
    )
    np.testing.assert_allclose(
        moved.ravel(), -0.1 * 8 * loss * (1 - SATURATION * loss) * np.array(slopes), atol=1e-4
    )


@given(sample_sets(), st.booleans())
def test_training_keeps_bounds_finite_and_ordered(samples, euclidean):
    before, order = make_prototypes(samples, euclidean), np.tile(np.arange(len(samples)), 10)
    after = before.train(
        samples.boxes.lower.astype(np.float32), samples.codes, order, LearningRates(0.5, 0.5)
    )
    assert np.isfinite([after.lower, after.upper]).all() and (after.lower <= after.upper).all()
    assert (after.weights > 0).all()


def train_one_step(rates):
    """A sample of class 0 at (1, 1), between point prototypes at (0, 1) and (1, 2), has loss 1/2."""
    granules = Granules.atoms([[0, 1], [1, 2]], [0, 1])
    before = Prototypes.from_granules(granules, np.arange(2), is_euclidean=True)
    return before.train(np.ones((1, 2), np.float32), np.array([0]), np.array([0]), rates)


def test_step_size_of_the_bounds():
    shift, after = 0.1 * (1 - SATURATION / 2) * 2, train_one_step(LearningRates(0.1, 0))
    np.testing.assert_allclose(after.boxes.lower, [[0, 1], [1, 2 + shift]], rtol=1e-6)
    np.testing.assert_allclose(after.boxes.upper, [[shift, 1], [1, 2 + shift]], rtol=1e-6)


def test_step_size_of_the_weights():
    change = 0.1 * (1 - SATURATION / 2) * 2
    np.testing.assert_allclose(
        train_one_step(LearningRates(0, 0.1)).weights, [1 - change, 1 + change], rtol=1e-6
    )


def test_compiled_probabilities_match_the_decision_rule():
    X, y = generate_noisy_data(80, 3, classes=3)
    granules = Join().run(Granules.atoms(X[:60], y[:60]))
    scores = InverseDistanceVote()(HyperboxArray.points(X).pairwise(granules.boxes) / 2, granules)
    prototypes = Prototypes.from_granules(granules, np.arange(3), is_euclidean=False)
    expected = scores / scores.sum(1, keepdims=True)
    np.testing.assert_allclose(prototypes.predict_proba(X.astype(np.float32)), expected, atol=1e-2)
