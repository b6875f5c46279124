"""The mapping from parameter annotations to generated arguments; a new kind is one entry in `KINDS`."""

from __future__ import annotations

import inspect
import re
import sys
from collections.abc import Callable
from operator import methodcaller
from types import GenericAlias
from typing import Annotated, Any, Protocol, TypeAlias, TypeVar, get_args, get_origin

import attrs

from boxlattice import algebra
from boxlattice.laws.piecewise_linear import PiecewiseLinear

#: Marks a law's parameter as a point: a tuple of finite numbers, in the dimension of the law's boxes.
Point: TypeAlias = Annotated[tuple[float, ...], "point"]
#: Marks a law's parameter as a finite number above 0.
Positive: TypeAlias = Annotated[float, "positive"]
#: Marks a law's parameter as an array of one positive number per axis.
Weights: TypeAlias = Annotated[algebra.Floats, "weights"]
#: Marks a law's parameter as a strictly increasing function, which maps a number or each item of an array.
Increasing: TypeAlias = Annotated[Callable[[Any], Any], "increasing"]
_MARKERS: dict[str, object] = {"Positive": Positive, "Weights": Weights, "Increasing": Increasing}


class ArgumentSource(Protocol):
    """The source of one case's primitive values: random for `check`, symbolic for `prove`."""

    def draw_box(self) -> Any: ...
    def draw_point(self) -> Any: ...
    def draw_number(self) -> Any: ...
    def draw_positive(self) -> Any: ...
    def draw_weights(self) -> Any: ...
    def draw_increasing(self) -> Any: ...
    def draw_box_list(self) -> Any: ...
    def draw_granules(self) -> Any: ...
    def draw_point_granules(self) -> Any: ...


@attrs.frozen
class ParameterKind:
    """How `check` and `prove` supply one kind of argument."""

    name: str
    annotations: tuple[object, ...] = attrs.field(repr=False, eq=False)
    draw: Callable[[ArgumentSource], Any] = attrs.field(repr=False, eq=False)
    #: The values tested when `elements` is a finite collection; empty if the elements supply them.
    examples: tuple[object, ...] = attrs.field(default=(), repr=False, eq=False)


BOX = ParameterKind(
    "Hyperbox",
    (algebra.Hyperbox, algebra.Lattice, algebra.Joinable, algebra.PartiallyOrdered, inspect.Parameter.empty),
    methodcaller("draw_box"),
)
POINT = ParameterKind("laws.Point", (Point, algebra.Point), methodcaller("draw_point"))
FLOAT = ParameterKind(
    "float",
    (float,),
    methodcaller("draw_number"),
    (0.0, *(sign * x for x in (1.0, 2.0, 0.5, 3.0, 2.0**-10, 2.0**10) for sign in (1, -1))),
)
POSITIVE = ParameterKind(
    "laws.Positive", (Positive,), methodcaller("draw_positive"), (1.0, 2.0, 0.5, 3.0, 2.0**-10, 2.0**10)
)
WEIGHTS = ParameterKind("laws.Weights", (Weights,), methodcaller("draw_weights"))
INCREASING = ParameterKind(
    "laws.Increasing",
    (Increasing,),
    methodcaller("draw_increasing"),
    tuple(
        PiecewiseLinear([0, 1, 2], values) for values in ([0, 1, 2], [0, 1, 5], [0, 4, 5], [-4, -3.5, -3.25])
    ),
)
BOX_LIST = ParameterKind("list[Hyperbox]", (), methodcaller("draw_box_list"))
GRANULES = ParameterKind("Granules", (), methodcaller("draw_granules"))
KINDS = BOX, POINT, FLOAT, POSITIVE, WEIGHTS, INCREASING, BOX_LIST, GRANULES
#: Granules whose boxes are points, for `check_strategy`. No annotation selects this kind.
POINT_GRANULES = ParameterKind("Granules of points", (), methodcaller("draw_point_granules"))
#: An annotation that names no kind. Only `elements=` can supply it.
UNSUPPORTED = ParameterKind("unsupported", (), BOX.draw)


def find_kind(annotation: object, function: Callable[..., object]) -> ParameterKind:
    """Return the kind that matches an `annotation` of `function`, or `UNSUPPORTED`."""
    if isinstance(annotation, str):
        annotation = _resolve_annotation(annotation, function)
    if isinstance(annotation, TypeVar):
        return BOX
    if get_origin(annotation) is list and [find_kind(x, function) for x in get_args(annotation)] == [BOX]:
        return BOX_LIST
    # Importing `Granules` loads numba and pandas; an annotation can be that class only if they are loaded.
    if annotation == "Granules" or annotation is getattr(
        sys.modules.get("boxlattice.granules"), "Granules", ...
    ):
        return GRANULES
    return next((kind for kind in KINDS if annotation in kind.annotations), UNSUPPORTED)


def _resolve_annotation(text: str, function: Callable[..., object]) -> object:
    """Evaluate a string annotation; a locally imported name is looked up here and in `algebra`."""
    names = {parameter.__name__: parameter for parameter in getattr(function, "__type_params__", ())}
    try:
        value = eval(text, getattr(inspect.unwrap(function), "__globals__", {}), names)
    except (NameError, AttributeError, SyntaxError, TypeError):
        if item := re.fullmatch(r"list\[(.+)\]", text):
            return GenericAlias(list, item[1])
        name = text.rpartition(".")[2]
        return _MARKERS.get(name) or getattr(algebra, name, name)
    # A quoted annotation is quoted twice under `from __future__ import annotations`.
    return _resolve_annotation(value, function) if isinstance(value, str) and value != text else value
