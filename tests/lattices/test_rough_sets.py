"""Rough-set approximations of a class, and their plot."""

import pytest

from boxlattice import Hyperbox, HyperboxArray
from boxlattice.algebra import Region
from boxlattice.granules import Granules
from boxlattice.lattices import approximate_class

GRANULES = Granules(HyperboxArray([[0, 0], [1, 1], [5, 5]], [[2, 2], [3, 3], [6, 6]]), ["a", "b", "b"])


def test_boundary_is_the_overlap_with_other_classes():
    approximation = approximate_class(GRANULES, "a")
    assert approximation.upper == Region([Hyperbox([0, 0], [2, 2])])
    assert approximation.boundary == Region([Hyperbox([1, 1], [2, 2])])
    assert approximation.lower.volume == 3
    assert approximation.compute_accuracy([[0, 0], [0, 2], [1, 1], [3, 3]]) == 2 / 3


def test_unknown_label_and_undefined_accuracy_raise():
    with pytest.raises(ValueError, match=r"\['a', 'b'\], got 'c'"):
        approximate_class(GRANULES, "c")
    with pytest.raises(ValueError, match="undefined"):
        approximate_class(GRANULES, "a").compute_accuracy([[9, 9]])


def test_plot_draws_open_and_closed_faces():
    figure = pytest.importorskip("matplotlib.figure").Figure()
    from boxlattice.plot.point_sets import draw_approximation

    ax = draw_approximation(approximate_class(GRANULES, "a"), ax=figure.subplots())
    assert [len(lines.get_segments()) for lines in ax.collections[:2]] == [4, 2]
