"""The base class of all estimators of tables: the fitted columns, and the encoding of queries."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from boxlattice.algebra import Corners
from boxlattice.tabular import Encoding, append_missing_indicators, to_table


class TableEstimator(BaseEstimator):  # type: ignore[misc]
    """An estimator of arrays, DataFrames and `HyperboxArray`s, with missing values and categories."""

    encoding_: Encoding

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags

    def _set_encoding(self, encoding: Encoding) -> None:
        """Set the fitted attributes of the columns, which marks the estimator as fitted."""
        self.encoding_ = encoding
        self.n_features_in_ = len(encoding.columns)
        self._has_missing_axes = any(column.has_missing_axis for column in encoding.columns)
        if encoding.named and all(isinstance(name, str) for name in encoding.names):
            self.feature_names_in_ = np.array(encoding.names, dtype=object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_

    def _is_fitted(self) -> bool:
        return hasattr(self, "encoding_")

    def _check_fitted(self) -> None:
        if not self._is_fitted():
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet; call fit first")

    def _encode_queries(self, X: Any) -> Corners:
        """The rows' lower and upper corners, with NaN for a missing value; for points, one array twice."""
        self._check_fitted()
        table, columns = self.encoding_.align(to_table(X), type(self).__name__), self.encoding_.columns
        lower, upper = self.encoding_.encode_corners(table)
        if not self._has_missing_axes:
            return lower, upper
        missing_mask = self.encoding_.find_missing(table)
        corner = append_missing_indicators(lower, columns, missing_mask)
        return corner, corner if lower is upper else append_missing_indicators(upper, columns, missing_mask)
