"""Search for a counterfactual: a nearby row with another predicted class.

The search starts from candidates of other classes, and minimizes their changes by coordinate descent, with a
grid search per entry. The model predicts every row that is kept, so the result is valid under any decision
rule, though not necessarily the nearest. Changed values lie in the training range and keep their column's step.
"""

import numpy as np

from boxlattice.algebra import Bools, Floats, Indices
from boxlattice.explain.counterfactual.candidates import generate_candidates
from boxlattice.explain.counterfactual.problem import CounterfactualProblem
from boxlattice.explain.feature_space import ignore_float_errors

#: The number of changes, over all candidates, that are minimized singly; the number of results to refine.
_MAX_CHANGE_COUNT, _REFINED_CANDIDATE_COUNT = 300, 3
_GRID_FRACTIONS = np.arange(12) / 12
_MAX_PASS_COUNT = 8
#: Minimizing one change costs predictions over all axes. This bounds changes times axes in one pass.
_MAX_PASS_SIZE = 100_000


def find_counterfactual(problem: CounterfactualProblem, box_costs: Floats) -> Floats | None:
    """Return the nearest counterfactual found, or None."""
    for rows in generate_candidates(problem, _rank_target_boxes(problem, box_costs)):
        if len(valid_rows := rows[problem.reaches_target(rows)]):
            minimized = _minimize_changes(problem, _limit_changed_features(problem, valid_rows), depth=1)
            return _refine_candidates(problem, problem.select_cheapest(minimized, _REFINED_CANDIDATE_COUNT))
    return None


def _rank_target_boxes(problem: CounterfactualProblem, box_costs: Floats) -> Indices:
    """Order the boxes of accepted classes by `box_costs`; those that contain the fixed values come first."""
    space, boxes = problem.space, problem.granules.boxes
    axes = problem.is_fixed[space.axis_owners]
    values = space.to_points(problem.row[None])[0, axes]
    is_excluded = ((values < boxes.lower[:, axes]) | (values > boxes.upper[:, axes])).any(1)
    order = np.lexsort((box_costs, is_excluded))
    return np.asarray(order[problem.is_accepted[problem.granules.codes[order]]])


def _limit_changed_features(problem: CounterfactualProblem, rows: Floats) -> Floats:
    """If `rows` have too many changes in total, keep the cheapest rows and revert changes in bulk."""
    if _count_changes(problem, rows).sum() <= _MAX_CHANGE_COUNT:
        return rows
    rows = problem.select_cheapest(rows, max(_REFINED_CANDIDATE_COUNT, 4 * _get_changes_per_pass(problem)))
    rows = problem.select_cheapest(_revert_in_bulk(problem, rows, 4), len(rows))
    cumulative_counts = np.cumsum(_count_changes(problem, rows))
    rows = rows[: max(_REFINED_CANDIDATE_COUNT, int((cumulative_counts <= _MAX_CHANGE_COUNT).sum()))]
    return _revert_in_bulk(problem, rows, len(problem.row).bit_length())


def _count_changes(problem: CounterfactualProblem, rows: Floats) -> Indices:
    return np.asarray(problem.space.find_changed_values(problem.row, rows).sum(1))


