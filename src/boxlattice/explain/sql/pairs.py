"""The steps from a table's values to `$boxes` and `$pairs`, which a decision rule's `SqlPlan` reads."""

from __future__ import annotations

from collections.abc import Sequence
from string import Template

import numpy as np

from boxlattice.algebra import Hyperbox
from boxlattice.decisions import Decision, Metric, SqlPlan
from boxlattice.explain.sql.syntax import Syntax, format_float, join_terms


def format_boxes(decision: Decision, plan: SqlPlan, axes: Sequence[int]) -> str:
    """A row per granule, in order of precedence. An infinite bound is NULL."""
    boxes, columns = decision.granules.boxes, plan.constants | decision.metric.plan_sql().constants
    for prefix, matrix in (("lower", boxes.lower), ("upper", boxes.upper), ("centroid", plan.centroids)):
        if matrix is not None:
            columns |= {f"{prefix}_{axis}": matrix[:, axis] for axis in axes}
    values = np.column_stack([np.arange(len(boxes)), *columns.values()])[decision.ranking, 1:]
    distinct, indices = np.unique(values, return_inverse=True)
    literals = np.array(list(map(format_float, distinct)), object)[indices.reshape(values.shape)]
    rows = (
        f"({', '.join([str(number), str(code), *literals[number]])})"
        for number, code in enumerate(decision.granules.codes[decision.ranking])
    )
    names = ", ".join(["number", "code", *columns])
    return f"WITH box_values({names}) AS (VALUES\n" + ",\n".join(rows) + ")\nSELECT * FROM box_values"


def plan_pairs(
    decision: Decision, plan: SqlPlan, axes: Sequence[int], filled_axes: Sequence[int], syntax: Syntax
) -> dict[str, str]:
    """The steps from `$points`, which has `row_id`, `x_AXIS` for `axes` and `filled_AXIS` for `filled_axes`."""
    metric, steps, source = decision.metric, {}, "$points"
    values = {axis: f"x_{axis}" for axis in axes}
    if filled_axes:
        steps["fill_tests"], source = _format_fill_test(decision, axes, filled_axes), "$fill_tests"
        values |= {axis: f"CASE WHEN is_filled THEN filled_{axis} ELSE x_{axis} END" for axis in filled_axes}
    clipped = (f"{_format_clipped(value, metric.domain, axis)} AS x_{axis}" for axis, value in values.items())
    steps["queries"] = f"SELECT {', '.join(['row_id', *clipped])} FROM {source}"
    terms = [f"COALESCE(ABS(x_{axis}), 0) * {format_float(metric.weights[axis])}" for axis in axes]
    magnitude = f"({join_terms('+', terms, '0')})" if metric.is_indexed else "0"
    steps["tolerances"] = (
        f"SELECT *, {format_float(8 * np.finfo(float).eps)} * {magnitude} AS rounding_error FROM $queries"
    )
    columns = ["row_id", "number", "code", "rounding_error", *plan.constants]
    columns.append(f"{_format_distance(metric, axes, ('lower', 'upper'), syntax)} AS distance")
    if plan.centroids is not None:
        columns.append(
            f"{_format_distance(metric, axes, ('centroid', 'centroid'), syntax)} AS centroid_distance"
        )
    return steps | {"pairs": f"SELECT {', '.join(columns)} FROM $tolerances CROSS JOIN $boxes"}


def _format_distance(metric: Metric, axes: Sequence[int], prefixes: tuple[str, str], syntax: Syntax) -> str:
    """The distance to the box whose lower and upper bounds are the columns with these `prefixes`."""
    excesses, widths, distance = [], [], metric.plan_sql()
    for axis in axes:
        x, lower, upper = (f"{prefix}_{axis}" for prefix in ("x", *prefixes))
        weight = format_float(metric.weights[axis])
        excesses.append(
            f"CASE WHEN {x} < {lower} THEN {lower} - {x} WHEN {x} > {upper} THEN {x} - {upper} ELSE 0 END * {weight}"
        )
        widths.append(f"CASE WHEN {x} IS NULL THEN 0 ELSE {upper} - {lower} END * {weight}")
    return Template(distance.template).substitute(
        {name: format_float(value) for name, value in distance.scalars.items()},
        excess=f"({join_terms('+', excesses, '0e0')})",
        max_excess=syntax.format_maximum(excesses),
        width=f"({join_terms('+', widths, '0e0')})",
    )


def _format_fill_test(decision: Decision, axes: Sequence[int], filled_axes: Sequence[int]) -> str:
    """`Decision.fill_contained`: whether a row has a missing value, and a box contains it once it is filled."""
    hull, tests = decision.granules.boxes.hull(), []
    for axis in axes:
        value = _format_clipped(f"filled_{axis}" if axis in filled_axes else f"x_{axis}", hull, axis)
        tests.append(f"CASE WHEN {value} < lower_{axis} OR {value} > upper_{axis} THEN 1 ELSE 0 END")
    has_missing = join_terms("OR", [f"x_{axis} IS NULL" for axis in filled_axes], "FALSE")
    is_contained = f"EXISTS (SELECT 1 FROM $boxes WHERE {join_terms('+', tests, '0')} = 0)"
    return f"SELECT *, CASE WHEN {has_missing} THEN {is_contained} ELSE FALSE END AS is_filled FROM $points"


def _format_clipped(value: str, domain: Hyperbox | None, axis: int) -> str:
    limits = () if domain is None else (("<", domain.lower[axis]), (">", domain.upper[axis]))
    cases = [
        f"WHEN {value} {sign} {format_float(x)} THEN {format_float(x)}"
        for sign, x in limits
        if np.isfinite(x)
    ]
    return f"CASE {' '.join(cases)} ELSE {value} END" if cases else value
