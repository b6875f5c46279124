"""Read a rule list from the DataFrame that `writer` wrote and a person may have edited."""

from functools import partial
from typing import Any, NamedTuple, get_args

import attrs
import numpy as np
import pandas as pd

from boxlattice.algebra import Bools, Floats, Hyperbox, Indices, wrap_box_array
from boxlattice.explain.rule_frames import cells
from boxlattice.explain.rule_frames.writer import format_frequency_header, format_header
from boxlattice.granules import Granules, to_labels, wrap_granules
from boxlattice.tabular import Column, ColumnKind, parse_text_format

_CONDITION_SUFFIXES = (" min", " max", " in", " allows missing", " allows present")


class ParsedRules(NamedTuple):
    granules: Granules
    columns: tuple[Column, ...]
    #: The training range.
    hull: Hyperbox
    #: `(rule, column)`.
    allows_missing: Bools
    #: `(rule, class)`.
    frequencies: Floats
    #: As `Coverage.counts`.
    row_counts: Indices


class _Schema(NamedTuple):
    classes: list[Any]
    columns: list[Column]
    ranges: list[tuple[float, float]]


class _ColumnConditions(NamedTuple):
    """All rules' conditions on one column; `lower` and `upper` are `(rule, axis)`."""

    column: Column
    lower: Floats
    upper: Floats
    allows_missing: Bools
    allows_present: Bools


def read_rule_frame(frame: pd.DataFrame) -> ParsedRules:
    """Parse the rules in row order, or raise a `ValueError` that names the row and the column."""
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"frame must be a pandas DataFrame, got {type(frame).__name__}")
    source = cells.RuleFrame(frame)
    schema = _read_schema(source)
    _check_headers(frame, schema.columns)
    parts = [
        _read_conditions(source, column, bounds)
        for column, bounds in zip(schema.columns, schema.ranges, strict=True)
    ]
    _check_else_rule(source, parts)
    indicated = [part for part in parts if part.column.has_missing_axis]
    lower = np.column_stack(
        [part.lower for part in parts] + [np.where(part.allows_present, -np.inf, 1) for part in indicated]
    )
    upper = np.column_stack(
        [part.upper for part in parts]
        + [np.where(part.allows_missing | ~part.allows_present, np.inf, 0) for part in indicated]
    )
    ranges = [
        bounds for part, bounds in zip(parts, schema.ranges, strict=True) for _ in range(part.column.ndim)
    ]
    codes, frequencies = _read_labels(source, schema.classes)
    support, *counts = (
        np.array(source.parse_column(name, cells.parse_weight))
        for name in ("support", "coverage", "correct_count")
    )
    return ParsedRules(
        wrap_granules(wrap_box_array(lower, upper), support, to_labels(schema.classes), codes),
        tuple(part.column for part in parts),
        Hyperbox(*np.array(ranges + [(0.0, 1.0)] * len(indicated)).T),
        np.column_stack([part.allows_missing for part in parts]),
        frequencies,
        np.column_stack(counts).clip(max=2**52).astype(np.intp),
    )


def _read_schema(source: cells.RuleFrame) -> _Schema:
    if "schema" not in source.frame:
        raise ValueError(
            "from_rules needs rules().to_frame() of a rule list, such as presets.make_rule_list(); this frame has "
            "no column 'schema', and another model's rules do not determine its predictions"
        )
    texts = source.parse_column("schema", lambda cell: None if cells.is_blank(cell) else str(cell))
    if not (rows := [row for row, text in enumerate(texts) if text]):
        raise ValueError("the frame has no rule with a value in column 'schema'; keep at least the else rule")
    for row in rows:
        if texts[row] != texts[rows[0]]:
            raise source.create_error(
                row, "schema", f"it differs from row {rows[0]}; leave this column unchanged"
            )
    try:
        schema = _parse_schema(cells.parse_literal(str(texts[rows[0]])))
    except (ValueError, TypeError, KeyError, AttributeError):
        raise source.create_error(rows[0], "schema", "cannot read it; leave this column unchanged") from None
    return schema._replace(columns=[_attach_kind(source, column) for column in schema.columns])


def _parse_schema(fields: dict[str, Any]) -> _Schema:
    schema = _Schema(list(fields["classes"]), [], [])
    if not fields["columns"] or sorted(set(schema.classes)) != schema.classes:
        raise ValueError("expected columns, and sorted distinct classes")
    for item in fields["columns"]:
        if (text_format := item.get("text_format")) is not None:
            parse_text_format(text_format)
        categories = tuple(item.get("categories", ()))
        schema.columns.append(
            Column(
                item["name"],
                categories=categories,
                has_time_zone=item.get("has_time_zone"),
                text_format=text_format,
            )
        )
        low, high = item.get("range", (0, 1))
        schema.ranges.append((float(low), float(high)))
    return schema


