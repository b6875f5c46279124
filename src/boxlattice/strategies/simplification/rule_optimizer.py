"""Local search over a set of rules under nearest-box classification; the optimizer behind `Shorten`.

The loss is the weighted soft error of the samples, plus a price for each finite bound and for each rule.
The moves are: optimize the bounds of a rule, drop a rule, merge two rules, and expand all rules. The optimizer
caches the distance from every sample to every rule, and to its nearest correct and incorrect rule.
"""

from typing import NamedTuple

import numpy as np

from boxlattice._kernels import rule_distances
from boxlattice._kernels.bound_search import (
    SAME_SIDE,
    TOLERANCE,
    compute_rule_gain,
    compute_soft_error,
    create_workspace,
    optimize_bounds,
    sort_values,
)
from boxlattice._kernels.rule_distances import DROPPED, NO_RULE_DISTANCE
from boxlattice._kernels.signed_bounds import join_groups, to_signed_bounds
from boxlattice.algebra import Floats, Indices
from boxlattice.granules import Granules, compute_midpoints, wrap_granules
from boxlattice.scaling import LogTailScaler
from boxlattice.strategies.simplification.generalize import from_signed_bounds


class LossParameters(NamedTuple):
    """The loss of one sweep, and the moves that it allows."""

    #: The price of a finite bound, in errors.
    bound_price: float
    #: The width of the smoothed 0-1 loss, in standard deviations.
    softness: float
    #: Whether an infinite bound may become finite.
    can_add_bounds: bool
    rule_price: float = 0.0
    #: Whether two rules may be joined.
    can_merge: bool = True