def _get_changes_per_pass(problem: CounterfactualProblem) -> int:
    """Return the maximum number of changes per row that one pass minimizes."""
    return max(4, _MAX_PASS_SIZE // len(problem.weights))


def _revert_in_bulk(problem: CounterfactualProblem, rows: Floats, bisection_count: int) -> Floats:
    """Revert each row's lowest-ranked changes; bisection finds how many keep it in an accepted class."""
    order, failing_counts = _rank_changes(problem, rows)
    ranks, safe_counts = np.argsort(order), np.zeros(len(rows), np.intp)
    for _ in range(bisection_count):
        counts = (safe_counts + failing_counts) // 2
        if (counts == safe_counts).all():
            break
        reaches_target = problem.reaches_target(np.where(ranks < counts[:, None], problem.row, rows))
        safe_counts = np.where(reaches_target, counts, safe_counts)
        failing_counts = np.where(reaches_target, failing_counts, counts)
    return np.where(ranks < safe_counts[:, None], problem.row, rows)


def _refine_candidates(problem: CounterfactualProblem, rows: Floats) -> Floats:
    """Minimize the cheapest row until a pass lowers its cost by less than 10%, then round it."""
    for _ in range(_MAX_PASS_COUNT):
        previous_cost = problem.compute_costs(rows).min()
        rows = problem.select_cheapest(_minimize_changes(problem, rows, depth=2), 1)
        if problem.compute_costs(rows)[0] > 0.9 * previous_cost:
            break
    return round_changed_values(problem, rows[0])


@ignore_float_errors
def _minimize_changes(problem: CounterfactualProblem, rows: Floats, depth: int) -> Floats:
    """Run one pass of coordinate descent, moving each changed entry toward its original value."""
    rows, (order, counts) = rows.copy(), _rank_changes(problem, rows)
    for rank in range(min(counts.max(), _get_changes_per_pass(problem))):
        active = np.flatnonzero(counts > rank)
        rows[active, order[active, rank]] = _search_nearest_values(
            problem, rows[active], order[active, rank], depth
        )
    return rows


@ignore_float_errors
def _rank_changes(problem: CounterfactualProblem, rows: Floats) -> tuple[Indices, Indices]:
    """Return each row's entries, the changed ones first by ascending gain per cost, and their count."""
    sizes = problem.space.compute_change_sizes(problem.row, rows)
    gains = problem.compute_gains(rows, problem.find_winners(problem.space.to_points(rows)))
    is_changed = problem.space.find_changed_values(problem.row, rows)
    return np.argsort(np.where(is_changed, np.nan_to_num(gains / sizes), np.inf), 1), is_changed.sum(1)


def _search_nearest_values(
    problem: CounterfactualProblem, rows: Floats, indices: Indices, depth: int
) -> Floats:
    """For one entry per row, find the value nearest to the original that keeps an accepted class."""
    near, far = problem.row[indices], rows[np.arange(len(rows)), indices]
    far = np.where(_test_replacements(problem, rows, indices, near[:, None])[:, 0], near, far)
    for _ in range(depth):
        unresolved = np.flatnonzero(
            (np.abs(far - near) > problem.space.is_categorical[indices])
            & ~problem.space.is_unordered[indices]
        )
        if not len(unresolved):
            break
        grid = _make_search_grid(problem, near[unresolved], far[unresolved], indices[unresolved])
        values = np.column_stack((grid, far[unresolved]))
        reaches_target = _test_replacements(problem, rows[unresolved], indices[unresolved], values[:, 1:-1])
        first = 1 + np.where(reaches_target.any(1), reaches_target.argmax(1), reaches_target.shape[1])
        near[unresolved], far[unresolved] = (
            values[np.arange(len(unresolved)), position] for position in (first - 1, first)
        )
    return far


def _test_replacements(
    problem: CounterfactualProblem, rows: Floats, indices: Indices, values: Floats
) -> Bools:
    """Return whether row `i` has an accepted class with its entry `indices[i]` set to `values[i, j]`."""
    candidates = np.repeat(rows, values.shape[1], 0)
    candidates[np.arange(len(candidates)), np.repeat(indices, values.shape[1])] = values.ravel()
    return problem.reaches_target(candidates).reshape(values.shape)


def _make_search_grid(problem: CounterfactualProblem, near: Floats, far: Floats, indices: Indices) -> Floats:
    """Return rounded, evenly spaced values from `near` toward `far`."""
    near, far = problem.space.snap_values(near, indices)[:, None], far[:, None]
    values = near * (1 - _GRID_FRACTIONS) + far * _GRID_FRACTIONS
    spacing = np.abs(far / 2 - near / 2) / len(_GRID_FRACTIONS) * 2
    rounded = problem.space.round_values(values, spacing, indices[:, None])
    return np.clip(rounded, np.minimum(near, far), np.maximum(near, far))


@ignore_float_errors
def round_changed_values(problem: CounterfactualProblem, row: Floats) -> Floats:
    """Round each changed number by about 1% of its change, if the row stays in an accepted class."""
    indices = np.flatnonzero((np.abs(row - problem.row) > 0) & ~problem.space.is_categorical)
    for index in indices[: _get_changes_per_pass(problem), None]:
        max_offset = 0.01 / problem.space.unit_costs[index]
        offset = np.clip(row[index] / 100 - problem.row[index] / 100, -max_offset, max_offset)
        values = problem.space.round_values(row[index] + offset * [0, 1], np.abs(offset), index)
        reaches_target = _test_replacements(problem, row[None], index, values[None])[0]
        if reaches_target.any():
            row[index] = values[reaches_target.argmax()]
    return row