def _attach_kind(source: cells.RuleFrame, column: Column) -> Column:
    header = format_header(column.name, "type")
    kinds = source.parse_column(header, lambda cell: None if cells.is_blank(cell) else cell)
    expected = [kind for kind in get_args(ColumnKind) if kind.endswith("ordered") == bool(column.categories)]
    kind = next((kind for kind in kinds if kind in expected), None)
    for row, cell in enumerate(kinds):
        if kind is None or cell not in (kind, None):
            raise source.create_error(
                row, header, f"expected the same one of {expected} in all rows, got {cell!r}"
            )
    return attrs.evolve(column, kind=kind)  # type: ignore[arg-type]


def _check_headers(frame: pd.DataFrame, columns: list[Column]) -> None:
    """Refuse a condition that would be ignored. Any other added column, such as a comment, is harmless."""
    known = {
        format_header(column.name, suffix)
        for column in columns
        for suffix in (*(["in"] if column.categories else ["min", "max"]), "allows missing", "allows present")
        if column.kind != "empty"
    }
    for header in frame.columns:
        if str(header).endswith(_CONDITION_SUFFIXES) and header not in known:
            raise ValueError(f"column {header!r} is not a condition on any of the model's columns")


def _read_conditions(
    source: cells.RuleFrame, column: Column, bounds: tuple[float, float]
) -> _ColumnConditions:
    always = np.ones(len(source.frame), np.bool_)
    if column.kind == "empty":
        unbounded = np.full((len(always), 1), np.inf)
        return _ColumnConditions(column, -unbounded, unbounded, always, always)
    if column.categories:
        column = attrs.evolve(column, kind="unordered")
        lower, upper = _read_category_bounds(source, column)
    else:
        lower, upper = _read_range_bounds(source, column)
    allows_missing = np.array(
        source.parse_column(format_header(column.name, "allows missing"), cells.parse_flag)
    )
    header = format_header(column.name, "allows present")
    allows_present = (
        np.array(source.parse_column(header, cells.parse_flag)) if header in source.frame else always
    )
    if header in source.frame:
        # An indicator axis requires a fill value, which a rule list never uses.
        column = attrs.evolve(column, has_missing_axis=True, fill_value=bounds[0])
    return _ColumnConditions(column, lower, upper, allows_missing, allows_present)


def _read_range_bounds(source: cells.RuleFrame, column: Column) -> tuple[Floats, Floats]:
    headers = format_header(column.name, "min"), format_header(column.name, "max")
    lower, upper = (
        np.array(source.parse_column(header, partial(cells.parse_bound, column, open_bound)))
        for header, open_bound in zip(headers, (-np.inf, np.inf), strict=True)
    )
    if (is_empty := lower > upper).any():
        raise source.create_error(int(is_empty.argmax()), headers[0], f"it exceeds {headers[1]!r}")
    return lower[:, None], upper[:, None]


def _read_category_bounds(source: cells.RuleFrame, column: Column) -> tuple[Floats, Floats]:
    """Return one-hot bounds. These express any set, so an ordered column is read as an unordered one."""
    sets = source.parse_column(format_header(column.name, "in"), partial(cells.parse_categories, column))
    upper = np.zeros((len(sets), column.ndim))
    for row, indices in enumerate(sets):
        upper[row, indices] = np.inf
    return np.full(upper.shape, -np.inf), upper


def _check_else_rule(source: cells.RuleFrame, parts: list[_ColumnConditions]) -> None:
    for part in parts:
        is_bounded = {
            "min": np.isfinite(part.lower[-1]).any(),
            "in" if part.column.categories else "max": np.isfinite(part.upper[-1]).any(),
            "allows missing": not part.allows_missing[-1],
            "allows present": not part.allows_present[-1],
        }
        if suffix := next(filter(is_bounded.get, is_bounded), None):
            reason = "the last rule is the else rule, which must have no condition; keep one at the end"
            raise source.create_error(len(source.frame) - 1, format_header(part.column.name, suffix), reason)


def _read_labels(source: cells.RuleFrame, classes: list[Any]) -> tuple[Indices, Floats]:
    """Return each rule's class and frequencies. A label that contradicts them was edited, and gets frequency 1."""
    frequencies = np.column_stack(
        [source.parse_column(format_frequency_header(label), cells.parse_weight) for label in classes]
    )
    codes = np.empty(len(frequencies), np.intp)
    for row, candidates in enumerate(source.parse_column("label", partial(cells.parse_label, classes))):
        codes[row] = candidates[frequencies[row, candidates].argmax()]
        if not 0 < frequencies[row, codes[row]] >= frequencies[row].max():
            if len(candidates) > 1:
                labels = [classes[index] for index in candidates]
                raise source.create_error(
                    row, "label", f"it could be any of {labels}; read the CSV with dtype=str"
                )
            frequencies[row] = np.arange(len(classes)) == codes[row]
    return codes, frequencies
