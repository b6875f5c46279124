from itertools import product

import numpy as np
import pytest

from boxlattice.decisions.rule_matching import find_contained_categories
from boxlattice.explain.categories import find_nearest_categories
from boxlattice.tabular.schema import Column


@pytest.mark.parametrize(("kind", "points"), [("unordered", np.eye(3)), ("ordered", np.arange(3.0)[:, None])])
def test_category_masks_match_distances_to_encoded_categories(kind, points):
    column = Column("color", kind, ("a", "b", "c"))
    intervals = [(low, high) for low, high in product([-np.inf, 0, 0.25, 1], [0, 0.75, 1, 2]) if low <= high]
    lower, upper = np.moveaxis(list(product(intervals, repeat=column.ndim)), -1, 0)
    distances = np.abs(points - np.clip(points, lower[:, None], upper[:, None])).sum(-1)
    assert np.array_equal(find_contained_categories(column, lower, upper), distances == 0)
    expected = distances == distances.min(1, keepdims=True)
    assert np.array_equal(find_nearest_categories(column, lower, upper), expected)
