"""The base classes of strategies, and `Chain`, which composes them.

A strategy is any callable `(granules, samples) -> granules`. It is incremental if it also has the method
`update(granules, seen_samples, batch) -> granules`.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self, TypeAlias

import attrs

from boxlattice._nested_parameters import SEQUENCE, get_nested_parameters
from boxlattice._validation import check_callable
from boxlattice.granules import Granules
from boxlattice.strategies.incremental import UpdateTraits, concatenate_samples, resume_steps
from boxlattice.strategies.trace_events import Emit, Step

#: Any callable `(granules, samples) -> granules` is a strategy.
StrategyLike: TypeAlias = Callable[[Granules, Granules], Granules]


@attrs.frozen
class Strategy(ABC):
    """Base class of strategies. A subclass is a frozen attrs class that defines `__call__`.

    Examples
    --------
    >>> @attrs.frozen
    ... class Expand(Strategy):
    ...     margin: float
    ...
    ...     def __call__(self, granules, samples):
    ...         return granules.with_boxes(granules.boxes.expand(self.margin))
    >>> Expand(0.5).run(Granules.atoms([[0]], ["a"])).boxes
    HyperboxArray.of([Hyperbox([-0.5], [0.5])])
    """

    @abstractmethod
    def __call__(self, granules: Granules, samples: Granules) -> Granules:
        """Compute new granules from the current ones.

        Parameters
        ----------
        granules : Granules
            Output of the previous step; for the first step, `samples` itself.
        samples : Granules
            The training samples.

        Returns
        -------
        Granules
            The new granules.
        """

    def run(self, samples: Granules) -> Granules:
        """Apply the strategy to the samples themselves.

        Parameters
        ----------
        samples : Granules
            The training samples, usually from `Granules.atoms`.

        Returns
        -------
        Granules
            The result of ``self(samples, samples)``.
        """
        return self(check_samples(samples), samples)

    def then(self, other: StrategyLike) -> Chain:
        """Append another strategy.

        Parameters
        ----------
        other : callable
            Strategy ``(granules, samples) -> granules`` that receives the output of this one.

        Returns
        -------
        Chain
            Both strategies in sequence.
        """
        return Chain(self, other)

    def steps(self, samples: Granules) -> Iterator[Step]:
        """Trace `run`.

        Parameters
        ----------
        samples : Granules
            The training samples.

        Returns
        -------
        iterator of Step
            The trace events, computed lazily.
        """
        return self.trace(check_samples(samples), samples)

    def trace(self, granules: Granules, samples: Granules) -> Iterator[Step]:
        """Trace ``self(granules, samples)``.

        Parameters
        ----------
        granules : Granules
            The input granules.
        samples : Granules
            The training samples.

        Yields
        ------
        Step
            The trace events; unless overridden, one `Emit` for each output granule.
        """
        yield from emit_granules(self(granules, samples))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Get the parameters, under the names that scikit-learn's parameter searches use.

        Parameters
        ----------
        deep : bool, default=True
            Whether to include the parameters of nested objects, as ``outer__inner``.

        Returns
        -------
        dict
            Parameter values by name.
        """
        return get_nested_parameters(self, deep)

    def __sklearn_clone__(self) -> Self:
        return self


@attrs.frozen
class CoveringStrategy(Strategy):
    """A strategy whose output contains every input granule, so that it can be updated incrementally."""

    @abstractmethod
    def _get_update_traits(self) -> UpdateTraits:
        """Describe this parameterization to `strategies.incremental`."""

    def update(self, granules: Granules, seen_samples: Granules, batch: Granules) -> Granules:
        """Update the granules with a batch, recomputing only the boxes that it affects.

        Boxes that must be disjoint are refitted from all samples.

        Parameters
        ----------
        granules : Granules
            The result of this strategy, or of `update`, on `seen_samples`.
        seen_samples : Granules
            All previous samples, in their original order.
        batch : Granules
            The new samples.

        Returns
        -------
        Granules
            The granules of all samples.
        """
        return _update_steps([self], granules, seen_samples, batch)


