"""`Law`, `Domain` and the `law` decorator, and validation of the arguments of `check` and `prove`."""

import inspect
import math
from collections.abc import Callable, Iterable
from numbers import Integral, Real
from typing import Any, TypeAlias, overload

import attrs
import numpy as np

from boxlattice.algebra import Hyperbox, HyperboxArray
from boxlattice.laws.parameters import KINDS, POINT, UNSUPPORTED, ParameterKind, find_kind

#: One value for each of a law's parameters.
Case: TypeAlias = tuple[Any, ...]
Predicate: TypeAlias = Callable[..., object]


def _convert_bounds(within: Any) -> tuple[float, float] | None:
    if within is None:
        return None
    bounds = tuple(within) if isinstance(within, Iterable) else ()
    is_pair = len(bounds) == 2 and all(isinstance(x, Real) for x in bounds)
    if not (is_pair and 0 < bounds[1] - bounds[0] < math.inf):
        raise ValueError(
            f"within must be a pair (low, high) of finite numbers with low < high, got {within!r}"
        )
    return float(bounds[0]), float(bounds[1])


@attrs.frozen
class Domain:
    """The set of boxes that a law quantifies over; by default the non-empty bounded boxes.

    Parameters
    ----------
    empty : bool, default=False
        Whether to include the empty box.
    unbounded : bool, default=False
        Whether to include boxes with infinite bounds.
    floats : bool, default=False
        Whether generated coordinates may be any float64. If False, they are small multiples of one power
        of two, so that their sums are exact.
    within : tuple of float, default=None
        The finite minimum and maximum of every coordinate of a box or point. It excludes `unbounded`.

    Examples
    --------
    >>> str(Domain()), Domain().contains(Hyperbox.empty(2))
    ('non-empty bounded boxes', False)
    """

    empty: bool = False
    unbounded: bool = False
    floats: bool = False
    within: tuple[float, float] | None = attrs.field(default=None, converter=_convert_bounds)

    def __attrs_post_init__(self) -> None:
        if self.within and self.unbounded:
            raise ValueError(f"within={self.within} bounds every box, so unbounded must be False")

    def contains(self, box: Hyperbox) -> bool:
        """Return whether a box is in this domain.

        Parameters
        ----------
        box : Hyperbox
            The box to test.

        Returns
        -------
        bool
            False for an empty or unbounded box that the domain excludes, or one that exceeds `within`.
        """
        if not box:
            return self.empty
        if self.within:
            return bool(self.within[0] <= box.lower.min() and box.upper.max() <= self.within[1])
        return self.unbounded or bool(-math.inf < box.lower.min() and box.upper.max() < math.inf)

    def __str__(self) -> str:
        limits = ["non-empty"] * (not self.empty) + ["bounded"] * (not self.unbounded)
        bounds = f" within [{self.within[0]:g}, {self.within[1]:g}]" if self.within else ""
        return " ".join([*(limits or ["all"]), "boxes"]) + bounds


@attrs.frozen
class Law:
    """A predicate on lattice elements, with its metadata; create one with `law`.

    Calling a law evaluates its function on the given arguments.

    Parameters
    ----------
    function : callable
        The predicate.
    name : str
        The function's name.
    statement : str
        The first paragraph of the function's docstring.
    source : str
        The origin of the claim, such as a citation.
    domain : Domain
        The boxes that the law quantifies over.
    parameters : tuple of str
        The names of the parameters that receive generated values.
    kinds : tuple of ParameterKind
        The kind of value that each of these parameters receives.
    witness : tuple, default=None
        A known counterexample to a false claim. Neither `check` nor `prove` uses it.

    Examples
    --------
    >>> reflexive = law(lambda a: a <= a)
    >>> reflexive.parameters, reflexive(Hyperbox([0], [1]))
    (('a',), True)
    """

    function: Predicate = attrs.field(repr=False)
    name: str
    statement: str
    source: str
    domain: Domain
    parameters: tuple[str, ...]
    kinds: tuple[ParameterKind, ...] = attrs.field(repr=False)
    witness: Case | None = None

    @property
    def points(self) -> tuple[bool, ...]:
        """For each parameter, whether it is a point."""
        return tuple(kind == POINT for kind in self.kinds)

    def __call__(self, *case: object) -> object:
        return self.function(*case)


Laws: TypeAlias = Predicate | Iterable["Laws"]


