"""The loss of boosted boxes: its link function, derivatives and validation value."""

from __future__ import annotations

import math

import attrs
import numpy as np

from boxlattice._kernels.boosting import Float32Array
from boxlattice.ensemble.prototype_learner import Rows


@attrs.frozen(eq=False)
class LogLoss:
    """The weighted log loss. The first `training_count` rows give derivatives, and the others validate."""

    #: The `(output, row)` indicators of the classes.
    targets: Float32Array
    weights: Float32Array
    training_count: int

    @staticmethod
    def create(rows: Rows, training_count: int, class_count: int) -> LogLoss:
        """Encode the class indices of `rows` as targets."""
        targets = rows.codes == np.arange(class_count)[-count_outputs(class_count) :, None]
        return LogLoss(targets.astype(np.float32), rows.weights.astype(np.float32), training_count)

    def compute_prior_scores(self) -> Float32Array:
        """Compute the `(1, output)` scores whose probabilities are the class frequencies."""
        totals = (self.targets * self.weights).sum(1, dtype=float)
        reference = max(self.weights.sum(dtype=float) - totals[0], 0) if len(totals) == 1 else totals.max()
        return np.asarray(np.log((totals[None] + 0.01) / (reference + 0.01)), np.float32)

    def evaluate(self, scores: Float32Array) -> tuple[Float32Array, float]:
        """Return the `(training row, derivative)` table, and the validation loss or NaN."""
        probabilities, count = apply_link(scores), self.training_count
        errors, output_count = probabilities - self.targets, len(probabilities)
        derivatives = np.empty((count, 2 * output_count), np.float32)
        derivatives[:, :output_count] = (errors * self.weights).T[:count]
        derivatives[:, output_count:] = (probabilities * (1 - probabilities) * self.weights).T[:count]
        if count == len(scores):
            return derivatives, math.nan
        # The absolute errors of all classes sum to twice the probability of the wrong ones.
        likelihoods = 1 - np.abs(errors[:, count:]).sum(0) / min(output_count, 2)
        weights = self.weights[count:]
        return derivatives, float(-(np.log(likelihoods + 1e-3) * weights).sum() / weights.sum())


def count_outputs(class_count: int) -> int:
    """Return the length of a box's score vector."""
    return 1 if class_count == 2 else class_count


def apply_link(scores: Float32Array) -> Float32Array:
    """Convert `(row, output)` scores to `(output, row)` probabilities: the logistic function, or softmax."""
    if scores.shape[1] == 1:
        return np.asarray(1 / (1 + np.exp(-scores.T.clip(-30, 30))))
    powers = scores.T.copy()
    powers -= powers.max(0)
    np.exp(np.maximum(powers, -30, out=powers), out=powers)
    return np.asarray(powers / powers.sum(0))
