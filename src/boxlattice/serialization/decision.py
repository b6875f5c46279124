"""A fitted decision rule in JSON. Each `Decision` class declares its own saved fields in `state_fields`."""

from typing import Any

import numpy as np

from boxlattice.decisions import Decision, DecisionRule, StateField
from boxlattice.granules import Granules
from boxlattice.serialization import registry
from boxlattice.serialization.json_reader import JsonNode, write_array


def write_decision(decision: Decision) -> dict[str, Any]:
    if type(decision.rule) not in registry.ROLES.values():
        raise ValueError(
            f"the decision rule {decision.rule!r} is your own code, which predictions need and a model file "
            "cannot contain; use a rule from boxlattice.decisions, or pickle the model"
        )
    return {
        "rule": registry.write_role(decision.rule),
        "distance": registry.write_distance(decision.distance),
        "axis_weights": write_array(decision.weights),
        "class_weights": write_array(decision.class_weights),
        "sample_unit": decision.sample_unit,
        "ranking": write_array(decision.stored_ranking),
        "class_counts": write_array(decision.class_counts),
        "state": {name: _write_state(getattr(decision, name)) for name in decision.state_fields},
    }


def read_decision(node: JsonNode, granules: Granules) -> Decision:
    if not isinstance(rule := registry.read_role(node["rule"]), DecisionRule):
        node["rule"].fail("a decision rule")
    sizes = {"granule": len(granules), "axis": granules.boxes.ndim, "class": len(granules.classes)}
    counts, ranking, fields = node["class_counts"], node["ranking"], rule.decision_type.state_fields
    return rule.decision_type(
        rule=rule,
        granules=granules,
        distance=registry.read_distance(node["distance"]),
        weights=node["axis_weights"].read_weights((sizes["axis"],)),
        class_weights=node["class_weights"].read_weights((sizes["class"],), positive=True),
        sample_unit=node["sample_unit"].read_number(positive=True),
        stored_ranking=None if ranking.is_null else ranking.read_permutation(len(granules)),
        class_count_source=None
        if counts.is_null
        else counts.read_weights((sizes["granule"], sizes["class"])),
        **{name: _read_state(node["state"][name], field, sizes) for name, field in fields.items()},
    )


def _write_state(value: Any) -> Any:
    return write_array(value) if np.ndim(value) else np.asarray(value).item()


def _read_state(node: JsonNode, field: StateField, sizes: dict[str, int]) -> Any:
    if field.dimensions:
        return node.read_finite(tuple(sizes[dimension] for dimension in field.dimensions))
    return node.read_boolean() if field.is_boolean else node.read_number(positive=field.is_positive)
