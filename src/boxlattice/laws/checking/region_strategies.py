"""The Hypothesis strategy for regions."""

import math

import numpy as np
from hypothesis import strategies as st

from boxlattice.algebra import Region
from boxlattice.laws.definition import validate_dimensions

# Few values, so that faces often coincide. They include both zeros and two adjacent floats.
_COORDINATES = (0.0, 1.0, 2.0, 3.0, -1.0, -0.0, math.nextafter(1.0, 2.0))
_INTERVALS = st.tuples(
    st.sampled_from((*_COORDINATES, -math.inf)),
    st.sampled_from((*_COORDINATES, math.inf)),
    st.booleans(),
    st.booleans(),
)


def regions(ndim: int | None = None) -> st.SearchStrategy[Region]:
    """Return a Hypothesis strategy that generates regions of up to four boxes.

    The regions of one example share a dimension. They may be empty, unbounded or degenerate, and their faces
    are open or closed and often coincide.

    Parameters
    ----------
    ndim : int, default=None
        The number of axes. If None, each example draws it from 1 to 3.

    Returns
    -------
    SearchStrategy of Region
        The strategy for one region.

    Examples
    --------
    >>> from hypothesis import given
    >>> @given(regions(), regions())
    ... def test_difference_is_disjoint(a, b):
    ...     assert not (a - b) & b
    """
    dimensions = st.sampled_from((1, 2, 3) if ndim is None else validate_dimensions(ndim))
    return _draw_region(st.shared(dimensions, key=f"{__name__} {ndim}"))


@st.composite
def _draw_region(draw: st.DrawFn, dimensions: st.SearchStrategy[int]) -> Region:
    ndim = draw(dimensions)
    boxes = draw(st.lists(st.tuples(*[_INTERVALS] * ndim), max_size=4))
    first, second, lower_open, upper_open = np.array(boxes).reshape(-1, ndim, 4).transpose(2, 0, 1)
    return Region.from_bounds(np.minimum(first, second), np.maximum(first, second), lower_open, upper_open)
