"""Upgrade a parsed version 1 document to the current format, with values that preserve its predictions."""

import numpy as np

from boxlattice.serialization.json_reader import JsonNode


def migrate_version1(document: JsonNode) -> None:
    """Rewrite `document` in place."""
    for column in document["columns"].read_elements(1):
        _add_fields(
            column,
            has_time_zone=None,
            has_missing_axis=False,
            fill_value=None,
            text_format=None,
            missing_rows=[],
        )
    _rename_field(document, "named", "has_column_names")
    _add_fields(document, rule_counts=None, column_steps=None)
    if document["estimator"].value == "forest":
        _migrate_forest(document)
        return
    _add_fields(document, assignments=None)
    _rename_field(document, "range", "training_range")
    _migrate_boxes(document["boxes"])
    _migrate_decision(document["decision"])
    parameters = document["parameters"]
    _add_fields(
        parameters, decision=None if parameters["strategy"].is_null else document["decision"]["rule"].value
    )


def _migrate_forest(document: JsonNode) -> None:
    """Version 1 had other default member types, so `partial_fit` must refit all members."""
    for member in document["members"].read_elements(1):
        _add_fields(member, model="prototypes")
    _add_fields(document["parameters"], estimator=None)
    _rename_field(document["vote"], "shares", "voting_weights")
    _rename_field(document["vote"], "sharpness", "inverse_temperature")
    _rename_field(document, "growth", "training")
    _rename_field(document["training"], "rows", "row_count")
    _rename_field(document["training"], "error", "validation_error")
    _add_fields(document["training"], seed=None, type_indices=None)


def _migrate_boxes(node: JsonNode) -> None:
    """Version 1 treated bounded boxes with learned axis weights as prototypes."""
    _rename_field(node, "learnt_weights", "axis_weights")
    corners = (node[side].read_bounds((None, None)) for side in ("lower", "upper") if not node[side].is_null)
    is_bounded = all(np.isfinite(corner).all() for corner in corners)
    _add_fields(node, are_prototypes=is_bounded and not node["axis_weights"].is_null)


def _migrate_decision(node: JsonNode) -> None:
    """Version 1 used the centroid-penalized rule, with fixed constants, if it had centroids and a named distance."""
    rule: dict[str, object] = {"role": "nearest_box"}
    state = {"temperature": node["temperature"].value, "class_weights_overrule": True}
    if not node["centroids"].is_null and node["distance"].value != "inclusion":
        rule = {"role": "centroid_penalized", "centroid_weight": 0.2, "support_penalty": 0.5}
        state |= {"centroids": node["centroids"].value, "penalty_scale": node["handicap"].value}
    _rename_field(node, "weights", "axis_weights")
    _add_fields(node, rule=rule, state=state, sample_unit=1.0, ranking=None, class_counts=None)


def _rename_field(node: JsonNode, old_name: str, new_name: str) -> None:
    _add_fields(node, **{new_name: node[old_name].value})
    del node.value[old_name]


def _add_fields(node: JsonNode, **fields: object) -> None:
    if not isinstance(node.value, dict):
        node.fail("an object")
    node.value.update(fields)
