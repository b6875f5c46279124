"""Copies of functions in which the global and closure variables refer to other values."""

from collections.abc import Callable
from contextlib import suppress
from types import CellType, FunctionType
from typing import Any

from boxlattice.laws.introspection import get_used_globals


def copy_function(
    function: FunctionType, substitute: Callable[[Any], Any], copies: dict[FunctionType, FunctionType]
) -> FunctionType:
    """Copy `function` with `substitute` applied to each value that it references; `copies` is the cache."""
    if function in copies:
        return copies[function]
    names, originals = dict(function.__globals__), function.__closure__ or ()
    # Other cells stay shared, since another function may assign to them.
    cells = tuple(CellType() if _needs_substitution(cell, substitute) else cell for cell in originals)
    copy = FunctionType(function.__code__, names, function.__name__, function.__defaults__, cells)
    copy.__kwdefaults__ = function.__kwdefaults__
    copy.__dict__.update(function.__dict__)
    # Registered before its references are copied, since it may be recursive.
    copies[function] = copy
    names.update({name: substitute(value) for name, value in get_used_globals(function).items()})
    for cell, original in zip(cells, originals, strict=True):
        if cell is not original:
            cell.cell_contents = substitute(original.cell_contents)
    return copy


def _needs_substitution(cell: CellType, substitute: Callable[[Any], Any]) -> bool:
    # The cell of a variable that is not assigned yet is empty.
    with suppress(ValueError):
        value = cell.cell_contents
        return isinstance(value, FunctionType) or substitute(value) is not value
    return False
