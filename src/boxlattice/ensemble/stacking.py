"""Stacking: one voting weight per member type, fitted on out-of-fold probabilities, and their calibration.

The weights minimize the Brier score by non-negative least squares (Breiman, "Stacked regressions", 1996). The
weighted vote is then raised to an inverse temperature and normalized.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar, nnls

from boxlattice.algebra import Floats, Indices

INVERSE_TEMPERATURE_BOUNDS = 0.25, 4.0
#: The strength, in rows, of the prior on equal weights and an inverse temperature of 1.
_PRIOR_STRENGTH = 1.0
#: A member type with less than this fraction of the mean weight is dropped, to save prediction time.
_MIN_RELATIVE_WEIGHT = 0.25


class StackingResult(NamedTuple):
    """The fitted combination of the member types."""

    type_weights: Floats
    inverse_temperature: float
    validation_error: float


def average_by_type(
    probabilities: Sequence[NDArray[np.floating]], type_indices: Indices, validation_rows: Sequence[Indices]
) -> tuple[Indices, Floats]:
    """Return the rows that every type predicted, and their mean `(row, class, type)` probabilities."""
    all_rows = np.unique(np.concatenate(validation_rows))
    sums = np.zeros((len(all_rows), probabilities[0].shape[1], type_indices.max() + 1))
    for member_probabilities, type_index, rows in zip(
        probabilities, type_indices, validation_rows, strict=True
    ):
        sums[np.searchsorted(all_rows, rows), :, type_index] += member_probabilities
    counts = sums.sum(1, keepdims=True)
    is_complete = counts.all((1, 2))
    return all_rows[is_complete], sums[is_complete] / counts[is_complete]


def fit_stacking(probabilities: Floats, codes: Indices, weights: Floats) -> StackingResult:
    """Fit the type weights and the inverse temperature to `(row, class, type)` probabilities."""
    row_count, class_count, type_count = probabilities.shape
    if not row_count:
        return StackingResult(np.full(type_count, 1 / type_count), 1.0, 0.0)
    targets, weights = codes[:, None] == np.arange(class_count), weights / weights.mean()
    type_weights = _fit_type_weights(probabilities, targets, weights)
    votes = probabilities @ type_weights

    def compute_loss(inverse_temperature: float) -> float:
        brier_score = weights @ np.square(calibrate_votes(votes, inverse_temperature) - targets).sum(1)
        return float(brier_score + _PRIOR_STRENGTH * np.log(inverse_temperature) ** 2)

    optimum = minimize_scalar(
        compute_loss, bounds=INVERSE_TEMPERATURE_BOUNDS, method="bounded", options={"xatol": 0.01}
    )
    error = np.average(votes.argmax(1) != codes, weights=weights)
    return StackingResult(type_weights, float(optimum.x), float(error))


def calibrate_votes(votes: Floats, inverse_temperature: float) -> Floats:
    """Convert `(row, class)` votes to probabilities by temperature scaling of their logarithms."""
    powers = votes**inverse_temperature
    return np.asarray(powers / powers.sum(1, keepdims=True))


def _fit_type_weights(probabilities: Floats, targets: NDArray[np.bool_], weights: Floats) -> Floats:
    type_count, roots, prior = probabilities.shape[2], np.sqrt(weights)[:, None], np.sqrt(_PRIOR_STRENGTH)
    design = np.vstack(
        ((probabilities * roots[..., None]).reshape(-1, type_count), prior * np.eye(type_count))
    )
    type_weights = nnls(design, np.append(targets * roots, np.full(type_count, prior / type_count)))[0]
    type_weights[type_weights < _MIN_RELATIVE_WEIGHT * type_weights.mean()] = 0
    return np.asarray(type_weights / type_weights.sum())
