"""Pipeline steps that encode categories, dates and missing values, for the classifiers that need numbers."""

from typing import Any

import pandas as pd
from sklearn.compose import ColumnTransformer, make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder, TargetEncoder
from sklearn.utils import get_tags

from boxlattice.ensemble import HyperboxForest
from boxlattice.estimators import HyperboxClassifier
from boxlattice.experiments.scoring import Model

_TABLE_TRANSFORMERS = (ColumnTransformer, OneHotEncoder, OrdinalEncoder, TargetEncoder)


def is_complete_numeric(X: pd.DataFrame) -> bool:
    """Return whether all columns of `X` are numeric and have no missing value."""
    return X.select_dtypes("number", exclude="timedelta").shape == X.shape and bool(X.notna().all(axis=None))


def accepts_tables(model: Model) -> bool:
    """Return whether `model` encodes a DataFrame itself, so that it must receive the original columns."""
    if any(isinstance(part, _TABLE_TRANSFORMERS) for part in model.get_params().values()):
        return True
    first, *others = _list_steps(model)
    if isinstance(first, HyperboxClassifier | HyperboxForest):
        return True
    # A user's own first step may select columns by name.
    return bool(others) and (
        isinstance(first, FunctionTransformer) or not type(first).__module__.startswith("sklearn.")
    )


def accepts_missing_values(model: Model) -> bool:
    """Return whether all steps of `model`, up to its first imputer, declare that they accept NaN."""
    for step in _list_steps(model):
        if not hasattr(step, "__sklearn_tags__") or not get_tags(step).input_tags.allow_nan:
            return False
        if hasattr(step, "missing_values"):
            break
    return True


def _list_steps(model: Model) -> list[Model]:
    """Return the estimators that the input passes through, inside pipelines and parameter searches."""
    if isinstance(model, Pipeline):
        steps = [step for _, step in model.steps if step not in (None, "passthrough")]
        return [inner_step for step in steps for inner_step in _list_steps(step)]
    return (
        _list_steps(model.estimator) if hasattr(model, "refit") and hasattr(model, "estimator") else [model]
    )


def create_encoding_steps(impute: bool = True) -> list[Model]:
    """Return steps that one-hot encode categories and, if `impute`, fill missing numbers with the median."""
    column_transformer = make_column_transformer(
        (
            SimpleImputer(strategy="median", keep_empty_features=True) if impute else "passthrough",
            make_column_selector(dtype_include="number"),
        ),
        remainder=OneHotEncoder(handle_unknown="ignore", max_categories=100, sparse_output=False),
    )
    return [FunctionTransformer(encode_ordered_columns), column_transformer]


def encode_ordered_columns(X: pd.DataFrame) -> pd.DataFrame:
    """Convert ordered categories to their codes, dates and durations to seconds, and the rest to text."""
    return pd.DataFrame({str(name): _encode_column(column) for name, column in X.items()})


def _encode_column(column: "pd.Series[Any]") -> "pd.Series[Any]":
    if isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered:
        return column.cat.codes.where(column.notna()).astype(float)
    if column.dtype.kind == "M":
        column = column - pd.Timestamp(0, tz=column.dt.tz)
    if column.dtype.kind == "m":
        return pd.Series(column.dt.total_seconds())
    if column.dtype.kind in "iuf":
        return column.astype(float)
    if column.dtype == bool:
        return column
    # OneHotEncoder sorts the categories, so it rejects mixed types and `pd.NA`.
    return column.astype(str).astype(object).where(column.notna())
