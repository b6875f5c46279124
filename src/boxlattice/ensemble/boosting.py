"""`BoostedBoxes`: a forest member type whose boxes each add a score vector, fitted by gradient boosting."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from itertools import islice

import attrs
import numpy as np
from numpy.typing import ArrayLike

from boxlattice._kernels import boosting
from boxlattice._kernels.boosting import MAX_NEWTON_STEP, Bins, Float32Array, SearchWorkspace
from boxlattice._kernels.jit import to_read_only
from boxlattice._parallel import progress_callback
from boxlattice._validation import validate_callable, validate_count, validate_nonnegative, validate_seed
from boxlattice.algebra import Floats, Indices
from boxlattice.ensemble.log_loss import LogLoss, apply_link, count_outputs
from boxlattice.ensemble.prototype_learner import Points, Rows, call_projection
from boxlattice.strategies import Grid

_VALIDATION_FRACTION = 0.1
_MAX_VALIDATION_ROWS = 4000
#: Each round searches for boxes on half of the rows, up to this many. All rows determine the scores.
_MAX_SEARCH_ROWS = 8000
#: Each round searches for boxes on the derivatives of at most this many classes.
_MAX_SEARCH_OUTPUTS = 4
#: Boosting stops after this many rounds, divided by the learning rate, without a new minimum of the loss.
_STOPPING_WINDOW = 2.0
_MIN_IMPROVEMENT = 2e-4
_FRACTION = [validate_nonnegative, attrs.validators.gt(0.0), attrs.validators.le(1.0)]


@attrs.frozen
class BoostedBoxes:
    """A member type for `HyperboxForest(estimator=...)`: overlapping boxes that each add a score to each class.

    Each round partitions the space into boxes by greedy splits on a random half of the rows. A box's scores are
    a Newton step on the log loss that the earlier boxes left. The probabilities are the softmax of the summed
    scores of the boxes that contain the query. Boosting stops when the loss on a held-out tenth of the rows
    stops falling. Bounds lie on a grid of 256 bins per axis, so 64 rows are tested at once.

    Parameters
    ----------
    max_bounds : int, default=6
        Upper limit, at most 12, on the finite bounds of a box. A round adds up to `2 ** max_bounds` boxes.
    learning_rate : float, default=0.3
        The factor on each Newton step, above 0 and at most 1.
    max_rounds : int, default=150
        Upper limit on the number of rounds.
    feature_fraction : float, default=0.5
        The fraction of the axes that each split tries.
    threshold_count : int, default=16
        Number of evenly spaced thresholds, with a random offset, tried on each axis: a power of 2 up to 256.
        A box of many rows tries more, up to one for every 8 rows.
    regularization : float, default=1.0
        The L2 penalty on the scores, above 0. A box whose summed Hessian is below it is not split.
    projection : callable or None, default=None
        `(points, codes) -> matrix`, such as `LDAProjection()`. Its components are axes beside the features.
    seed : int, default=0
        Seed of the random numbers.

    References
    ----------
    Friedman, "Stochastic gradient boosting", Computational Statistics & Data Analysis 38, 2002.

    Iosipoi and Vakhrushev, "SketchBoost: fast gradient boosted decision tree for multioutput problems",
    NeurIPS 35, 2022.

    Examples
    --------
    >>> from boxlattice.ensemble import HyperboxForest
    >>> X, y = [[value] for value in range(60)], ["a"] * 30 + ["b"] * 30
    >>> HyperboxForest(5, estimator=BoostedBoxes(2)).fit(X, y).predict([[3], [50]]).tolist()
    ['a', 'b']
    """

    max_bounds: int = attrs.field(default=6, validator=[validate_count, attrs.validators.le(12)])
    learning_rate: float = attrs.field(default=0.3, validator=_FRACTION)
    max_rounds: int = attrs.field(default=150, validator=validate_count)
    feature_fraction: float = attrs.field(default=0.5, validator=_FRACTION)
    threshold_count: int = attrs.field(default=16, validator=attrs.validators.in_([2**n for n in range(9)]))
    regularization: float = attrs.field(default=1.0, validator=[validate_nonnegative, attrs.validators.gt(0)])
    projection: Callable[[Points, Indices], ArrayLike] | None = attrs.field(
        default=None, validator=attrs.validators.optional(validate_callable)
    )
    seed: int = attrs.field(default=0, validator=validate_seed)

    def __call__(self, rows: Rows, class_count: int) -> BoostedMember:
        """Fit a member on rows in random order, whose mean weight is 1."""
        rows, training_count = _move_validation_rows_last(rows)
        matrix = np.empty((rows.points.shape[1], 0))
        if self.projection is not None:
            matrix = call_projection(self.projection, rows.select(np.arange(training_count)))
        grid = Grid.fit(rows.points, matrix.astype(np.float32))
        workspace = self._allocate_workspace(
            len(grid.origins), min(count_outputs(class_count), _MAX_SEARCH_OUTPUTS)
        )
        rounds = self._generate_rounds(
            grid.to_bins(rows.points), rows, training_count, class_count, workspace
        )
        bounds, scores = map(np.concatenate, zip(*self._stop_early(rounds), strict=True))
        return BoostedMember(grid, bounds, scores, class_count, grid.compute_column_gains(workspace.gains))

    def _stop_early(
        self, rounds: Iterator[tuple[Indices, Float32Array, float]]
    ) -> list[tuple[Indices, Float32Array]]:
        boxes: list[tuple[Indices, Float32Array]] = []
        min_loss, best_count = math.inf, 0
        window, report_progress = math.ceil(_STOPPING_WINDOW / self.learning_rate), progress_callback.get()
        for bounds, scores, loss in islice(rounds, self.max_rounds + 1):
            if report_progress is not None:
                report_progress("boost", len(boxes), self.max_rounds)
            boxes.append((bounds, scores))
            # Without validation rows, the loss is NaN, and any split counts as an improvement.
            if loss < min_loss - _MIN_IMPROVEMENT or (math.isnan(loss) and len(bounds) > 1):
                min_loss, best_count = loss, len(boxes)
            elif len(boxes) >= best_count + window:
                break
        # A vote of members overfits later than one member does, so some rounds past the minimum are kept.
        return boxes[: best_count + window // 2]

    def _generate_rounds(
        self, bins: Bins, rows: Rows, training_count: int, class_count: int, workspace: SearchWorkspace
    ) -> Iterator[tuple[Indices, Float32Array, float]]:
        """Yield each round's bounds and scores, and the validation loss. The first box is the whole space."""
        generator, loss = np.random.default_rng(self.seed), LogLoss.create(rows, training_count, class_count)
        bounds, scores = np.zeros((1, self.max_bounds), np.int64), loss.compute_prior_scores()
        row_scores = np.zeros((len(rows.codes), scores.shape[1]), np.float32)
        search_count = min(-(-training_count // 2), _MAX_SEARCH_ROWS)
        while True:
            boosting.add_box_scores(bins, to_read_only(bounds), to_read_only(scores), row_scores)
            derivatives, validation_loss = loss.evaluate(row_scores)
            yield bounds, scores, validation_loss
            # The rows are shuffled, so a cyclic range is a random sample, and it is contiguous in memory.
            seeds = generator.integers(1, 2**30, 2**self.max_bounds + 1)
            sample = np.arange(search_count) + seeds[-1] % training_count
            sample[sample >= training_count] -= training_count
            bounds = np.zeros((2**self.max_bounds, self.max_bounds), np.int64)
            selected = _draw_outputs(derivatives, generator)
            bounds = bounds[: boosting.find_boxes(bins, selected, sample, seeds, workspace, bounds)]
            scores = self._compute_scores(bins, bounds, derivatives)

    def _compute_scores(self, bins: Bins, bounds: Indices, derivatives: Float32Array) -> Float32Array:
        sums, output_count = np.zeros((len(bounds), derivatives.shape[1])), derivatives.shape[1] // 2
        boosting.sum_derivatives(bins, bounds, derivatives, sums)
        steps = -sums[:, :output_count] / (sums[:, output_count:] + self.regularization)
        return np.asarray(self.learning_rate * steps.clip(-MAX_NEWTON_STEP, MAX_NEWTON_STEP), np.float32)

    def _allocate_workspace(self, axis_count: int, output_count: int) -> SearchWorkspace:
        return boosting.allocate_workspace(
            axis_count,
            output_count,
            self.regularization,
            feature_fraction=self.feature_fraction,
            threshold_count=self.threshold_count,
            max_boxes=2**self.max_bounds,
        )


@attrs.frozen(eq=False)
class BoostedMember:
    """A fitted `BoostedBoxes`."""

    grid: Grid
    #: The `(box, slot)` bounds, in the encoding of `_kernels.boosting`.
    bounds: Indices
    #: The `(box, output)` scores. Two classes have one output, the log odds of the second.
    scores: Float32Array
    class_count: int
    #: The decrease of the loss that is due to each column.
    gains: Floats

    @property
    def box_count(self) -> int:
        """The number of boxes."""
        return len(self.bounds)

    def compute_importances(self, column_count: int) -> Floats:
        """Return `gains`, which has `column_count` elements."""
        return self.gains

    def predict_proba(self, points: Points) -> Points:
        """Compute the `(row, class)` probabilities."""
        scores = np.zeros((len(points), self.scores.shape[1]), np.float32)
        bounds, box_scores = to_read_only(self.bounds), to_read_only(self.scores)
        boosting.add_box_scores(self.grid.to_bins(points), bounds, box_scores, scores)
        probabilities = apply_link(scores)
        return (np.vstack((1 - probabilities, probabilities)) if self.class_count == 2 else probabilities).T


def _draw_outputs(derivatives: Float32Array, generator: np.random.Generator) -> Float32Array:
    """Keep the derivatives of a few outputs, drawn without replacement in proportion to their squared gradients."""
    output_count = derivatives.shape[1] // 2
    if output_count <= _MAX_SEARCH_OUTPUTS:
        return derivatives
    gradients = derivatives[:, :output_count]
    keys = np.einsum("ij,ij->j", gradients, gradients) / generator.exponential(size=output_count)
    outputs = np.argsort(keys)[-_MAX_SEARCH_OUTPUTS:]
    return derivatives.take(np.append(outputs, outputs + output_count), 1)


def _move_validation_rows_last(rows: Rows) -> tuple[Rows, int]:
    """Hold out a fraction of each class, rounded down, and return the number of other rows."""
    fraction = min(_VALIDATION_FRACTION, _MAX_VALIDATION_ROWS / len(rows.codes))
    is_held_out = np.zeros(len(rows.codes), bool)
    for code in np.flatnonzero(np.bincount(rows.codes)):
        indices = np.flatnonzero(rows.codes == code)
        is_held_out[indices[: int(fraction * len(indices))]] = True
    return rows.select(np.argsort(is_held_out, kind="stable")), int((~is_held_out).sum())