@overload
def law(function: Predicate, /) -> Law: ...
@overload
def law(
    function: None = None,
    /,
    *,
    source: str = ...,
    empty: bool = ...,
    unbounded: bool = ...,
    floats: bool = ...,
    within: tuple[float, float] | None = ...,
    witness: Case | None = ...,
) -> Callable[[Predicate], Law]: ...
def law(
    function: Predicate | None = None,
    /,
    *,
    source: str = "",
    empty: bool = False,
    unbounded: bool = False,
    floats: bool = False,
    within: tuple[float, float] | None = None,
    witness: Case | None = None,
) -> Law | Callable[[Predicate], Law]:
    """Create a `Law` from a predicate; use as `@law` or `@law(...)`.

    A parameter receives a box unless it has a default value, or is annotated `Point`, `float`, `Positive`,
    `Weights`, `Increasing`, `list[Hyperbox]` or `Granules`.

    Parameters
    ----------
    function : callable, default=None
        The predicate. The first paragraph of its docstring is the law's statement.
    source : str, default=""
        The origin of the claim, such as a citation.
    empty : bool, default=False
        Whether to include the empty box.
    unbounded : bool, default=False
        Whether to include boxes with infinite bounds.
    floats : bool, default=False
        Whether generated coordinates may be any float64. If False, they are small multiples of one power
        of two, so that their sums are exact.
    within : tuple of float, default=None
        The finite minimum and maximum of every coordinate of a box or point. It excludes `unbounded`.
    witness : tuple, default=None
        A known counterexample to a false claim. Neither `check` nor `prove` uses it.

    Returns
    -------
    Law or callable
        The law, or a decorator if `function` is None.

    Examples
    --------
    >>> from boxlattice.laws import Point
    >>> @law(empty=True)
    ... def join_contains_operands(a, b, p: Point):
    ...     "A join loses no point."
    ...     return p not in a or p in a | b
    >>> join_contains_operands.statement, str(join_contains_operands.domain)
    ('A join loses no point.', 'bounded boxes')
    """

    domain = Domain(bool(empty), bool(unbounded), bool(floats), within)

    def decorate(function: Predicate) -> Law:
        if isinstance(function, Law):
            function = function.function
        name = getattr(function, "__name__", type(function).__name__)
        parameters = _list_drawn_parameters(function, name)
        return Law(
            function,
            name,
            " ".join((function.__doc__ or "").strip().split("\n\n")[0].split()),
            source,
            domain,
            tuple(parameter.name for parameter in parameters),
            tuple(find_kind(parameter.annotation, function) for parameter in parameters),
            witness,
        )

    return decorate if function is None else decorate(function)


def _list_drawn_parameters(function: Predicate, name: str) -> list[inspect.Parameter]:
    """Return the parameters that receive generated values: those with no default."""
    drawn = [p for p in inspect.signature(function).parameters.values() if p.default is p.empty]
    if not drawn or any(p.kind not in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD) for p in drawn):
        raise TypeError(f"the law {name} needs one positional parameter for each element, as in {name}(a, b)")
    return drawn


def require_supported_annotations(laws: Iterable[Law]) -> None:
    """Raise `TypeError` if a parameter's annotation matches no `ParameterKind`."""
    for each in laws:
        if UNSUPPORTED in each.kinds:
            name = each.parameters[each.kinds.index(UNSUPPORTED)]
            raise TypeError(
                f"cannot draw the parameter `{inspect.signature(each.function).parameters[name]}` of the law "
                f"{each.name}; annotate it with one of {', '.join(kind.name for kind in KINDS)}, "
                "or pass its values to check as `elements`"
            )


def flatten_laws(laws: Laws) -> tuple[Law, ...]:
    """Convert a law, a function or nested iterables of them to a flat tuple of laws."""
    if callable(laws):
        return (laws if isinstance(laws, Law) else law(laws),)
    if isinstance(laws, str) or not isinstance(laws, Iterable):
        raise TypeError(f"expected a law, a function or a collection of them, got {laws!r}")
    law_list = tuple(each for part in laws for each in flatten_laws(part))
    if not law_list:
        raise ValueError("the collection of laws is empty; pass at least one law")
    return law_list


def get_case_ndim(case: Case) -> int:
    """Return the dimension of the boxes and points in `case`, or 1 if it has none."""
    for argument in case:
        value = (
            argument[0] if isinstance(argument, list) and argument else getattr(argument, "boxes", argument)
        )
        if isinstance(value, Hyperbox | HyperboxArray):
            return value.ndim
        if isinstance(value, tuple | np.ndarray):
            return len(value)
    return 1


def validate_dimensions(ndim: int | Iterable[int]) -> tuple[int, ...]:
    """Return `ndim` as an ascending tuple of distinct positive integers."""
    dimensions = list(ndim) if isinstance(ndim, Iterable) else [ndim]
    if not dimensions or not all(isinstance(n, Integral) and n >= 1 for n in dimensions):
        raise ValueError(f"ndim must be an integer >= 1 or a non-empty iterable of them, got {ndim!r}")
    return tuple(sorted({int(n) for n in dimensions}))
