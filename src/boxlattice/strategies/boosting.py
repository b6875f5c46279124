"""`Boost`: overlapping boxes with additive scores, by gradient boosting. The loop is in `_kernels.boosting`."""

import attrs
import numpy as np
from scipy.stats import rankdata

from boxlattice._kernels import boosting
from boxlattice._kernels.boosting import BIN_COUNT, BOUNDS_PER_AXIS, Bins, SingleBoxRounds, SoftmaxState
from boxlattice._parallel import Job, run_jobs
from boxlattice._validation import validate_count, validate_nonnegative, validate_seed
from boxlattice.algebra import Floats, Indices, wrap_box_array
from boxlattice.granules import (
    Granules,
    compute_midpoints,
    compute_sample_unit,
    find_first_duplicates,
    wrap_granules,
)
from boxlattice.strategies.base import Strategy
from boxlattice.strategies.grid import Grid

#: A box is grown on half of the rows, but on at most this many.
_MAX_SUBSET_SIZE = 2000
_PERMUTATION_COUNT = 8
#: The fraction of the axes that the search for each bound tries.
_FEATURE_FRACTION = 0.5
#: The L2 penalty on a score, in samples.
_REGULARIZATION = 3.0
#: The intercept of the rarest class. It is positive, because a box without support does not vote.
_MIN_INTERCEPT = 0.01
_OPERATIONS_PER_CALL = 2**24


