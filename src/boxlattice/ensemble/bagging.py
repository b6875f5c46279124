"""Bagging: fit the members in parallel, each on all but one cross-validation fold, and combine their votes."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from itertools import compress
from threading import Event
from typing import NamedTuple

import attrs
import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray

from boxlattice._parallel import progress_callback, set_temporarily
from boxlattice.algebra import Floats, Indices
from boxlattice.ensemble.members import Member, MemberType, fit_member
from boxlattice.ensemble.prototype_learner import Points, Rows
from boxlattice.ensemble.stacking import StackingResult, average_by_type, calibrate_votes, fit_stacking
from boxlattice.granules import assign_folds

#: A larger table is subsampled to about this many rows for each member.
MAX_TRAINING_ROWS = 100_000
_MAX_VALIDATION_ROWS = 2000
_FOLD_COUNT = 10
#: The fraction of the members that is fitted before the types without voting weight are eliminated.
_PILOT_FRACTION = 0.4


class _Cancellation(Event):
    """A progress callback that ends the members on other threads, which joblib leaves running after an error."""

    def __call__(self, stage: str, done: int, total: int) -> None:
        if self.is_set():
            raise CancelledError

    def __reduce__(self) -> tuple[type, tuple[()]]:
        # A lock cannot be pickled, so a worker process gets a copy that is never set.
        return type(self), ()


class _Task(NamedTuple):
    member_type: MemberType
    training_rows: Rows
    validation_points: Points


class _Result(NamedTuple):
    member: Member
    type_index: int
    validation_rows: Indices
    probabilities: NDArray[np.floating]


def choose_member_count(row_count: int, class_count: int) -> int:
    """Return the default number of members.

    A member of more rows per class has less variance, so fewer are needed, until members see only subsamples.
    """
    for_variance = 90_000 * math.sqrt(max(class_count - 1, 1)) / row_count
    return round(min(max(for_variance, 12, 4 * row_count / MAX_TRAINING_ROWS), 100))


@attrs.frozen(eq=False)
class WeightedEnsemble:
    """Fitted members, oldest first, and the parameters that turn their votes into probabilities."""

    members: tuple[Member, ...]
    #: For each member, its index among the member types.
    type_indices: Indices
    voting_weights: Floats
    inverse_temperature: float
    #: The weighted out-of-fold error rate.
    validation_error: float
    class_count: int

    def predict_proba(self, points: Points) -> Floats:
        """Compute the `(row, class)` probabilities."""
        votes = np.zeros((len(points), self.class_count))
        for member, weight in zip(self.members, self.voting_weights, strict=True):
            if weight:
                votes += weight * member.predict_proba(points)
        return calibrate_votes(votes, self.inverse_temperature)

    def compute_importances(self, column_count: int) -> Floats:
        """Average the members' normalized importances of the scaled columns, by voting weight."""
        importances = np.array([member.compute_importances(column_count) for member in self.members])
        return np.asarray(self.voting_weights @ (importances / importances.sum(1)[:, None].clip(1e-300)))


