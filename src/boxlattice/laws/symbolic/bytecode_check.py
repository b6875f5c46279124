"""Rejection of code that can distinguish symbolic from concrete values, which would make a proof unsound.

No object can intercept `is`, `type()` or `except`, so the bytecode of the law and of every function that it
calls is searched for them.
"""

import builtins
import dis
import functools
import gc
import itertools
import operator
import os
import sys
import traceback
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any

from boxlattice.algebra import Hyperbox, Measure
from boxlattice.laws import premises, symbolic
from boxlattice.laws.definition import Predicate
from boxlattice.laws.symbolic.paths import UnsupportedOperation

_FORBIDDEN_INSTRUCTIONS = {
    "IS_OP": "`is`",
    "PUSH_EXC_INFO": "`try` or `with`",
    "STORE_GLOBAL": "`global`",
    "MATCH_CLASS": "`match` on a class",
}
_FORBIDDEN_NAMES = {
    *("isinstance", "issubclass", "type", "id", "is_", "is_not", "callable"),
    *("hasattr", "getattr", "dir", "vars", "eval", "exec"),
    *("dtype", "flags", "tobytes", "view", "data", "base"),
}
_FORBIDDEN_BUILTINS = [
    getattr(module, name)
    for module in (builtins, operator)
    for name in _FORBIDDEN_NAMES & vars(module).keys()
]
# Modules and packages that handle symbolic values correctly or raise. The library's own names come from
# the imported objects, so that moving a module cannot change which code is trusted.
TRUSTED_MODULES = (
    Hyperbox.__module__,
    Measure.__module__,
    premises.__name__,
    symbolic.__name__,
    "fractions",
    "hypothesis.control",
    "numpy._core._methods",
    "numpy._core.fromnumeric",
    "numpy.lib.mixins",
    "z3",
)
_TRUSTED_PREFIXES = tuple(f"{name}." for name in TRUSTED_MODULES)


def is_trusted_module(module_name: str | None) -> bool:
    """Return whether code in `module_name` is exempt from the bytecode check."""
    return f"{module_name}.".startswith(_TRUSTED_PREFIXES)


def call_user_code(function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
    """Call `function` from trusted code, so that the bytecode check covers the frames that it creates."""
    return function(*arguments, **options)


def describe_error(error: BaseException) -> str:
    """Return the message of `error`, with the innermost line of the law or its helpers that raised it."""
    frames = [
        _format_location(frame.f_code, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not is_trusted_module(frame.f_globals.get("__name__"))
        and not str(frame.f_globals.get("__name__")).startswith(("numpy.", "boxlattice.laws.checking."))
    ]
    return " ".join([str(error), *frames[-1:]])


def _format_location(code: CodeType, line: int | None) -> str:
    return f"({os.path.basename(code.co_filename)}, line {line})"


def run_with_bytecode_check(function: Predicate, *case: object) -> object:
    """Call `function`, and raise `UnsupportedOperation` if executed code has a forbidden construct."""
    checked_frames, violations = {sys._getframe()}, list[str]()

    def check_frame(frame: FrameType, *_: object) -> None:
        if frame.f_code is call_user_code.__code__:
            checked_frames.add(frame)
        elif frame.f_back in checked_frames and not is_trusted_module(frame.f_globals.get("__name__")):
            checked_frames.add(frame)
            violations.extend([*_find_violations(frame.f_code), *_find_aliases(frame)])

    previous_tracer, was_gc_enabled = sys.gettrace(), gc.isenabled()
    # The collector's callbacks would look like calls made by the law.
    gc.disable()
    sys.settrace(check_frame)
    try:
        return function(*case)
    finally:
        sys.settrace(previous_tracer)
        if was_gc_enabled:
            gc.enable()
        if violations:
            raise UnsupportedOperation(violations[0])


def _find_aliases(frame: FrameType) -> list[str]:
    """Describe the forbidden built-ins that `frame` references under another name."""
    values = [*map(frame.f_globals.get, frame.f_code.co_names), *frame.f_locals.values()]
    identities = set(map(id, values))
    location = _format_location(frame.f_code, frame.f_lineno)
    return [
        f"{frame.f_code.co_name} uses `{x.__name__}` {location}"
        for x in _FORBIDDEN_BUILTINS
        if id(x) in identities
    ]


@functools.lru_cache(maxsize=1024)
def _find_violations(code: CodeType) -> list[str]:
    violations = []
    for previous, instruction in itertools.pairwise(dis.get_instructions(code)):
        name = instruction.argval if instruction.opcode in dis.hasname else ""
        if name in _FORBIDDEN_NAMES or name.startswith("__"):
            construct = f"`{name}`"
        elif instruction.opname in _FORBIDDEN_INSTRUCTIONS and not _is_constant_comparison(
            previous, instruction
        ):
            construct = _FORBIDDEN_INSTRUCTIONS[instruction.opname]
        else:
            continue
        line = (instruction.positions and instruction.positions.lineno) or code.co_firstlineno
        violations.append(f"{code.co_name} uses {construct} {_format_location(code, line)}")
    return violations


def _is_constant_comparison(previous: dis.Instruction, instruction: dis.Instruction) -> bool:
    """Detect `x is None`, and Python 3.14's check that a name such as `all` is still the built-in."""
    constant = previous.opname == "LOAD_COMMON_CONSTANT" or (previous.opname, previous.argval) == (
        "LOAD_CONST",
        None,
    )
    return instruction.opname == "IS_OP" and constant and not instruction.is_jump_target
