"""Normalize the inputs of the plot functions to boxes and samples over named columns."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

import attrs
import numpy as np
from sklearn.utils.validation import check_is_fitted

from boxlattice.algebra import BoxLike, Floats, Hyperbox, HyperboxArray, Indices
from boxlattice.estimators import TableClassifier
from boxlattice.granules import Granules, encode_labels
from boxlattice.tabular import (
    Column,
    Encoding,
    append_missing_indicators,
    count_axes,
    get_missing_axes,
    to_table,
)

Source: TypeAlias = TableClassifier | Granules | Hyperbox | Iterable[BoxLike] | Mapping[Any, BoxLike]
#: A column name or, if no column has that name, a zero-based index.
Feature: TypeAlias = str | int


class Layer(NamedTuple):
    """Boxes or samples, with NaN for a missing value. `codes` are indices into `PlotData.classes`."""

    lower: Floats
    upper: Floats
    codes: Indices
    support: Floats

    def select_rows(self, selection: Any) -> Layer:
        return Layer(*(part[selection] for part in self))

    def subsample(self, max_count: int) -> Layer:
        """Return a shuffled, stratified sample of about `max_count` rows; a rare class keeps up to 20."""
        order = np.random.default_rng(0).permutation(len(self.codes))
        if len(order) > max_count:
            quotas = np.bincount(self.codes) * max_count / len(order)
            by_class = [order[self.codes[order] == code] for code in range(len(quotas))]
            selected = [rows[: max(round(quota), 20)] for rows, quota in zip(by_class, quotas, strict=True)]
            order = order[np.isin(order, np.concatenate(selected))]
        return self.select_rows(order)


@attrs.frozen
class PlotData:
    """The boxes and samples of a plot, with their table encoding and class labels."""

    encoding: Encoding
    classes: list[Any]
    boxes: Layer
    samples: Layer
    #: The hull of a model's training rows, if known. It sets the axis limits where boxes are unbounded.
    training_hull: Layer

    @property
    def extent(self) -> Layer:
        """All the boxes and samples that the axis limits must cover."""
        return Layer._make(
            map(np.concatenate, zip(self.boxes, self.samples, self.training_hull, strict=True))
        )

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.encoding.columns

    def select_present(self, layer: Layer, column_indices: Iterable[int]) -> Layer:
        """Drop the rows of `layer` that require a missing value in one of `column_indices`."""
        missing_axes = get_missing_axes(self.columns)
        axes = [missing_axes[index] for index in column_indices if index in missing_axes]
        return layer.select_rows((layer.lower[:, axes] <= 0.5).all(1))

    def get_column_indices(self, features: Iterable[Feature]) -> list[int]:
        feature_list = [features] if isinstance(features, str | int) else list(features)
        indices = [self._get_column_index(feature) for feature in feature_list]
        if len(set(indices)) < len(indices) or not indices:
            raise ValueError(f"features must be one or more different columns, got {features!r}")
        return indices

    def _get_column_index(self, feature: Feature) -> int:
        names = self.encoding.names
        if feature in names:
            return names.index(feature)
        if isinstance(feature, int | np.integer) and -len(names) <= feature < len(names):
            return int(feature) % len(names)
        raise ValueError(
            f"unknown feature {feature!r}; expected an index in [0, {len(names) - 1}] "
            f"or a name: {', '.join(map(repr, names[:12]))}{', ...' * (len(names) > 12)}"
        )


def read_plot_data(source: Source, X: Any = None, y: Any = None) -> PlotData:
    """Read the boxes of `source` and the optional samples `X`, whose columns name unnamed axes."""
    is_model = hasattr(source, "predict")
    classes, boxes = _read_model_boxes(source) if is_model else _read_boxes(source)
    if isinstance(X, Granules):
        X, y = X.boxes, X.labels
    table = None if X is None else to_table(X)
    if not is_model and boxes is not None and table is not None:
        boxes = _drop_indicator_axes(boxes, table)
    encoding = getattr(source, "encoding_", None) or _infer_encoding(boxes, table)
    empty_layer = _make_empty_layer(count_axes(encoding.columns))
    training_hull = _read_training_hull(source) or empty_layer
    if table is None:
        return PlotData(encoding, classes, boxes or empty_layer, empty_layer, training_hull)
    table = encoding.align(table, type(source).__name__, warn=False)
    missing_mask = encoding.find_missing(table)
    lower, upper = (
        append_missing_indicators(side, encoding.columns, missing_mask)
        for side in encoding.encode_corners(table)
    )
    labels, codes = encode_labels(["samples"] * len(lower) if y is None else y, len(lower))
    classes += [label for label in labels.tolist() if label not in classes]
    codes = np.array([classes.index(label) for label in labels.tolist()])[codes]
    return PlotData(
        encoding,
        classes,
        boxes or empty_layer,
        Layer(lower, upper, codes, np.ones(len(codes))),
        training_hull,
    )


def read_box_plot_data(source: Source, X: Any, y: Any) -> PlotData:
    """Call `read_plot_data`, but reject a classifier that has no `granules_`."""
    if hasattr(source, "classes_") and not hasattr(source, "granules_"):
        raise TypeError(f"{type(source).__name__} has no granules_ to draw; use plot.regions")
    return read_plot_data(source, X, y)


def make_layer(granules: Granules) -> Layer:
    return Layer(granules.boxes.lower, granules.boxes.upper, granules.codes, granules.support)


def _make_empty_layer(ndim: int) -> Layer:
    return Layer(np.empty((0, ndim)), np.empty((0, ndim)), np.empty(0, np.intp), np.empty(0))


def _read_model_boxes(model: Any) -> tuple[list[Any], Layer | None]:
    check_is_fitted(model)
    return model.classes_.tolist(), make_layer(model.granules_) if hasattr(model, "granules_") else None


def _read_training_hull(source: Any) -> Layer | None:
    if hasattr(source, "explainer_"):
        return _read_boxes(source.explainer_.space.hull)[1]
    samples = getattr(source, "samples_", None)
    return None if samples is None else _read_boxes(samples.boxes.hull())[1]


def _read_boxes(source: Source) -> tuple[list[Any], Layer]:
    if isinstance(source, Granules):
        return source.classes.tolist(), make_layer(source)
    if isinstance(source, Mapping):
        boxes, codes = HyperboxArray.of(source.values()), np.arange(len(source))
        names = [f"{name} (empty)" if not box else name for name, box in zip(source, boxes, strict=True)]
    else:
        boxes = _to_box_array(source)
        names, codes = ["box" if len(boxes) == 1 else "boxes"], np.zeros(len(boxes), np.intp)
    return names, Layer(boxes.lower, boxes.upper, codes, np.ones(len(boxes))).select_rows(~boxes.is_empty)


def _to_box_array(source: Any) -> HyperboxArray:
    if not isinstance(source, Hyperbox | Iterable):
        raise TypeError(
            f"cannot draw {source!r}; expected a fitted classifier, Granules (as from a strategy's `run`), "
            "boxes, or a dict of names to boxes"
        )
    if isinstance(source, HyperboxArray):
        return source
    return HyperboxArray.of([source] if isinstance(source, Hyperbox) else source)


def _drop_indicator_axes(boxes: Layer, table: Any) -> Layer:
    """Drop trailing indicator axes, since `Granules` does not record which columns they belong to."""
    encoding = Encoding.of(table)
    axis_count, nullable_count = count_axes(encoding.columns), encoding.find_missing(table).any(0).sum()
    if boxes.lower.shape[1] > axis_count + nullable_count:
        return boxes
    return boxes._replace(lower=boxes.lower[:, :axis_count], upper=boxes.upper[:, :axis_count])


def _infer_encoding(boxes: Layer | None, table: Any) -> Encoding:
    if table is not None:
        encoding = Encoding.of(table)
        ndim = sum(column.ndim for column in encoding.columns)
        if boxes is not None and ndim != boxes.lower.shape[1]:
            raise ValueError(f"the boxes have {boxes.lower.shape[1]} axes, but X has {ndim}")
        return encoding
    if boxes is None:
        raise ValueError("cannot infer the model's columns; pass its samples as X")
    return Encoding.of(boxes.lower)
