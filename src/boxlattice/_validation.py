"""Validators for the parameters of strategies and of their roles (order, criterion, pivot)."""

import inspect
import math
from collections.abc import Callable
from functools import lru_cache
from numbers import Integral, Real
from typing import Any

import attrs

#: For each parameter that takes a callable, the arguments that the callable receives.
_ROLE_ARGUMENTS = {
    **dict.fromkeys(("strategy", "trial", "init", "order"), ("granules", "samples")),
    "admit": ("offer",),
    "projection": ("points", "codes"),
    "pivot": ("own", "others"),
}


def check_callable(role: str, value: object) -> None:
    """Raise `TypeError` unless `value` is a callable that accepts the arguments of the parameter `role`."""
    if isinstance(value, type):
        raise TypeError(f"{role} must be an instance, not a class: write {value.__name__}()")
    if not callable(value):
        raise TypeError(f"{role} must be callable, but is {value!r}")
    arguments = _ROLE_ARGUMENTS[role]
    function, bound_count = (value, 0) if inspect.isfunction(value) else (type(value).__call__, 1)
    if not _accepts_arguments(function, bound_count + len(arguments)):
        hint = "" if role == "admit" else "; a criterion goes in Join(admit=...)"
        raise TypeError(f"{role} is called with ({', '.join(arguments)}), which {value!r} cannot take{hint}")


@lru_cache(maxsize=32)
def _accepts_arguments(function: Callable[..., Any], argument_count: int) -> bool:
    try:
        inspect.signature(function).bind(*range(argument_count))
    except TypeError:
        return False
    return True


def validate_callable(_: object, field: "attrs.Attribute[Any]", value: object) -> None:
    """Apply `check_callable` as an attrs validator; the field's name is the role."""
    check_callable(field.name, value)


def validate_nonnegative(_: object, field: "attrs.Attribute[Any]", value: Any) -> None:
    """Raise `ValueError` unless the value of an attrs field is a finite number >= 0."""
    if not isinstance(value, Real) or not 0 <= float(value) < math.inf:
        raise ValueError(f"{field.name} must be a finite number that is not negative, got {value!r}")


def validate_positive(_: object, field: "attrs.Attribute[Any]", value: Any) -> None:
    """Raise `ValueError` unless the value of an attrs field is a finite number > 0."""
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise ValueError(f"{field.name} must be a finite number > 0, got {value!r}")


def validate_fraction(_: object, field: "attrs.Attribute[Any]", value: Any) -> None:
    """Raise `ValueError` unless the value of an attrs field is a number in [0, 1]."""
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise ValueError(f"{field.name} must be between 0 and 1, got {value!r}")


def validate_seed(_: object, field: "attrs.Attribute[Any]", value: object) -> None:
    """Raise `ValueError` unless the value of an attrs field is an integer >= 0."""
    if not isinstance(value, Integral) or int(value) < 0:
        raise ValueError(f"{field.name} must be an integer >= 0, got {value!r}")


def validate_count(_: object, field: "attrs.Attribute[Any]", value: object) -> None:
    """Raise `ValueError` unless the value of an attrs field is an integer >= 1."""
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < 1:
        raise ValueError(f"{field.name} must be an integer >= 1, got {value!r}")
