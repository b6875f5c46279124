"""The Hypothesis strategy for boxes."""

from hypothesis import strategies as st

from boxlattice.algebra import Hyperbox
from boxlattice.laws.checking.case_generator import CaseGenerator
from boxlattice.laws.definition import Domain, validate_dimensions

#: The dimensions of generated boxes when `ndim` is None.
DEFAULT_DIMENSIONS = range(1, 9)


def hyperboxes(
    ndim: int | None = None, *, empty: bool = False, unbounded: bool = False, floats: bool = False
) -> st.SearchStrategy[Hyperbox]:
    """Return a Hypothesis strategy that generates boxes.

    The boxes of one example share a dimension, and are often nested, touching, equal or degenerate.

    Parameters
    ----------
    ndim : int, default=None
        The number of axes. If None, each example draws it from 1 to 8.
    empty : bool, default=False
        Whether to include the empty box.
    unbounded : bool, default=False
        Whether to include boxes with infinite bounds.
    floats : bool, default=False
        Whether generated coordinates may be any float64. If False, they are small multiples of one power
        of two, so that their sums are exact.

    Returns
    -------
    SearchStrategy of Hyperbox
        The strategy for one box.

    Examples
    --------
    >>> from hypothesis import given
    >>> @given(hyperboxes(), hyperboxes())
    ... def test_join_is_above(a, b):
    ...     assert a <= a | b
    """
    dimensions = st.sampled_from(DEFAULT_DIMENSIONS if ndim is None else validate_dimensions(ndim))
    domain = Domain(empty, unbounded, floats)
    generators = _draw_generator(st.shared(dimensions, key=f"{__name__} {ndim}"), domain)
    return st.shared(generators, key=f"{__name__} {ndim} {domain!r}").map(CaseGenerator.draw_box)


@st.composite
def _draw_generator(draw: st.DrawFn, dimensions: st.SearchStrategy[int], domain: Domain) -> CaseGenerator:
    # A composite's `draw` stays valid for the whole example, so later boxes can use it too.
    return CaseGenerator(lambda n: draw(st.integers(0, n - 1)), draw(dimensions), domain)
