"""Round bounds outward for printing, so that a rule contains its box and disjoint boxes stay disjoint."""

import math
from decimal import ROUND_CEILING, Context, Decimal

#: A bound with no more significant digits than this prints exactly.
_MAX_EXACT_DIGITS = 6
#: Any other bound keeps at least this many, relative to both its magnitude and its column's range.
_MIN_ROUNDED_DIGITS = 4
_CEILING_CONTEXT = Context(prec=40, rounding=ROUND_CEILING)


def round_bound_up(bound: float, next_bound: float, span: float) -> float:
    """Round `bound` up to a short decimal that is less than halfway to `next_bound`.

    `next_bound` may itself be rounded down by the same rule. `span` is the width of the column's range.

    >>> round_bound_up(0.123456789, 0.5, span=1.0), round_bound_up(0.123456789, 0.12348, span=1.0)
    (0.1235, 0.12346)
    """
    exact = Decimal(repr(bound)).normalize(_CEILING_CONTEXT)
    digit_count = len(exact.as_tuple().digits)
    if digit_count <= _MAX_EXACT_DIGITS or (bound.is_integer() and abs(bound) < 1e15):
        return bound
    magnitude = (
        min(exact.adjusted(), math.floor(math.log10(span))) if 0 < span < math.inf else exact.adjusted()
    )
    for exponent in range(magnitude - _MIN_ROUNDED_DIGITS + 1, exact.adjusted() - digit_count + 1, -1):
        rounded = float(exact.quantize(Decimal((0, (1,), exponent)), context=_CEILING_CONTEXT))
        if rounded - bound < next_bound - rounded:
            return rounded
    return bound
