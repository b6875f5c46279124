"""The comparisons that the lattice types derive from `<=`."""

from abc import ABC, abstractmethod
from numbers import Integral
from typing import Any, Self


def is_below(a: Any, b: Any) -> bool:
    """Return `a <= b` in the lattice order; an integer is a bit mask, whose `<=` is not that order."""
    return bool(a | b == b if isinstance(a, Integral) else a <= b)


class PartialOrderMixin(ABC):
    """Derive `<`, `>` and `>=` from `<=`; `functools.total_ordering` is wrong for incomparable operands."""

    __slots__ = ()

    @abstractmethod
    def __le__(self, other: Self) -> bool: ...

    def __lt__(self, other: Self) -> bool:
        return self <= other and self != other

    def __ge__(self, other: Self) -> bool:
        return other <= self if isinstance(other, type(self)) else NotImplemented

    def __gt__(self, other: Self) -> bool:
        return self >= other and self != other
