"""The fields that every model file has: the columns, the classes and, on request, the training samples."""

from typing import Any, NamedTuple, get_args

import attrs

from boxlattice.algebra import HyperboxArray
from boxlattice.estimators import TableClassifier, UnsupervisedEstimator
from boxlattice.granules import Granules, Labels, wrap_granules
from boxlattice.serialization.json_reader import JsonNode, write_array
from boxlattice.serialization.scalars import read_distinct, read_labels, read_value, write_labels, write_value
from boxlattice.tabular import Column, ColumnKind, Encoding, count_axes, parse_text_format


class SavedTable(NamedTuple):
    encoding: Encoding
    ndim: int
    classes: Labels
    samples: Granules | None


def write_table(model: TableClassifier | UnsupervisedEstimator, samples: bool) -> dict[str, Any]:
    if isinstance(model, UnsupervisedEstimator):
        classes, rows, reason = model.granules_.classes, None, "does not keep"
    else:
        classes, rows, reason = model.classes_, model.samples_, "was loaded without"
    if samples and rows is None:
        raise ValueError(f"samples=True, but this model {reason} its training rows; pass samples=False")
    return {
        "has_column_names": model.encoding_.named,
        "columns": [_write_column(column, samples) for column in model.encoding_.columns],
        "classes": write_labels(classes),
        "samples": _write_samples(rows, classes) if samples and rows is not None else None,
    }


def _write_samples(samples: Granules, classes: Labels) -> dict[str, Any]:
    """Samples have their own `classes` if those include the marker of unlabelled samples."""
    has_marker = len(samples.classes) != len(classes)
    return write_granules(samples) | ({"classes": write_labels(samples.classes)} if has_marker else {})


def read_table(document: JsonNode) -> SavedTable:
    columns = tuple(map(_read_column, document["columns"].read_elements(1)))
    read_distinct(document["columns"], [column.name for column in columns])
    encoding, ndim = Encoding(columns, document["has_column_names"].read_boolean()), count_axes(columns)
    table, node = SavedTable(encoding, ndim, read_labels(document["classes"]), None), document["samples"]
    if node.is_null:
        return table
    has_marker = isinstance(node.value, dict) and "classes" in node.value
    samples = read_granules(
        node, table._replace(classes=read_labels(node["classes"])) if has_marker else table
    )
    if not samples.support.all():
        node["support"].fail("positive")
    columns = tuple(
        _attach_missing_rows(column, column_node["missing_rows"], len(samples))
        for column, column_node in zip(columns, document["columns"].read_elements(), strict=True)
    )
    return table._replace(encoding=attrs.evolve(encoding, columns=columns), samples=samples)


def _write_column(column: Column, samples: bool) -> dict[str, Any]:
    categories = {"categories": list(map(write_value, column.categories))} if column.categories else {}
    time_zone = {"has_time_zone": column.has_time_zone} if column.kind == "date" else {}
    return {
        "name": write_value(column.name),
        "kind": column.kind,
        **categories,
        **time_zone,
        "text_format": column.text_format,
        "has_missing_axis": column.has_missing_axis,
        "fill_value": write_value(column.fill_value),
        "missing_rows": write_array(column.missing_rows) if samples else [],
    }


def _read_column(node: JsonNode) -> Column:
    name, kind = read_value(node["name"]), node["kind"].read_choice(get_args(ColumnKind))
    category_nodes = node["categories"].read_elements(1) if kind in ("ordered", "unordered") else []
    has_time_zone = (
        node["has_time_zone"].read_boolean() if kind == "date" and not node["has_time_zone"].is_null else None
    )
    if node["has_missing_axis"].read_boolean() and node["fill_value"].is_null:
        node["fill_value"].fail("a number if has_missing_axis is true")
    return Column(
        name,
        kind,  # type: ignore[arg-type]
        read_distinct(node, list(map(read_value, category_nodes))),
        has_time_zone=has_time_zone,
        has_missing_axis=node["has_missing_axis"].read_boolean(),
        fill_value=_read_fill_value(node["fill_value"], len(category_nodes)),
        text_format=_read_text_format(node["text_format"], kind),
    )


def _read_text_format(node: JsonNode, kind: str) -> str | None:
    if node.is_null:
        return None
    serialized = node.read_string()
    with node.wrap_errors():
        text_format = parse_text_format(serialized)
    return serialized if text_format.kind == kind else node.fail(f"the format of a {kind} column")


def _attach_missing_rows(column: Column, node: JsonNode, sample_count: int) -> Column:
    if node.value == []:
        return column
    return attrs.evolve(column, missing_rows=node.read_indices((None,), sample_count))


def _read_fill_value(node: JsonNode, category_count: int) -> float | None:
    if node.is_null:
        return None
    scalar = JsonNode([node.value], node.path)
    return float(
        (scalar.read_indices((1,), category_count) if category_count else scalar.read_finite((1,)))[0]
    )


def write_granules(granules: Granules) -> dict[str, Any]:
    return {
        "class": write_array(granules.codes),
        "support": write_array(granules.support),
        "lower": write_array(granules.boxes.lower),
        "upper": None if granules.boxes.all_atomic else write_array(granules.boxes.upper),
    }


def read_granules(node: JsonNode, table: SavedTable) -> Granules:
    codes = node["class"].read_indices((None,), len(table.classes))
    lower = node["lower"].read_bounds((len(codes), table.ndim))
    upper = None if node["upper"].is_null else node["upper"].read_bounds(lower.shape)
    with node.wrap_errors():
        boxes = HyperboxArray.points(lower) if upper is None else HyperboxArray(lower, upper)
    return wrap_granules(boxes, node["support"].read_weights(codes.shape), table.classes, codes)
