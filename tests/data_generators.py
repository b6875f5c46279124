"""Test data: Hypothesis strategies for small data sets with ties and duplicate rows, and Gaussian classes."""

import numpy as np
from hypothesis import strategies as st

from boxlattice import HyperboxArray
from boxlattice.strategies import Granules


@st.composite
def sample_sets(draw, intervals=False, max_sample_count=40):
    ndim, sample_count, levels = (
        draw(st.integers(1, 4)),
        draw(st.integers(1, max_sample_count)),
        draw(st.sampled_from([2, 4, 50])),
    )
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    lower = rng.integers(0, levels, (sample_count, ndim)) / 4 - 0.5
    upper = lower + rng.integers(0, 3, lower.shape) * (rng.random(lower.shape) < 0.4) / 4 * intervals
    if intervals and draw(st.booleans()):
        lower[rng.random(lower.shape) < 0.05], upper[rng.random(lower.shape) < 0.05] = -np.inf, np.inf
    labels = rng.choice(list("abc")[: draw(st.integers(1, 3))], sample_count)
    return Granules.atoms(HyperboxArray(lower, upper), labels, rng.integers(1, 4, sample_count))


any_samples = sample_sets() | sample_sets(intervals=True)


def generate_noisy_data(sample_count, ndim, classes=2, levels=None, seed=0):
    """Generate overlapping Gaussian classes, on a grid if `levels` is given."""
    rng = np.random.default_rng(seed)
    y = rng.integers(0, classes, sample_count)
    X = rng.normal(size=(sample_count, ndim)) + rng.normal(size=(classes, ndim))[y] / np.sqrt(ndim)
    return (np.round(X * levels / 6) if levels else X), y
