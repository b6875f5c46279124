"""Backward elimination of the rules and literals whose effect on the training errors is not significant."""

from collections.abc import Iterator

import numpy as np

from boxlattice.algebra import Bools, Floats, Indices
from boxlattice.granules import Granules
from boxlattice.strategies.rule_list.literals import Literal, match_bounds


def find_majorities(winners: Indices, rule_count: int, samples: Granules, weights: Floats) -> Indices:
    """Return the class of the largest weight among the rows that each rule decides."""
    class_count = len(samples.classes)
    counts = np.bincount(winners * class_count + samples.codes, weights, rule_count * class_count)
    return np.asarray(counts.reshape(rule_count, class_count).argmax(1))


def prune_rules(
    rules: list[list[Literal]], samples: Granules, weights: Floats, min_significance: float
) -> list[list[Literal]]:
    """Remove the least significant rule or literal until all reach `min_significance`. `rules` omits ``else``."""
    rules = [list(rule) for rule in rules]
    masks = [np.array([match_bounds(literal.bounds, samples.boxes) for literal in rule]) for rule in rules]
    while rules:
        significance, index, slot = min(_score_removals(masks, samples, weights))
        if significance >= min_significance:
            break
        if slot < 0:
            del rules[index], masks[index]
        else:
            del rules[index][slot]
            masks[index] = np.delete(masks[index], slot, 0)
    return rules


def _score_removals(
    masks: list[Bools], samples: Granules, weights: Floats
) -> Iterator[tuple[float, int, int]]:
    """Yield the significance, rule index and literal index (-1 for the whole rule) of each removal."""
    matches = np.column_stack([*(mask.all(0) for mask in masks), np.ones(len(samples), np.bool_)])
    winners = matches.argmax(1)
    codes = find_majorities(winners, len(masks) + 1, samples, weights)
    predicted = codes[winners]

    def compute_significance(rows: Indices, new_codes: Indices) -> float:
        """McNemar's statistic: the errors that changing `rows` to `new_codes` adds, in standard deviations."""
        actual = samples.codes[rows]
        differences = (predicted[rows] == actual).astype(float) - (new_codes == actual)
        return float(weights[rows] @ differences / np.sqrt(weights[rows] @ np.abs(differences) or 1))

    for index, mask in enumerate(masks):
        rows = np.flatnonzero(winners == index)
        successors = index + 1 + matches[rows, index + 1 :].argmax(1)
        yield compute_significance(rows, codes[successors]), index, -1
        is_near = (winners > index) & (mask.sum(0) == len(mask) - 1)
        for slot in range(len(mask) if len(mask) > 1 else 0):
            yield compute_significance(np.flatnonzero(is_near & ~mask[slot]), codes[index]), index, slot
