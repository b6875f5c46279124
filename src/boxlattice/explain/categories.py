"""Convert box bounds on the axes of a categorical column to sets of categories.

An ordered column has one axis, on which category `i` has the coordinate `i`. An unordered column is one-hot
encoded. `lower` and `upper` have the shape `(box_count, column.ndim)`, and the resulting masks
`(box_count, category_count)`.
"""

import numpy as np

from boxlattice.algebra import Bools, Floats, compute_axis_excess, ignore_overflow
from boxlattice.tabular import Column


@ignore_overflow
def find_nearest_categories(column: Column, lower: Floats, upper: Floats) -> Bools:
    """Return the mask of the categories nearest to each box: those that it contains, if there are any."""

    if column.kind == "unordered":
        # A one-hot vector differs from the zero vector only on its own axis.
        distances = compute_axis_excess(1.0, 1.0, lower, upper) - compute_axis_excess(0.0, 0.0, lower, upper)
    else:
        coordinates = np.arange(float(len(column.categories)))
        distances = compute_axis_excess(coordinates, coordinates, lower, upper)
    return np.asarray(distances <= distances.min(1, keepdims=True))
