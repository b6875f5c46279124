"""Simulated annealing of a rule list over bitmaps of the rows that meet each literal.

A list is an integer matrix. Row `r` is rule `r`: its literal count, then its literals. The first row with
the count 0 is the ``else`` rule.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boxlattice._kernels.jit import Floats, Ints, jit_inline, jit_without_allocation

#: The uniform random numbers that one iteration uses.
DRAW_COUNT = 8
#: The pseudo-count of each rule, divided among the classes.
PRIOR_COUNT = 1.0


class AnnealingProblem(NamedTuple):
    """The rows are packed into 64-bit words. Each stratum is a run of words with one class and one weight."""

    #: `(literal, word)`, and the rows that exist.
    bitmaps: NDArray[np.uint64]
    all_rows: NDArray[np.uint64]
    stratum_stops: Ints
    stratum_codes: Ints
    stratum_weights: Floats
    literal_costs: Floats
    #: The literals of group `g` are `group_starts[g]:group_starts[g + 1]`.
    literal_groups: Ints
    group_starts: Ints
    max_literal_count: int
    error_cost: float


class AnnealingState(NamedTuple):
    current: Ints
    best: Ints
    #: The losses of `current` and `best`.
    losses: Floats
    #: Work arrays.
    proposal: Ints
    remaining: NDArray[np.uint64]
    covered: NDArray[np.uint64]
    class_counts: Floats


@jit_without_allocation
def run_annealing(
    problem: AnnealingProblem, state: AnnealingState, draws: Floats, temperatures: Floats
) -> None:
    """Propose one change per temperature, and accept it by the Metropolis criterion."""
    for step in range(len(temperatures)):
        _copy_list(state.current, state.proposal)
        # The first iteration evaluates the initial list.
        if state.losses[0] < np.inf and not _change_list(problem, state.proposal, draws[step]):
            continue
        loss = _compute_loss(problem, state)
        if loss < state.losses[0] - temperatures[step] * np.log(draws[step, 7]):
            _copy_list(state.proposal, state.current)
            state.losses[0] = loss
            if loss < state.losses[1] - 1e-9:
                _copy_list(state.proposal, state.best)
                state.losses[1] = loss


@jit_inline
def _compute_loss(problem: AnnealingProblem, state: AnnealingState) -> float:
    """The proposal's log loss, error cost and literal costs; infinite if it has too many literals."""
    rules, remaining, covered = state.proposal, state.remaining, state.covered
    for word in range(len(remaining)):
        remaining[word] = problem.all_rows[word]
    loss, literal_count = 0.0, 0
    for rule in range(_count_rules(rules) + 1):
        for word in range(len(remaining)):
            covered[word] = remaining[word]
        for slot in range(1, rules[rule, 0] + 1):
            bitmap = problem.bitmaps[rules[rule, slot]]
            loss += problem.literal_costs[rules[rule, slot]]
            for word in range(len(remaining)):
                covered[word] &= bitmap[word]
        for word in range(len(remaining)):
            remaining[word] ^= covered[word]
        literal_count += rules[rule, 0]
        loss += _compute_rule_loss(problem, covered, state.class_counts)
    return loss if literal_count <= problem.max_literal_count else np.inf


@jit_inline
def _compute_rule_loss(problem: AnnealingProblem, covered: NDArray[np.uint64], counts: Floats) -> float:
    for code in range(len(counts)):
        counts[code] = 0.0
    start = 0
    for stratum in range(len(problem.stratum_stops)):
        row_count, words = 0, covered[start : problem.stratum_stops[stratum]]
        for word in range(len(words)):
            row_count += _count_bits(words[word])
        counts[problem.stratum_codes[stratum]] += row_count * problem.stratum_weights[stratum]
        start = problem.stratum_stops[stratum]
    total, largest, loss = 0.0, 0.0, 0.0
    for code in range(len(counts)):
        if counts[code] > 0:
            total, largest = total + counts[code], max(largest, counts[code])
            loss -= counts[code] * np.log(counts[code] + PRIOR_COUNT / len(counts))
    return float(loss + total * np.log(total + PRIOR_COUNT) + problem.error_cost * (total - largest))


