"""Conversion of a per-axis Python function to a `Program`, by calling it on expressions.

The inputs are `a.lower`, `a.upper`, `b.lower` and `b.upper`. The function runs once for each combination of
outcomes of its `if` statements. `max`, `min` and `math` cannot be overloaded, so a copy of the function is run in
which those names have other values.
"""

import builtins
import functools
import math
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from boxlattice.algebra.measures.expression import (
    FUNCTIONS,
    Expression,
    Program,
    Value,
    apply_operation,
    branch_selector,
    build_program,
    create_inputs,
    to_expression,
)

_MAX_BRANCH_COUNT = 64
_MAX_PATH_COUNT = 1024
_LIBRARY_DIRECTORIES = Path(__file__).parent, Path(np.__file__).parent


class Interval(NamedTuple):
    """One axis of a box."""

    lower: Value
    upper: Value


def _make_extremum(name: str, builtin: Callable[..., Any]) -> Callable[..., Value]:
    def compute_extremum(*arguments: Any, **options: Any) -> Value:
        values = list(arguments[0] if len(arguments) == 1 else arguments)
        if options or not any(isinstance(value, Expression) for value in values):
            return builtin(values, **options)
        return functools.reduce(FUNCTIONS[name], values)

    return compute_extremum


def _overload_function(original: Callable[..., Any], record: Callable[..., Value]) -> Callable[..., Value]:
    return lambda *values: (record if any(isinstance(x, Expression) for x in values) else original)(*values)


def _record_logarithm(value: Value, base: Value = None) -> Value:
    return np.log(value) if base is None else np.log(value) / np.log(base)


_MATH_FUNCTIONS = (
    FUNCTIONS
    | {name.replace("arc", "a"): function for name, function in FUNCTIONS.items()}
    | {"hypot": lambda *values: functools.reduce(np.hypot, values, 0.0)}
    | {"pow": FUNCTIONS["power"], "log": _record_logarithm}
)
#: By the `id` of the original. `math.remainder` differs from numpy's function of that name.
_REPLACEMENTS: dict[int, Callable[..., Value]] = {
    id(max): _make_extremum("maximum", max),
    id(min): _make_extremum("minimum", min),
    id(float): _overload_function(float, lambda value: value),
} | {
    id(getattr(math, name)): _overload_function(getattr(math, name), function)
    for name, function in _MATH_FUNCTIONS.items()
    if hasattr(math, name) and name != "remainder"
}


class _ModuleProxy:
    def __init__(self, module: ModuleType, copies: dict[int, Any]) -> None:
        self._module, self._copies = module, copies

    def __getattr__(self, name: str) -> Any:
        return _make_traceable(getattr(self._module, name), self._copies)


def _make_traceable(value: Any, copies: dict[int, Any]) -> Any:
    """The counterpart of `value` that accepts expressions. `copies` has the functions that are already copied."""
    if id(value) in copies:
        return copies[id(value)]
    if isinstance(value, ModuleType):
        return _ModuleProxy(value, copies)
    if isinstance(value, MethodType):
        return MethodType(_make_traceable(value.__func__, copies), value.__self__)
    if isinstance(value, functools.partial):
        return functools.partial(_make_traceable(value.func, copies), *value.args, **value.keywords)
    return _copy_function(value, copies) if isinstance(value, FunctionType) else value


def _copy_function(function: FunctionType, copies: dict[int, Any]) -> FunctionType:
    namespace, old_cells = dict(function.__globals__), function.__closure__ or ()
    cells = tuple(CellType() for _ in old_cells)
    copy = copies[id(function)] = FunctionType(function.__code__, namespace, closure=cells)
    copy.__defaults__ = tuple(_make_traceable(value, copies) for value in function.__defaults__ or ())
    copy.__kwdefaults__ = function.__kwdefaults__
    for name in _iterate_names(function.__code__):
        if name in namespace or hasattr(builtins, name):
            namespace[name] = _make_traceable(namespace.get(name, getattr(builtins, name, None)), copies)
    for cell, old_cell in zip(cells, old_cells, strict=True):
        with suppress(ValueError):  # The variable is not assigned yet.
            cell.cell_contents = _make_traceable(old_cell.cell_contents, copies)
    return copy


def _iterate_names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _iterate_names(constant)


class _PathExplorer:
    """Runs `call` on every path, and merges the results into nested `where` operations."""

    def __init__(self, call: Callable[[], Value]) -> None:
        self._call, self._path_count = call, 0

    def explore(self, outcomes: tuple[bool, ...] = ()) -> Value:
        """The result of the paths that begin with `outcomes`."""
        conditions: list[Expression] = []

        def select_branch(condition: Expression) -> bool:
            conditions.append(condition)
            if len(conditions) > _MAX_BRANCH_COUNT or self._path_count > _MAX_PATH_COUNT:
                raise TypeError(
                    f"it exceeds {_MAX_BRANCH_COUNT} consecutive branches or {_MAX_PATH_COUNT} paths; "
                    "a loop must have a fixed length, and max, min and np.where do not branch"
                )
            return len(conditions) > len(outcomes) or outcomes[len(conditions) - 1]

        self._path_count += 1
        token = branch_selector.set(select_branch)
        try:
            result = to_expression(self._call())
        finally:
            branch_selector.reset(token)
        for index in reversed(range(len(outcomes), len(conditions))):
            alternative = self.explore((*outcomes, *[True] * (index - len(outcomes)), False))
            result = apply_operation("where", conditions[index], result, alternative)
        return result


def trace_function(function: Callable[..., Any], parameters: Mapping[str, Any], name: str) -> Program:
    """Record `function(a, b, **parameters)`, or raise a `TypeError` that locates the unsupported construct."""
    copies: dict[int, Any] = dict(_REPLACEMENTS)
    if isinstance(method := type(function).__call__, FunctionType):
        function = MethodType(method, function)
    traceable, inputs = _make_traceable(function, copies), create_inputs(4)
    keywords = {key: _make_traceable(value, copies) for key, value in parameters.items()}

    def call_function() -> Value:
        return traceable(Interval(*inputs[:2]), Interval(*inputs[2:]), **keywords)

    try:
        first, second = (build_program(_PathExplorer(call_function).explore()) for _ in range(2))
    except Exception as error:
        location = _locate_error(error, function)
        raise TypeError(f"the measure {name} cannot be compiled{location}: {error}") from error
    if repr(first) != repr(second):
        raise TypeError(f"the measure {name} cannot be compiled: two calls with equal arguments differ")
    return first


def _locate_error(error: Exception, function: Callable[..., Any]) -> str:
    """The innermost line of the user's code in the traceback, or else the function's first line."""
    code = getattr(function, "__code__", None)
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not any(map(Path(frame.filename).is_relative_to, _LIBRARY_DIRECTORIES))
    ]
    frames = [frame for frame in frames if code and frame.filename == code.co_filename] or frames
    if frames:
        source = f" (`{frames[-1].line}`)" if frames[-1].line else ""
        return f" at line {frames[-1].lineno} of {frames[-1].filename}{source}"
    return f" (defined at line {code.co_firstlineno} of {code.co_filename})" if code else ""
