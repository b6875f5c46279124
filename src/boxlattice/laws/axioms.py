"""Order and lattice axioms for any type with the operators that they use: `<=`, `==`, `|`, `&` and `~`."""

from typing import Protocol, Self, TypeVar

from boxlattice.algebra import Joinable, Lattice, PartiallyOrdered
from boxlattice.laws.definition import law
from boxlattice.laws.premises import implies


class Complemented(Lattice, Protocol):
    """A lattice with a complement, `~`."""

    def __invert__(self) -> Self: ...


Joined = TypeVar("Joined", bound=Joinable)
Boolean = TypeVar("Boolean", bound=Complemented)
Ordered = TypeVar("Ordered", bound=PartiallyOrdered)
Element = TypeVar("Element", bound=Lattice)

# These only compare and select coordinates, so they must hold exactly, on every box.
order_axiom = law(source="order axiom", empty=True, unbounded=True, floats=True)
lattice_axiom = law(source="lattice axiom", empty=True, unbounded=True, floats=True)
lattice_identity = law(source="lattice theory", empty=True, unbounded=True, floats=True)


@order_axiom
def reflexive(a: Ordered) -> object:
    """a <= a."""
    return a <= a


@order_axiom
def antisymmetric(a: Ordered, b: Ordered) -> object:
    """a <= b and b <= a exactly when a == b."""
    return (a <= b <= a) == (a == b)


@order_axiom
def transitive(a: Ordered, b: Ordered, c: Ordered) -> object:
    """If a <= b <= c, then a <= c."""
    return implies(a <= b <= c, a <= c)


@lattice_axiom
def join_is_upper_bound(a: Element, b: Element) -> object:
    """a | b lies above a and b."""
    return a <= a | b and b <= a | b


@lattice_axiom
def join_is_least(a: Element, b: Element, c: Element) -> object:
    """Whatever lies above a and b lies above a | b."""
    return implies(a <= c and b <= c, a | b <= c)


@lattice_axiom
def meet_is_lower_bound(a: Element, b: Element) -> object:
    """a & b lies below a and b."""
    return a & b <= a and a & b <= b


@lattice_axiom
def meet_is_greatest(a: Element, b: Element, c: Element) -> object:
    """Whatever lies below a and b lies below a & b."""
    return implies(c <= a and c <= b, c <= a & b)


@lattice_axiom
def idempotent(a: Element) -> object:
    """a | a == a == a & a."""
    return a | a == a == a & a


@lattice_axiom
def commutative(a: Element, b: Element) -> object:
    """a | b == b | a, and the same for &."""
    return a | b == b | a and a & b == b & a


@lattice_axiom
def associative(a: Element, b: Element, c: Element) -> object:
    """(a | b) | c == a | (b | c), and the same for &."""
    return (a | b) | c == a | (b | c) and (a & b) & c == a & (b & c)


@lattice_axiom
def absorptive(a: Element, b: Element) -> object:
    """a | (a & b) == a == a & (a | b)."""
    return a | (a & b) == a == a & (a | b)


@lattice_identity
def modular(a: Element, b: Element, c: Element) -> object:
    """If a <= c, then a | (b & c) == (a | b) & c."""
    return implies(a <= c, a | (b & c) == (a | b) & c)


@lattice_identity
def distributive(a: Element, b: Element, c: Element) -> object:
    """a & (b | c) == (a & b) | (a & c)."""
    return a & (b | c) == (a & b) | (a & c)


@lattice_axiom
def join_is_idempotent(a: Joined) -> object:
    """a | a == a."""
    return a | a == a


@lattice_axiom
def join_is_commutative(a: Joined, b: Joined) -> object:
    """a | b == b | a."""
    return a | b == b | a


@lattice_axiom
def join_is_associative(a: Joined, b: Joined, c: Joined) -> object:
    """(a | b) | c == a | (b | c)."""
    return (a | b) | c == a | (b | c)


@lattice_axiom
def complemented(a: Boolean, b: Boolean) -> object:
    """a & ~a is the bottom, and a | ~a is the top."""
    return (a & ~a) | b == b and (a | ~a) & b == b


@lattice_identity
def involutive(a: Boolean) -> object:
    """~~a == a."""
    return ~~a == a


@lattice_identity
def de_morgan(a: Boolean, b: Boolean) -> object:
    """~(a | b) == ~a & ~b, and ~(a & b) == ~a | ~b."""
    return ~(a | b) == ~a & ~b and ~(a & b) == ~a | ~b


JOIN_SEMILATTICE = (join_is_idempotent, join_is_commutative, join_is_associative)
PARTIAL_ORDER = (reflexive, antisymmetric, transitive)
LATTICE = (
    *PARTIAL_ORDER,
    join_is_upper_bound,
    join_is_least,
    meet_is_lower_bound,
    meet_is_greatest,
    idempotent,
    commutative,
    associative,
    absorptive,
)
MODULAR = (*LATTICE, modular)
DISTRIBUTIVE = (*MODULAR, distributive)
# Equations only, so that a type whose `<=` is not the lattice order, such as a bit mask, qualifies.
BOOLEAN_ALGEBRA = (
    idempotent,
    commutative,
    associative,
    absorptive,
    distributive,
    complemented,
    involutive,
    de_morgan,
)
