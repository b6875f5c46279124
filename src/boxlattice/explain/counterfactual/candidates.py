"""Generate the initial candidates of the counterfactual search: rows in or near boxes of other classes."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from boxlattice.algebra import Bools, Floats, Indices
from boxlattice.explain.counterfactual.problem import CounterfactualProblem
from boxlattice.explain.feature_space import ignore_float_errors
from boxlattice.granules import compute_midpoints

#: The number of target boxes in the first batch.
_INITIAL_TARGET_COUNT = 16
#: The maximum number of coordinates per batch, which keeps time and memory linear in the number of axes.
_MAX_BATCH_SIZE = 2**20


def generate_candidates(problem: CounterfactualProblem, target_indices: Indices) -> Iterator[Floats]:
    """Yield batches of candidate rows; later ones are fallbacks in case no earlier row changes class."""
    is_present, initial_targets = ~np.isnan(problem.row), target_indices[:_INITIAL_TARGET_COUNT]
    projections = [
        _project_onto_targets(problem, initial_targets, anchors, is_present)
        for anchors in (
            problem.row,
            _compute_midpoint_rows(problem, initial_targets),
            _select_best_corners(problem, initial_targets),
        )
    ]
    max_row_count = max(_INITIAL_TARGET_COUNT, _MAX_BATCH_SIZE // len(problem.weights))
    yield np.vstack((*projections, _generate_single_changes(problem, initial_targets, max_row_count)))
    rng = np.random.default_rng(0)
    all_targets = np.resize(target_indices, max(len(target_indices), min(1024, max_row_count)))
    # Missing values are filled only if no candidate that keeps them missing changes class.
    for is_mutable in (is_present, problem.is_mutable):
        for anchors in (
            _compute_midpoint_rows(problem, all_targets),
            _sample_rows(problem, all_targets, rng),
        ):
            rows = _project_onto_targets(problem, all_targets, anchors, is_mutable)
            yield problem.select_cheapest(rows[problem.reaches_target(rows)], _INITIAL_TARGET_COUNT)


def _project_onto_targets(
    problem: CounterfactualProblem, target_indices: Indices, anchors: Floats, is_mutable: Bools
) -> Floats:
    """Copy the mutable entries of `anchors` into the row, and project it onto each target box."""
    space = problem.space
    rows = np.where(is_mutable, anchors, np.tile(problem.row, (len(target_indices), 1)))
    rows = space.project_rows(rows, problem.granules.boxes[target_indices])
    return np.where(problem.is_mutable & (rows != problem.row), space.snap_values(rows), problem.row)


def _compute_midpoint_rows(problem: CounterfactualProblem, target_indices: Indices) -> Floats:
    return compute_midpoints(problem.granules.boxes[target_indices])[:, problem.space.first_axes]


@ignore_float_errors
def _select_best_corners(problem: CounterfactualProblem, target_indices: Indices) -> Floats:
    """For each target box and entry, select the projection or bound with the highest gain per cost."""
    (minimum, maximum), boxes = _compute_finite_ranges(problem), problem.granules.boxes[target_indices]
    corners = [
        problem.space.project_rows(np.tile(extreme, (len(target_indices), 1)), boxes)
        for extreme in (problem.row, minimum, maximum)
    ]
    gain_ratios = [
        np.nan_to_num(
            problem.compute_gains(rows, target_indices)
            / problem.space.compute_change_sizes(problem.row, rows)
        )
        for rows in corners
    ]
    # Ties favor the larger change, which the search can reduce later.
    return np.choose(np.argmax(np.array(gain_ratios) * [[[1]], [[1.01]], [[1.01]]], 0), corners)  # type: ignore[no-any-return, unused-ignore]


@ignore_float_errors
def _sample_rows(problem: CounterfactualProblem, target_indices: Indices, rng: np.random.Generator) -> Floats:
    """Sample rows, with extra density at range limits and box bounds, where class regions can be thin."""
    minimum, maximum = _compute_finite_ranges(problem)
    shape, boxes = (len(target_indices), len(problem.row)), problem.granules.boxes
    fractions, bounds = rng.uniform(-0.5, 1.5, shape).clip(0, 1), np.vstack((boxes.lower, boxes.upper))
    near_bounds = bounds[rng.integers(len(bounds), size=shape), problem.space.first_axes]
    near_bounds += rng.integers(-1, 2, shape) * (maximum / 1000 - minimum / 1000)
    is_near_bound = np.isfinite(near_bounds) & (rng.random(shape) < 0.3)
    return np.where(is_near_bound, near_bounds, minimum * (1 - fractions) + maximum * fractions)


def _compute_finite_ranges(problem: CounterfactualProblem) -> tuple[Floats, Floats]:
    """Return each entry's training range, with the row's own value in place of an infinite limit."""
    space, fallback = problem.space, np.nan_to_num(problem.row)
    minimum, maximum = (side[space.first_axes] for side in (space.hull.lower, space.hull.upper))
    minimum, maximum = (np.where(np.isfinite(side), side, fallback) for side in (minimum, maximum))
    last_indices = [len(column.categories) - 1 for column in space.row_columns]
    return np.where(space.is_unordered, 0, minimum), np.where(space.is_unordered, last_indices, maximum)


@ignore_float_errors
def _generate_single_changes(
    problem: CounterfactualProblem, target_indices: Indices, max_row_count: int
) -> Floats:
    """Generate the rows that differ in one entry, which takes each category or each value of a grid.

    At most `max_row_count` rows are returned, for the entries with the highest gains.
    """
    space, (minimum, maximum) = problem.space, _compute_finite_ranges(problem)
    # A wide table gets fewer values for each of its columns.
    fractions = np.linspace(0, 1, max(2, 256 // len(problem.row)))[:, None]
    grid = space.snap_values(minimum * (1 - fractions) + maximum * fractions)
    gains = np.maximum(
        *(problem.compute_gains(extreme[None], target_indices).max(0) for extreme in (minimum, maximum))
    )
    order = np.argsort(-gains, kind="stable")
    changes = (
        (index, value)
        for index in order[(~np.isnan(problem.row) & problem.is_mutable)[order]]
        for value in range(len(space.row_columns[index].categories)) or grid[:, index]
    )
    indices, values = np.reshape(list(islice(changes, max_row_count)), (-1, 2)).T
    rows = np.tile(problem.row, (len(indices), 1))
    entry_indices = indices.astype(np.intp)
    rows[np.arange(len(rows)), entry_indices] = space.snap_values(values, entry_indices)
    return rows
