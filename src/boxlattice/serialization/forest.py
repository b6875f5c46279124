"""A `HyperboxForest` in JSON: its parameters, scaler, members and voting weights."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boxlattice._kernels.boosting import BOUNDS_PER_AXIS
from boxlattice.ensemble import (
    INVERSE_TEMPERATURE_BOUNDS,
    BoostedMember,
    ClassifierMember,
    HyperboxForest,
    Member,
    PrototypeMember,
    WeightedEnsemble,
    count_outputs,
    get_member_parameters,
    resolve_member_types,
)
from boxlattice.estimators import draw_seed
from boxlattice.scaling import QuantileScaler
from boxlattice.serialization import registry
from boxlattice.serialization.classifier import read_classifier, write_classifier
from boxlattice.serialization.json_reader import JsonNode, Shape, write_array
from boxlattice.serialization.scalars import write_value
from boxlattice.serialization.schema import SavedTable, read_table, write_table
from boxlattice.strategies import Grid, Prototypes

#: Members have float32 coordinates of order 1, whose squares must not overflow.
_MAX_MAGNITUDE = 1e15


def write_forest(model: HyperboxForest, samples: bool) -> dict[str, Any]:
    """Serialize the fields that are specific to a forest."""
    scaler, ensemble, member_types = model.scaler_, model.ensemble_, resolve_member_types(model.estimator)
    return {
        "parameters": {
            "n_estimators": write_value(model.n_estimators),
            "estimator": registry.write_role(
                member_types if isinstance(model.estimator, Sequence) else model.estimator
            ),
            "random_state": registry.write_seed(model.random_state),
            **registry.write_common_parameters(model),
        },
        "scale": {
            "knots": write_array(scaler.knots),
            "levels": write_array(scaler.levels),
            "widths": scaler.interval_axes.tolist(),
        },
        "vote": {
            "voting_weights": write_array(ensemble.voting_weights),
            "inverse_temperature": float(ensemble.inverse_temperature),
            "class_weights": write_array(model.class_weights_),
        },
        "training": {
            "row_count": model.n_samples_fit_,
            "validation_error": float(ensemble.validation_error),
            "seed": model.seed_,
            "type_indices": (
                write_array(ensemble.type_indices)
                if model.member_parameters_ == get_member_parameters(model.n_estimators, member_types)
                else None
            ),
        },
        "members": list(map(_write_member, ensemble.members)),
    }


def read_forest(document: JsonNode, table: SavedTable) -> HyperboxForest:
    """Validate and deserialize the result of `write_forest`."""
    model, vote, training = _read_parameters(document["parameters"]), document["vote"], document["training"]
    with document["parameters"]["estimator"].wrap_errors():
        member_types = resolve_member_types(model.estimator)
    model.scaler_ = _read_scaler(document["scale"], table.ndim)
    input_count, class_count = table.ndim + len(model.scaler_.interval_axes), len(table.classes)
    members = tuple(
        _read_member(node, input_count, class_count) for node in document["members"].read_elements(1)
    )
    # Members of unknown types still vote; `partial_fit` then refits all of them.
    model.member_parameters_, type_indices = None, np.zeros(len(members), np.intp)
    if not training["type_indices"].is_null:
        model.member_parameters_ = get_member_parameters(model.n_estimators, member_types)
        type_indices = training["type_indices"].read_indices((len(members),), len(member_types))
    model.ensemble_ = WeightedEnsemble(
        members,
        type_indices,
        voting_weights=vote["voting_weights"].read_fractions((len(members),)),
        inverse_temperature=vote["inverse_temperature"].read_number_between(*INVERSE_TEMPERATURE_BOUNDS),
        validation_error=training["validation_error"].read_number_between(0, 1),
        class_count=class_count,
    )
    model.class_weights_ = vote["class_weights"].read_fractions((class_count,))
    model.n_samples_fit_, seed = training["row_count"].read_integer(0), training["seed"]
    model.seed_ = draw_seed(model.random_state) if seed.is_null else seed.read_integer(0)
    return model


def _read_parameters(node: JsonNode) -> HyperboxForest:
    estimator = node["estimator"]
    return HyperboxForest(
        None if node["n_estimators"].is_null else node["n_estimators"].read_integer(1),
        estimator=(
            tuple(map(registry.read_role, estimator.read_elements()))
            if isinstance(estimator.value, list)
            else registry.read_role(estimator)
        ),
        random_state=registry.read_seed(node["random_state"]),
        **registry.read_common_parameters(node),
    )


def _read_scaler(node: JsonNode, ndim: int) -> QuantileScaler:
    knots, widths = node["knots"].read_finite((ndim, None)), node["widths"]
    if (knots[:, :-1] > knots[:, 1:]).any():
        node["knots"].fail("in ascending order")
    levels = node["levels"].read_finite(knots.shape, _MAX_MAGNITUDE)
    return QuantileScaler(knots, levels, widths.read_indices((len(widths.read_elements()),), ndim))


def _write_member(member: Member) -> dict[str, Any]:
    if isinstance(member, ClassifierMember):
        classifier = member.classifier
        return {"model": "classifier"} | write_table(classifier, False) | write_classifier(classifier, False)
    if isinstance(member, BoostedMember):
        return _write_boosted_member(member)
    prototypes = member.prototypes
    return {
        "model": "prototypes",
        "inputs": write_array(member.columns),
        "projection": write_array(prototypes.projection) if len(prototypes.projection) else None,
        "weights": write_array(prototypes.weights),
        "metric": "euclidean" if prototypes.is_euclidean else "manhattan",
        "class": write_array(prototypes.codes),
        "support": write_array(prototypes.support),
        "lower": write_array(prototypes.lower.T),
        "upper": write_array(prototypes.upper.T),
    }


def _write_boosted_member(member: BoostedMember) -> dict[str, Any]:
    grid = member.grid
    return {
        "model": "boosted",
        "projection": write_array(grid.projection) if grid.projection.size else None,
        "origins": write_array(grid.origins),
        "bins_per_unit": write_array(grid.bins_per_unit),
        "bounds": write_array(member.bounds),
        "scores": write_array(member.scores),
        "gains": write_array(member.gains),
    }


def _read_member(node: JsonNode, input_count: int, class_count: int) -> Member:
    readers: dict[str, Callable[[JsonNode, int, int], Member]] = {
        "boosted": _read_boosted_member,
        "classifier": _read_classifier_member,
        "prototypes": _read_prototype_member,
    }
    return readers[node["model"].read_choice(readers)](node, input_count, class_count)


def _read_boosted_member(node: JsonNode, input_count: int, class_count: int) -> BoostedMember:
    projection = np.empty((input_count, 0), np.float32)
    if not node["projection"].is_null:
        projection = _read_float32(node["projection"], (input_count, None))
    axis_count = sum(projection.shape)
    origins, bins_per_unit = (
        _read_float32(node[name], (axis_count,)) for name in ("origins", "bins_per_unit")
    )
    bounds = node["bounds"].read_indices((None, None), axis_count * BOUNDS_PER_AXIS)
    scores = _read_float32(node["scores"], (len(bounds), count_outputs(class_count)))
    gains = node["gains"].read_weights((input_count,))
    return BoostedMember(Grid(projection, origins, bins_per_unit), bounds, scores, class_count, gains)


def _read_classifier_member(node: JsonNode, input_count: int, class_count: int) -> ClassifierMember:
    table = read_table(node)
    if [column.kind for column in table.encoding.columns] != ["number"] * input_count:
        node["columns"].fail(f"{input_count} numeric columns")
    if table.classes.dtype.kind != "i" or not np.isin(table.classes, np.arange(class_count)).all():
        node["classes"].fail(f"integers from 0 to {class_count - 1}")
    classifier = read_classifier(node, table)
    classifier._set_training_state(table.encoding, table.classes, table.samples)
    return ClassifierMember(classifier, class_count)


def _read_prototype_member(node: JsonNode, input_count: int, class_count: int) -> PrototypeMember:
    columns = node["inputs"].read_indices((None,), input_count)
    codes = node["class"].read_indices((None,), class_count)
    if (np.diff(codes) < 0).any():
        node["class"].fail("in ascending order")
    if node["projection"].is_null:
        projection = np.empty((0, len(columns)), np.float32)
    else:
        projection = _read_float32(node["projection"], (len(columns), None))
    shape = len(codes), projection.shape[1]
    prototypes = Prototypes(
        lower=_read_float32(node["lower"], shape).T.copy(),
        upper=_read_float32(node["upper"], shape).T.copy(),
        class_starts=np.searchsorted(codes, np.arange(class_count + 1)),
        support=node["support"].read_weights(codes.shape, positive=True),
        weights=_read_float32(node["weights"], shape[1:]),
        projection=projection,
        is_euclidean=node["metric"].read_choice(["euclidean", "manhattan"]) == "euclidean",
    )
    return PrototypeMember(columns, prototypes)


def _read_float32(node: JsonNode, shape: Shape) -> NDArray[np.float32]:
    return node.read_finite(shape, _MAX_MAGNITUDE).astype(np.float32)
