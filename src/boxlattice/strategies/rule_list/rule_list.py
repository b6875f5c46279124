"""`RuleList`: an ordered list of boxes that ends in an unbounded one, for the decision rule `FirstMatch`."""

from collections.abc import Callable, Sequence
from functools import partial

import attrs
import numpy as np

from boxlattice._validation import validate_count, validate_nonnegative, validate_seed
from boxlattice.algebra import Floats, HyperboxArray, wrap_box_array
from boxlattice.granules import Granules, compute_error_costs, compute_sample_unit, wrap_granules
from boxlattice.strategies.base import Strategy
from boxlattice.strategies.rule_list.literals import Bound, match_bounds
from boxlattice.strategies.rule_list.pruning import find_majorities, prune_rules
from boxlattice.strategies.rule_list.search import search_rules
from boxlattice.strategies.rule_list.thresholds import find_shortest_threshold, shift_upper_bound
from boxlattice.tabular import Column, get_value_axes, is_time

#: The search uses a random subset of this many rows. Thresholds and labels come from all of them.
_MAX_SEARCH_ROW_COUNT = 20_000
#: Below this many samples, the cost and the significance of a condition fall, so that a tiny table has rules.
_SMALL_SAMPLE_COUNT = 100


@attrs.frozen
class RuleList(Strategy):
    """Learn an ordered list of rules that ends in ``else``, for the decision rule `FirstMatch`.

    Simulated annealing minimizes the sum of the log loss, the number of errors and the description length of the
    conditions. Those that do not significantly reduce the errors are then removed, and each threshold becomes the
    shortest decimal that separates the same training rows. The input granules are ignored.

    Parameters
    ----------
    max_condition_count : int or None, default=None
        Upper limit on the total number of conditions. A bound or a set of categories counts as one.
    condition_cost : float, default=0.7
        The factor on a condition's description length. A higher value gives a shorter list.
    max_iterations : int, default=200000
        Upper limit on the number of changes that are tried.
    min_significance : float, default=1.3
        The number of standard deviations by which each rule and condition must reduce the training errors.
    seed : int, default=0
        Seed of the search.

    References
    ----------
    R. L. Rivest, "Learning decision lists", Machine Learning 2(3), 1987.

    Examples
    --------
    >>> samples = Granules.atoms([[1], [2], [7], [8]], list("aabb"))
    >>> RuleList()(samples, samples).support.tolist()
    [2.0, 2.0]
    """

    max_condition_count: int | None = attrs.field(
        default=None, validator=attrs.validators.optional(validate_count)
    )
    condition_cost: float = attrs.field(default=0.7, validator=validate_nonnegative)
    max_iterations: int = attrs.field(default=200_000, validator=validate_count)
    min_significance: float = attrs.field(default=1.3, validator=validate_nonnegative)
    seed: int = attrs.field(default=0, validator=validate_seed)

    @property
    def required_decision(self) -> str | None:
        """The name of the decision rule that the boxes need, which a classifier must be given explicitly."""
        return "FirstMatch"

    def __call__(self, granules: Granules, samples: Granules) -> Granules:
        return self._learn_rules(tuple(map(Column, range(samples.boxes.ndim))), granules, samples)

    def bind_columns(self, columns: Sequence[Column]) -> Callable[[Granules, Granules], Granules]:
        """Return this strategy for a table, so that it can test sets of categories and round dates.

        Parameters
        ----------
        columns : sequence of Column
            The table's columns, which `HyperboxClassifier` passes.

        Returns
        -------
        callable
            A strategy ``(granules, samples) -> granules``.
        """
        return partial(self._learn_rules, columns)

    def _learn_rules(self, columns: Sequence[Column], granules: Granules, samples: Granules) -> Granules:
        if not len(samples):
            return samples
        weights = samples.support / compute_sample_unit(samples) * compute_error_costs(samples)[samples.codes]
        generator, rows = np.random.default_rng(self.seed), np.arange(len(samples))
        if len(rows) > _MAX_SEARCH_ROW_COUNT:
            rows = generator.choice(rows, _MAX_SEARCH_ROW_COUNT, replace=False)
        strictness = min(1.0, weights.sum() / _SMALL_SAMPLE_COUNT)
        rules = search_rules(
            samples[rows],
            weights[rows],
            columns,
            max_condition_count=self.max_condition_count,
            condition_cost=self.condition_cost * strictness,
            iteration_count=self.max_iterations,
            generator=generator,
        )
        # The limit is positive, so that a rule that decides no row is always removed.
        rules = prune_rules(rules, samples, weights, max(self.min_significance * strictness, 1e-9))
        bounds = [[bound for literal in rule for bound in literal.bounds] for rule in [*rules, []]]
        bounds = _refine_thresholds(bounds, samples, weights, columns)
        return _create_granules(_round_thresholds(bounds, samples.boxes, columns), samples, weights)


