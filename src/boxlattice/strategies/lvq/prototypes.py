"""Box prototypes in float32: the interface to the compiled distance scan and GLVQ descent."""

from __future__ import annotations

from typing import NamedTuple

import attrs
import numpy as np

from boxlattice._kernels import glvq
from boxlattice._kernels.glvq import Float32Array
from boxlattice._kernels.jit import to_read_only
from boxlattice._parallel import Job, run_jobs
from boxlattice.algebra import Floats, HyperboxArray, Indices, wrap_box_array
from boxlattice.decisions import (
    InverseDistanceVote,
    compute_support_offsets,
    score_class_distances,
)
from boxlattice.granules import Granules

_OPERATIONS_PER_CALL = 2**27
_OVERHEAD_PER_ROW = 4096
#: The cost of updating one axis, which dominates if there are few boxes.
_OVERHEAD_PER_AXIS = 64
#: Stands for an infinite bound, since the coordinates are of order 1.
_MAX_COORDINATE = 1e6
_RULE = InverseDistanceVote()


class LearningRates(NamedTuple):
    """Initial learning rates, which decay linearly to 0."""

    bounds: float
    weights: float
    projection: float = 0.0


@attrs.frozen(eq=False)
class Prototypes:
    """Labelled boxes and a metric, under the rule `InverseDistanceVote()`. Coordinates must be of order 1."""

    #: The `(axis, box)` corners, sorted by class.
    lower: Float32Array
    upper: Float32Array
    #: Class `c` has the boxes from `class_starts[c]` to `class_starts[c + 1]`.
    class_starts: Indices
    support: Floats
    weights: Float32Array
    #: The `(column, axis)` map from a row to the space of the boxes. If it has no rows, it is the identity.
    projection: Float32Array
    #: Whether the distance is the Euclidean or the Manhattan norm of the weighted excesses.
    is_euclidean: bool

    @staticmethod
    def from_granules(granules: Granules, axes: Indices, *, is_euclidean: bool) -> Prototypes:
        """Convert `granules` on `axes`, with weights of 1 and no projection."""
        order = np.argsort(granules.codes, kind="stable")
        lower, upper = (
            np.ascontiguousarray(corner[order].T[axes].clip(-_MAX_COORDINATE, _MAX_COORDINATE), np.float32)
            for corner in (granules.boxes.lower, granules.boxes.upper)
        )
        class_starts = np.searchsorted(granules.codes[order], np.arange(len(granules.classes) + 1))
        weights, projection = np.ones(len(axes), np.float32), np.empty((0, len(axes)), np.float32)
        return Prototypes(
            lower, upper, class_starts, granules.support[order], weights, projection, is_euclidean
        )

    @property
    def boxes(self) -> HyperboxArray:
        """The boxes in float64."""
        return wrap_box_array(self.lower.T.astype(float), self.upper.T.astype(float))

    @property
    def codes(self) -> Indices:
        """The class index of each box."""
        return np.repeat(np.arange(len(self.class_starts) - 1), np.diff(self.class_starts))

    @property
    def operations_per_row(self) -> int:
        """The approximate cost of scanning all boxes for one row."""
        return self.lower.size + self.projection.size + _OVERHEAD_PER_ROW

    def predict_proba(self, rows: Float32Array) -> Float32Array:
        """Compute the `(row, class)` probabilities."""
        scores = score_class_distances(self.compute_class_distances(rows), _RULE.power)
        return np.asarray(scores / scores.sum(1, keepdims=True), np.float32)

    def compute_class_distances(self, rows: Float32Array) -> Float32Array:
        """Compute the `(row, class)` distance to the nearest box, with the rule's offset as one more excess."""
        offsets = compute_support_offsets(self.support, _RULE.power)
        boxes = self._to_arrays(offsets**2 if self.is_euclidean else offsets)
        minima, rows = np.empty((len(rows), len(self.class_starts) - 1), np.float32), to_read_only(rows)
        workspace = glvq.allocate_workspace(boxes)
        for block in self._slice_blocks(len(rows)):
            glvq.compute_class_minima(boxes, workspace, rows[block], minima[block])
        return np.sqrt(minima) if self.is_euclidean else minima

    def train(self, rows: Float32Array, codes: Indices, order: Indices, rates: LearningRates) -> Prototypes:
        """Return a copy after one GLVQ step for each row index in `order`."""
        copies = {name: getattr(self, name).copy() for name in ("lower", "upper", "weights", "projection")}
        result = attrs.evolve(self, **copies)
        boxes, schedule = result._to_arrays(np.zeros(len(self.support))), np.linspace(1, 0, len(order))
        arguments = boxes, glvq.allocate_workspace(boxes), to_read_only(rows), to_read_only(codes)

        def run_blocks() -> Job:
            for block in self._slice_blocks(len(order)):
                glvq.run_descent(*arguments, order[block], schedule[block], np.array(rates, float))
                yield len(order[block])

        run_jobs("refine", [run_blocks()], len(order))
        return result

    def _slice_blocks(self, row_count: int) -> list[slice]:
        """Divide the rows so that each kernel call returns soon, which keeps Ctrl-C responsive."""
        size = _OPERATIONS_PER_CALL // (self.operations_per_row + _OVERHEAD_PER_AXIS * len(self.weights)) + 1
        return [slice(start, start + size) for start in range(0, row_count, size)]

    def _to_arrays(self, offsets: Floats) -> glvq.PrototypeArrays:
        arrays = (
            self.lower,
            self.upper,
            self.class_starts,
            offsets.astype("f4"),
            self.weights,
            self.projection,
        )
        # numba would recompile for arrays that are read-only because they come from a memory map.
        writable = [array if array.flags.carray else array.copy() for array in arrays]
        return glvq.PrototypeArrays._make([*writable, bool(self.is_euclidean)])
