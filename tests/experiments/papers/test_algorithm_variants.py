import numpy as np
import pytest

from boxlattice import Hyperbox, HyperboxClassifier, presets
from boxlattice.experiments.papers.algorithm_variants import (
    FirstNearestClassifier,
    choose_printed_pivot,
    isolate_whole_cells,
    store_rejected_samples,
)
from boxlattice.strategies import Granules, Isolate


def test_rejected_samples_are_stored_individually():
    samples = Granules.atoms([[0], [1], [2], [3], [4]], list("aabaa"))
    boxes = list(store_rejected_samples(samples, samples).boxes)
    assert boxes == [Hyperbox([0], [1]), *(Hyperbox.point([x]) for x in (3, 4, 2))]


def test_whole_cells_extend_beyond_their_samples():
    samples = Granules.atoms([[0, 0], [4, 1], [1, 4], [3, 3], [6, 6]], list("aaabb"))
    cells = isolate_whole_cells(samples, samples)
    assert (2.9, 2.9) in cells[cells.labels == "a"].boxes[0]


@pytest.mark.parametrize(
    "strategy", [store_rejected_samples, isolate_whole_cells, Isolate(pivot=choose_printed_pivot)]
)
def test_every_variant_terminates_and_fits_checkerboard(strategy):
    X = np.indices((4, 4)).reshape(2, -1).T
    assert HyperboxClassifier(strategy).fit(X, X.sum(axis=1) % 2).score(X, X.sum(axis=1) % 2) == 1


def test_first_nearest_classifier_breaks_ties_by_box_index():
    X, y = np.array([[0.0], [2], [3], [4]]), np.array([0, 1, 1, 1])
    assert presets.nphbgrc().fit(X, y).predict([[1]]) == 1
    assert FirstNearestClassifier(presets.nphbgrc()).fit(X, y).predict(np.array([[1.0]])) == 0
