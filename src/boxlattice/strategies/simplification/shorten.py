"""Rule simplification under a complexity penalty: the annealing schedule around `RuleSetOptimizer`."""

import attrs
import numpy as np
from scipy.special import entr

from boxlattice._kernels.bound_search import TOLERANCE
from boxlattice._kernels.rule_distances import DROPPED
from boxlattice._parallel import Job, run_jobs
from boxlattice._validation import validate_nonnegative
from boxlattice.granules import (
    Granules,
    compute_error_costs,
    compute_sample_unit,
    replace_fields,
    subsample_granules,
)
from boxlattice.strategies.base import Strategy
from boxlattice.strategies.simplification.generalize import Generalize
from boxlattice.strategies.simplification.rule_optimizer import LossParameters, RuleSetOptimizer
from boxlattice.strategies.simplification.underfitting import is_underfitted

# One entry per sweep over the rules, for a price of 1. The early sweeps find wide margins, and the last ones
# approximate the 0-1 loss. Testing infinite bounds dominates the time of a sweep, so only two sweeps do it.
_SCHEDULE = (
    LossParameters(0.1, softness=0.2, can_add_bounds=False),
    LossParameters(0.3, softness=0.1, can_add_bounds=True),
    LossParameters(0.6, softness=0.05, can_add_bounds=False, can_merge=False),
    LossParameters(1.0, softness=0.02, can_add_bounds=True),
    LossParameters(1.0, softness=0.005, can_add_bounds=False),
    LossParameters(1.0, softness=0.001, can_add_bounds=False),
)
# A soft loss can miss a narrow class. If the hard loss has then increased, the search restarts with the next factor.
_SOFTNESS_FACTORS = 1, 1e-3
MAX_SAMPLE_COUNT = 20_000
# The first sweeps drop most of the rules and bounds. On a large table they score only about this many samples.
COARSE_SAMPLE_COUNT, _COARSE_SWEEP_COUNT, _MIN_COARSE_CLASS_SIZE = 2500, 2, 100
#: A table is wide if it has more features than this, and than it has samples.
_MIN_WIDE_NDIM = 64


@attrs.frozen
class Shorten(Strategy):
    """Simplify rules by local search: minimize the training errors plus a price for each rule and finite bound.

    The search opens, moves and adds bounds, and drops and merges granules. Errors are those of nearest-box
    classification, weighted by `samples.class_weights`. Each class keeps at least one rule.

    Parameters
    ----------
    price : float, default=1.0
        The number of training errors that a rule, and each of its finite bounds, must prevent. With many classes
        a correct prediction is less likely to be chance, so the price of a bound is divided by the class entropy
        if that exceeds one bit.
    underfit_factor : float, default=1.0
        If the rules underfit, the search is repeated with `price` times this factor. They underfit if they make over
        half the errors of predicting the majority class, and more than the leave-one-out nearest neighbor, which is
        itself significantly better than the majority class. Only tables of at most 1,000 samples are tested.

    Notes
    -----
    The rules need not be pure or cover their samples. The support of a rule is the weight of the samples that it
    classifies correctly. If the samples have outliers, the rules carry `axis_weights` that exclude them from
    the ranges.

    If there are more features than samples, and more than 64, the search starts from `Generalize`.

    Errors are counted on at most 20,000 samples, and in the first two sweeps on about 2,500. Time and memory are
    proportional to granules times samples, so apply `Prune` first.

    Examples
    --------
    >>> from boxlattice.strategies import Join
    >>> samples = Granules.atoms([[x] for x in range(12)], list("aaabaaabbbbb"))
    >>> rules = Join().then(Shorten(price=1.5)).run(samples)
    >>> rules.labels.tolist(), rules.support.tolist()
    (['a', 'b'], [6.0, 5.0])
    """

    price: float = attrs.field(default=1.0, validator=validate_nonnegative)
    underfit_factor: float = attrs.field(default=1.0, validator=validate_nonnegative)

    def __call__(self, granules: Granules, samples: Granules) -> Granules:
        if not (len(granules) and len(samples)):
            return granules
        sample_unit, error_costs = compute_sample_unit(samples), compute_error_costs(samples)
        if samples.boxes.ndim > max(_MIN_WIDE_NDIM, samples.support.sum() / sample_unit):
            # The many bounds on irrelevant axes separate the samples by chance, so the search would keep those.
            granules = Generalize()(granules, samples)
        ranked = granules[granules.ranking()]
        rules, error_count = _search_rules(ranked, samples, self.price)
        error_weights = samples.support / sample_unit * error_costs[samples.codes]
        if self.underfit_factor != 1 and is_underfitted(error_count, samples, error_weights):
            return _search_rules(ranked, samples, self.price * self.underfit_factor)[0]
        return rules