def _match_rules(rules: list[list[Bound]], samples: Granules) -> np.typing.NDArray[np.bool_]:
    return np.column_stack([match_bounds(rule, samples.boxes) for rule in rules])


def _map_quantity_axes(columns: Sequence[Column]) -> dict[int, Column]:
    pairs = zip(columns, get_value_axes(columns), strict=True)
    return {axes.start: column for column, axes in pairs if not column.categories}


def _refine_thresholds(
    rules: list[list[Bound]], samples: Granules, weights: Floats, columns: Sequence[Column]
) -> list[list[Bound]]:
    """Move each threshold past the adjacent rows that it alone misclassifies, since the search tries only quantiles."""
    rules, matches, quantities = (
        [list(rule) for rule in rules],
        _match_rules(rules, samples),
        _map_quantity_axes(columns),
    )
    codes = find_majorities(matches.argmax(1), len(rules), samples, weights)
    for index, rule in enumerate(rules[:-1]):
        successors = index + 1 + matches[:, index + 1 :].argmax(1)
        gains = (samples.codes == codes[index]).astype(int) - (samples.codes == codes[successors])
        is_remaining = ~matches[:, :index].any(1)
        for slot, bound in enumerate(rule):
            if bound.axis in quantities:
                rows = is_remaining & match_bounds(rule[:slot] + rule[slot + 1 :], samples.boxes)
                sign, corners = (1, samples.boxes.upper) if bound.is_upper else (-1, samples.boxes.lower)
                value = shift_upper_bound(sign * bound.value, sign * corners[rows, bound.axis], gains[rows])
                rule[slot] = bound._replace(value=sign * value)
        matches[:, index] = match_bounds(rule, samples.boxes)
    return rules


def _round_thresholds(
    rules: list[list[Bound]], boxes: HyperboxArray, columns: Sequence[Column]
) -> list[list[Bound]]:
    """Move each threshold to the shortest decimal with which its rule decides the same rows."""
    quantities = _map_quantity_axes(columns)
    rounded_rules, is_remaining = [], np.ones(len(boxes), np.bool_)
    for rule in rules:
        is_decided = is_remaining & match_bounds(rule, boxes)
        if rule and not is_decided.any():
            continue
        rounded: list[Bound] = []
        for index, bound in enumerate(rule):
            if bound.axis not in quantities:
                rounded.append(bound)
                continue
            is_excluded = is_remaining & ~is_decided & match_bounds(rounded + rule[index + 1 :], boxes)
            if is_excluded.any():
                sign, corners = (1, boxes.upper) if bound.is_upper else (-1, boxes.lower)
                values = sign * corners[:, bound.axis]
                gap = float(values[is_decided].max()), float(values[is_excluded].min())
                value = sign * find_shortest_threshold(*gap, is_time(quantities[bound.axis])) + 0.0
                rounded.append(bound._replace(value=value))
        rounded_rules.append(rounded)
        is_remaining &= ~is_decided
    return rounded_rules


def _create_granules(rules: list[list[Bound]], samples: Granules, weights: Floats) -> Granules:
    # A rule that decides all the remaining rows has lost its bounds, and is the `else` rule.
    rules = rules[: rules.index([]) + 1]
    upper = np.full((len(rules), samples.boxes.ndim), np.inf)
    lower = -upper
    for index, rule in enumerate(rules):
        for axis, is_upper, value in rule:
            corner, select = (upper, min) if is_upper else (lower, max)
            corner[index, axis] = select(corner[index, axis], value)
    winners = _match_rules(rules, samples).argmax(1)
    support = np.bincount(winners, samples.support, len(rules)).astype(float)
    codes = find_majorities(winners, len(rules), samples, weights)
    return wrap_granules(wrap_box_array(lower, upper), support, samples.classes, codes)
