"""The concrete values of a parameter annotated `Increasing`."""

from collections.abc import Iterable
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike


def _convert_to_floats(values: Iterable[float]) -> tuple[float, ...]:
    return tuple(float(x) + 0.0 for x in values)


@attrs.frozen(repr=False)
class PiecewiseLinear:
    """A strictly increasing function, linear between its knots and of slope 1 outside them.

    Calling it maps a number, or each item of an array.

    Parameters
    ----------
    knots : sequence of float
        One or more finite, strictly increasing arguments.
    values : sequence of float
        The finite, strictly increasing values at `knots`.

    Examples
    --------
    >>> f = PiecewiseLinear([0, 1], [0, 4])
    >>> f(0.5), f([-1, 2]).tolist()
    (2.0, [-1.0, 5.0])
    """

    knots: tuple[float, ...] = attrs.field(converter=_convert_to_floats)
    values: tuple[float, ...] = attrs.field(converter=_convert_to_floats)

    def __attrs_post_init__(self) -> None:
        is_increasing = all(
            np.isfinite(x).all() and (np.diff(x) > 0).all() for x in (self.knots, self.values)
        )
        if not (is_increasing and len(self.knots) == len(self.values) > 0):
            raise ValueError(
                f"knots and values must be finite, strictly increasing and of one length: {self}"
            )

    def __call__(self, x: ArrayLike) -> Any:
        knots, values = np.array(self.knots), np.array(self.values)
        slopes = np.concatenate(([1.0], np.diff(values) / np.diff(knots), [1.0]))
        segment = np.searchsorted(knots, x, side="right")
        start = np.maximum(segment - 1, 0)
        result = values[start] + (np.asarray(x) - knots[start]) * slopes[segment]
        return result.item() if isinstance(result, np.generic) else result

    def __repr__(self) -> str:
        return f"laws.PiecewiseLinear({list(self.knots)}, {list(self.values)})"
