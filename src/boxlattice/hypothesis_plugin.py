"""The Hypothesis entry point that makes `st.from_type(Hyperbox)` work.

Hypothesis calls it whenever it is imported, so `boxlattice.laws` is imported lazily.
"""

from hypothesis import strategies as st

from boxlattice.algebra import Hyperbox


def register() -> None:
    """Register the strategy for `Hyperbox` with Hypothesis."""
    st.register_type_strategy(Hyperbox, _make_strategy)


def _make_strategy(_: type[Hyperbox]) -> st.SearchStrategy[Hyperbox]:
    from boxlattice.laws import hyperboxes

    return hyperboxes()