@jit_inline
def _count_bits(word: np.uint64) -> int:
    """The population count, in the form that LLVM replaces by one instruction."""
    word = word - ((word >> np.uint64(1)) & np.uint64(0x5555555555555555))
    word = (word & np.uint64(0x3333333333333333)) + ((word >> np.uint64(2)) & np.uint64(0x3333333333333333))
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64((word * np.uint64(0x0101010101010101)) >> np.uint64(56))  # type: ignore[return-value]


@jit_inline
def _change_list(problem: AnnealingProblem, rules: Ints, draws: Floats) -> bool:
    """Apply one random change, and return whether it was possible."""
    rule_count, kind = _count_rules(rules), draws[0]
    literal = _draw_literal(problem, int(draws[3] * (len(problem.group_starts) - 1)), draws[4])
    if kind < 0.25 or rule_count == 0:
        return _insert_rule(problem, rules, rule_count, literal, draws)
    rule = int(draws[1] * rule_count)
    size = rules[rule, 0]
    slot = 1 + int(draws[2] * size)
    old_literal = rules[rule, slot]
    if kind < 0.42:
        return _append_literal(rules[rule], literal)
    if kind < 0.57:
        rules[rule, slot] = literal
    elif kind < 0.67:
        rules[rule, slot] = _draw_literal(problem, problem.literal_groups[old_literal], draws[4])
    elif kind < 0.77:
        neighbor = old_literal + int(draws[4] * 7) - 3
        rules[rule, slot] = min(max(neighbor, 0), len(problem.literal_groups) - 1)
    elif kind < 0.87:
        _move_rule(rules, rule, int(draws[4] * rule_count))
    elif kind < 0.96 and size > 1:
        rules[rule, slot], rules[rule, 0] = rules[rule, size], size - 1
    else:
        rules[rule, 0] = 0
        _move_rule(rules, rule, rule_count - 1)
    return True


@jit_inline
def _insert_rule(
    problem: AnnealingProblem, rules: Ints, rule_count: int, literal: int, draws: Floats
) -> bool:
    """Insert a rule of one or two new literals, or a copy of a rule with a literal added or replaced."""
    if rule_count + 1 == len(rules):
        return False
    index, rule = int(draws[1] * (rule_count + 1)), rules[rule_count]
    rules[rule_count + 1, 0] = 0
    if draws[2] < 0.5 and index < rule_count:
        for slot in range(len(rule)):
            rule[slot] = rules[index, slot]
        if draws[2] < 0.25:
            rule[1 + int(draws[5] * rule[0])] = rule[rule[0]]
            rule[0] -= 1
            index += int(draws[6] * 2)
    elif draws[2] < 0.8:
        _append_literal(
            rule, _draw_literal(problem, int(draws[5] * (len(problem.group_starts) - 1)), draws[6])
        )
    is_appended = _append_literal(rule, literal)
    _move_rule(rules, rule_count, index)
    return is_appended


@jit_inline
def _draw_literal(problem: AnnealingProblem, group: int, draw: float) -> int:
    start = problem.group_starts[group]
    return int(start + draw * (problem.group_starts[group + 1] - start))


@jit_inline
def _append_literal(rule: Ints, literal: int) -> bool:
    if rule[0] + 1 == len(rule):
        return False
    rule[0] += 1
    rule[rule[0]] = literal
    return True


@jit_inline
def _move_rule(rules: Ints, source: int, target: int) -> None:
    step = 1 if target > source else -1
    for rule in range(source, target, step):
        for slot in range(rules.shape[1]):
            rules[rule, slot], rules[rule + step, slot] = rules[rule + step, slot], rules[rule, slot]


@jit_inline
def _count_rules(rules: Ints) -> int:
    count = 0
    while rules[count, 0]:
        count += 1
    return count


@jit_inline
def _copy_list(source: Ints, target: Ints) -> None:
    for rule in range(_count_rules(source) + 1):
        for slot in range(source.shape[1]):
            target[rule, slot] = source[rule, slot]
