"""The scikit-learn classifier. Data flows one way in `fit`: table, encoding, strategy, decision rule."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NoReturn, Self

import attrs
import numpy as np
import pandas as pd

from boxlattice._nested_parameters import replace_parameter
from boxlattice._validation import check_callable
from boxlattice.algebra import Floats, Indices
from boxlattice.decisions import (
    DEFAULT_DECISION,
    Decision,
    DecisionLike,
    DistanceLike,
    NearestBox,
    drop_outweighed_granules,
    to_decision_rule,
    validate_metric_parameters,
)
from boxlattice.estimators.base import TableClassifier
from boxlattice.estimators.class_weights import check_class_weight_labels
from boxlattice.estimators.from_rules import load_rule_frame
from boxlattice.explain import (
    Explainer,
    Explanation,
    FeatureSpace,
    Rules,
    build_query,
    compute_axis_importances,
    score_rules,
    sum_importances_by_column,
)
from boxlattice.granules import Granules, Labels, replace_fields, to_labels
from boxlattice.strategies import (
    DEFAULT_STRATEGY,
    Chain,
    StrategyLike,
    apply_strategy,
    apply_update,
    drop_unlabeled,
)
from boxlattice.tabular import Column, Encoding, RowAdapter, read_training_data


class HyperboxClassifier(TableClassifier):
    """A classifier in which a strategy builds labeled boxes, and a decision rule predicts from their distances.

    `X` may be an array, a DataFrame or a `HyperboxArray`, with missing values, categories and dates.
    ``HyperboxClassifier()`` is exactly::

        HyperboxClassifier(
            Isolate(pivot=Gini(), disjoint=True).then(Join(LargestFirst())),  # DEFAULT_STRATEGY
            decision=KernelVote(centroid_weight=0.2, bandwidth=0.6),  # DEFAULT_DECISION
        )

    Parameters
    ----------
    strategy : callable, default=None
        A strategy from `boxlattice.strategies`, or any callable ``(granules, samples) -> granules``.
        None means `DEFAULT_STRATEGY`.
    decision : DecisionRule or callable, default=None
        A rule from `boxlattice.decisions`, or any callable ``(distances, granules) -> class_scores`` from shape
        (query_count, box_count) to non-negative scores of shape (query_count, class_count), which is called on
        blocks of queries. None means `DEFAULT_DECISION` if `strategy` is None and `distance` is a built-in name,
        and otherwise ``NearestBox()``. `RuleList` and boosting require an explicit rule.
    distance : {"mean", "max", "sup"}, Measure or callable, default="mean"
        ``"mean"`` is ``@`` and ``"max"`` is ``>>``; all three agree on points. A callable
        ``(queries, granules, weights)`` returns a matrix of shape (query_count, box_count).
    scale : {"range"} or None, default="range"
        ``"range"`` weights each axis by its inverse training range, or by the weights that the strategy or the
        decision rule learned. None gives the raw distance.
    class_weight : dict or "balanced", default=None
        A weight for each label, or weights inversely proportional to the class frequencies.
    n_jobs : int, default=None
        The number of threads, or -1 for all cores. The result does not depend on it.

    Attributes
    ----------
    granules_ : Granules
        The boxes, in the user's units and labels.
    classes_ : ndarray of shape (class_count,)
        The sorted labels.
    samples_ : Granules or None
        The encoded training rows, which `partial_fit` needs. None in a model that was loaded without them.
    feature_importances_ : ndarray of shape (feature_count,)
        Each column's share of the distances between boxes of different classes.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (feature_count,)
        The column names, if they are all strings.

    Examples
    --------
    >>> model = HyperboxClassifier().fit([[0], [1], [4], [5]], ["a", "a", "b", "b"])
    >>> model.predict([[1.5], [9]]).tolist(), len(model.granules_)
    (['a', 'b'], 2)
    """

    decision_: Decision
    explainer_: Explainer

    def __init__(
        self,
        strategy: StrategyLike | None = None,
        *,
        decision: DecisionLike | None = None,
        distance: DistanceLike = "mean",
        scale: Literal["range"] | None = "range",
        class_weight: dict[Any, float] | Literal["balanced"] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.strategy = strategy
        self.decision = decision
        self.distance = distance
        self.scale = scale
        self.class_weight = class_weight
        self.n_jobs = n_jobs

    @classmethod
    def from_rules(cls, frame: pd.DataFrame) -> Self:
        """Create a fitted rule list from a frame of rules, which may have been edited.

        Parameters
        ----------
        frame : pandas.DataFrame
            ``rules().to_frame()`` of a rule list, or its CSV as read by `pandas.read_csv`. The rules apply in
            row order.

        Returns
        -------
        HyperboxClassifier
            A model that predicts by the frame's conditions and labels.

        Examples
        --------
        >>> from boxlattice.presets import make_rule_list
        >>> frame = make_rule_list().fit([[1], [2], [7], [8]], list("aabb")).rules().to_frame()
        >>> HyperboxClassifier.from_rules(frame).predict([[0], [9]]).tolist()
        ['a', 'b']
        """
        return load_rule_frame(cls, frame)

    @property
    def granules_(self) -> Granules:
        """The boxes, in the user's units and labels (read-only)."""
        self._check_fitted()
        return self.decision_.granules

    @granules_.setter
    def granules_(self, granules: Granules) -> NoReturn:
        raise AttributeError(
            "granules_ is read-only, because the decision rule is fitted to it; to predict with your own "
            "granules, fit HyperboxClassifier(lambda granules, samples: your_granules)"
        )

    @property
    def feature_importances_(self) -> Floats:
        """The importance of each input column. They sum to 1, or are all 0 if no column separates two classes."""
        self._check_fitted()
        space = self.explainer_.space
        return sum_importances_by_column(compute_axis_importances(self.decision_, space.hull), space.columns)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Build the boxes and fit the decision rule, discarding any earlier fit.

        Parameters
        ----------
        X : array-like, DataFrame or HyperboxArray of shape (sample_count, feature_count)
            The training rows.
        y : array-like of shape (sample_count,)
            The labels.
        sample_weight : array-like of shape (sample_count,), default=None
            Non-negative weights. Integers whose minimum is 1 count as copies; other weights are relative.

        Returns
        -------
        HyperboxClassifier
            This estimator.
        """
        encoding, samples = read_training_data(X, y, sample_weight)
        check_class_weight_labels(self.class_weight, samples.classes.tolist())
        return self._fit(encoding, samples)

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Learn from one more batch, which may have new classes, new categories and a wider range.

        A strategy with a method ``update(granules, seen_samples, batch)`` is updated; any other is run again on
        all the rows, which stay in memory as `samples_`.

        Parameters
        ----------
        X : array-like, DataFrame or HyperboxArray of shape (sample_count, feature_count)
            The rows of the batch.
        y : array-like of shape (sample_count,)
            The labels.
        classes : array-like of shape (class_count,), default=None
            Labels to include in `classes_` before they occur.
        sample_weight : array-like of shape (sample_count,), default=None
            Non-negative weights.

        Returns
        -------
        HyperboxClassifier
            This estimator.
        """
        if not self._is_fitted():
            return self._fit(*read_training_data(X, y, sample_weight, classes, is_stream=True))
        seen, batch = self._read_batch(X, y, sample_weight, classes)
        strategy, samples = self._resolve_strategy(), seen.samples + batch
        # Class weights can drop granules, and an update needs a granule for every sample.
        is_complete = not self.decision_.has_class_weights or math.isclose(
            self.granules_.support.sum(), seen.samples.support.sum()
        )
        if seen.encoding != self.encoding_ or not is_complete or not hasattr(strategy, "update"):
            return self._fit(seen.encoding, samples)
        with self._use_threads():
            samples = self._attach_class_weights(samples)
            granules = apply_update(strategy, self.granules_, seen.samples, samples[len(seen.samples) :])
            return self._set_fit_result(seen.encoding, self._fit_rule(granules, samples), samples)

    def fit_decision(self, samples: Granules, columns: Sequence[Column] = ()) -> Decision:
        """Run the strategy and fit the decision rule on encoded samples, without changing this estimator.

        Parameters
        ----------
        samples : Granules
            Numeric samples without missing values, such as ``Granules.atoms(X, y)``.
        columns : sequence of Column, default=()
            The table's columns, which a strategy with a method ``bind_columns(columns)`` receives.

        Returns
        -------
        Decision
            Its `predict` and `predict_proba` take the lower and the upper corners of encoded queries.
        """
        strategy, samples = self._resolve_strategy(), self._attach_class_weights(samples)
        if columns and hasattr(strategy, "bind_columns"):
            strategy = strategy.bind_columns(columns)
        return self._fit_rule(apply_strategy(strategy, samples, samples), samples)

    def predict(self, X: Any) -> Labels:
        """Predict the class of each row.

        Parameters
        ----------
        X : array-like, DataFrame or HyperboxArray of shape (query_count, feature_count)
            The rows to classify.

        Returns
        -------
        ndarray of shape (query_count,)
            The labels.
        """
        queries = self._encode_queries(X)
        with self._use_threads():
            return self.classes_[self.decision_.predict(queries)]

    def predict_proba(self, X: Any) -> Floats:
        """Estimate the class probabilities of each row.

        Parameters
        ----------
        X : array-like, DataFrame or HyperboxArray of shape (query_count, feature_count)
            The rows to classify.

        Returns
        -------
        ndarray of shape (query_count, class_count)
            A probability for each of `classes_`, which is highest for the predicted class.
        """
        queries = self._encode_queries(X)
        with self._use_threads():
            return self.decision_.predict_proba(queries)

    def apply(self, X: Any) -> Indices:
        """Find the rule that decides each row; under a vote, the highest-scoring rule of the predicted class.

        Parameters
        ----------
        X : array-like, DataFrame or HyperboxArray of shape (query_count, feature_count)
            The rows to classify.

        Returns
        -------
        ndarray of shape (query_count,)
            Rule numbers, such that ``rules()[number].label`` is the prediction.

        Examples
        --------
        >>> HyperboxClassifier().fit([[0], [1], [2], [5], [6]], list("aaabb")).apply([[9], [1]]).tolist()
        [1, 0]
        """
        queries = self._encode_queries(X)
        with self._use_threads():
            return self.decision_.find_rule_numbers(queries)

    def compute_distances(self, X: Any) -> Floats:
        """Compute each row's distance to the nearest box, for abstaining on rows unlike the training rows.

        Parameters
        ----------
        X : array-like, DataFrame or HyperboxArray of shape (query_count, feature_count)
            The rows to measure.

        Returns
        -------
        ndarray of shape (query_count,)
            The model's `distance` under its axis weights; for a built-in distance, 0 inside a box.

        Examples
        --------
        >>> model = HyperboxClassifier(scale=None).fit([[0], [2], [8], [10]], list("aabb"))
        >>> model.compute_distances([[1], [3], [20]]).tolist()
        [0.0, 2.0, 20.0]
        """
        queries = self._encode_queries(X)
        with self._use_threads():
            return self.decision_.compute_nearest_distances(queries)

    def score_rules(self, X: Any, y: Any) -> pd.DataFrame:
        """Score each rule on labeled rows.

        Parameters
        ----------
        X : array-like, DataFrame or HyperboxArray of shape (query_count, feature_count)
            The rows.
        y : array-like of shape (query_count,)
            The true labels.

        Returns
        -------
        pandas.DataFrame
            A row per rule: its `label`; `coverage`, the number of rows that meet it, and `precision`, the
            fraction of those that have its label; `decided_count` and `decided_precision`, the same for the rows
            that `apply` gives it. A fraction of no rows is NaN.

        Examples
        --------
        >>> model = HyperboxClassifier().fit([[0], [1], [2], [5], [6]], list("aaabb"))
        >>> model.score_rules([[1], [2], [6]], list("abb"))["precision"].tolist()
        [0.5, 1.0]
        """
        queries = self._encode_queries(X)
        with self._use_threads():
            return score_rules(self.decision_, self.explainer_.coverage.regions, queries, to_labels(y))

    def to_sql(
        self, table_name: str | Sequence[str], dialect: str = "sqlite", *, key_columns: Sequence[str] = ()
    ) -> str:
        """Translate the model to a SQL query.

        Parameters
        ----------
        table_name : str or tuple of str
            The table or view, or ``(schema, name)``. It is quoted, and has the training columns' names.
        dialect : str, default="sqlite"
            ``"sqlite"`` or ``"duckdb"``, which are tested, or another dialect that sqlglot transpiles to.
        key_columns : sequence of str, default=()
            Columns of the table to select before `prediction`, such as a primary key.

        Returns
        -------
        str
            One ``SELECT`` whose `prediction` column equals `predict`, in the table's row order.

        Raises
        ------
        ValueError
            If the decision rule or the distance is a Python callable, or the model has more than 600 axes or
            200,000 terms (boxes times axes), or sqlglot cannot convert a date or a duration for `dialect`.

        Examples
        --------
        >>> import sqlite3
        >>> model = HyperboxClassifier().fit([[0], [2], [8], [10]], list("aabb"))
        >>> connection = sqlite3.connect(":memory:")
        >>> _ = connection.executescript("CREATE TABLE t (x0); INSERT INTO t VALUES (3), (7)")
        >>> connection.execute(model.to_sql("t")).fetchall()
        [('a',), ('b',)]
        >>> connection.close()
        """
        self._check_fitted()
        return build_query(self.decision_, table_name, dialect, key_columns)

    def rules(self) -> Rules:
        """Get the boxes as rules in the table's names and units.

        Returns
        -------
        Rules
            The rules in order of precedence, with a note that states the decision rule.

        Examples
        --------
        >>> HyperboxClassifier().fit([[0], [1], [2], [5], [6]], list("aaabb")).rules()[0]
        rule 0: class a (3 rows, 3 of this class)
           if x0 <= 2
        """
        self._check_fitted()
        return self.explainer_.rules

    def explain(self, x: Any, *, fixed: Iterable[Any] = (), target: Any = None) -> Explanation:
        """Explain the prediction for one row.

        Parameters
        ----------
        x : sequence, Series, mapping or table of one row
            The row's values.
        fixed : iterable of column names or positions, default=()
            Columns that the counterfactual must not change.
        target : label, default=None
            The class that the counterfactual must reach. None means any other class.

        Returns
        -------
        Explanation
            The deciding rule, a counterfactual, and the certified radius.

        Examples
        --------
        >>> model = HyperboxClassifier().fit([[0], [2], [8], [10]], list("aabb"))
        >>> explanation = model.explain([3])
        >>> explanation.label, round(explanation.radius, 3), model.predict([explanation.counterfactual]).tolist()
        ('a', 0.2, ['b'])
        """
        self._check_fitted()
        query = RowAdapter.read(x, self.encoding_, type(self).__name__)
        point = self._encode_queries(query.table)[0][0]
        return self.explainer_.explain(query, point, fixed=fixed, target=target)

    def set_params(self, **params: Any) -> Self:
        """Set parameters, as in scikit-learn.

        ``strategy__name`` and ``decision__name`` replace the frozen value, or the one that None stands for, by a
        modified copy. ``strategy__name`` keeps the decision rule.

        Parameters
        ----------
        **params : dict
            The new values by name.

        Returns
        -------
        HyperboxClassifier
            This estimator.
        """
        nested = {
            name: params.pop(name) for name in list(params) if name.startswith(("strategy__", "decision__"))
        }
        super().set_params(**params)
        for name, value in nested.items():
            parameter, _, path = name.partition("__")
            decision = self._resolve_decision()
            if parameter == "decision":
                self.decision = _replace_nested_parameter(decision, path, value)
            elif self.strategy is None:
                self.strategy, self.decision = replace_parameter(DEFAULT_STRATEGY, path, value), decision
            else:
                self.strategy = replace_parameter(self.strategy, path, value)
        return self

    def _resolve_strategy(self) -> StrategyLike:
        """Validate the parameters, so that an error precedes the strategy's work, and return the strategy."""
        validate_metric_parameters(self.distance, self.scale)
        to_decision_rule(self._resolve_decision())
        strategy = DEFAULT_STRATEGY if self.strategy is None else self.strategy
        check_callable("strategy", strategy)
        return strategy

    def _resolve_decision(self) -> DecisionLike:
        if self.decision is not None:
            return self.decision
        _check_decision_is_optional(self.strategy)
        return DEFAULT_DECISION if self.strategy is None and not callable(self.distance) else NearestBox()

    def _attach_class_weights(self, samples: Granules) -> Granules:
        class_weights = self._compute_class_weights(samples)
        return samples if class_weights is None else replace_fields(samples, class_weights=class_weights)

    def _fit(self, encoding: Encoding, samples: Granules) -> Self:
        with self._use_threads():
            return self._set_fit_result(encoding, self.fit_decision(samples, encoding.columns), samples)

    def _fit_rule(self, granules: Granules, samples: Granules) -> Decision:
        samples = drop_unlabeled(samples, self.strategy)
        granules, class_weights = (
            _align_classes(granules, samples.classes),
            self._compute_class_weights(samples),
        )
        rule = to_decision_rule(self._resolve_decision())
        if class_weights is not None and not rule.needs_every_granule:
            granules = drop_outweighed_granules(granules, samples, class_weights)
        return rule.fit(
            granules, samples, distance=self.distance, scale=self.scale, class_weights=class_weights
        )

    def _set_fit_result(self, encoding: Encoding, decision: Decision, samples: Granules) -> Self:
        space = FeatureSpace(encoding.columns, samples.boxes.hull(), samples.unit_weights)
        self._set_training_state(encoding, decision.granules.classes, samples)
        self._set_decision(decision, space, self.samples_)
        return self

    def _set_decision(
        self,
        decision: Decision,
        space: FeatureSpace,
        samples: Granules | None,
        rule_counts: Indices | None = None,
    ) -> None:
        self.decision_ = attrs.evolve(decision, columns=space.columns)
        labeled = None if samples is None else drop_unlabeled(samples, self.strategy)
        self.explainer_ = Explainer(self.decision_, space, labeled, rule_counts)


