"""The `seed` parameter of the experiments, as an integer."""

from numbers import Integral

from boxlattice.estimators import RandomStateLike, draw_seed


def resolve_seed(seed: RandomStateLike) -> int:
    """Return an integer `seed` unchanged, so that it gives scikit-learn's folds; otherwise draw one from it."""
    return int(seed) if isinstance(seed, Integral) else draw_seed(seed)
