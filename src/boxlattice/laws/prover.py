"""`prove`: decide laws for all real boxes of given dimensions with the Z3 solver."""

import time
from collections.abc import Iterable
from importlib.util import find_spec
from typing import Literal

from boxlattice.laws.checking.case_runner import allow_assumptions
from boxlattice.laws.definition import Laws, flatten_laws, require_supported_annotations, validate_dimensions
from boxlattice.laws.report import Report

Z3_INSTALL_MESSAGE = (
    'Proofs need Z3: pip install z3-solver, or pip install ".[prove]" in the source directory.'
)


def can_prove() -> bool:
    """Return whether Z3 is installed."""
    return find_spec("z3") is not None


def prove(
    laws: Laws, ndim: int | Iterable[int] | Literal["all"] = (1, 2, 3), *, timeout: float = 10.0
) -> Report:
    """Prove or refute laws for all boxes of their domains, by symbolic execution with Z3.

    A proof covers real numbers, not float64, and only the requested dimensions. A law that uses an operation
    with no symbolic implementation gets the verdict "inexpressible".

    Parameters
    ----------
    laws : Law, callable or iterable of them
        The laws to prove. Iterables may be nested.
    ndim : int, iterable of int or "all", default=(1, 2, 3)
        The dimensions to cover. With "all", the result is a proof for every dimension, a counterexample in
        the smallest dimension found, or "unknown" with the dimensions that were proved.
    timeout : float, default=10.0
        The time limit per law in seconds, after which the verdict is "unknown".

    Returns
    -------
    Report
        One result per law.

    References
    ----------
    .. [1] L. de Moura and N. Bjørner, "Z3: An Efficient SMT Solver", TACAS, 2008.

    Examples
    --------
    >>> def triangle(a, b, c):
    ...     return a >> c <= (a >> b) + (b >> c)
    >>> prove(triangle, ndim=1).ok, prove(triangle, ndim=2).ok
    (True, False)
    >>> prove(lambda a, b: a.diagonal <= (a | b).diagonal, ndim="all").ok
    True
    """
    if not can_prove():
        raise ModuleNotFoundError(Z3_INSTALL_MESSAGE, name="z3")
    if not timeout > 0:
        raise ValueError(f"timeout must be a positive number of seconds, got {timeout!r}")
    if isinstance(ndim, str) and ndim != "all":
        raise ValueError(f'ndim must be "all", an integer >= 1 or a non-empty iterable of them, got {ndim!r}')
    from boxlattice.laws.symbolic.every_dimension import prove_for_dimensions, prove_for_every_dimension

    dimensions = None if isinstance(ndim, str) else validate_dimensions(ndim)
    law_list = flatten_laws(laws)
    require_supported_annotations(law_list)
    with allow_assumptions():
        if dimensions is None:
            return Report(prove_for_every_dimension(law, time.monotonic() + timeout) for law in law_list)
        return Report(prove_for_dimensions(law, dimensions, time.monotonic() + timeout) for law in law_list)
