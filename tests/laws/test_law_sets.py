import attrs
import pytest

from boxlattice import Hyperbox, Measure, laws

SETS = [frozenset(x) for x in ("", "a", "b", "ab")]


def compute_excess(a, b):
    return max(0, b.lower - a.lower) + max(0, a.upper - b.upper)


def list_failures(*arguments, **options):
    return [result.law.name for result in laws.check(*arguments, **options).results if not result.ok]


@attrs.frozen(order=True)
class Grade:
    """A chain with an order-reversing complement, which is Boolean only with two elements."""

    value: int
    top: int

    def __or__(self, other):
        return max(self, other)

    def __and__(self, other):
        return min(self, other)

    def __invert__(self):
        return Grade(self.top - self.value, self.top)


@pytest.mark.parametrize(
    ("distance", "expected"),
    [
        (Hyperbox.sup_distance, []),
        (Measure(compute_excess, reduction="max"), []),
        (Hyperbox.__matmul__, ["triangle_inequality"]),
        (lambda a, b: abs(a.center - b.center).sum(), ["zero_iff_included"]),
        (lambda a, b: a.diagonal - b.diagonal, ["non_negative", "zero_iff_included"]),
    ],
)
def test_quasimetric_laws(distance, expected):
    assert list_failures(laws.make_quasimetric_laws(distance), cases=300) == expected


@pytest.mark.parametrize(
    ("measure", "expected"),
    [
        (Hyperbox.inclusion, []),
        (lambda a, b: 1 if a <= b else 0.5, ["zero_in_bottom"]),
        (lambda a, b: 0, ["one_iff_included"]),
        (lambda a, b: 1 if a <= b else 0.5 / (1 + b.diagonal) if b else 0, ["monotone"]),
    ],
)
def test_inclusion_laws(measure, expected):
    assert list_failures(laws.make_inclusion_laws(measure), cases=300) == expected


def test_inclusion_laws_on_other_lattices():
    assert laws.check(laws.make_inclusion_laws(lambda a, b: 1 if a <= b else len(b) / len(a | b)), SETS)
    chain = [Grade(value, 2) for value in range(3)]
    assert laws.check(laws.make_inclusion_laws(lambda a, b: int(a <= b), bottom=chain[0]), chain)


def test_factory_laws_are_proved():
    assert laws.prove(laws.make_quasimetric_laws(Hyperbox.sup_distance), ndim=1)
    assert laws.prove(laws.make_inclusion_laws(Hyperbox.inclusion), ndim=1)


def test_boolean_algebra():
    assert laws.check(laws.BOOLEAN_ALGEBRA, range(-4, 4))
    assert laws.check(laws.BOOLEAN_ALGEBRA, [Grade(0, 1), Grade(1, 1)])
    assert list_failures(laws.BOOLEAN_ALGEBRA, [Grade(value, 2) for value in range(3)]) == ["complemented"]


def test_join_semilattice():
    assert laws.check(laws.JOIN_SEMILATTICE, SETS)
    assert list_failures(laws.JOIN_SEMILATTICE, [{"a": 1}, {"a": 2}]) == ["join_is_commutative"]
