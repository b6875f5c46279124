"""Static inspection of a law and its helpers: referenced names, global values and numeric constants."""

import dis
import functools
import math
import sys
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, FunctionType, MethodType
from typing import Any

from boxlattice.laws import premises
from boxlattice.laws.definition import Law

# A longer tuple is data, and its values would outnumber the law's thresholds.
_MAX_TUPLE_LENGTH = 32
_LIBRARIES = frozenset({*sys.stdlib_module_names, "hypothesis", "numpy", "z3"})


def is_library_function(function: FunctionType) -> bool:
    """Return whether `function` belongs to the standard library, a dependency or `premises`."""
    module = str(function.__globals__.get("__name__"))
    return module.partition(".")[0] in _LIBRARIES or module == premises.__name__


def get_used_globals(function: FunctionType) -> dict[str, Any]:
    """Return the global variables that `function` or its nested code references."""
    names = (name for code in _walk_code(function.__code__) for name in code.co_names)
    return {name: function.__globals__[name] for name in names if name in function.__globals__}


def collect_names(function: object) -> set[str]:
    """Return the global and attribute names in `function` and its helpers."""
    return {name for x in _walk_values(function, set()) if isinstance(x, CodeType) for name in x.co_names}


def collect_constants(function: object) -> tuple[float, ...]:
    """Return the sorted distinct magnitudes of the finite non-zero constants that `function` reaches."""
    values = (abs(x) for x in _walk_values(function, set()) if isinstance(x, int | float))
    return tuple(sorted({float(x) for x in values if 0 < x < math.ldexp(1, 1023)}))


def _walk_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _walk_code(constant)


def _walk_values(value: object, visited: set[int]) -> Iterator[object]:
    if id(value) not in visited:
        visited.add(id(value))
        yield value
        for child in _list_children(value):
            yield from _walk_values(child, visited)


def _list_children(value: object) -> list[object]:
    match value:
        case Law():
            return [value.function]
        case MethodType():
            return [value.__func__]
        case functools.partial():
            return [value.func, *value.args, *value.keywords.values()]
        case CodeType():
            # Python 3.14 keeps small integers in the instructions.
            small = [x.argval for x in dis.get_instructions(value) if x.opname == "LOAD_SMALL_INT"]
            return [*value.co_consts, *small]
        case tuple() if len(value) <= _MAX_TUPLE_LENGTH:
            return list(value)
        case FunctionType() if not is_library_function(value):
            children = [value.__code__, value.__defaults__, *get_used_globals(value).values()]
            for cell in value.__closure__ or ():
                # The cell of a variable that is not assigned yet is empty.
                with suppress(ValueError):
                    children.append(cell.cell_contents)
            return children
    return []
