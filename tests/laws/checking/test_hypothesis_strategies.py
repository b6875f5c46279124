from random import Random

import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

from boxlattice import Hyperbox, laws


@given(laws.hyperboxes(), laws.hyperboxes(empty=True, unbounded=True, floats=True), st.from_type(Hyperbox))
def test_the_boxes_of_an_example_share_a_dimension(a, b, c):
    assert a.ndim == b.ndim == c.ndim
    assert laws.Domain().contains(a)


@given(laws.hyperboxes(3), laws.hyperboxes(12))
def test_ndim_sets_dimension(a, b):
    assert (a.ndim, b.ndim) == (3, 12)


@pytest.mark.parametrize(
    "is_related",
    [lambda a, b: a < b and a.volume > 0, lambda a, b: a == b and a.volume > 0, lambda a, b: not a & b],
    ids=["nested", "equal", "apart"],
)
def test_boxes_are_correlated_in_high_dimensions(is_related):
    pairs = st.tuples(laws.hyperboxes(8), laws.hyperboxes(8))
    generate_only = settings(max_examples=1000, phases=["generate"])
    assert is_related(*find(pairs, lambda pair: is_related(*pair), settings=generate_only, random=Random(0)))
