import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from boxlattice.explain.rounding import round_bound_up

finite_floats = st.floats(allow_nan=False, allow_infinity=False)


@given(finite_floats, finite_floats | st.integers(1, 10**9), st.floats(min_value=0))
def test_bounds_rounded_toward_each_other_remain_ordered(low, other, span):
    high = other if isinstance(other, float) else low + other * math.ulp(low)
    if low < high < math.inf:
        assert low <= round_bound_up(low, high, span) < -round_bound_up(-high, -low, span) <= high


@pytest.mark.parametrize("bound", [5.1, 1e-7, 0.123456, 123456789.0, -2.5e300, 0.0])
def test_short_bound_is_not_rounded(bound):
    assert round_bound_up(bound, math.inf, 1.0) == bound


def test_precision_depends_on_value_and_range():
    assert round_bound_up(1_000_000.123456, math.inf, span=1.0) == 1_000_000.124
    assert round_bound_up(0.00123456789, math.inf, span=1e6) == 0.001235


def test_max_float_remains_finite():
    assert round_bound_up(1.7976931348623157e308, math.inf, math.inf) == 1.7976931348623157e308