@attrs.frozen(eq=False)
class EnsembleTrainer:
    """Fits members on `rows`. All random numbers come from `generator`, in an order independent of `n_jobs`."""

    member_types: Sequence[MemberType]
    rows: Rows
    class_count: int
    generator: np.random.Generator
    n_jobs: int | None

    def fit(self, member_count: int) -> WeightedEnsemble:
        """Fit members of all types in rotation, then of the types with voting weight. Keep only the latter."""
        folds, types = self._draw_folds(), np.arange(len(self.member_types))
        pilot_rounds = math.ceil(_PILOT_FRACTION * member_count / len(types))
        pilot = range(min(pilot_rounds * len(types), member_count))
        results = self._fit_members(_rotate(types, folds, 0, len(pilot)), 0, member_count)
        results, stacking = self._stack(results)
        if len(pilot) < member_count:
            types = np.unique([result.type_index for result in results])
            plan = _rotate(types, folds, pilot_rounds, member_count - len(pilot))
            results, stacking = self._stack(results + self._fit_members(plan, len(pilot), member_count))
        type_indices = np.array([result.type_index for result in results])
        _, groups, counts = np.unique(type_indices, return_inverse=True, return_counts=True)
        return WeightedEnsemble(
            tuple(result.member for result in results),
            type_indices,
            (stacking.type_weights[stacking.type_weights > 0] / counts)[groups],
            stacking.inverse_temperature,
            stacking.validation_error,
            self.class_count,
        )

    def refit_oldest(self, ensemble: WeightedEnsemble, count: int) -> WeightedEnsemble:
        """Refit the `count` oldest members on all rows, keeping their types and voting weights."""
        plan = [(type_index, np.empty(0, np.intp)) for type_index in ensemble.type_indices[:count]]
        return attrs.evolve(
            ensemble,
            members=ensemble.members[count:]
            + tuple(result.member for result in self._fit_members(plan, 0, count)),
            type_indices=np.roll(ensemble.type_indices, -count),
            voting_weights=np.roll(ensemble.voting_weights, -count),
        )

    def _stack(self, results: Sequence[_Result]) -> tuple[list[_Result], StackingResult]:
        """Weight the types in `results`, in ascending order, and select the results of positive weight."""
        _, type_indices, validation_rows, probabilities = zip(*results, strict=True)
        groups = np.unique(type_indices, return_inverse=True)[1]
        rows, by_type = average_by_type(probabilities, groups, validation_rows)
        stacking = fit_stacking(by_type, self.rows.codes[rows], self.rows.weights[rows])
        return list(compress(results, stacking.type_weights[groups] > 0)), stacking

    def _draw_folds(self) -> list[Indices]:
        """Draw stratified folds, each in random order. The only row of a class is in no fold."""
        codes = self.rows.codes
        rows = self.generator.permutation(np.flatnonzero(np.bincount(codes)[codes] > 1))
        fold_indices = assign_folds(codes[rows], _FOLD_COUNT)
        return [rows[fold_indices == fold] for fold in range(_FOLD_COUNT)]

    def _draw_bag(self, excluded: Indices) -> Rows:
        """Shuffle the other rows. A large table is subsampled, rare classes least, and reweighted to mean 1."""
        codes = self.rows.codes
        counts = np.bincount(codes) - np.bincount(codes[excluded], minlength=codes.max() + 1)
        min_class_rows = MAX_TRAINING_ROWS / 10 / len(counts)
        rates = np.minimum(1, np.maximum(MAX_TRAINING_ROWS / counts.sum(), min_class_rows / counts.clip(1)))
        is_drawn = self.generator.random(len(codes)) < rates[codes]
        is_drawn[excluded] = False
        bag = self.rows.select(self.generator.permutation(np.flatnonzero(is_drawn)))
        weights = bag.weights / rates[bag.codes]
        return bag._replace(weights=weights / weights.mean())

    def _fit_members(self, plan: Sequence[tuple[int, Indices]], done: int, total: int) -> list[_Result]:
        """Fit a member for each type index and fold, without that fold, and predict the fold's first rows."""
        report_progress, cancellation = progress_callback.get() or (lambda *_: None), _Cancellation()

        def generate_calls() -> Iterator[object]:
            # joblib consumes this in order, so the random numbers do not depend on the scheduling.
            for index, (type_index, fold) in enumerate(plan, done):
                validation_points = self.rows.points[fold[:_MAX_VALIDATION_ROWS]]
                task = _Task(self.member_types[type_index], self._draw_bag(fold), validation_points)
                report_progress("forest", index, total)
                seed = int(self.generator.integers(2**63))
                yield delayed(_fit_and_predict)(task, self.class_count, seed, cancellation)

        try:
            outputs = list(Parallel(self.n_jobs, prefer="threads")(generate_calls()))
        finally:
            cancellation.set()
        if done + len(plan) == total:
            report_progress("forest", total, total)
        return [
            _Result(member, type_index, fold[:_MAX_VALIDATION_ROWS], probabilities)
            for (type_index, fold), (member, probabilities) in zip(plan, outputs, strict=True)
        ]


def _rotate(
    types: Indices, folds: Sequence[Indices], first_round: int, count: int
) -> list[tuple[int, Indices]]:
    """Plan `count` members of `types` in rotation. The members of one round leave out the same fold."""
    return [
        (int(types[index % len(types)]), folds[(first_round + index // len(types)) % len(folds)])
        for index in range(count)
    ]


def _fit_and_predict(
    task: _Task, class_count: int, seed: int, cancellation: _Cancellation
) -> tuple[Member, NDArray[np.floating]]:
    with set_temporarily(progress_callback, cancellation):
        member = fit_member(task.member_type, task.training_rows, class_count, seed)
        return member, member.predict_proba(task.validation_points)