def _search_rules(granules: Granules, samples: Granules, price: float) -> tuple[Granules, float]:
    """Run the schedule from `granules`; return the rules and their weighted count of errors."""
    subsample = subsample_granules(samples, MAX_SAMPLE_COUNT)
    sample_unit, error_costs = compute_sample_unit(samples), compute_error_costs(samples)
    bound_price = price / max(1.0, _compute_class_entropy(samples))
    for softness_factor in _SOFTNESS_FACTORS:
        optimizer = RuleSetOptimizer(granules, subsample, sample_unit, error_costs)
        schedule = _scale_schedule(bound_price, price, softness_factor)
        initial_loss = optimizer.compute_hard_loss(schedule[-1])
        if len(subsample) > 1.5 * COARSE_SAMPLE_COUNT:
            # Sampling noise grows as the square root of the reduction, and the prices grow with it.
            coarse_unit = sample_unit * np.sqrt(len(subsample) / COARSE_SAMPLE_COUNT)
            optimizer = RuleSetOptimizer(granules, _draw_coarse_samples(subsample), coarse_unit, error_costs)
            for parameters in schedule[:_COARSE_SWEEP_COUNT]:
                _run_sweep(optimizer, parameters)
            optimizer = RuleSetOptimizer(optimizer.to_granules(), subsample, sample_unit, error_costs)
            schedule = schedule[_COARSE_SWEEP_COUNT:]
        run_jobs("shorten", [_run_schedule(optimizer, schedule)], len(schedule))
        if optimizer.compute_hard_loss(schedule[-1]) <= initial_loss + TOLERANCE:
            break
    if subsample is not samples:
        # The supports count all samples.
        optimizer = RuleSetOptimizer(optimizer.to_granules(), samples, sample_unit, error_costs)
    return optimizer.to_granules(), optimizer.count_errors()


def _draw_coarse_samples(samples: Granules) -> Granules:
    """Draw samples in proportion to their support, small classes more often; the support stays unbiased."""
    ranked = samples[samples.ranking()]
    class_totals = np.bincount(ranked.codes, ranked.support)[ranked.codes]
    probabilities = np.maximum(
        ranked.support / ranked.support.sum() * COARSE_SAMPLE_COUNT,
        ranked.support / np.where(class_totals > 0, class_totals, 1) * _MIN_COARSE_CLASS_SIZE,
    ).clip(max=1)
    rows = np.flatnonzero(np.random.default_rng(0).random(len(ranked)) < probabilities)
    return replace_fields(ranked[rows], support=ranked.support[rows] / probabilities[rows])


def _scale_schedule(bound_price: float, rule_price: float, softness_factor: float) -> list[LossParameters]:
    return [
        sweep._replace(
            bound_price=sweep.bound_price * bound_price,
            rule_price=sweep.bound_price * rule_price,
            softness=sweep.softness * softness_factor,
        )
        for sweep in _SCHEDULE
    ]


def _run_schedule(optimizer: RuleSetOptimizer, schedule: list[LossParameters]) -> Job:
    for parameters in schedule:
        _run_sweep(optimizer, parameters)
        yield 1
    # A rule that expanded may have made rules redundant that the sweep had already visited.
    while _run_sweep(optimizer, schedule[-1]):
        yield 0


def _run_sweep(optimizer: RuleSetOptimizer, parameters: LossParameters) -> bool:
    """Apply the moves to each rule, smallest first; return whether the rule count decreased."""
    rule_count = len(optimizer.codes)
    for rule in reversed(range(rule_count)):
        optimizer.optimize_rule(rule, parameters)
        if parameters.can_merge and optimizer.codes[rule] != DROPPED:
            optimizer.try_merge_nearest_rule(rule, parameters)
    optimizer.try_expand_rules(parameters)
    return len(optimizer.codes) < rule_count


def _compute_class_entropy(samples: Granules) -> float:
    """Return the entropy of the weighted class distribution, in bits."""
    return float(entr(np.bincount(samples.codes, samples.support) / samples.support.sum()).sum() / np.log(2))
