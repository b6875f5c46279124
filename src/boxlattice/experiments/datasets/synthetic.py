"""Generators of the papers' synthetic data sets."""

import numpy as np
import pandas as pd

from boxlattice.estimators import RandomStateLike
from boxlattice.experiments.dataset import Dataset
from boxlattice.experiments.seeding import resolve_seed


def two_spirals(density: int = 1) -> Dataset:
    """Generate Wieland's two-spirals data set.

    Parameters
    ----------
    density : int, default=1
        Each spiral has ``97 * density`` points. Every `density`-th pair of rows belongs to the original
        benchmark.

    Returns
    -------
    Dataset
        Features ``x`` and ``y``, and the alternating labels ``"0"`` and ``"1"``.

    References
    ----------
    K. J. Lang and M. J. Witbrock, "Learning to tell two spirals apart", Proceedings of the 1988
    Connectionist Models Summer School.

    Examples
    --------
    >>> two_spirals().classes
    {'0': 97, '1': 97}
    """
    if density < 1:
        raise ValueError(f"density must be >= 1, got {density}")
    step = np.arange(97 * density) / density
    arm = 6.5 * (104 - step) / 104 * np.exp(1j * np.pi * step / 16)
    points = np.column_stack([arm, -arm]).ravel()
    # Rounding gives points on an axis a coordinate of exactly 0 instead of about 1e-16.
    X = pd.DataFrame({"x": points.real, "y": points.imag}).round(10) + 0.0
    credit = 'A. Wieland; Lang and Witbrock, "Learning to tell two spirals apart", 1988'
    return Dataset("two_spirals", X, pd.Series(np.tile(["0", "1"], len(arm)), name="class"), credit)


def ripley_mixture(rows: int = 1000, seed: RandomStateLike = 0) -> Dataset:
    """Sample Ripley's Gaussian mixture: two components per class, each with variance 0.03.

    Parameters
    ----------
    rows : int, default=1000
        Number of samples.
    seed : int, numpy.random.RandomState, numpy.random.Generator or None, default=0
        Source of randomness.

    Returns
    -------
    Dataset
        Features ``xs`` and ``ys``, and the alternating labels ``"0"`` and ``"1"``.

    References
    ----------
    B. D. Ripley, "Pattern Recognition and Neural Networks", Cambridge University Press, 1996.

    Examples
    --------
    >>> ripley_mixture(250).classes
    {'0': 125, '1': 125}
    """
    centers = np.array([(-0.7, 0.3), (-0.3, 0.7), (0.3, 0.3), (0.4, 0.7)])
    component = np.arange(rows) % 4
    points = np.random.default_rng(resolve_seed(seed)).normal(centers[component], np.sqrt(0.03))
    y = pd.Series((component % 2).astype(str), name="class")
    credit = "after B. D. Ripley, Pattern Recognition and Neural Networks, 1996"
    return Dataset("ripley_mixture", pd.DataFrame(points, columns=["xs", "ys"]), y, credit)
