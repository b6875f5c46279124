"""Z3's logical connectives with constant folding, so that bounded boxes have no infinity terms."""

from typing import Any, TypeAlias

import z3

#: A Z3 formula, or a `bool` if the value is constant.
Condition: TypeAlias = Any


def make_conjunction(*conditions: Condition) -> Condition:
    return _fold_connective(z3.And, True, conditions)


def make_disjunction(*conditions: Condition) -> Condition:
    return _fold_connective(z3.Or, False, conditions)


def _fold_connective(connective: Any, identity: bool, conditions: tuple[Condition, ...]) -> Condition:
    operands = [condition for condition in conditions if condition is not identity]
    if any(isinstance(condition, bool) for condition in operands):
        return not identity
    return connective(operands) if len(operands) > 1 else operands[0] if operands else identity


def negate_condition(condition: Condition) -> Condition:
    return not condition if isinstance(condition, bool) else z3.Not(condition)


def make_if_then_else(condition: Condition, then: Any, otherwise: Any) -> Any:
    if then is otherwise or condition is True:
        return then
    return otherwise if condition is False else z3.If(condition, then, otherwise)
