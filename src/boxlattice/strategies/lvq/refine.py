"""`Refine`: a cross-validated choice between GLVQ on the boxes and its alternatives."""

import math
from typing import cast

import attrs

from boxlattice._validation import validate_callable, validate_count, validate_nonnegative
from boxlattice.granules import Granules, compute_sample_unit, find_first_duplicates, replace_fields
from boxlattice.strategies.base import Chain, Strategy, StrategyLike
from boxlattice.strategies.boosting import Boost
from boxlattice.strategies.default import DEFAULT_STRATEGY
from boxlattice.strategies.lvq.glvq import GLVQ, is_trainable
from boxlattice.strategies.lvq.keep_largest import KeepLargest
from boxlattice.strategies.lvq.shrink import Shrink
from boxlattice.strategies.selection import SelectBest, select_represented
from boxlattice.strategies.simplification.generalize import Generalize
from boxlattice.strategies.simplification.prune import Prune

# These limit the time on a large table.
_MAX_STEPS = 400_000
_MAX_GRANULES = 2048


@attrs.frozen
class Refine(Strategy):
    """Turn boxes into prototypes by GLVQ, where cross-validation shows that this helps.

    The samples are first deduplicated, sorted, and scaled so that a weight of 1 is one sample; the result
    therefore does not depend on their order. Then this strategy runs::

        def train(fraction):
            glvq = GLVQ(Shrink(size), passes * fraction**0.5, max_steps=int(400_000 * fraction**0.5))
            return Chain(KeepLargest(fraction), Prune(2, 2048, sample_unit=1), glvq)

        unchanged = Chain()
        generalized = Chain(Prune(3, 2048, sample_unit=1), Generalize(), Shrink(1))
        SelectBest(
            [train(1), train(0.7), train(0.35), unchanged, generalized],
            trial=trial,
            z_scores=[0, -0.5, -0.5, 0.5, 1],
        )

    Fewer boxes win where classes overlap, and the last two candidates where the class boundaries are parallel
    to the axes. Without `boost_rounds`, there are never more granules than were given.

    Parameters
    ----------
    size : float, default=0.2
        Initial widths of the prototypes, as a fraction of the boxes' widths.
    passes : float, default=20
        Number of GLVQ passes over the samples.
    trial : strategy or None, default=DEFAULT_STRATEGY
        Refitted on each fold to make the boxes on which the candidates are compared. A strategy cannot see
        what precedes it, so **by default the comparison uses the default strategy's boxes**. After another
        strategy, pass that one: `strategy.then(Refine(trial=strategy))`. None runs `train(1)` without a
        comparison.
    boost_rounds : int or None, default=None
        If given, `Boost(boost_rounds, sample_unit=1)` is one more candidate, with a z-score of 0.5, and the
        comparison has `is_additive=True`. Predict with `AdditiveVote` then.

    Examples
    --------
    >>> from boxlattice.strategies import Join
    >>> samples = Granules.atoms([[0], [1], [2], [6], [7], [8]], list("aaabbb"))
    >>> Join().then(Refine(size=0.5, trial=Join())).run(samples).boxes.widths.round(1).tolist()
    [[1.0], [1.0]]
    """

    size: float = attrs.field(default=0.2, validator=validate_nonnegative)
    passes: float = attrs.field(default=20, validator=validate_nonnegative)
    trial: StrategyLike | None = attrs.field(
        default=cast("StrategyLike | None", DEFAULT_STRATEGY),
        validator=attrs.validators.optional(validate_callable),
    )
    boost_rounds: int | None = attrs.field(default=None, validator=attrs.validators.optional(validate_count))

    @property
    def required_decision(self) -> str | None:
        """The name of the decision rule that the boxes need, which a classifier must be given explicitly."""
        return "AdditiveVote" if self.boost_rounds else None

    def __call__(self, granules: Granules, samples: Granules) -> Granules:
        unit = compute_sample_unit(samples)
        if not is_trainable(samples := select_represented(samples, granules)):
            return granules
        scaled = replace_fields(granules, support=granules.support / unit, assignments=None)
        result = self._compose()(
            scaled, _deduplicate(replace_fields(samples, support=samples.support / unit))
        )
        return granules if result is scaled else replace_fields(result, support=result.support * unit)

    def _compose(self) -> Strategy:
        if self.trial is None:
            return self._compose_training(1)
        generalized = Chain(Prune(3, _MAX_GRANULES, sample_unit=1), Generalize(), Shrink(1))
        candidates = [*map(self._compose_training, (1, 0.7, 0.35)), Chain(), generalized]
        z_scores = [0, -0.5, -0.5, 0.5, 1]
        if self.boost_rounds:
            candidates.append(Boost(self.boost_rounds, sample_unit=1))
            z_scores.append(0.5)
        return SelectBest(candidates, self.trial, z_scores, is_additive=bool(self.boost_rounds))

    def _compose_training(self, fraction: float) -> Strategy:
        step_factor = math.sqrt(fraction)
        glvq = GLVQ(Shrink(self.size), self.passes * step_factor, max_steps=int(_MAX_STEPS * step_factor))
        return Chain(KeepLargest(fraction), Prune(2, _MAX_GRANULES, sample_unit=1), glvq)


def _deduplicate(samples: Granules) -> Granules:
    """Merge equal samples, adding their weights, and sort them canonically."""
    distinct = samples.joined(find_first_duplicates(samples.boxes, samples.codes))
    return distinct[distinct.ranking()]
