"""Generated data sets. Import this module only when a law needs it, since it loads numba and pandas."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from boxlattice.algebra import HyperboxArray
from boxlattice.granules import Granules
from boxlattice.laws.formatting import shorten_floats


class SampleGranules(Granules):
    """`Granules` whose `repr` is the code that creates them."""

    def __repr__(self) -> str:
        lower, upper = self.boxes.lower.tolist(), self.boxes.upper.tolist()
        boxes = f"{lower}" if self.boxes.all_atomic else f"HyperboxArray({lower}, {upper})"
        weights = f", {self.support.tolist()}" if (self.support != 1).any() else ""
        code = f"Granules.atoms({boxes}, {self.labels.tolist()}{weights})"
        return shorten_floats(code).replace("inf", "float('inf')")


def make_samples(lower: ArrayLike, upper: ArrayLike, labels: ArrayLike, support: ArrayLike) -> SampleGranules:
    return SampleGranules(HyperboxArray(lower, upper), labels, support)


def generate_smaller_samples(samples: Granules) -> Iterator[SampleGranules]:
    """Yield variants of `samples` with fewer rows, and then with smaller supports or labels."""
    lower, upper, labels, support = samples.boxes.lower, samples.boxes.upper, samples.labels, samples.support
    rows = np.arange(len(samples))
    for length in (len(rows) >> shift for shift in range(1, len(rows).bit_length())):
        for start in range(0, len(rows), length):
            kept = (rows < start) | (rows >= start + length)
            yield make_samples(lower[kept], upper[kept], labels[kept], support[kept])
    for selected in [rows >= 0, *(rows == row for row in rows)]:
        yield make_samples(lower, upper, labels, np.where(selected, 1, support))
        yield make_samples(lower, upper, np.where(selected, np.maximum(labels - 1, 0), labels), support)
    yield make_samples(lower, upper, np.unique(labels, return_inverse=True)[1], support)
