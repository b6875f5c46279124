"""The lattice laws on types that are not boxes."""

import math

import attrs
import pytest
from hypothesis import strategies as st

from boxlattice import laws


@attrs.frozen
class Divisor:
    n: int

    def __le__(self, other):
        return other.n % self.n == 0

    def __or__(self, other):
        return Divisor(math.lcm(self.n, other.n))

    def __and__(self, other):
        return Divisor(math.gcd(self.n, other.n))


def make_closure_lattice(*members):
    """The lattice of a family of sets that is closed under intersection."""
    family = [frozenset(member) for member in members]

    class Closed(frozenset):
        def __or__(self, other):
            return Closed(min((s for s in family if s >= self and s >= other), key=len))

        def __and__(self, other):
            return Closed(self.intersection(other))

    return [Closed(member) for member in family]


@pytest.mark.parametrize(
    ("elements", "violated_names"),
    [
        (make_closure_lattice("", "a", "b", "ab"), []),
        ([Divisor(n) for n in range(1, 61) if 60 % n == 0], []),
        (make_closure_lattice("", "a", "b", "c", "abc"), ["distributive"]),
        (make_closure_lattice("", "a", "ab", "c", "abc"), ["modular", "distributive"]),
    ],
    ids=["subsets", "divisors", "M3", "N5"],
)
def test_finite_lattices(elements, violated_names):
    results = laws.check(laws.DISTRIBUTIVE, elements).results
    assert [(r.law.name, r.verdict) for r in results if not r.ok] == [
        (name, "refuted") for name in violated_names
    ]


def test_frozensets_are_distributive():
    assert laws.check(laws.DISTRIBUTIVE, st.frozensets(st.integers(0, 5)), cases=50)


def test_bitwise_operators_are_not_join_and_meet_of_integer_order():
    assert laws.check(laws.PARTIAL_ORDER, range(5))
    assert not laws.check(laws.LATTICE, range(5))
