"""A `HyperboxClassifier` in JSON: its parameters, boxes, fitted decision rule and explanation data."""

from typing import Any

import attrs
import numpy as np

from boxlattice.algebra import Hyperbox
from boxlattice.decisions import Decision, FirstMatchDecision
from boxlattice.estimators import HyperboxClassifier
from boxlattice.explain import FeatureSpace
from boxlattice.granules import Granules, replace_fields
from boxlattice.serialization.decision import read_decision, write_decision
from boxlattice.serialization.json_reader import JsonNode, write_array
from boxlattice.serialization.registry import read_classifier_parameters, write_classifier_parameters
from boxlattice.serialization.schema import SavedTable, read_granules, write_granules


def write_classifier(model: HyperboxClassifier, samples: bool) -> dict[str, Any]:
    space, granules = model.explainer_.stepped_space, model.granules_
    return _write_missing_routes(model.decision_) | {
        "parameters": write_classifier_parameters(model),
        "training_range": {
            "lower": write_array(space.hull.lower),
            "upper": write_array(space.hull.upper),
            "unit_weights": write_array(space.unit_weights),
        },
        "boxes": write_granules(granules)
        | {"axis_weights": write_array(granules.axis_weights), "are_prototypes": granules.are_prototypes},
        "assignments": write_array(granules.assignments) if samples else None,
        "decision": write_decision(model.decision_),
        "rule_counts": write_array(model.explainer_.coverage.get_counts(np.arange(len(granules)))),
        "column_steps": write_array(space.steps),
    }


def read_classifier(document: JsonNode, table: SavedTable) -> HyperboxClassifier:
    model, granules = read_classifier_parameters(document["parameters"]), _read_boxes(document, table)
    counts = document["rule_counts"]
    model._set_decision(
        _attach_missing_routes(read_decision(document["decision"], granules), document, table),
        _read_space(document["training_range"], document["column_steps"], table),
        table.samples,
        None if counts.is_null else counts.read_indices((len(granules), 2), 2**53),
    )
    return model


def _write_missing_routes(decision: Decision) -> dict[str, Any]:
    if not isinstance(decision, FirstMatchDecision):
        return {}
    mask = decision.stored_allows_missing
    return {"allows_missing": None if mask is None else write_array(mask.astype(np.intp))}


def _attach_missing_routes(decision: Decision, document: JsonNode, table: SavedTable) -> Decision:
    if not isinstance(decision, FirstMatchDecision) or (node := document["allows_missing"]).is_null:
        return decision
    mask = node.read_indices((len(decision.granules), len(table.encoding.columns)), 2)
    return attrs.evolve(decision, stored_allows_missing=mask.astype(np.bool_))


def _read_boxes(document: JsonNode, table: SavedTable) -> Granules:
    node, assignments = document["boxes"], document["assignments"]
    granules = read_granules(node, table).mark_as_prototypes(node["are_prototypes"].read_boolean())
    if not node["axis_weights"].is_null:
        granules = granules.with_axis_weights(node["axis_weights"].read_weights((table.ndim,)))
    if table.samples is None or assignments.is_null:
        return granules
    return replace_fields(
        granules, assignments=assignments.read_indices((len(table.samples),), len(granules))
    )


def _read_space(node: JsonNode, steps: JsonNode, table: SavedTable) -> FeatureSpace:
    corners = [node[side].read_bounds((table.ndim,)) for side in ("lower", "upper")]
    with node.wrap_errors():
        hull = Hyperbox(*corners)
    columns, unit_weights = table.encoding.columns, node["unit_weights"].read_weights((table.ndim,))
    return FeatureSpace(
        columns, hull, unit_weights, None if steps.is_null else steps.read_weights((len(columns),))
    )
