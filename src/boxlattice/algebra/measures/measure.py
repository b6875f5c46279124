"""`Measure`: a function of two boxes, written for one axis and reduced over the axes."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from boxlattice.algebra import validation
from boxlattice.algebra.formulas import Corners, Floats, HasCorners
from boxlattice.algebra.hyperbox import to_box
from boxlattice.algebra.measures.bounds import build_lower_bound
from boxlattice.algebra.measures.expression import Program, evaluate_program
from boxlattice.algebra.measures.tracing import trace_function

_REDUCTIONS: dict[str, tuple[np.ufunc, float]] = {
    "sum": (np.add, 0.0),
    "max": (np.maximum, -np.inf),
    "min": (np.minimum, np.inf),
}


class Measure:
    """A function of two boxes, written for one axis and reduced over the axes.

    Call it on boxes, points and `HyperboxArray`, or pass it as `distance` to `HyperboxArray.pairwise`,
    `HyperboxArray.nearest` or a classifier, which compile it. `docs/measures.md` lists what `function` may use.

    Parameters
    ----------
    function : callable
        Function ``(a, b, **parameters) -> float``, where `a` and `b` have the scalars `lower` and `upper`.
        The global and enclosing variables that it uses are read once, on first use.
    reduction : {"sum", "max", "min"}, default="sum"
        How the values on the axes are combined.
    **parameters : object
        Keyword arguments for `function`.

    Attributes
    ----------
    function : callable
        The per-axis function.
    reduction : str
        The name of the reduction.
    parameters : dict
        The keyword arguments.

    Examples
    --------
    >>> from boxlattice import Hyperbox
    >>> excess = Measure(lambda a, b: max(0, b.lower - a.lower) + max(0, a.upper - b.upper))
    >>> excess((3, 5), Hyperbox([0, 0], [2, 2]))
    4.0
    """

    function: Callable[..., Any]
    reduction: str
    parameters: dict[str, Any]
    __name__: str

    def __init__(
        self, function: Callable[..., Any], reduction: Literal["sum", "max", "min"] = "sum", **parameters: Any
    ) -> None:
        if not callable(function):
            raise TypeError(f"function must be a callable of (a, b), not {function!r}")
        if not isinstance(reduction, str) or reduction not in _REDUCTIONS:
            raise ValueError(f"reduction must be one of {list(_REDUCTIONS)}, not {reduction!r}")
        name = getattr(function, "__name__", "measure").replace("<lambda>", "measure")
        vars(self).update(function=function, reduction=reduction, parameters=parameters, __name__=name)

    def __call__(self, a: Any, b: Any) -> Any:
        """Compute the measure from `a` to `b`.

        Parameters
        ----------
        a, b : Hyperbox, HyperboxArray or array-like of shape (ndim,)
            Boxes or points. One box or point is broadcast against an array.

        Returns
        -------
        float or ndarray of shape (box_count,)
            An array if either operand is one.
        """
        # Arrays of boxes and the prover's symbolic boxes evaluate the call themselves.
        for operand in (a, b):
            if hasattr(type(operand), "_evaluate_measure"):
                return operand._evaluate_measure(self, a, b)
        validation.check_label_order(a, b)
        a, b = to_box(a), to_box(b)
        if a.ndim != b.ndim:
            raise validation.make_dimension_error(a.ndim, b.ndim)
        return float(evaluate_measure(self, a, b))

    @cached_property
    def _program(self) -> Program:
        return trace_function(self.function, self.parameters, self.__name__)

    @cached_property
    def _lower_bound_program(self) -> Program:
        return build_lower_bound(self._program)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a Measure is immutable; to change {name}, create another")

    def _get_key(self) -> tuple[object, ...]:
        return self.function, self.reduction, self.parameters

    def __eq__(self, other: object) -> bool:
        return self._get_key() == other._get_key() if isinstance(other, Measure) else NotImplemented

    def __hash__(self) -> int:
        return hash((self.__name__, self.reduction))

    def __sklearn_clone__(self) -> Self:
        return self

    def __repr__(self) -> str:
        keywords = "".join(f", {key}={value!r}" for key, value in self.parameters.items())
        return f"Measure({self.__name__}, reduction={self.reduction!r}{keywords})"


def compute_terms(measure: Measure, a: Corners, b: Corners) -> Floats:
    """The value on each axis. The corners broadcast."""
    terms = evaluate_program(measure._program, (*a, *b))
    return np.broadcast_to(terms, np.broadcast(a[0], b[0]).shape)


@np.errstate(all="ignore")
def reduce_terms(measure: Measure, a: Corners, b: Corners) -> Floats:
    """The measure over the axes on which `a` is not NaN, or 0 if there are none. The result may be NaN."""
    ufunc, identity = _REDUCTIONS[measure.reduction]
    is_missing = np.isnan(a[0])
    # Unlike `reduce`, `accumulate` adds in axis order, as the compiled loop does.
    values = ufunc.accumulate(np.where(is_missing, identity, compute_terms(measure, a, b)), -1)[..., -1]
    return np.where(is_missing.all(-1), 0.0, values + 0.0)


def evaluate_measure(measure: Measure, a: HasCorners, b: HasCorners) -> Floats:
    values = reduce_terms(measure, (a.lower, a.upper), (b.lower, b.upper))
    if np.isnan(values).any():
        raise make_nan_error(measure)
    return values


def make_nan_error(measure: Measure) -> ValueError:
    return ValueError(
        f"the measure {measure.__name__} is NaN for a pair of boxes; handle the case in its function: "
        "0 / 0, an argument outside a function's domain, or inf - inf on an empty or unbounded box"
    )
