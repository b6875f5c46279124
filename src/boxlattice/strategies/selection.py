"""`SelectBest`: model selection among strategies by cross-validation."""

import math
from collections.abc import Iterable, Iterator, Sequence

import attrs
import numpy as np

from boxlattice._validation import check_callable, validate_callable
from boxlattice.algebra import Bools, Floats
from boxlattice.decisions import IndexedSearch, create_metric, sum_containing_support
from boxlattice.granules import Granules, assign_folds
from boxlattice.strategies.base import Chain, Strategy, StrategyLike, apply_strategy

_FOLD_COUNT = 4
#: No further fold is evaluated once this many rows have been used for validation.
_SUFFICIENT_VALIDATION_ROWS = 1200
_MAX_ROWS = 12_000
#: A candidate that is this many standard errors behind the baseline is not evaluated on further folds.
_ELIMINATION_Z_SCORE = 1.5


def _convert_candidates(candidates: Iterable[StrategyLike]) -> tuple[StrategyLike, ...]:
    if not isinstance(candidates, Iterable):
        raise TypeError(f"candidates must be a sequence of strategies, got {candidates!r}")
    if not (candidates := tuple(candidates)):
        raise ValueError("candidates must contain at least one strategy")
    for candidate in candidates:
        check_callable("strategy", candidate)
    return candidates


def _convert_z_scores(z_scores: Iterable[float] | None) -> tuple[float, ...] | None:
    return None if z_scores is None else tuple(map(float, z_scores))


@attrs.frozen
class SelectBest(Strategy):
    """Apply the candidate strategy with the best cross-validated accuracy.

    Each candidate is refitted on up to 4 folds of at most 12,000 samples, and scored by the weighted accuracy
    of the nearest box. Leading steps that all candidates share run once per fold. The folds depend on the row
    order. A sample whose integer weight stands for 4 copies or more stays in every training set.

    Parameters
    ----------
    candidates : sequence of strategies
        The first is the baseline, which wins ties.
    trial : strategy or None, default=None
        Run before the candidates on each fold, but not in the final fit. If other strategies precede this one
        in a chain, pass them here; with None, the candidates start from the fold's samples.
    z_scores : sequence of float of length len(candidates), or None, default=None
        The number of standard errors by which each candidate must beat the baseline. A negative value favors
        the candidate, and the baseline's own is ignored. None means 0 for all.
    is_additive : bool, default=False
        Whether to score the candidates as `AdditiveVote` predicts, instead of by the nearest box.

    Examples
    --------
    >>> from boxlattice.strategies import Join, KeepLargest
    >>> samples = Granules.atoms([[x] for x in range(60)], [x // 20 % 2 for x in range(60)])
    >>> len(SelectBest([Join().then(KeepLargest(0)), Join()]).run(samples))
    3
    """

    candidates: tuple[StrategyLike, ...] = attrs.field(converter=_convert_candidates)
    trial: StrategyLike | None = attrs.field(
        default=None, validator=attrs.validators.optional(validate_callable)
    )
    z_scores: tuple[float, ...] | None = attrs.field(default=None, converter=_convert_z_scores)
    is_additive: bool = False

    @z_scores.validator
    def _validate_z_scores(self, _: object, z_scores: tuple[float, ...] | None) -> None:
        if z_scores is not None and (
            len(z_scores) != len(self.candidates) or not np.isfinite(z_scores).all()
        ):
            raise ValueError(f"z_scores must be {len(self.candidates)} finite numbers, got {z_scores!r}")

    def __call__(self, granules: Granules, samples: Granules) -> Granules:
        return apply_strategy(self.candidates[self._find_best_index(samples)], granules, samples)

    def _find_best_index(self, samples: Granules) -> int:
        """Compare each candidate with the baseline, paired by validation sample."""
        prefix, suffixes = _split_common_prefix(self.candidates)
        prefix = prefix if self.trial is None else Chain(self.trial, prefix)
        gains, variances = np.zeros((2, len(suffixes)))
        remaining = list(range(1, len(suffixes)))
        for training, validation in _generate_folds(samples):
            if not remaining:
                break
            granules, weights = prefix(training, training), validation.support / samples.support.max()
            baseline = _score_samples(suffixes[0](granules, training), training, validation, self.is_additive)
            for index in remaining:
                scores = _score_samples(
                    suffixes[index](granules, training), training, validation, self.is_additive
                )
                differences = weights * (scores - baseline)
                gains[index] += differences.sum()
                variances[index] += differences @ differences
            is_viable = gains >= -_ELIMINATION_Z_SCORE * np.sqrt(variances)
            remaining = [index for index in remaining if is_viable[index]]
        return int(np.argmax(gains - np.sqrt(variances) * (self.z_scores or 0)))


