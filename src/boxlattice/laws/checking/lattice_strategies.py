"""Hypothesis strategies for products and Intervals' Numbers."""

from typing import Any

from hypothesis import strategies as st

from boxlattice.lattices import IntervalsNumber, Product


def products(**components: st.SearchStrategy[Any]) -> st.SearchStrategy[Product]:
    """Return a Hypothesis strategy that generates products.

    Parameters
    ----------
    **components : SearchStrategy
        The strategy of each field.

    Returns
    -------
    SearchStrategy of Product
        The strategy for one product.

    Examples
    --------
    >>> strategy = products(speed=intervals_numbers(), tags=st.frozensets(st.integers(0, 2)))
    """
    return st.fixed_dictionaries(components).map(lambda values: Product(**values))


def intervals_numbers(level_count: int = 3) -> st.SearchStrategy[IntervalsNumber]:
    """Return a Hypothesis strategy that generates Intervals' Numbers with small integer bounds.

    Parameters
    ----------
    level_count : int, default=3
        The number of levels, of which any number of upper ones may be empty.

    Returns
    -------
    SearchStrategy of IntervalsNumber
        The strategy for one number.

    Examples
    --------
    >>> strategy = intervals_numbers(level_count=2)
    """

    def build_number(bounds: list[int], nonempty_count: int) -> IntervalsNumber:
        return IntervalsNumber(
            (bounds[index], bounds[-1 - index]) if index < nonempty_count else None
            for index in range(level_count)
        )

    bounds = st.lists(st.integers(-4, 4), min_size=2 * level_count, max_size=2 * level_count)
    return st.builds(build_number, bounds.map(sorted), st.integers(0, level_count))
