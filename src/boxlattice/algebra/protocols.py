"""The protocols that the laws and the bottom-up algorithm require. `Hyperbox` and `frozenset` implement all three."""

from typing import Protocol, Self, runtime_checkable


@runtime_checkable
class PartiallyOrdered(Protocol):
    """A type with `<=`, under which two values may be incomparable.

    Examples
    --------
    >>> def is_comparable(a: PartiallyOrdered, b: PartiallyOrdered) -> bool:
    ...     return a <= b or b <= a
    >>> is_comparable(frozenset({1}), frozenset({2}))
    False
    """

    def __le__(self, other: Self, /) -> bool: ...


@runtime_checkable
class Joinable(Protocol):
    """A type with a least upper bound, `|`.

    Examples
    --------
    >>> isinstance(frozenset(), Joinable), isinstance(1.5, Joinable)
    (True, False)
    """

    def __or__(self, other: Self, /) -> Self: ...


@runtime_checkable
class Lattice(PartiallyOrdered, Joinable, Protocol):
    """A partial order with a least upper bound, `|`, and a greatest lower bound, `&`.

    Examples
    --------
    >>> isinstance(frozenset(), Lattice), isinstance(1.5, Lattice)
    (True, False)
    """

    def __and__(self, other: Self, /) -> Self: ...
