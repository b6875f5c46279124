"""Drop granules of low support, which usually come from label noise."""

import attrs
import numpy as np

from boxlattice._validation import validate_nonnegative, validate_seed
from boxlattice.algebra import Indices
from boxlattice.granules import Granules, compute_sample_unit
from boxlattice.strategies.base import Strategy


@attrs.frozen
class Prune(Strategy):
    """Drop the granules of low support. Each class keeps its largest granule regardless of the limits.

    Parameters
    ----------
    min_support : float, default=3
        The minimum support, in samples. Relative sample weights are scaled to their effective sample size.
    max_granules : int or None, default=None
        If not None, keep only this many granules, those of largest support.
    seed : int or None, default=None
        If not None, ties in support are broken at random with this seed, instead of by coordinates.
    sample_unit : float or None, default=None
        The weight that counts as one sample. If None, it is derived from the sample weights.

    Examples
    --------
    >>> from boxlattice.strategies import Join
    >>> samples = Granules.atoms([[0], [1], [2], [3], [4], [5], [6]], list("aaabbba"))
    >>> Join().then(Prune()).run(samples).boxes
    HyperboxArray.of([Hyperbox([0.0], [2.0]), Hyperbox([3.0], [5.0])])
    """

    min_support: float = attrs.field(default=3, validator=validate_nonnegative)
    max_granules: int | None = attrs.field(default=None)
    seed: int | None = attrs.field(default=None, validator=attrs.validators.optional(validate_seed))
    sample_unit: float | None = attrs.field(
        default=None, validator=attrs.validators.optional(validate_nonnegative)
    )

    @max_granules.validator
    def _check_max_granules(self, _: object, count: object) -> None:
        if count is not None and (not isinstance(count, int | np.integer) or count < 1):
            raise ValueError(f"max_granules must be None or an integer >= 1, got {count!r}")

    def __call__(self, granules: Granules, samples: Granules) -> Granules:
        sample_unit = compute_sample_unit(samples) if self.sample_unit is None else self.sample_unit
        # Fractional weights that should sum to the threshold may be below it by a rounding error.
        is_supported = granules.support >= self.min_support * sample_unit * (1 - 1e-9)
        if is_supported.all() and (self.max_granules is None or len(granules) <= self.max_granules):
            return granules
        ranking, is_kept = self._rank_granules(granules), np.zeros(len(granules), bool)
        largest_per_class = ranking[np.unique(granules.codes[ranking], return_index=True)[1]]
        is_kept[largest_per_class] = True
        other_count = (
            None if self.max_granules is None else max(self.max_granules - len(largest_per_class), 0)
        )
        is_kept[ranking[(is_supported & ~is_kept)[ranking]][:other_count]] = True
        return granules[np.flatnonzero(is_kept)]

    def _rank_granules(self, granules: Granules) -> Indices:
        if self.seed is None:
            return granules.ranking()
        return np.lexsort((np.random.default_rng(self.seed).random(len(granules)), -granules.support))
