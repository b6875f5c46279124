"""Validation, encoding and imputation of `X`, `y` and `sample_weight`, for `fit` and `partial_fit`."""

from __future__ import annotations

from typing import Any, NamedTuple

import attrs
import numpy as np
from sklearn.utils import column_or_1d

from boxlattice.algebra import Corners, Floats, wrap_box_array
from boxlattice.granules import (
    Granules,
    Labels,
    encode_labels,
    merge_classes,
    read_sample_weight,
    to_labels,
    wrap_granules,
)
from boxlattice.tabular.column_widening import convert_coordinates
from boxlattice.tabular.encoding import Encoding, Table, to_table
from boxlattice.tabular.missing_values import encode_missing_values
from boxlattice.tabular.schema import get_value_axes


class TrainingData(NamedTuple):
    """The encoding of the training columns, and all training rows so far as samples."""

    encoding: Encoding
    samples: Granules


def read_training_data(
    X: Any, y: Any, sample_weight: Any = None, classes: Any = None, is_stream: bool = False
) -> TrainingData:
    """Encode the rows as samples, and impute their missing values with `tabular.missing_values`."""
    rows = _LabeledRows.read(to_table(X), y, sample_weight, classes)
    encoding = Encoding.of(rows.table, is_stream)
    corners = rows.encode_values(encoding)
    if np.isnan(corners[0]).any():
        columns, corners = encode_missing_values(corners, encoding.columns, rows.codes, rows.support)
        encoding = attrs.evolve(encoding, columns=columns)
    return TrainingData(encoding, rows.to_samples(corners))


def read_batch(
    previous: TrainingData, X: Any, y: Any, sample_weight: Any, classes: Any, estimator_name: str
) -> tuple[TrainingData, Granules]:
    """Return the previous data and the new batch on common axes.

    If the returned encoding equals `previous.encoding`, the previous samples are unchanged too.
    """
    rows = _LabeledRows.read(previous.encoding.align(to_table(X), estimator_name), y, sample_weight, classes)
    encoding = previous.encoding.widen(rows.table, previous.samples.boxes.lower)
    corners = rows.encode_values(encoding)
    has_missing = np.isnan(corners[0]).any() or any(
        column.fill_value is not None for column in encoding.columns
    )
    if encoding is previous.encoding and not has_missing:
        return previous, rows.to_samples(corners)
    previous_count, all_classes = len(previous.samples), merge_classes(previous.samples.classes, rows.classes)
    codes = [np.searchsorted(all_classes, part.classes)[part.codes] for part in (previous.samples, rows)]
    columns, corners = encode_missing_values(
        _concatenate_corners(_decode_samples(previous, encoding), corners),
        encoding.columns,
        np.concatenate(codes),
        np.append(previous.samples.support, rows.support),
        # A new estimate forces a refit, so they are renewed only when the row count passes a power of 2.
        keep_estimates=previous_count.bit_length() == (previous_count + len(rows.codes)).bit_length(),
    )
    samples = previous.samples.with_boxes(wrap_box_array(*_slice_corners(corners, slice(previous_count))))
    batch = rows.to_samples(_slice_corners(corners, slice(previous_count, None)))
    return TrainingData(attrs.evolve(encoding, columns=columns), samples), batch


@attrs.frozen
class _LabeledRows:
    """The rows of positive weight, with validated labels."""

    table: Table
    support: Floats
    classes: Labels
    codes: Any

    @staticmethod
    def read(table: Table, y: Any, sample_weight: Any, declared_classes: Any) -> _LabeledRows:
        classes, codes = encode_labels(_read_label_column(y), len(table))
        _check_discrete(classes)
        if declared_classes is not None:
            classes, observed_classes = (
                merge_classes(classes, np.unique(to_labels(declared_classes))),
                classes,
            )
            codes = np.searchsorted(classes, observed_classes)[codes]
        support = read_sample_weight(sample_weight, len(table))
        if support.all():
            return _LabeledRows(table, support, classes, codes)
        if not (has_weight := support > 0).any():
            raise ValueError("every sample weight is zero, so there are no samples")
        return _LabeledRows(table[has_weight], support[has_weight], classes, codes[has_weight])

    def encode_values(self, encoding: Encoding) -> Corners:
        """Encode the rows as corners on the value axes, with NaN for a missing value."""
        lower, upper = encoding.encode_corners(self.table)
        encoding.check_resolution(self.table, lower)
        return lower, upper

    def to_samples(self, corners: Corners) -> Granules:
        return wrap_granules(wrap_box_array(*corners), self.support, self.classes, self.codes)


def _read_label_column(y: Any) -> Labels:
    if y is None:
        raise ValueError("fitting requires y to be passed, but the target y is None")
    labels = to_labels(y)
    return labels if labels.ndim == 1 else column_or_1d(labels, warn=True)


def _check_discrete(classes: Labels) -> None:
    for label in classes.tolist():
        if isinstance(label, complex) or (isinstance(label, float) and not label.is_integer()):
            raise ValueError(
                f"Unknown label type: y is continuous (it contains {label}); a classifier needs discrete labels"
            )


def _decode_samples(previous: TrainingData, encoding: Encoding) -> Corners:
    """Convert the samples to the value axes of the widened `encoding`, restoring NaN for missing values."""

    def decode_corner(corner: Floats) -> Floats:
        parts = []
        for old, new, axes in zip(
            previous.encoding.columns,
            encoding.columns,
            get_value_axes(previous.encoding.columns),
            strict=True,
        ):
            if old.kind == "empty":
                parts.append(np.full((len(corner), new.ndim), np.nan))
                continue
            values = corner[:, axes].copy()
            values[old.missing_rows] = np.nan
            parts.append(convert_coordinates(old, new, values))
        return np.hstack(parts)

    boxes = previous.samples.boxes
    lower = decode_corner(boxes.lower)
    return lower, lower if boxes.all_atomic else decode_corner(boxes.upper)


def _concatenate_corners(first: Corners, second: Corners) -> Corners:
    lower = np.vstack((first[0], second[0]))
    is_atomic = first[0] is first[1] and second[0] is second[1]
    return lower, lower if is_atomic else np.vstack((first[1], second[1]))


def _slice_corners(corners: Corners, rows: slice) -> Corners:
    lower = corners[0][rows]
    return lower, lower if corners[0] is corners[1] else corners[1][rows]
