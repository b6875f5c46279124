"""A `HyperboxClusterer` and a `HyperboxOutlierDetector` in JSON."""

from typing import Any

from boxlattice.algebra import Hyperbox
from boxlattice.estimators import HyperboxClusterer, HyperboxOutlierDetector, UnsupervisedEstimator
from boxlattice.serialization.json_reader import JsonNode, write_array
from boxlattice.serialization.registry import read_role, write_role
from boxlattice.serialization.schema import SavedTable, read_granules, write_granules


def write_clusterer(model: HyperboxClusterer, samples: bool) -> dict[str, Any]:
    parameters = {"strategy": write_role(model.strategy)}
    return {"parameters": parameters, **_write_boxes(model), "labels": write_array(model.labels_)}


def read_clusterer(document: JsonNode, table: SavedTable) -> HyperboxClusterer:
    model = HyperboxClusterer(read_role(document["parameters"]["strategy"]))
    if table.classes.tolist() != list(range(len(table.classes))):
        document["classes"].fail("the cluster numbers from 0")
    model.labels_ = document["labels"].read_indices((None,), len(table.classes))
    _restore_boxes(model, document, table)
    return model


def write_outlier_detector(model: HyperboxOutlierDetector, samples: bool) -> dict[str, Any]:
    return {
        "parameters": {"strategy": write_role(model.strategy), "contamination": float(model.contamination)},
        **_write_boxes(model),
        "max_inlier_distance": 0.0 - model.offset_,
        "support_window": dict(zip(("start", "stop"), model._support_window, strict=True)),
        "novel_value_distance": model._novel_value_distance,
    }


def read_outlier_detector(document: JsonNode, table: SavedTable) -> HyperboxOutlierDetector:
    parameters, window = document["parameters"], document["support_window"]
    contamination = parameters["contamination"].read_number_between(0, 0.5)
    model = HyperboxOutlierDetector(read_role(parameters["strategy"]), contamination)
    model.offset_ = 0.0 - document["max_inlier_distance"].read_number()
    start, stop = window["start"].read_number(), window["stop"].read_number()
    model._support_window = (start, stop) if start < stop else window["stop"].fail("greater than start")
    model._novel_value_distance = document["novel_value_distance"].read_number()
    _restore_boxes(model, document, table)
    return model


def _write_boxes(model: UnsupervisedEstimator) -> dict[str, Any]:
    hull, granules = model._space.hull, model.granules_
    return {
        "training_range": {"lower": write_array(hull.lower), "upper": write_array(hull.upper)},
        "boxes": write_granules(granules) | {"axis_weights": write_array(granules.axis_weights)},
    }


def _restore_boxes(model: UnsupervisedEstimator, document: JsonNode, table: SavedTable) -> None:
    boxes, training_range = document["boxes"], document["training_range"]
    if any(column.has_missing_axis for column in table.encoding.columns):
        document["columns"].fail("without has_missing_axis in an unsupervised model")
    granules = read_granules(boxes, table).with_axis_weights(
        boxes["axis_weights"].read_weights((table.ndim,))
    )
    corners = [training_range[side].read_bounds((table.ndim,)) for side in ("lower", "upper")]
    with training_range.wrap_errors():
        hull = Hyperbox(*corners)
    model._set_fit_result(table.encoding, granules, hull)
