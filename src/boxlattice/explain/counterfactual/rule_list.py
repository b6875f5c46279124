"""Exact counterfactual search for a rule list, by best-first branch and bound.

The rules' bounds split each column into cells whose values meet the same rules, so the cheapest value of each cell
is the only *option* that matters. A node allows a subset of each column's options, and its cheapest row is a lower
bound. If a rule of an unaccepted class decides that row, the node is split by the first condition that fails.
"""

import heapq
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from boxlattice.algebra import Bools, Floats, Indices
from boxlattice.decisions import ColumnTest
from boxlattice.explain.counterfactual.problem import CounterfactualProblem, SearchResult
from boxlattice.explain.counterfactual.search import round_changed_values

#: The problem is NP-hard, so the search is abandoned after this many nodes.
MAX_NODE_COUNT = 20_000


class _ColumnOptions(NamedTuple):
    """One column's options, by ascending cost."""

    #: The row entries of the column: its value, and its indicator if it has one.
    entries: Indices
    #: The shape is `(option, entry)`.
    values: Floats
    costs: Floats
    #: The `(option, rule)` mask of the rules whose condition on this column an option meets.
    is_met: Bools


def search_rule_list(problem: CounterfactualProblem, rules: list[list[ColumnTest]]) -> SearchResult:
    """Find the nearest counterfactual under `rules`, the conditions of the granules, of which the last has none."""
    columns = [_list_options(problem, rules, index) for index in range(len(problem.space.columns))]
    costs, is_met = np.concatenate([c.costs for c in columns]), np.vstack([c.is_met for c in columns])
    sizes = [len(column.costs) for column in columns]
    starts, owners = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(columns)), sizes)
    is_accepted, node_numbers = problem.is_accepted[problem.granules.codes], count()
    queue: list[tuple[float, int, Indices, Bools]] = []

    def push_node(is_allowed: Bools) -> None:
        cheapest = np.minimum.reduceat(np.where(is_allowed, np.arange(len(costs)), len(costs)), starts)
        if cheapest.max() < len(costs):
            heapq.heappush(queue, (sum(costs[cheapest].tolist()), next(node_numbers), cheapest, is_allowed))

    for rule in np.flatnonzero(is_accepted):
        push_node(is_met[:, rule])
    while queue and next(node_numbers) < MAX_NODE_COUNT:
        _, _, cheapest, is_allowed = heapq.heappop(queue)
        if is_accepted[first_match := is_met[cheapest].all(0).argmax()]:
            row = problem.row.copy()
            for column, option in zip(columns, cheapest - starts, strict=True):
                row[column.entries] = column.values[option]
            return SearchResult(round_changed_values(problem, row), exists=True)
        for child in _split_node(is_allowed, is_met[:, first_match], owners):
            push_node(child)
    return SearchResult(None, exists=None if queue else False)


def _split_node(is_allowed: Bools, meets_rule: Bools, owners: Indices) -> Iterator[Bools]:
    """Yield disjoint nodes that together contain the rows of `is_allowed` that fail a rule."""
    for index in np.unique(owners[is_allowed & ~meets_rule]):
        yield is_allowed & np.where(owners == index, ~meets_rule, meets_rule | (owners > index))


def _list_options(
    problem: CounterfactualProblem, rules: list[list[ColumnTest]], index: int
) -> _ColumnOptions:
    space = problem.space
    entries = np.array([index, *space.indicator_indices[space.nullable_indices == index]])
    values = problem.row[None, entries]
    tests = {number: test for number, rule in enumerate(rules) for test in rule if test.column_index == index}
    if tests and not problem.is_fixed[index]:
        present = _list_cell_values(problem, index)
        changes = np.column_stack((present, np.zeros(len(present))))[:, : len(entries)]
        values = np.vstack((values, changes, *([[values[0, 0], 1.0]] if len(entries) > 1 else [])))
    rows = np.tile(problem.row, (len(values), 1))
    rows[:, entries] = values
    points, is_met = space.to_points(rows), np.ones((len(rows), len(rules)), bool)
    for number, test in tests.items():
        is_met[:, number] = test.match_rows((points, points), np.arange(len(rows)))
    costs = problem.compute_costs(rows)
    order = np.argsort(costs, kind="stable")
    order = order[np.sort(np.unique(is_met[order], axis=0, return_index=True)[1])]
    return _ColumnOptions(entries, values[order], costs[order], is_met[order])


def _list_cell_values(problem: CounterfactualProblem, index: int) -> Floats:
    """List a column's categories, or its valid values on either side of each bound."""
    space, boxes, axis = problem.space, problem.granules.boxes, problem.space.first_axes[index]
    if categories := space.columns[index].categories:
        return np.arange(float(len(categories)))
    bounds = np.unique((boxes.lower[:, axis], boxes.upper[:, axis]))
    return space.list_adjacent_values(bounds[np.isfinite(bounds)], index)
