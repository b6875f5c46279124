"""Criteria, which decide whether `Join` keeps a join. A criterion is any callable `(offer) -> bool`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from numbers import Real
from typing import TypeAlias

import attrs
import numpy as np

from boxlattice._nested_parameters import SEQUENCE
from boxlattice._validation import check_callable, validate_nonnegative
from boxlattice.algebra import ignore_overflow
from boxlattice.granules import find_witness_index, is_within_tolerance
from boxlattice.strategies.offer import Offer

CriterionLike: TypeAlias = Callable[[Offer], bool]


@attrs.frozen
class Criterion(ABC):
    """Base class of criteria. It provides `&`, whose other operand may be any callable ``(offer) -> bool``.

    Examples
    --------
    >>> @attrs.frozen
    ... class MaxSupport(Criterion):
    ...     limit: float
    ...
    ...     def __call__(self, offer):
    ...         return offer.support <= self.limit
    >>> MaxSupport(10) & Pure()
    MaxSupport(limit=10) & Pure()
    """

    @abstractmethod
    def __call__(self, offer: Offer) -> bool:
        """Decide on a join.

        Parameters
        ----------
        offer : Offer
            The proposed join.

        Returns
        -------
        bool
            Whether the join is admitted.
        """

    def __and__(self, other: CriterionLike) -> AllOf:
        return AllOf(self, other)

    def __rand__(self, other: CriterionLike) -> AllOf:
        return AllOf(other, self)

    def __bool__(self) -> bool:
        raise TypeError("combine criteria with `&`; `and` and `or` would keep only one of them")


def _validate_tolerance(_: object, field: attrs.Attribute[float], value: object) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) < 1:
        raise ValueError(f"{field.name} must be a number >= 0 and < 1, got {value!r}")


@attrs.frozen(repr=False)
class Pure(Criterion):
    """Admit a join whose box meets no sample of another class (paper 1, step S7), or only a fraction.

    Parameters
    ----------
    tolerance : float, default=0.0
        The fraction, at least 0 and less than 1, that other classes may have of the weight of all the samples
        that the box meets.

    Examples
    --------
    >>> from boxlattice.strategies import Granules, Join
    >>> samples = Granules.atoms([[0], [1], [2]], ["a", "b", "a"])
    >>> Join(admit=Pure()).run(samples).labels.tolist(), Join(admit=Pure(0.4)).run(samples).labels.tolist()
    (['a', 'a', 'b'], ['a', 'b'])
    """

    tolerance: float = attrs.field(default=0.0, validator=_validate_tolerance)

    def __call__(self, offer: Offer) -> bool:
        if find_witness_index(offer.joined, offer.label, offer.samples) is None:
            return True
        return bool(self.tolerance) and is_within_tolerance(
            offer.joined, offer.label, offer.samples, self.tolerance
        )

    def __repr__(self) -> str:
        return f"{type(self).__name__}({f'tolerance={self.tolerance!r}' if self.tolerance else ''})"


@attrs.frozen
class MaxGranularity(Criterion):
    """Admit a join whose granularity, the Euclidean norm of its widths, is at most `rho`.

    Parameters
    ----------
    rho : float
        The limit, measured with the hull of the samples scaled to the unit cube.

    Examples
    --------
    >>> from boxlattice.strategies import Granules, Join
    >>> samples = Granules.atoms([[0], [2], [10]], ["a", "a", "a"])
    >>> Join(admit=MaxGranularity(0.2)).run(samples).support.tolist()
    [2.0, 1.0]
    """

    rho: float = attrs.field(validator=validate_nonnegative)

    @ignore_overflow
    def __call__(self, offer: Offer) -> bool:
        weights = offer.samples.unit_weights
        widths = np.where(weights > 0, offer.joined.widths * weights, 0.0)
        return bool(widths @ widths <= compute_squared_limit(self.rho))


@attrs.frozen(init=False, repr=False)
class AllOf(Criterion):
    """The conjunction ``a & b`` of criteria, evaluated until one rejects the join.

    `Pure` and `MaxGranularity` are evaluated first, and then the others from left to right.

    Parameters
    ----------
    *criteria : callable
        Criteria ``(offer) -> bool``. Nested conjunctions are flattened.

    Examples
    --------
    >>> AllOf(Pure(), MaxGranularity(0.5)) == Pure() & MaxGranularity(0.5)
    True
    """

    criteria: tuple[CriterionLike, ...] = attrs.field(metadata={SEQUENCE: True})

    def __init__(self, *criteria: CriterionLike) -> None:
        conjuncts: list[CriterionLike] = []
        for criterion in criteria:
            check_callable("admit", criterion)
            conjuncts += get_conjuncts(criterion)
        object.__setattr__(self, "criteria", tuple(conjuncts))

    def __call__(self, offer: Offer) -> bool:
        criteria = sorted(self.criteria, key=is_built_in, reverse=True)
        return all(evaluate_criterion(criterion, offer) for criterion in criteria)

    def __repr__(self) -> str:
        return " & ".join(map(repr, self.criteria))


def compute_squared_limit(rho: float) -> float:
    """Square `rho`, with a tolerance that admits a box of exactly that granularity in any unit of measurement."""
    return float(rho) * float(rho) * (1 + 1e-9)


def is_built_in(criterion: CriterionLike) -> bool:
    """Return whether the kernels evaluate `criterion`."""
    return type(criterion) in (Pure, MaxGranularity)


def get_conjuncts(criterion: CriterionLike) -> tuple[CriterionLike, ...]:
    """Return the operands of an `AllOf`, or else the criterion itself."""
    return criterion.criteria if type(criterion) is AllOf else (criterion,)


def evaluate_criterion(criterion: CriterionLike, offer: Offer) -> bool:
    """Call a criterion, which may be a user's; `None` from a missing `return` is an error, not a rejection."""
    result: object = criterion(offer)
    if result is None or getattr(result, "size", 1) != 1:
        raise TypeError(f"the criterion {criterion!r} must return True or False, not {result!r}")
    return bool(result)
