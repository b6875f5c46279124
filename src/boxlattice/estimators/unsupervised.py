"""The base class of the estimators that take no labels."""

from typing import Any, Self

import numpy as np

from boxlattice._nested_parameters import replace_parameter
from boxlattice._validation import check_callable
from boxlattice.algebra import Bools, Corners, Floats, Hyperbox
from boxlattice.estimators.table_estimator import TableEstimator
from boxlattice.explain import FeatureSpace
from boxlattice.granules import Granules
from boxlattice.strategies import StrategyLike, apply_strategy
from boxlattice.tabular import Encoding, fill_missing_values, read_training_data, to_table


class UnsupervisedEstimator(TableEstimator):
    """An estimator whose strategy receives all rows under one label."""

    strategy: StrategyLike | None
    #: The boxes. Their `axis_weights` are those of the distance.
    granules_: Granules
    _default_strategy: StrategyLike

    def set_params(self, **params: Any) -> Self:
        """Set parameters, as in scikit-learn. ``strategy__name`` replaces the strategy by a modified copy.

        Parameters
        ----------
        **params : dict
            The new values by name.

        Returns
        -------
        object
            This estimator.
        """
        nested = {name: params.pop(name) for name in list(params) if name.startswith("strategy__")}
        super().set_params(**params)
        for name, value in nested.items():
            self.strategy = replace_parameter(self._resolve_strategy(), name.partition("__")[2], value)
        return self

    def _resolve_strategy(self) -> StrategyLike:
        strategy = self._default_strategy if self.strategy is None else self.strategy
        check_callable("strategy", strategy)
        return strategy

    def _run_strategy(self, X: Any, label: Any) -> tuple[Encoding, Granules, Granules]:
        """Return the encoding of `X`, its rows as samples of the class `label`, and the strategy's result."""
        strategy, table = self._resolve_strategy(), to_table(X)
        encoding, samples = read_training_data(table, np.full(len(table), label))
        granules = apply_strategy(strategy, samples, samples)
        if not len(granules):
            raise ValueError(f"the strategy returned no granules; {type(self).__name__} needs at least one")
        return encoding, samples, granules

    def _set_fit_result(self, encoding: Encoding, granules: Granules, hull: Hyperbox) -> None:
        """Set the fitted attributes. `hull` is the hull of the training rows."""
        self.granules_ = granules
        self._space = FeatureSpace(encoding.columns, hull, get_axis_weights(granules))
        self._set_encoding(encoding)

    def _read_queries(self, X: Any) -> tuple[Corners, Bools]:
        """Return the rows' corners, imputed as in `fit`, and the mask of the axes with an unseen category."""
        self._check_fitted()
        table = to_table(X)
        lower, upper = self._encode_queries(table)
        is_unseen = np.isnan(lower)
        if not is_unseen.any():
            return (lower, upper), is_unseen
        is_missing = self.encoding_.find_missing(self.encoding_.align(table, type(self).__name__, warn=False))
        # With one class there are no indicator axes, so each axis belongs to a column.
        is_unseen &= ~is_missing[:, self._space.axis_owners]
        points = np.where(is_unseen, np.nan, fill_missing_values(lower, self.encoding_.columns))
        return (points, points), is_unseen


def get_axis_weights(granules: Granules) -> Floats:
    """Return the weights that `fit` attached to `granules`."""
    assert granules.axis_weights is not None
    return granules.axis_weights
