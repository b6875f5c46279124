"""Laws of granulation strategies, and `check_strategy`, which tests them on generated data sets."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

import attrs
import numpy as np

from boxlattice.algebra import Floats, HyperboxArray
from boxlattice.laws.checking.case_runner import allow_assumptions
from boxlattice.laws.checking.checker import check_on_boxes
from boxlattice.laws.definition import Domain, Law, Laws, flatten_laws, law, validate_dimensions
from boxlattice.laws.parameters import GRANULES, POINT_GRANULES
from boxlattice.laws.report import Report, Result

# These load numba and pandas, which laws about boxes do not need.
if TYPE_CHECKING:
    from boxlattice.granules import Granules
    from boxlattice.strategies import Strategy, StrategyLike

_DRAWN_NDIM = 2
# Powers of two, so that scaling does not round.
_SCALE_FACTORS = (8.0, 0.25, 64.0)

_strategy_law = law(source="strategy law")


@_strategy_law
def coverage(strategy: Strategy, samples: Granules) -> object:
    """Each sample lies in a granule of its class."""
    granules = strategy.run(samples)
    return all((box <= granules.boxes[granules.is_of(label)]).any() for box, label, _ in samples)


@_strategy_law
def purity(strategy: Strategy, samples: Granules) -> object:
    """No granule meets a sample of another class, unless it is itself one of the samples."""
    return all(
        (samples.boxes[~samples.is_of(label)] & box).is_empty.all()
        or box in samples.boxes[samples.is_of(label)]
        for box, label, _ in strategy.run(samples)
    )


@_strategy_law
def support_conservation(strategy: Strategy, samples: Granules) -> object:
    """The granules of each class have the total support of its samples."""
    granules = strategy.run(samples)
    return all(
        math.isclose(
            granules.support[granules.is_of(label)].sum(), samples.support[samples.is_of(label)].sum()
        )
        for label in {*samples.classes.tolist(), *granules.classes.tolist()}
    )


@_strategy_law
def row_order_invariance(strategy: Strategy, samples: Granules) -> object:
    """Reversing the rows, moving the first to the end or swapping the first two gives the same granules."""
    rows, expected = list(range(len(samples))), Counter(strategy.run(samples))
    orders = rows[::-1], rows[1:] + rows[:1], rows[1::-1] + rows[2:]
    return all(Counter(strategy.run(samples[order])) == expected for order in orders)


@_strategy_law
def scale_invariance(strategy: Strategy, samples: Granules) -> object:
    """Multiplying the axes by 8, 1/4, 64, 8, ... multiplies the granules by the same factors."""
    factors = np.resize(_SCALE_FACTORS, samples.boxes.ndim)
    expected = _scale_granules(strategy.run(samples), factors)
    return Counter(strategy.run(_scale_granules(samples, factors))) == Counter(expected)


@_strategy_law
def idempotence(strategy: Strategy, samples: Granules) -> object:
    """Applying the strategy to its own result gives the same granules."""
    granules = strategy.run(samples)
    return Counter(strategy(granules, samples)) == Counter(granules)


COVERAGE, PURITY, SUPPORT_CONSERVATION = coverage, purity, support_conservation
ROW_ORDER_INVARIANCE, SCALE_INVARIANCE, IDEMPOTENCE = row_order_invariance, scale_invariance, idempotence


def _scale_granules(granules: Granules, factors: Floats) -> Granules:
    return granules.with_boxes(HyperboxArray(granules.boxes.lower * factors, granules.boxes.upper * factors))


def check_strategy(
    strategy: StrategyLike,
    laws: Laws,
    *,
    ndim: int | Iterable[int] = (1, 2, 3, 4),
    intervals: bool = False,
    unbounded: bool = False,
    seed: int = 0,
    cases: int = 300,
) -> Report:
    """Test laws of a strategy on small data sets with ties and duplicate rows, and shrink each counterexample.

    Parameters
    ----------
    strategy : callable
        A strategy, or any function ``(granules, samples) -> granules``.
    laws : Law, callable or iterable of them
        Any of `COVERAGE`, `PURITY`, `SUPPORT_CONSERVATION`, `ROW_ORDER_INVARIANCE`, `SCALE_INVARIANCE` and
        `IDEMPOTENCE`, or predicates ``(strategy, samples) -> bool``, whose `strategy` has the method `run`.
    ndim : int or iterable of int, default=(1, 2, 3, 4)
        The dimensions of the data sets. A counterexample has two if possible, so that a notebook draws it.
    intervals : bool, default=False
        Whether samples may be boxes as well as points.
    unbounded : bool, default=False
        Whether samples may be boxes with infinite bounds.
    seed : int, default=0
        The random seed. Equal seeds generate equal data sets.
    cases : int, default=300
        The number of data sets per law.

    Returns
    -------
    Report
        One result per law. A counterexample is ``(samples,)``, whose `repr` is the code that creates it.

    Examples
    --------
    >>> check_strategy(lambda granules, samples: granules[:1], COVERAGE).results[0].counterexample
    (Granules.atoms([[0, 0], [0, 1]], [0, 0]),)
    """
    from boxlattice.strategies import Chain

    if cases < 1:
        raise ValueError(f"cases must be at least 1, got {cases}")
    chain, dimensions = Chain(strategy), validate_dimensions(ndim)
    bound_laws = [
        _bind_strategy(each, chain, intervals or unbounded, unbounded) for each in flatten_laws(laws)
    ]
    with allow_assumptions():
        return Report(_check_bound_law(each, dimensions, seed, cases) for each in bound_laws)


def _bind_strategy(strategy_law: Law, strategy: Strategy, intervals: bool, unbounded: bool) -> Law:
    """Convert a law of `(strategy, samples)` to a law of `samples`."""
    if len(strategy_law.parameters) != 2:
        raise TypeError(
            f"the law {strategy_law.name} must take (strategy, samples), not {strategy_law.parameters}"
        )
    return attrs.evolve(
        strategy_law,
        function=partial(strategy_law.function, strategy),
        domain=Domain(
            False,
            unbounded or strategy_law.domain.unbounded,
            strategy_law.domain.floats,
            strategy_law.domain.within,
        ),
        parameters=strategy_law.parameters[1:],
        kinds=(GRANULES if intervals else POINT_GRANULES,),
    )


def _check_bound_law(bound_law: Law, dimensions: tuple[int, ...], seed: int, cases: int) -> Result:
    result = check_on_boxes(bound_law, dimensions, seed, cases)
    if result.counterexample is None or result.dimensions != (1,) or _DRAWN_NDIM not in dimensions:
        return result
    drawable_result = check_on_boxes(bound_law, (_DRAWN_NDIM,), seed, cases)
    return drawable_result if drawable_result.verdict == result.verdict else result
