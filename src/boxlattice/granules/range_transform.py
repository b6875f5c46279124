"""Min-max scaling that does not overflow: the one range transform of the library.

The difference of two finite floats can overflow, but the difference of their halves cannot. Halving is exact
except for subnormal numbers, so the results otherwise equal those of the plain formulas.
"""

import numpy as np

from boxlattice.algebra import Floats, ignore_overflow

_MAX_FLOAT = np.finfo(float).max
#: Keeps the reciprocal of a subnormal range finite.
_MIN_HALF_RANGE = 3e-309


def compute_unit_weights(low: Floats, high: Floats) -> Floats:
    """Return `1 / (high - low)`, or 0 where the range is empty."""
    return np.where(high > low, 0.5 / np.maximum(high / 2 - low / 2, _MIN_HALF_RANGE), 0.0)


def scale_to_range(values: Floats, origin: Floats, unit_weights: Floats) -> Floats:
    """Return `(values - origin) * unit_weights`, which is finite for values inside the range."""
    return (values / 2 - origin / 2) * unit_weights * 2


@ignore_overflow
def unscale_from_range(scaled: Floats, origin: Floats, unit_weights: Floats) -> Floats:
    """Invert `scale_to_range`, saturating at the largest float. An axis of weight 0 gives `origin`."""
    half_offsets = np.divide(scaled / 2, unit_weights, np.zeros(scaled.shape), where=unit_weights > 0)
    # Adding 0.0 removes negative zeros.
    return np.clip((half_offsets + origin / 2) * 2, -_MAX_FLOAT, _MAX_FLOAT) + 0.0