def select_represented(samples: Granules, granules: Granules) -> Granules:
    """Select the samples whose class has a granule."""
    present = set(granules.classes[np.flatnonzero(np.bincount(granules.codes))].tolist())
    is_present = np.array([label in present for label in samples.classes.tolist()], bool)
    return samples if is_present.all() else samples[is_present[samples.codes]]


def get_axis_weights(granules: Granules, samples: Granules) -> Floats:
    """Return the granules' own axis weights, or else the inverse ranges of the samples."""
    return samples.unit_weights if granules.axis_weights is None else granules.axis_weights


def _split_common_prefix(candidates: Sequence[StrategyLike]) -> tuple[Chain, list[Chain]]:
    """Return the leading steps that all candidates share, and the remaining steps of each."""
    chains, length = [Chain(candidate).strategies for candidate in candidates], 0
    while all(length < len(chain) and chain[length] == chains[0][length] for chain in chains):
        length += 1
    return Chain(*chains[0][:length]), [Chain(*chain[length:]) for chain in chains]


def _generate_folds(samples: Granules) -> Iterator[tuple[Granules, Granules]]:
    """Yield training and validation samples: no folds for a tiny table, and fewer for a large one."""
    rows = np.random.default_rng(0).permutation(len(samples))[:_MAX_ROWS]
    if len(rows) < _FOLD_COUNT:
        return
    # One stratum, since stratified folds would depend on the order of the class names.
    fold_indices = assign_folds(np.zeros(len(rows), np.intp), _FOLD_COUNT)
    is_repeated = _find_repeated(samples.support)[rows]
    for fold in range(min(_FOLD_COUNT, math.ceil(_FOLD_COUNT * _SUFFICIENT_VALIDATION_ROWS / len(rows)))):
        yield samples[rows[(fold_indices != fold) | is_repeated]], samples[rows[fold_indices == fold]]


def _find_repeated(support: Floats) -> Bools:
    """Find the samples with a copy for every fold. They are likely to recur, so memorizing them is rewarded."""
    if (support % 1).any() or support.max() > 2**53:
        return np.zeros(len(support), bool)
    # Duplicating a whole table makes none of its rows more frequent.
    return support >= _FOLD_COUNT * int(np.gcd.reduce(support.astype(np.int64)))


def _score_samples(granules: Granules, training: Granules, validation: Granules, is_additive: bool) -> Floats:
    """Return 1 for each validation sample that is classified correctly, and 0 for the others."""
    if not len(granules):
        return np.zeros(len(validation))
    weights = get_axis_weights(granules, training)
    search = IndexedSearch(granules.boxes, granules.ranking(), weights, granules.boxes.hull())
    queries = validation.boxes.lower, validation.boxes.upper
    nearest, distances = search.find_nearest(queries)
    codes = granules.codes[nearest]
    if is_additive and len(inside := np.flatnonzero(distances == 0)):
        metric, contained = create_metric("mean", granules, weights), (queries[0][inside], queries[1][inside])
        codes[inside] = sum_containing_support(metric, np.arange(len(granules)), contained)[1].argmax(1)
    return np.asarray(granules.classes[codes] == validation.labels, float)
