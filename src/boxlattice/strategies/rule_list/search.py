"""The search for the rule list of least loss: packs the samples into bitmaps for `_kernels.rule_annealing`."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from boxlattice._kernels.rule_annealing import DRAW_COUNT, AnnealingProblem, AnnealingState, run_annealing
from boxlattice.algebra import Bools, Floats, Indices
from boxlattice.granules import Granules, compute_midpoints
from boxlattice.strategies.rule_list.literals import Literal, generate_literal_groups, match_bounds
from boxlattice.tabular import Column

_MAX_RULE_COUNT, _MAX_RULE_LENGTH = 100, 6
_ITERATIONS_PER_CALL = 5000
#: The cost of a misclassified sample, in nats, on top of its log loss.
_ERROR_COST = 1.0
#: The first and the last temperature, relative to the mean cost of a literal.
_TEMPERATURES = 1.3, 0.13


def search_rules(
    samples: Granules,
    weights: Floats,
    columns: Sequence[Column],
    *,
    max_condition_count: int | None,
    condition_cost: float,
    iteration_count: int,
    generator: np.random.Generator,
) -> list[list[Literal]]:
    """Return the literals of each rule before ``else``. `weights` are in samples."""
    points = compute_midpoints(samples.boxes)
    groups = [group for group in generate_literal_groups(points, samples.codes, weights, columns) if group]
    if not groups:
        return []
    literals, sizes = [literal for group in groups for literal in group], list(map(len, groups))
    costs = condition_cost * _compute_code_lengths(literals, len(groups))
    positions, stops, codes, stratum_weights = _stratify_rows(samples.codes, weights)
    problem = AnnealingProblem(
        bitmaps=np.array(
            [
                _pack_rows(match_bounds(literal.bounds, samples.boxes), positions, stops[-1])
                for literal in literals
            ]
        ),
        all_rows=_pack_rows(np.ones(len(samples), np.bool_), positions, stops[-1]),
        stratum_stops=stops,
        stratum_codes=codes,
        stratum_weights=stratum_weights,
        literal_costs=costs,
        literal_groups=np.repeat(np.arange(len(groups)), sizes),
        group_starts=np.cumsum([0, *sizes]),
        max_literal_count=_MAX_RULE_COUNT * _MAX_RULE_LENGTH
        if max_condition_count is None
        else int(max_condition_count),
        error_cost=_ERROR_COST,
    )
    # A small table has few distinct lists.
    iteration_count = min(iteration_count, 200 * len(literals) + 100 * round(weights.sum()))
    best = anneal_rules(
        problem, np.median(costs) * np.geomspace(*_TEMPERATURES, iteration_count), generator
    ).best
    return [
        [literals[index] for index in rule[1 : rule[0] + 1]] for rule in best[: best[:, 0].argmin()].tolist()
    ]


def anneal_rules(
    problem: AnnealingProblem, temperatures: Floats, generator: np.random.Generator
) -> AnnealingState:
    """Run one iteration per temperature, starting from the list that has only ``else``."""
    current, best, proposal = np.zeros((3, _MAX_RULE_COUNT + 1, _MAX_RULE_LENGTH + 1), np.int64)
    remaining, covered = np.empty((2, len(problem.all_rows)), np.uint64)
    counts = np.empty(problem.stratum_codes.max() + 1)
    state = AnnealingState(current, best, np.full(2, np.inf), proposal, remaining, covered, counts)
    for start in range(0, len(temperatures), _ITERATIONS_PER_CALL):
        block = temperatures[start : start + _ITERATIONS_PER_CALL]
        run_annealing(problem, state, generator.random((len(block), DRAW_COUNT)), block)
    return state


def _compute_code_lengths(literals: list[Literal], group_count: int) -> Floats:
    """The nats that identify each literal: its group, its choice in the group, and whether the rule ends."""
    return np.array([literal.choice_cost + math.log(2 * group_count) for literal in literals])


def _stratify_rows(codes: Indices, weights: Floats) -> tuple[Indices, Indices, Indices, Floats]:
    """Group the rows by class and by weight, to within 19%, so that a population count gives a class's weight.

    Return each row's bit position, and each stratum's last word (exclusive), class and mean weight.
    """
    levels = np.round(4 * np.log2(np.maximum(weights / weights.max(), 2.0**-30))).astype(np.intp)
    _, first_rows, strata, sizes = np.unique(
        codes * 128 - levels, return_index=True, return_inverse=True, return_counts=True
    )
    word_counts = -(-sizes // 64)
    stops = word_counts.cumsum()
    offsets = 64 * (stops - word_counts) - (sizes.cumsum() - sizes)
    positions = np.argsort(np.argsort(strata, kind="stable")) + offsets[strata]
    return (
        positions,
        stops,
        codes[first_rows].astype(np.int64),
        np.bincount(strata, weights).astype(float) / sizes,
    )


def _pack_rows(mask: Bools, positions: Indices, word_count: int) -> NDArray[np.uint64]:
    bits = np.zeros(64 * word_count, np.bool_)
    bits[positions] = mask
    return np.packbits(bits).view(np.uint64)
