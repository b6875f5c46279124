"""The rule optimizer's distances from samples to rules, and their minima.

`distances[rule, sample]` is defined in `_kernels.bound_search`, as is a `context`. `nearest[0]` is the distance from
each sample to the nearest rule of its class, and `nearest[1]` to the nearest rule of any other class. A rule whose
code is `DROPPED` is ignored.
"""

import numpy as np

from boxlattice._kernels.bound_search import OTHER_SIDE, SAME_SIDE, SIGNED_WEIGHT, TOLERANCE
from boxlattice._kernels.excess import compute_bound_excess
from boxlattice._kernels.jit import Floats, Ints, jit_without_allocation
from boxlattice._kernels.signed_bounds import fill, select_min

DROPPED = -2
#: The distance to the nearest of no rules. It is finite so that the soft error is not NaN.
NO_RULE_DISTANCE = 1e12


@jit_without_allocation
def compute_distances(values: Floats, bounds: Floats, distances: Floats) -> None:
    """Write the distance from each sample to the rule with these `bounds`."""
    fill(distances, 0.0)
    for index in range(len(bounds)):
        bound, bound_values = bounds[index], values[index]
        for row in range(len(distances) if bound < np.inf else 0):
            distances[row] += compute_bound_excess(bound_values[row], bound)


@jit_without_allocation
def include_rule(distances: Floats, code: int, sample_codes: Ints, nearest: Floats) -> None:
    """Lower `nearest` to the `distances` of a rule of class `code`."""
    correct, incorrect = nearest[0], nearest[1]
    for row in range(len(distances)):
        distance, is_correct = distances[row], sample_codes[row] == code
        correct[row] = select_min(distance if is_correct else np.inf, correct[row])
        incorrect[row] = select_min(np.inf if is_correct else distance, incorrect[row])


@jit_without_allocation
def load_context(nearest: Floats, code: int, sample_codes: Ints, weights: Floats, context: Floats) -> None:
    """Write the context of a new rule of class `code`."""
    same_side, other_side, signed_weights = context[SAME_SIDE], context[OTHER_SIDE], context[SIGNED_WEIGHT]
    for row in range(len(weights)):
        correct, incorrect, is_correct = nearest[0, row], nearest[1, row], sample_codes[row] == code
        same_side[row] = correct if is_correct else incorrect
        other_side[row] = incorrect if is_correct else correct
    for row in range(len(weights)):
        signed_weights[row] = weights[row] if sample_codes[row] == code else -weights[row]


@jit_without_allocation
def store_context(distances: Floats, code: int, sample_codes: Ints, context: Floats, nearest: Floats) -> None:
    """Write `nearest` for the rules of `context` plus one of class `code` at these `distances`."""
    for row in range(len(distances)):
        same_side, other_side = select_min(distances[row], context[SAME_SIDE, row]), context[OTHER_SIDE, row]
        nearest[0, row] = same_side if sample_codes[row] == code else other_side
        nearest[1, row] = other_side if sample_codes[row] == code else same_side


@jit_without_allocation
def exclude_rule(
    distances: Floats, rule_codes: Ints, rule: int, sample_codes: Ints, same_side: Floats, rows: Ints
) -> None:
    """Mark `rule` as dropped, and update `same_side`, a row of its context. `rows` is a buffer."""
    code, rule_codes[rule], rule_distances, count = rule_codes[rule], DROPPED, distances[rule], 0
    for row in range(len(same_side)):
        rows[np.uint64(count)] = row
        count += rule_distances[row] <= same_side[row]
    for row in rows[:count]:
        same_side[row] = NO_RULE_DISTANCE
    # The rules of the same class are on the same side for all samples.
    for other in range(len(rule_codes)):
        other_distances = distances[other]
        for position in range(count if rule_codes[other] == code else 0):
            index = np.uint64(rows[position])
            same_side[index] = select_min(other_distances[index], same_side[index])
    # A rule of another class is on the same side only for the samples of a third class.
    rows, count, has_one_class = rows[:count], 0, True
    for row in rows:
        if sample_codes[row] != code and rule_distances[row] < same_side[row]:
            rows[count] = row
            has_one_class &= sample_codes[row] == sample_codes[rows[0]]
            count += 1
    for other in range(len(rule_codes) if count else 0):
        other_code, other_distances = rule_codes[other], distances[other]
        if other_code == code or other_code < 0 or (has_one_class and other_code == sample_codes[rows[0]]):
            continue
        for position in range(count):
            index = np.uint64(rows[position])
            distance = other_distances[index] + (np.inf if sample_codes[index] == other_code else 0.0)
            same_side[index] = select_min(distance, same_side[index])


@jit_without_allocation
def sum_member_distances(
    distances: Floats, rule: int, others: Ints, context: Floats, rows: Ints, totals: Floats
) -> None:
    """Write for each of `others` its weighted distance to the samples whose nearest correct rule is `rule`."""
    count, weights = 0, context[SIGNED_WEIGHT]
    for row in range(len(weights)):
        rows[np.uint64(count)] = row
        count += (distances[rule, row] <= context[SAME_SIDE, row] + TOLERANCE) & (weights[row] > 0)
    for position in range(len(others)):
        total, other_distances = 0.0, distances[others[position]]
        for row in rows[:count]:
            total += other_distances[np.uint64(row)] * weights[np.uint64(row)]
        totals[position] = total
