"""The base class of the classifiers: labels, class weights and the training samples."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import ClassifierMixin

from boxlattice._parallel import set_temporarily, thread_count
from boxlattice.algebra import Floats
from boxlattice.estimators.class_weights import compute_class_weights
from boxlattice.estimators.table_estimator import TableEstimator
from boxlattice.granules import Granules, Labels, read_sample_weight, to_labels, wrap_granules
from boxlattice.tabular import Encoding, TrainingData, read_batch


class TableClassifier(ClassifierMixin, TableEstimator):  # type: ignore[misc]
    """A classifier of arrays, DataFrames and `HyperboxArray`s, with missing values and categories."""

    class_weight: Any
    n_jobs: int | None

    classes_: Labels
    #: The encoded training rows, which `partial_fit` needs; `None` in a model loaded without them.
    samples_: Granules | None

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Compute the accuracy. Labels and weights are validated as in `fit`.

        Parameters
        ----------
        X : array-like, DataFrame or HyperboxArray of shape (query_count, feature_count)
            The rows to classify.
        y : array-like of shape (query_count,)
            The true labels.
        sample_weight : array-like of shape (query_count,), default=None
            Non-negative weights.

        Returns
        -------
        float
            The weighted fraction of correct predictions.
        """
        labels = to_labels(y)
        weights = None if sample_weight is None else read_sample_weight(sample_weight, len(labels))
        return float(super().score(X, labels, weights))

    def predict_log_proba(self, X: Any) -> Floats:
        """Compute the natural logarithm of `predict_proba`.

        Parameters
        ----------
        X : array-like, DataFrame or HyperboxArray of shape (query_count, feature_count)
            The rows to classify.

        Returns
        -------
        ndarray of shape (query_count, class_count)
            The log-probabilities, with ``-inf`` for a probability of 0.
        """
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(self.predict_proba(X)))

    def to_sql(
        self, table_name: str | Sequence[str], dialect: str = "sqlite", *, key_columns: Sequence[str] = ()
    ) -> str:
        """Raise `ValueError`: only a single model, a `HyperboxClassifier`, translates to SQL.

        Parameters
        ----------
        table_name : str or tuple of str
            As in `HyperboxClassifier.to_sql`.
        dialect : str, default="sqlite"
            As in `HyperboxClassifier.to_sql`.
        key_columns : sequence of str, default=()
            As in `HyperboxClassifier.to_sql`.
        """
        raise ValueError(
            f"SQL cannot express a {type(self).__name__}, whose members scale and project the columns; "
            "fit a HyperboxClassifier, such as presets.refined()"
        )

    def _set_training_state(self, encoding: Encoding, classes: Labels, samples: Granules | None) -> None:
        """Set the fitted attributes of the table. Call it last, so that a failed fit changes nothing."""
        if samples is not None:  # Drop the spatial indexes that fitting cached on them.
            samples = wrap_granules(samples.boxes, samples.support, samples.classes, samples.codes)
        self.classes_, self.samples_ = classes, samples
        self._set_encoding(encoding)

    def _read_batch(self, X: Any, y: Any, sample_weight: Any, classes: Any) -> tuple[TrainingData, Granules]:
        """The training data so far and the new batch, in an encoding that covers both."""
        if self.samples_ is None:
            raise ValueError(
                "partial_fit needs the training rows; save the model with samples=True to keep them"
            )
        seen = TrainingData(self.encoding_, self.samples_)
        return read_batch(seen, X, y, sample_weight, classes, type(self).__name__)

    def _compute_class_weights(self, samples: Granules) -> Floats | None:
        """One factor for each of `samples.classes`; 1 for a class without samples."""
        return None if self.class_weight is None else compute_class_weights(self.class_weight, samples)

    def _use_threads(self) -> AbstractContextManager[None]:
        """A context in which the kernels use `n_jobs` threads."""
        return set_temporarily(thread_count, 1 if self.n_jobs is None else effective_n_jobs(self.n_jobs))
