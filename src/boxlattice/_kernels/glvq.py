"""Generalized learning vector quantization (GLVQ) with boxes as prototypes, by stochastic gradient descent.

With `d+` and `d-` the distances from a sample to the nearest box of its class and of another class, the loss is
`sigmoid(((d+ - d-) / (d+ + d-)) / SOFTNESS)` (Sato and Yamada, 1996). A step updates the bounds of those two
boxes, the axis weights (GRLVQ) and a linear projection (GMLVQ).

All arrays are float32, which doubles the speed of a scan, so callers scale their data to about 1.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from boxlattice._kernels.excess import compute_interval_excess
from boxlattice._kernels.jit import Floats, Ints, jit_inline, jit_without_allocation

Float32Array: TypeAlias = NDArray[np.float32]

#: The distance to a class that has no box.
MAX_DISTANCE = np.float32(2.0**100)
#: The scale of the sigmoid, in units of the relative margin, which ranges from -1 to 1.
SOFTNESS = 0.1
#: Below 1, a badly misclassified sample keeps a gradient, so that a small class is not abandoned.
SATURATION = 0.9
_MAX_DISTANCE_BITS = MAX_DISTANCE.view(np.int32)


class PrototypeArrays(NamedTuple):
    """Boxes in the memory layout of a scan, with their metric."""

    lower: Float32Array  # (axis, box)
    upper: Float32Array
    class_starts: Ints  # Class c has the boxes from class_starts[c] to class_starts[c + 1].
    offsets: Float32Array  # (box,): added to the sum over the axes.
    weights: Float32Array  # (axis,)
    projection: Float32Array  # (column, axis); if it has no rows, the columns are the axes.
    is_euclidean: bool  # Whether the terms of the sum are squared.


class Workspace(NamedTuple):
    """Scratch buffers for one sample."""

    point: Float32Array  # (axis,): the projected sample.
    sums: Float32Array  # (box,): its distances, squared if Euclidean.
    point_gradient: Float32Array  # (axis,): the gradient of the loss with respect to the point.
    weight_gradient: Float32Array  # (axis,): and with respect to the logarithms of the weights.


def allocate_workspace(boxes: PrototypeArrays) -> Workspace:
    """Allocate the buffers that the kernels need for `boxes`."""
    ndim, box_count = boxes.lower.shape
    return Workspace(*(np.empty(size, np.float32) for size in (ndim, box_count, ndim, ndim)))


@jit_without_allocation
def compute_class_minima(
    boxes: PrototypeArrays, workspace: Workspace, rows: Float32Array, minima: Float32Array
) -> None:
    """Fill `minima[row, class]` with the minimum distance to a box of the class, squared if Euclidean."""
    starts = boxes.class_starts
    for row in range(len(rows)):
        _compute_sums(boxes, workspace, rows[row])
        for code in range(len(starts) - 1):
            minima[row, code] = _find_minimum(workspace.sums[starts[code] : starts[code + 1]])


@jit_without_allocation
def run_descent(
    boxes: PrototypeArrays,
    workspace: Workspace,
    rows: Float32Array,
    codes: Ints,
    order: Ints,
    schedule: Floats,
    rates: Floats,
) -> None:
    """Take one step per row in `order`. `rates`, of bounds, weights and projection, are scaled by `schedule`."""
    for step in range(len(order)):
        row, code = rows[order[step]], codes[order[step]]
        _compute_sums(boxes, workspace, row)
        sums, start, stop = workspace.sums, boxes.class_starts[code], boxes.class_starts[code + 1]
        before, after = _find_minimum(sums[:start]), _find_minimum(sums[stop:])
        correct_sum, incorrect_sum = _find_minimum(sums[start:stop]), min(before, after)
        correct = np.sqrt(correct_sum) if boxes.is_euclidean else correct_sum
        incorrect = np.sqrt(incorrect_sum) if boxes.is_euclidean else incorrect_sum
        loss = 1 / (1 + np.exp((incorrect - correct) / (incorrect + correct) / SOFTNESS))
        # Most rows have a wide margin, and so a negligible gradient.
        if loss > 1e-3 and max(correct_sum, incorrect_sum) < MAX_DISTANCE and correct + incorrect > 1e-6:
            slope, mean = 4 * loss * (1 - SATURATION * loss) * schedule[step], (correct + incorrect) / 2
            correct_index = _find_index(sums, start, correct_sum)
            incorrect_index = _find_index(sums, 0 if before <= after else stop, incorrect_sum)
            for axis in range(len(workspace.point)):
                workspace.point_gradient[axis] = workspace.weight_gradient[axis] = 0
            for box, distance, factor in (
                (correct_index, correct, slope * incorrect),
                (incorrect_index, incorrect, -slope * correct),
            ):
                _update_bounds(boxes, workspace, box, distance, factor * rates[0], factor / mean**2)
            _update_metric(boxes, workspace, row, rates[1], rates[2])


@jit_inline
def _compute_sums(boxes: PrototypeArrays, workspace: Workspace, row: Float32Array) -> None:
    """Fill `workspace.sums` with the distance from `row` to each box. A NaN adds nothing."""
    _project_row(boxes.projection, row, workspace.point)
    sums = workspace.sums
    for box in range(len(sums)):
        sums[box] = boxes.offsets[box]
    for axis in range(len(workspace.point)):
        value, weight = workspace.point[axis], boxes.weights[axis]
        lower, upper = boxes.lower[axis], boxes.upper[axis]
        for box in range(len(sums)):
            excess = compute_interval_excess(value, value, lower[box], upper[box], weight)
            sums[box] += excess * excess if boxes.is_euclidean else excess


@jit_inline
def _project_row(projection: Float32Array, row: Float32Array, point: Float32Array) -> None:
    for axis in range(len(point)):
        point[axis] = 0 if len(projection) else row[axis]
    for column in range(len(projection)):
        value, coefficients = row[column], projection[column]
        for axis in range(len(point) if value == value else 0):
            point[axis] += value * coefficients[axis]


@jit_inline
def _find_minimum(sums: Float32Array) -> np.float32:
    # Non-negative floats are ordered as their bits are, and LLVM vectorizes only an integer minimum.
    minimum = _MAX_DISTANCE_BITS
    for box in range(len(sums)):
        minimum = min(minimum, np.float32(sums[box]).view(np.int32))
    return np.int32(minimum).view(np.float32)


@jit_inline
def _find_index(sums: Float32Array, start: int, value: np.float32) -> int:
    while sums[start] != value:
        start += 1
    return start


@jit_inline
def _update_bounds(
    boxes: PrototypeArrays, workspace: Workspace, box: int, distance: np.float32, step: float, slope: float
) -> None:
    """Move the bounds that the point exceeds by `step` toward it, and add the box's terms to the gradients."""
    ndim = len(workspace.point)
    for axis in range(ndim):
        value, weight = workspace.point[axis], boxes.weights[axis]
        lower, upper = boxes.lower[axis, box], boxes.upper[axis, box]
        residual = weight * (value - min(max(value, lower), upper))
        fraction = residual / (distance + 1e-12)
        direction = fraction if boxes.is_euclidean else np.sign(residual)
        workspace.point_gradient[axis] += slope * direction * weight
        workspace.weight_gradient[axis] += slope * direction * residual
        # The L1 gradient moves all bounds equally, however near, so half of the step follows the residuals.
        shift = (
            step * (fraction if boxes.is_euclidean else (fraction + direction / ndim) / 2) / max(weight, 1)
        )
        lower, upper = lower + shift * (residual < 0), upper + shift * (residual > 0)
        boxes.lower[axis, box] = min(lower, upper) if residual > 0 else lower
        boxes.upper[axis, box] = upper if residual > 0 else max(lower, upper)


@jit_inline
def _update_metric(
    boxes: PrototypeArrays,
    workspace: Workspace,
    row: Float32Array,
    weight_rate: float,
    projection_rate: float,
) -> None:
    """Update the axis weights multiplicatively, rescale them to mean 1, and update the projection."""
    weights, total = boxes.weights, 0.0
    for axis in range(len(weights)):
        weights[axis] *= min(max(1 - weight_rate * workspace.weight_gradient[axis], 0.5), 2)
        total += weights[axis]
    for axis in range(len(weights)):
        # The floor avoids subnormal floats, which are slow.
        weights[axis] = max(weights[axis] * (len(weights) / total), 1e-6)
    for column in range(len(boxes.projection)):
        value, coefficients = np.float32(projection_rate * row[column]), boxes.projection[column]
        for axis in range(len(weights)):
            coefficients[axis] -= value * workspace.point_gradient[axis]
