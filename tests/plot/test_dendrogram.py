import pytest

from boxlattice import plot
from boxlattice.strategies import Agglomerate, Granules

SAMPLES = Granules.atoms([[0], [1], [3], [4]], list("aaab"))


def test_links_are_drawn_at_the_sizes_of_the_joins():
    ax = plot.draw_dendrogram(Agglomerate().build_hierarchy(SAMPLES), granule_count=3)
    applied, faded, dots = ax.collections
    assert applied.get_segments()[0].tolist() == [[1, 0], [1, 0.25], [2, 0.25], [2, 0]]
    assert faded.get_segments()[0].tolist() == [[0, 0], [0, 0.75], [1.5, 0.75], [1.5, 0.25]]
    assert dots.get_offsets().tolist() == [[0, 0], [3, 0], [1.5, 0.25]]


def test_hierarchy_without_joins():
    (dots,) = plot.draw_dendrogram(Agglomerate().build_hierarchy(SAMPLES[2:])).collections
    assert len(dots.get_offsets()) == 2


def test_other_argument_is_refused():
    with pytest.raises(TypeError, match="build_hierarchy"):
        plot.draw_dendrogram(SAMPLES)
