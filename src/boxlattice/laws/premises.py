"""Logical implication that records its premises, so that a vacuously true law is detected."""

import operator
import sys
from collections.abc import Callable
from contextvars import ContextVar
from types import CodeType
from typing import Any, TypeAlias

import attrs
import numpy as np

#: The code object and bytecode offset of a call to `implies`.
CallSite: TypeAlias = tuple[CodeType, int]


@attrs.define
class PremiseRecord:
    """The premises that `implies` evaluated during one case."""

    #: Whether the premise at each call site was satisfied.
    is_satisfied: dict[CallSite, bool] = attrs.Factory(dict)
    has_vacuous_result: bool = False


premise_record: ContextVar[PremiseRecord | None] = ContextVar("premise_record", default=None)


def _make_true_operator(operation: Callable[[Any, Any], Any], reflected: bool = False) -> Callable[..., Any]:
    """Return a method that applies `operation` with True substituted for `self`."""

    def apply_operator(self: object, other: Any) -> Any:
        if other is self and operation in (operator.and_, operator.or_):
            return self
        other = True if other is self else other
        return operation(other, True) if reflected else operation(True, other)

    return apply_operator


class _VacuousTruth:
    """Sentinel that behaves as True, and tells an enclosing `implies` that a premise was false."""

    def __bool__(self) -> bool:
        return True

    def __hash__(self) -> int:
        return hash(True)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        return np.array(True, dtype)

    __eq__, __ne__ = _make_true_operator(operator.eq), _make_true_operator(operator.ne)
    __and__, __rand__ = _make_true_operator(operator.and_), _make_true_operator(operator.and_, True)
    __or__, __ror__ = _make_true_operator(operator.or_), _make_true_operator(operator.or_, True)
    __add__, __radd__ = _make_true_operator(operator.add), _make_true_operator(operator.add, True)


_VACUOUS = _VacuousTruth()


def is_boolean(value: object) -> bool:
    """Return whether `value` is a Python or numpy Boolean, or the vacuous truth sentinel."""
    return isinstance(value, bool | np.bool_ | _VacuousTruth)


def implies(premise: object, conclusion: object) -> Any:
    """Return the logical implication of `conclusion` by `premise`.

    A law whose premise is never satisfied gets the verdict "vacuous". Python evaluates both arguments
    first; if the conclusion raises when the premise is false, use `assume(premise)` instead.

    Parameters
    ----------
    premise : bool
        The antecedent.
    conclusion : bool
        The consequent.

    Returns
    -------
    bool
        `conclusion` if `premise` is true, and otherwise True.

    Examples
    --------
    >>> implies(1 > 2, False), implies(1 < 2, False)
    (True, False)
    """
    is_premise_true, record = bool(premise), premise_record.get()
    if record is None:
        return conclusion if is_premise_true else True
    caller = sys._getframe(1)
    site = caller.f_code, caller.f_lasti
    record.is_satisfied[site] = record.is_satisfied.get(site, False) or (
        is_premise_true and conclusion is not _VACUOUS
    )
    record.has_vacuous_result |= not is_premise_true
    return conclusion if is_premise_true else _VACUOUS
