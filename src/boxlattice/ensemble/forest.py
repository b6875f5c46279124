"""`HyperboxForest`: the scikit-learn estimator over a bagged and stacked ensemble of box models."""

from __future__ import annotations

import math
from collections.abc import Sequence
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np

from boxlattice._parallel import run_in_blocks
from boxlattice.algebra import Floats
from boxlattice.ensemble.bagging import EnsembleTrainer, WeightedEnsemble, choose_member_count
from boxlattice.ensemble.members import MemberType, get_member_parameters, resolve_member_types
from boxlattice.ensemble.prototype_learner import Rows
from boxlattice.estimators import RandomStateLike, TableClassifier, check_class_weight_labels, draw_seed
from boxlattice.explain import sum_importances_by_column
from boxlattice.granules import Granules, Labels
from boxlattice.scaling import QuantileScaler
from boxlattice.tabular import Encoding, read_training_data

_BLOCK_SIZE = 1024
#: Added to every probability, so that a class weight can always change the prediction.
_MIN_PROBABILITY = 1e-5
#: The maximum number of a batch's rows that are tested for drift.
_PROBE_COUNT = 256


class HyperboxForest(TableClassifier):
    """Classify by a weighted vote of box models, each fitted on a random 90% of the rows.

    The out-of-fold predictions determine one voting weight per member type (stacking), and calibrate the
    probabilities. `X` may be anything that `HyperboxClassifier` accepts. Types without weight are eliminated early.
    The default member types, which
    `boxlattice.ensemble` exports as `DEFAULT_MEMBERS`, are::

        greedy = RandomSplit(max_features=64, threshold_count=8)
        prune = partial(Prune, seed=0, sample_unit=1)

        OBLIQUE_MEMBER = PrototypeLearner(
            Chain(GrowTree(relevance_power=0.5), Shrink(0.3), prune(1.5, 2048)),
            optimizer=GMLVQ(weight_rate=0.05),
        )
        SHALLOW_MEMBER = BoostedBoxes(3, projection=LDAProjection(8, max_subclasses=1, shrinkage=0.1))
        DEEP_MEMBER = BoostedBoxes(6)
        OPEN_MEMBER = PrototypeLearner(Chain(GrowTree(greedy, 0.25, open_bounds=True), prune(0, 4096)))
        LOCAL_MEMBER = PrototypeLearner(Chain(GrowTree(relevance_power=0.25), Shrink(0.5), prune(0, 4096)))
        COARSE_MEMBER = PrototypeLearner(
            Chain(GrowTree(greedy, 0.5), Shrink(0.2), prune(3.5, 384)), optimizer=GMLVQ(weight_rate=0.1)
        )
        ROTATED_MEMBER = PrototypeLearner(
            Chain(GrowTree(), Shrink(0.1), prune(0, 4096)), projection=LDAProjection()
        )

    Parameters
    ----------
    n_estimators : int or None, default=None
        Number of members that are fitted; those of a type without voting weight are then discarded. None chooses
        from 12 to 100 by the numbers of rows and classes.
    estimator : HyperboxClassifier, PrototypeLearner, BoostedBoxes, sequence of those, or None, default=None
        The member types, used in rotation; None is `DEFAULT_MEMBERS`. A member is fitted on shuffled,
        quantile-scaled points, with class indices as labels. Each integer field `seed` or `random_state` of its
        roles (attrs classes or dataclasses) is redrawn for each member.
    class_weight : dict, "balanced" or None, default=None
        Weight of each label. Its square root multiplies the class's sample weights, and again its probability.
    n_jobs : int or None, default=None
        Number of members that joblib fits at once, or -1 for all cores. The result does not depend on it.
    random_state : int, RandomState, Generator or None, default=None
        Source of all random numbers.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    box_count_ : int
        Total number of boxes in the members.
    feature_importances_ : ndarray of shape (feature_count,)
        The members' importances of each input column, averaged by voting weight.
    ensemble_ : WeightedEnsemble
        The fitted `members`, with their `type_indices` and `voting_weights`.
    scaler_ : QuantileScaler
        The map from encoded rows to the members' coordinates.
    class_weights_ : ndarray of shape (n_classes,)
        The factor on each class's probability; 0 for a class without samples.
    n_samples_fit_ : int
        Number of samples when all members were last fitted.
    seed_ : int
        Drawn from `random_state` by the first fit, so that a saved copy continues identically.

    Examples
    --------
    >>> X, y = [[0], [1], [4], [5]], ["a", "a", "b", "b"]
    >>> HyperboxForest(random_state=0).fit(X, y).predict([[1.5], [9]]).tolist()
    ['a', 'b']
    >>> from boxlattice import HyperboxClassifier
    >>> from boxlattice.strategies import Join, Shuffled
    >>> HyperboxForest(10, estimator=HyperboxClassifier(Join(Shuffled(0)))).fit(X, y).box_count_
    20
    """

    scaler_: QuantileScaler
    ensemble_: WeightedEnsemble
    class_weights_: Floats
    n_samples_fit_: int
    seed_: int
    #: `get_member_parameters` of the fitted member types; None if they are unknown.
    member_parameters_: list[object] | None

    def __init__(
        self,
        n_estimators: int | None = None,
        *,
        estimator: MemberType | Sequence[MemberType] | None = None,
        class_weight: dict[Any, float] | Literal["balanced"] | None = None,
        n_jobs: int | None = None,
        random_state: RandomStateLike = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.estimator = estimator
        self.class_weight = class_weight
        self.n_jobs = n_jobs
        self.random_state = random_state

    @property
    def box_count_(self) -> int:
        """The total number of boxes in the members."""
        self._check_fitted()
        return sum(member.box_count for member in self.ensemble_.members)

    @property
    def feature_importances_(self) -> Floats:
        """The importance of each input column. They sum to 1, or are all 0 if no member uses a column."""
        self._check_fitted()
        axis_count, columns = len(self.scaler_.knots), self.encoding_.columns
        source_axes = np.append(np.arange(axis_count), self.scaler_.interval_axes)
        by_axis = np.bincount(source_axes, self.ensemble_.compute_importances(len(source_axes)))
        return sum_importances_by_column(by_axis.astype(float), columns)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit all members.

        Parameters
        ----------
        X : array-like, DataFrame or HyperboxArray of shape (n_samples, n_features)
            Training rows.
        y : array-like of shape (n_samples,)
            Labels.
        sample_weight : array-like of shape (n_samples,), default=None
            Relative weights of the rows.

        Returns
        -------
        HyperboxForest
            The fitted estimator.
        """
        encoding, samples = read_training_data(X, y, sample_weight)
        check_class_weight_labels(self.class_weight, samples.classes.tolist())
        return self._fit_all_members(encoding, samples, draw_seed(self.random_state))

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Learn from one more batch. All rows stay in memory, in `samples_`.

        The oldest members are refitted, in proportion to the batch's fraction of the total weight. All are
        refitted if the row count has doubled, a class or category is new, `n_estimators` or `estimator` has
        changed, or the error on the batch is significantly above the out-of-fold error.

        Parameters
        ----------
        X : array-like, DataFrame or HyperboxArray of shape (n_samples, n_features)
            The batch's rows.
        y : array-like of shape (n_samples,)
            Labels.
        classes : array-like of shape (n_classes,), default=None
            Labels to include in `classes_` even if they have no rows yet.
        sample_weight : array-like of shape (n_samples,), default=None
            Relative weights of the rows.

        Returns
        -------
        HyperboxForest
            The fitted estimator.
        """
        if not self._is_fitted():
            encoding, samples = read_training_data(X, y, sample_weight, classes, is_stream=True)
            return self._fit_all_members(encoding, samples, draw_seed(self.random_state))
        seen, batch = self._read_batch(X, y, sample_weight, classes)
        samples = seen.samples + batch
        if seen.encoding != self.encoding_ or self._needs_full_refit(seen.samples, samples):
            return self._fit_all_members(seen.encoding, samples, self.seed_)
        factors = self._compute_class_factors(samples)
        count = math.ceil(min(1, batch.support.sum() / samples.support.sum()) * len(self.ensemble_.members))
        trainer = self._create_trainer(_scale_rows(self.scaler_, samples, factors), samples, self.seed_)
        self.ensemble_, self.class_weights_ = trainer.refit_oldest(self.ensemble_, count), factors
        self._set_training_state(seen.encoding, samples.classes, samples)
        return self

    def predict(self, X: Any) -> Labels:
        """Predict the most probable class of each row.

        Parameters
        ----------
        X : array-like, DataFrame or HyperboxArray of shape (n_queries, n_features)
            Query rows.

        Returns
        -------
        ndarray of shape (n_queries,)
            Labels.
        """
        codes = self.predict_proba(X).argmax(1)
        return self.classes_[codes]  # type: ignore[no-any-return, unused-ignore]

    def predict_proba(self, X: Any) -> Floats:
        """Predict the class probabilities of each row.

        Parameters
        ----------
        X : array-like, DataFrame or HyperboxArray of shape (n_queries, n_features)
            Query rows.

        Returns
        -------
        ndarray of shape (n_queries, n_classes)
            Probabilities, in the order of `classes_`.
        """
        lower, upper = self._encode_queries(X)
        scores = np.empty((len(lower), len(self.classes_)))

        def predict_block(rows: slice) -> None:
            block = lower[rows]
            points = self.scaler_.transform(block, block if lower is upper else upper[rows])
            scores[rows] = (self.ensemble_.predict_proba(points) + _MIN_PROBABILITY) * self.class_weights_

        with self._use_threads():
            run_in_blocks("predict", len(scores), _BLOCK_SIZE, predict_block)
        return np.asarray(scores / scores.sum(1, keepdims=True))

    def _fit_all_members(self, encoding: Encoding, samples: Granules, seed: int) -> Self:
        count = self.n_estimators
        if count is None:
            count = choose_member_count(len(samples), int(_find_present_classes(samples).sum()))
        if not isinstance(count, Integral) or isinstance(count, bool) or count < 1:
            raise ValueError(f"n_estimators must be an integer >= 1 or None, got {count!r}")
        factors = self._compute_class_factors(samples)
        scaler = QuantileScaler.fit(samples.boxes.lower, samples.boxes.upper)
        trainer = self._create_trainer(_scale_rows(scaler, samples, factors), samples, seed)
        self.ensemble_ = trainer.fit(int(count))
        self.scaler_, self.class_weights_, self.n_samples_fit_ = scaler, factors, len(samples)
        self.seed_, self.member_parameters_ = (
            seed,
            get_member_parameters(self.n_estimators, trainer.member_types),
        )
        self._set_training_state(encoding, samples.classes, samples)
        return self

    def _create_trainer(self, rows: Rows, samples: Granules, seed: int) -> EnsembleTrainer:
        # The sample count gives each batch different random numbers from one seed.
        generator = np.random.default_rng([seed, len(samples)])
        member_types = resolve_member_types(self.estimator)
        return EnsembleTrainer(member_types, rows, len(samples.classes), generator, self.n_jobs)

    def _compute_class_factors(self, samples: Granules) -> Floats:
        # Sample weights alone barely move boxes that fit their rows, and a shifted threshold alone depends on
        # the least reliable probabilities, so each gets the square root of the class weight.
        weights, is_present = self._compute_class_weights(samples), _find_present_classes(samples)
        return is_present if weights is None else np.sqrt(is_present * weights / (is_present * weights).max())

    def _needs_full_refit(self, seen: Granules, samples: Granules) -> bool:
        probe_stride = (len(samples) - len(seen)) // _PROBE_COUNT + 1
        return (
            len(samples) >= 2 * self.n_samples_fit_
            or self.member_parameters_
            != get_member_parameters(self.n_estimators, resolve_member_types(self.estimator))
            or not np.array_equal(_find_present_classes(seen), _find_present_classes(samples))
            or self._detect_drift(samples[len(seen) :: probe_stride])
        )

    def _detect_drift(self, probes: Granules) -> bool:
        """Test whether the error count exceeds the out-of-fold estimate by three standard deviations."""
        rows = _scale_rows(self.scaler_, probes, self.class_weights_)
        is_wrong = self.ensemble_.predict_proba(rows.points).argmax(1) != rows.codes
        expected = self.ensemble_.validation_error * len(probes)
        return bool(is_wrong @ rows.weights / rows.weights.mean() > expected + 3 * math.sqrt(expected + 1))


def _scale_rows(scaler: QuantileScaler, samples: Granules, class_factors: Floats) -> Rows:
    points = scaler.transform(samples.boxes.lower, samples.boxes.upper)
    weights = samples.support / samples.support.max() * class_factors[samples.codes]
    return Rows(points, samples.codes, np.maximum(weights, 1e-30))


def _find_present_classes(samples: Granules) -> Floats:
    """Return 1 for each class that has a sample, and 0 for the others."""
    return np.minimum(np.bincount(samples.codes, minlength=len(samples.classes)), 1.0)