class RuleSetOptimizer:
    """A mutable set of rules, initially the boxes of `granules`, with its distances to `samples`.

    A rule is an index into `codes`, `bounds` and `distances`, valid until the next `try_expand_rules`.
    `bounds[rule]` has two rows of signed bounds: scaled, and in the samples' units.
    An error costs the sample's support, in units of `sample_unit`, times the `error_costs` of its class.
    """

    def __init__(
        self, granules: Granules, samples: Granules, sample_unit: float, error_costs: Floats
    ) -> None:
        self._classes, self._support = granules.classes, samples.support
        self._weights = samples.support / sample_unit * error_costs[samples.codes]
        self._sample_codes = np.full(len(samples), -1)
        for label, rows in granules.by_class():
            self._sample_codes[samples.is_of(label)] = granules.codes[rows[0]]
        self._scaler, self._points = LogTailScaler.fit(samples), compute_midpoints(samples.boxes)
        values = np.hstack((self._points, -self._points))
        self._values = np.ascontiguousarray(values.T)
        self._sorted = sort_values(np.ascontiguousarray(self._scaler.transform(values).T))
        self._workspace, self._context = create_workspace(len(samples)), np.empty((3, len(samples)))
        bounds = to_signed_bounds(granules.boxes.lower, granules.boxes.upper)
        self.codes = granules.codes.astype(np.int64)
        self.bounds, self.distances, self.nearest = self._measure_rules(
            np.where(self._scaler.unit_weights > 0, bounds, np.inf)
        )

    def optimize_rule(self, rule: int, parameters: LossParameters) -> None:
        """Optimize the bounds of `rule`, or drop it if that is no worse and its class has another rule."""
        code, distances = self.codes[rule], self.distances[rule]
        self._load_context(code)
        self._exclude_rule(rule)
        gain = self._optimize_bounds(self.bounds[rule], distances, parameters)
        if gain < TOLERANCE and code in self.codes:
            distances[:] = np.inf
        else:
            self.codes[rule] = code
        rule_distances.store_context(distances, code, self._sample_codes, self._context, self.nearest)

    def try_merge_nearest_rule(self, rule: int, parameters: LossParameters) -> None:
        """Join `rule` with the rule of its class that is nearest to its samples, if that lowers the loss.

        Label noise splits a box in two, and then neither half lowers the loss by growing over the other.
        """
        code = self.codes[rule]
        if not len(candidates := np.flatnonzero((self.codes == code) & (np.arange(len(self.codes)) != rule))):
            return
        self._load_context(code)
        totals, buffer = np.empty(len(candidates)), self._workspace.active_indices
        rule_distances.sum_member_distances(self.distances, rule, candidates, self._context, buffer, totals)
        neighbor = int(candidates[np.argmax(totals <= totals.min() * (1 + TOLERANCE))])
        self._exclude_rule(rule)
        self._exclude_rule(neighbor)
        pair, distances = (
            self.bounds[[rule, neighbor]],
            np.minimum(self.distances[rule], self.distances[neighbor]),
        )
        pair_gain = compute_rule_gain(distances, self._context, parameters.softness)
        pair_gain -= _compute_price(pair, parameters)
        joined = pair.max(0)
        rule_distances.compute_distances(self._sorted.values, joined[0], distances)
        if self._optimize_bounds(joined, distances, parameters) > pair_gain + TOLERANCE:
            self.codes[neighbor], self.bounds[neighbor], self.distances[neighbor] = code, joined, distances
            rule_distances.store_context(distances, code, self._sample_codes, self._context, self.nearest)
        else:
            self.codes[rule] = self.codes[neighbor] = code

    def try_expand_rules(self, parameters: LossParameters) -> None:
        """Expand every rule over the samples that it classifies correctly, if that lowers the loss.

        If two rules have both receded from a sharp class boundary, expanding only one of them raises the loss.
        """
        self._remove_dropped_rules()
        lower, upper = join_groups(self._points, self._points, self._assign_samples(), len(self.codes) + 1)
        expanded = self._measure_rules(np.maximum(self.bounds[:, 1], np.hstack((upper, -lower))[:-1]))
        new_loss, loss = (
            self._weights @ compute_soft_error(nearest[0], nearest[1], parameters.softness)
            for nearest in (expanded[2], self.nearest)
        )
        if new_loss < loss - TOLERANCE:
            self.bounds, self.distances, self.nearest = expanded

    def count_errors(self) -> float:
        """Return the weighted count of errors, ties included."""
        return float(self._weights @ (self.nearest[0] >= self.nearest[1]))

    def compute_hard_loss(self, parameters: LossParameters) -> float:
        """Return `count_errors` plus the price of the rules."""
        return self.count_errors() + _compute_price(self.bounds[self.codes != DROPPED], parameters)

    def to_granules(self) -> Granules:
        """Return the rules by descending support: the weight of the samples that each classifies correctly."""
        self._remove_dropped_rules()
        upper, negated_lower = np.hsplit(self.bounds[:, 1], 2)
        # If scaling rounded two values to one, the upper bound may have crossed the lower bound.
        boxes = from_signed_bounds(np.hstack((np.maximum(upper, -negated_lower), negated_lower)))
        support = np.bincount(self._assign_samples(), self._support, len(self.codes) + 1)[:-1].astype(float)
        axis_weights = self._scaler.unit_weights[: boxes.ndim] if self._scaler.has_outliers else None
        granules = wrap_granules(boxes, support, self._classes, self.codes, axis_weights)
        return granules[granules.ranking()]

    def _remove_dropped_rules(self) -> None:
        if not (is_kept := self.codes != DROPPED).all():
            self.codes, self.bounds = self.codes[is_kept], self.bounds[is_kept]
            self.distances = self.distances[is_kept]

    def _assign_samples(self) -> Indices:
        """Return the first nearest rule of each correctly classified sample, and the rule count for the others."""
        correct, incorrect = self.nearest
        is_nearest = (self.distances <= correct + TOLERANCE) & (self.codes[:, None] == self._sample_codes)
        is_correct = (correct <= incorrect + TOLERANCE) & (self._sample_codes >= 0)
        return np.where(is_correct, is_nearest.argmax(0), len(self.codes))

    def _measure_rules(self, bounds: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the attributes `bounds`, `distances` and `nearest` for `bounds` in the samples' units."""
        both_bounds = np.stack((self._scaler.transform(bounds), bounds), 1)
        distances = np.empty((len(bounds), len(self._weights)))
        nearest = np.full((2, len(self._weights)), NO_RULE_DISTANCE)
        for rule, code in enumerate(self.codes):
            rule_distances.compute_distances(self._sorted.values, both_bounds[rule, 0], distances[rule])
            rule_distances.include_rule(distances[rule], code, self._sample_codes, nearest)
        return both_bounds, distances, nearest

    def _load_context(self, code: int) -> None:
        rule_distances.load_context(self.nearest, code, self._sample_codes, self._weights, self._context)

    def _exclude_rule(self, rule: int) -> None:
        same_side, buffer = self._context[SAME_SIDE], self._workspace.active_indices
        rule_distances.exclude_rule(self.distances, self.codes, rule, self._sample_codes, same_side, buffer)

    def _optimize_bounds(self, bounds: Floats, distances: Floats, parameters: LossParameters) -> float:
        """Apply one pass of coordinate descent to a rule in the loaded context; return its gain net of its price."""
        options = parameters.bound_price, parameters.softness, parameters.can_add_bounds
        if optimize_bounds(
            self._sorted, self._values, bounds, distances, self._context, *options, self._workspace
        ):
            # The incremental updates leave rounding errors, which would break ties at distance 0.
            rule_distances.compute_distances(self._sorted.values, bounds[0], distances)
        gain = compute_rule_gain(distances, self._context, parameters.softness)
        return gain - _compute_price(bounds[None], parameters)


def _compute_price(bounds: Floats, parameters: LossParameters) -> float:
    bound_count = int(np.count_nonzero(bounds[:, 1] < np.inf))
    return parameters.bound_price * bound_count + parameters.rule_price * len(bounds)