@attrs.frozen
class Boost(Strategy):
    """Fit overlapping boxes whose supports add up to class scores, for the decision rule `AdditiveVote`.

    Each round adds at most one box of one class, with a few bounds and otherwise unbounded, which most reduces the
    softmax loss of the earlier boxes. Its support is its score, in log-odds times `sample_unit`, and not a count.
    Each class also has a box without bounds, for its prior. The input granules are ignored, an interval counts as
    its midpoint, and the result depends on the row order.

    Parameters
    ----------
    max_rounds : int, default=800
        Upper limit on the number of rounds. There is at most one for each sample.
    max_conditions : int, default=6
        Upper limit on the number of finite bounds of a box.
    learning_rate : float, default=0.5
        The fraction of the Newton step that becomes a box's score, at most 1.
    sample_unit : float or None, default=None
        The weight that counts as one sample. None infers it from the samples' weights.
    seed : int, default=0
        Seed of the subsets of the rows and axes on which the boxes are grown.

    References
    ----------
    K. Dembczynski, W. Kotlowski and R. Slowinski, "Maximum likelihood rule ensembles", ICML 2008.

    Examples
    --------
    >>> from boxlattice import HyperboxClassifier
    >>> from boxlattice.decisions import AdditiveVote
    >>> model = HyperboxClassifier(Boost(), decision=AdditiveVote())
    >>> model.fit([[x] for x in range(40)], [x // 20 for x in range(40)]).predict([[5], [35]]).tolist()
    [0, 1]
    """

    max_rounds: int = attrs.field(default=800, validator=validate_count)
    max_conditions: int = attrs.field(default=6, validator=validate_count)
    learning_rate: float = attrs.field(default=0.5, validator=[validate_nonnegative, attrs.validators.le(1)])
    sample_unit: float | None = attrs.field(
        default=None, validator=attrs.validators.optional([validate_nonnegative, attrs.validators.gt(0)])
    )
    seed: int = attrs.field(default=0, validator=validate_seed)

    @property
    def required_decision(self) -> str | None:
        """The name of the decision rule that the boxes need, which a classifier must be given explicitly."""
        return "AdditiveVote"

    def __call__(self, granules: Granules, samples: Granules) -> Granules:
        if not len(samples):
            return samples
        unit, points = self.sample_unit or compute_sample_unit(samples), compute_midpoints(samples.boxes)
        present, codes = np.unique(samples.codes, return_inverse=True)
        bins = _bin_by_rank(points)
        weights = samples.support / unit
        priors = np.bincount(codes, weights).astype(float) + 1
        rounds = self._run_rounds(bins, _create_state(codes, weights, priors))
        is_used, unbounded = rounds.scores > 0, np.full((len(present), len(bins)), np.inf)
        lower, upper = _decode_bounds(rounds.bounds[is_used], bins, points)
        result = wrap_granules(
            wrap_box_array(np.vstack((lower, -unbounded)), np.vstack((upper, unbounded))),
            unit * np.append(rounds.scores[is_used], np.log(priors / priors.min()) + _MIN_INTERCEPT),
            samples.classes,
            np.append(present[rounds.codes[is_used]], present),
        )
        merged = result.joined(find_first_duplicates(result.boxes, result.codes))
        return merged[merged.ranking()]

    def _run_rounds(self, bins: Bins, state: SoftmaxState) -> SingleBoxRounds:
        row_count, generator = len(state.codes), np.random.default_rng(self.seed)
        round_count = min(self.max_rounds, row_count)
        rounds = SingleBoxRounds(
            learning_rate=float(self.learning_rate),
            shuffled_rows=np.concatenate(
                [generator.permutation(row_count) for _ in range(_PERMUTATION_COUNT)]
            ),
            search_count=min(-(-row_count // 2), _MAX_SUBSET_SIZE),
            seeds=generator.integers(1, 2**30, round_count),
            codes=np.arange(round_count) % len(state.odds),
            # Each bound excludes a row, so `row_count` slots suffice.
            bounds=np.zeros((round_count, min(self.max_conditions, row_count)), np.int64),
            scores=np.zeros(round_count),
        )
        workspace = boosting.allocate_workspace(
            len(bins), 1, _REGULARIZATION, feature_fraction=_FEATURE_FRACTION
        )

        def run_blocks() -> Job:
            size = 1 + _OPERATIONS_PER_CALL // (row_count + (rounds.search_count + BIN_COUNT) * len(bins))
            for start in range(0, round_count, size):
                stop = min(start + size, round_count)
                boosting.fit_single_boxes(bins, state, rounds, workspace, start, stop)
                yield stop - start

        run_jobs("boost", [run_blocks()], round_count)
        return rounds


def _bin_by_rank(points: Floats) -> Bins:
    """Compute bins that each have about equally many of an axis's distinct values."""
    ranks = rankdata(points, "dense", axis=0).astype(np.float32)
    return Grid.fit(ranks, np.empty((points.shape[1], 0), np.float32)).to_bins(ranks)


def _decode_bounds(bounds: Indices, bins: Bins, points: Floats) -> tuple[Floats, Floats]:
    """Convert `bounds` to corners whose finite coordinates lie between the `points` on either side."""
    lower = np.full((len(bounds), len(bins)), -np.inf)
    upper = -lower
    for axis in np.unique(bounds[bounds > 0] // BOUNDS_PER_AXIS):
        boxes, slots = np.nonzero((bounds > 0) & (bounds // BOUNDS_PER_AXIS == axis))
        thresholds, is_upper = np.divmod(bounds[boxes, slots] % BOUNDS_PER_AXIS, 2)
        values = np.sort(points[:, axis])
        above = np.bincount(bins[axis, : len(points)]).cumsum()[thresholds - 1]
        # Not the midpoint, on which a value of a regular grid would lie, inside the boxes on both sides.
        edges = values[above - 1] * 0.4995 + values[above] * 0.5005
        np.maximum.at(lower[:, axis], boxes, np.where(is_upper, -np.inf, edges))
        np.minimum.at(upper[:, axis], boxes, np.where(is_upper, edges, np.inf))
    return lower, upper


def _create_state(codes: Indices, weights: Floats, priors: Floats) -> SoftmaxState:
    return SoftmaxState(
        codes=codes,
        weights=weights,
        odds=np.repeat(priors[:, None], len(codes), 1),
        total_odds=np.full(len(codes), priors.sum()),
        derivatives=np.empty((len(codes), 2)),
        rows=np.empty(len(codes), np.int64),
    )