@attrs.frozen(init=False, repr=False)
class Chain(Strategy):
    """Strategies in sequence: each receives the granules of the previous one, and all receive the same samples.

    Parameters
    ----------
    *strategies : callable
        Strategies ``(granules, samples) -> granules``. Nested chains are flattened.

    Examples
    --------
    >>> from boxlattice.strategies import Isolate, Join
    >>> Isolate().then(Join()) == Chain(Isolate(), Join())
    True
    """

    strategies: tuple[StrategyLike, ...] = attrs.field(metadata={SEQUENCE: True})

    def __init__(self, *strategies: StrategyLike) -> None:
        steps: list[StrategyLike] = []
        for strategy in strategies:
            check_callable("strategy", strategy)
            steps += strategy.strategies if type(strategy) is Chain else [strategy]
        object.__setattr__(self, "strategies", tuple(steps))

    def __call__(self, granules: Granules, samples: Granules) -> Granules:
        for strategy in self.strategies:
            granules = apply_strategy(strategy, granules, samples)
        return granules

    def update(self, granules: Granules, seen_samples: Granules, batch: Granules) -> Granules:
        """Update the granules with a batch.

        A chain of `Join` and `Isolate` recomputes only the affected boxes, and a chain of one strategy calls
        its `update`. Any other chain is refitted from all samples, since intermediate granules are not stored.

        Parameters
        ----------
        granules : Granules
            The result of this chain, or of `update`, on `seen_samples`.
        seen_samples : Granules
            All previous samples, in their original order.
        batch : Granules
            The new samples.

        Returns
        -------
        Granules
            The granules of all samples.
        """
        if len(self.strategies) == 1 and hasattr(self.strategies[0], "update"):
            return apply_update(self.strategies[0], granules, seen_samples, batch)
        return _update_steps(self.strategies, granules, seen_samples, batch)

    def trace(self, granules: Granules, samples: Granules) -> Iterator[Step]:
        """Trace each strategy in turn.

        Parameters
        ----------
        granules : Granules
            The input granules.
        samples : Granules
            The training samples.

        Yields
        ------
        Step
            The trace events; for a plain function, one `Emit` for each output granule.
        """
        for strategy in self.strategies:
            if isinstance(strategy, Strategy):
                yield from strategy.trace(granules, samples)
                granules = apply_strategy(strategy, granules, samples)
            else:
                granules = apply_strategy(strategy, granules, samples)
                yield from emit_granules(granules)

    def __repr__(self) -> str:
        return f"Chain({', '.join(map(repr, self.strategies))})"


def apply_strategy(strategy: StrategyLike, granules: Granules, samples: Granules) -> Granules:
    """Call a strategy, which may be a user's, and validate its result."""
    return _check_result(strategy, strategy(granules, samples), samples)


def apply_update(strategy: Any, granules: Granules, seen_samples: Granules, batch: Granules) -> Granules:
    """Call the `update` of a strategy, which may be a user's, and validate its result."""
    return _check_result(strategy, strategy.update(granules, seen_samples, batch), batch)


def _update_steps(
    strategies: Sequence[StrategyLike], granules: Granules, seen_samples: Granules, batch: Granules
) -> Granules:
    """Update `granules` incrementally if all strategies allow it, and otherwise refit from all samples."""
    samples = concatenate_samples(seen_samples, batch)
    steps = [(step, step._get_update_traits()) for step in strategies if isinstance(step, CoveringStrategy)]
    is_resumable = 0 < len(steps) == len(strategies)
    updated = resume_steps(steps, granules, samples, len(seen_samples)) if is_resumable else None
    return Chain(*strategies)(samples, samples) if updated is None else updated


def _check_result(strategy: StrategyLike, result: object, samples: Granules) -> Granules:
    if not isinstance(result, Granules):
        raise TypeError(f"the strategy {strategy!r} must return Granules, not {type(result).__name__}")
    if result.boxes.ndim != samples.boxes.ndim:
        raise ValueError(
            f"the strategy {strategy!r} changed {samples.boxes.ndim} axes to {result.boxes.ndim}"
        )
    return result


def check_samples(samples: Granules) -> Granules:
    """Return `samples`, or raise `TypeError` if they are not `Granules`."""
    if not isinstance(samples, Granules):
        raise TypeError(f"samples must be Granules, not {type(samples).__name__}; use Granules.atoms(X, y)")
    return samples


def emit_granules(granules: Granules) -> Iterator[Emit]:
    """Return one `Emit` for each granule."""
    return (Emit(label, box, support) for box, label, support in granules)
