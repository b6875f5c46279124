"""`Shrink`, `KeepLargest` and `GLVQ`, and their composition in `Refine`."""

import inspect
import textwrap

import numpy as np
import pytest

from boxlattice import HyperboxArray, strategies
from boxlattice.strategies import (
    DEFAULT_STRATEGY,
    GLVQ,
    Granules,
    GrowTree,
    Join,
    KeepLargest,
    Refine,
    Shrink,
)
from tests.data_generators import generate_noisy_data


def test_shrink_scales_about_the_weighted_centroid():
    shrunk = Join().then(Shrink(0.5)).run(Granules.atoms([[0], [4]], [0, 0], [3, 1]))
    assert shrunk.boxes.equals(HyperboxArray([[0.5]], [[2.5]])) and shrunk.are_prototypes


def test_shrink_closes_bounds_recounts_support_and_drops_unused_boxes():
    granules = Granules(HyperboxArray([[-np.inf], [50]], [[3], [60]]), [0, 0])
    shrunk = Shrink(1)(granules, Granules.atoms([[1], [2], [4]], [0, 0, 0]))
    assert shrunk.boxes.equals(HyperboxArray([[1]], [[3]])) and shrunk.support.tolist() == [3]


def test_shrink_gives_the_same_boxes_with_and_without_assignments():
    samples = Granules.atoms(*generate_noisy_data(100, 3))
    leaves = GrowTree().run(samples)
    assert leaves.assignments is not None
    assert Shrink()(leaves, samples) == Shrink()(leaves[:], samples)


@pytest.mark.parametrize(("fraction", "expected"), [(0, [6, 2]), (0.7, [6, 3, 2]), (1, [6, 3, 2, 1])])
def test_keep_largest_counts_support_per_class(fraction, expected):
    granules = Granules.atoms([[0], [1], [2], [3]], list("aaab"), [1, 6, 3, 2])
    assert KeepLargest(fraction).run(granules).support.tolist() == expected


def test_glvq_returns_prototypes_that_depend_on_its_seed():
    samples = Granules.atoms(*generate_noisy_data(100, 3))
    first, second = (Join().then(GLVQ(seed=seed)).run(samples) for seed in (0, 1))
    assert first.are_prototypes and first != second


def test_refine_is_the_composition_in_its_docstring():
    code = textwrap.dedent(inspect.getdoc(Refine).split("::\n")[1].split("\nFewer boxes")[0])
    names = vars(strategies) | {"size": 0.2, "passes": 20, "trial": DEFAULT_STRATEGY}
    exec(code.replace("SelectBest(", "composition = SelectBest("), names)
    samples = Granules.atoms(*generate_noisy_data(200, 3))
    samples = samples[samples.ranking()]
    granules = DEFAULT_STRATEGY.run(samples)
    assert names["composition"] == Refine()._compose()
    assert names["composition"](granules, samples) == Refine()(granules, samples)