def _check_decision_is_optional(strategy: StrategyLike | None) -> None:
    """Raise if a step declares a `required_decision`, since the nearest box would mispredict."""
    for step in strategy.strategies if isinstance(strategy, Chain) else [strategy]:
        if name := getattr(step, "required_decision", None):
            raise ValueError(
                f"{type(step).__name__} makes overlapping boxes; pass decision={name}() to predict with them"
            )


def _replace_nested_parameter(decision: Any, path: str, value: Any) -> Any:
    """A user's rule may be a scikit-learn object, which has its own `set_params`."""
    if hasattr(decision, "set_params"):
        return decision.set_params(**{path: value})
    return replace_parameter(decision, path, value)


def _align_classes(granules: Granules, classes: Labels) -> Granules:
    """A strategy's result, with its `codes` as indices into the samples' `classes`."""
    if not len(granules):
        raise ValueError("the strategy returned no granules; a classifier needs at least one")
    if granules.classes is classes:
        return granules
    class_indices = {label: index for index, label in enumerate(classes.tolist())}
    if unknown_labels := set(granules.labels.tolist()) - set(class_indices):
        raise ValueError(f"the strategy returned the labels {unknown_labels}, which no sample has")
    codes = np.array([class_indices[label] for label in granules.labels.tolist()], np.intp)
    return replace_fields(granules, classes=classes, codes=codes, class_weights=None)
