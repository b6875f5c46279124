"""Infer the resolution (step) of each column's training values, which counterfactuals preserve."""

from collections.abc import Sequence

import numpy as np

from boxlattice.algebra import Floats, HyperboxArray, ignore_overflow
from boxlattice.tabular import Column, get_value_axes, is_time, round_to_time_resolution

#: From a day to a microsecond, in seconds.
_TIME_STEPS = 86400.0, 3600.0, 60.0, 1.0, 1e-3, 1e-6


@ignore_overflow
def infer_steps(columns: Sequence[Column], boxes: HyperboxArray) -> Floats:
    """Return the step of each column's finite bounds: 1 for integers, a time unit, or 0 if continuous."""
    starts = [axes.start for axes in get_value_axes(columns)]
    values = (boxes.lower if boxes.all_atomic else np.vstack((boxes.lower, boxes.upper)))[:, starts]
    steps = np.array((values == np.rint(values)).all(0), float)
    for index, column in enumerate(columns):
        if is_time(column):
            steps[index] = _infer_time_step(values[np.isfinite(values[:, index]), index])
    return steps


def _infer_time_step(seconds: Floats) -> float:
    for step in _TIME_STEPS:
        # Local midnights are a day apart, but not multiples of a day in UTC.
        origin = compute_grid_origins(seconds[:1], np.array([step]))
        if (round_to_time_resolution(origin + np.rint((seconds - origin) / step) * step) == seconds).all():
            return step
    return 0.0


@ignore_overflow
def compute_grid_origins(values: Floats, steps: Floats) -> Floats:
    """Return the offset from 0 of the grid through each value; 0 if its step is at most 1."""
    return np.where((steps > 1) & np.isfinite(values), np.rint(values) % steps, 0.0)
