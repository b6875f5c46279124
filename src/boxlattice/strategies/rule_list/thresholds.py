"""The exact position of a threshold: the gap between training values, and the shortest decimal in it."""

import math
from fractions import Fraction

import numpy as np

from boxlattice.algebra import Floats, Indices

#: A day, an hour, a minute and a second.
_TIME_STEPS = (86400, 3600, 60, 1)


def find_shortest_threshold(inside: float, outside: float, is_time: bool = False) -> float:
    """Return the shortest decimal from `inside` up to, but excluding, `outside`; of several, the most central.

    Shortest means with the fewest significant digits. A time, in seconds, is a whole day, hour or
    minute if possible.

    >>> find_shortest_threshold(0.27, 0.61), find_shortest_threshold(3.0, 2.0)
    (0.4, 3.0)
    """
    if not math.isfinite(inside) or not math.isfinite(outside):
        return inside
    middle = (Fraction(inside) + Fraction(outside)) / 2
    magnitude = math.floor(math.log10(max(abs(inside), abs(outside))))
    steps = [Fraction(step) for step in _TIME_STEPS] if is_time else []
    exponent = -1 if is_time else min(magnitude + 1, 308)
    steps += [Fraction(10) ** power for power in range(exponent, magnitude - 18, -1)]
    for step in steps:
        multiples = math.floor(middle / step) * step, math.ceil(middle / step) * step
        for multiple in sorted(multiples, key=lambda value: abs(value - middle)):
            if (
                abs(multiple) < 2**1023
                and (value := float(multiple)) != outside
                and min(inside, outside) <= value <= max(inside, outside)
            ):
                return value
    return inside


def shift_upper_bound(bound: float, values: Floats, gains: Indices) -> float:
    """Move `bound` to include the next `values` while their `gains` are > 0, or to exclude those with `gains` < 0."""
    is_inside = values <= bound
    stop = values[~is_inside & (gains <= 0)].min(initial=np.inf)
    kept = values[(values < stop) & (gains >= 0)]
    return float(kept.max()) if len(kept) else bound
