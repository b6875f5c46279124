import numpy as np
import pytest

from boxlattice import Hyperbox, HyperboxArray, plot

BOX = Hyperbox([0, 0], [2, 1])


@pytest.mark.parametrize(
    ("measure", "name"), [(None, "D(p, box)"), (HyperboxArray.gap, "gap"), (lambda p, b: p @ b, "measure")]
)
def test_filled_contours_lie_between_their_levels(measure, name):
    ax = plot.distance(BOX, measure)
    contours = ax.collections[0]
    for path, low, high in zip(contours.get_paths(), contours.levels, contours.levels[1:], strict=False):
        values = (measure or HyperboxArray.max_corner_distance)(HyperboxArray.points(path.vertices), BOX)
        assert values.min() > low - 0.03 and np.isclose(values.max(), min(high, contours.zmax), atol=0.03)
    assert contours.colorbar.ax.get_xlabel() == name


@pytest.mark.parametrize("box", [Hyperbox.empty(2), Hyperbox([0], [1])])
def test_empty_or_one_dimensional_box_raises(box):
    with pytest.raises(ValueError, match="non-empty and have 2 axes"):
        plot.distance(box)
