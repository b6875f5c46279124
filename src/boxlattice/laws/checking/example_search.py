"""`find_example`: the smallest arguments that satisfy a predicate, as a counterexample to its negation."""

from collections.abc import Iterable
from typing import Any

import attrs
from hypothesis.strategies import SearchStrategy

from boxlattice.laws.checking.checker import check
from boxlattice.laws.definition import Case, Law, Predicate, law, require_supported_annotations
from boxlattice.laws.formatting import format_argument
from boxlattice.laws.premises import is_boolean
from boxlattice.laws.report import Verdict


def find_example(
    predicate: Predicate,
    elements: SearchStrategy[Any] | Iterable[Any] | None = None,
    *,
    ndim: int | Iterable[int] | None = None,
    seed: int = 0,
    cases: int | None = None,
) -> Case | None:
    """Search for arguments that make a predicate true, and shrink them.

    Parameters
    ----------
    predicate : Law or callable
        The condition. Its parameters and domain are those of a law.
    elements : SearchStrategy or iterable, default=None
        The source of the arguments, as in `check`.
    ndim : int or iterable of int, default=None
        The dimensions of the generated boxes, as in `check`.
    seed : int, default=0
        The random seed.
    cases : int, default=None
        The number of cases, as in `check`.

    Returns
    -------
    tuple or None
        The smallest arguments found, or None if no case satisfied `predicate`.

    Raises
    ------
    ValueError
        If `predicate` raises an exception or returns a non-Boolean value.

    Examples
    --------
    >>> find_example(lambda a: a.volume > a.diagonal)
    (Hyperbox([0.0, 0.0], [3.0, 2.0]),)
    >>> find_example(lambda a, b: a | b < a, cases=100) is None
    True
    """
    condition = predicate if isinstance(predicate, Law) else law(predicate)
    if elements is None:
        require_supported_annotations([condition])

    def negate_condition(*case: object) -> object:
        value = condition(*case)
        return not value if is_boolean(value) else value

    negation = attrs.evolve(condition, function=negate_condition)
    (result,) = check(negation, elements, ndim=ndim, seed=seed, cases=cases).results
    if result.verdict == Verdict.ERROR:
        arguments = ", ".join(map(format_argument, result.counterexample or ()))
        raise ValueError(f"{condition.name}({arguments}) {result.detail}")
    return result.counterexample
