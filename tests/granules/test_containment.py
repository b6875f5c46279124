"""`find_containing_boxes` equals its definition by broadcasting."""

import numpy as np
import pytest

from boxlattice import HyperboxArray
from boxlattice.granules import Granules, find_containing_boxes


@pytest.mark.parametrize("sample_width", [0, 1])
@pytest.mark.parametrize(("row_count", "ndim"), [(0, 2), (15, 2), (70, 1), (5000, 2), (600, 5), (5000, 6)])
def test_each_sample_gets_the_first_containing_box_of_its_class(row_count, ndim, sample_width):
    rng = np.random.default_rng(0)
    points, corners = rng.integers(0, 10, (5000, ndim)), rng.integers(-2, 8, (600, ndim))
    samples = Granules(HyperboxArray(points, points + sample_width), rng.integers(0, 3, 5000))[:row_count]
    granules = Granules(HyperboxArray(corners, corners + 4), rng.integers(1, 4, 600))
    inner, outer = samples.boxes, granules.boxes
    contains = ((outer.lower <= inner.lower[:, None]) & (inner.upper[:, None] <= outer.upper)).all(2)
    contains &= samples.labels[:, None] == granules.labels
    expected = np.where(contains.any(1), contains.argmax(1), -1)
    assert np.array_equal(find_containing_boxes(samples, granules), expected)
