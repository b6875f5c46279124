import numpy as np
import pytest

from boxlattice import Hyperbox, HyperboxArray, plot
from boxlattice.strategies import Granules


def get_band_bounds(ax):
    """Return the y coordinates of each band's lower and upper edges at each axis."""
    outlines = [path.vertices[:-1, 1][::2] for path in ax.collections[1].get_paths()]
    return [(low.tolist(), high[::-1].tolist()) for low, high in (np.split(item, 2) for item in outlines)]


def test_band_spans_the_scaled_bounds():
    ax = plot.parallel([Hyperbox([0, 10, 7], [2, 30, 7]), Hyperbox([1, 20, 7], [4, 50, 7])])
    assert get_band_bounds(ax) == [([0, 0, 0.5], [0.5, 0.5, 0.5]), ([0.25, 0.25, 0.5], [1, 1, 0.5])]
    assert [text.get_text() for text in ax.texts] == ["0", "4", "10", "50", "7", "7"]


def test_infinite_bound_exceeds_the_axis_limits():
    ax = plot.parallel(Hyperbox([0, -np.inf], [1, np.inf]), features=[0, 1])
    [(low, high)] = get_band_bounds(ax)
    assert low[1] < ax.get_ylim()[0] and high[1] > ax.get_ylim()[1]


def test_unbounded_feature_is_omitted():
    ax = plot.parallel(Hyperbox([0, -np.inf, 1], [1, np.inf, np.inf]))
    assert [tick.get_text() for tick in ax.get_xticklabels()] == ["x0", "x2"]


def test_largest_selects_round_robin_over_classes():
    granules = Granules(HyperboxArray.points([[0], [1], [2], [3], [4]]), list("aaabb"), [7, 9, 8, 1, 2])
    ax = plot.parallel(granules, largest=3)
    assert [low for low, _ in get_band_bounds(ax)] == [[0.25], [0.5], [1]]
    assert ax.get_title() == "the largest 3 of 5 boxes"
    with pytest.raises(ValueError, match="largest must be"):
        plot.parallel(granules, largest=0)
