"""Conversion between pandas and other data frame libraries, through narwhals."""

from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd


def read_foreign_frame(X: Any) -> nw.DataFrame[Any] | None:
    """Wrap `X` as an eager narwhals frame; return `None` for a pandas frame or a non-frame."""
    if isinstance(X, pd.DataFrame | pd.Series | np.ndarray | list | tuple):
        return None
    frame = nw.from_native(X, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        return frame.collect()
    if isinstance(frame, nw.DataFrame):
        return frame
    # narwhals does not wrap every Arrow table; a record batch, for example, only exports a stream.
    is_arrow_table = hasattr(X, "__arrow_c_stream__") and len(getattr(X, "shape", ())) == 2
    return nw.from_arrow(X, backend="pyarrow") if is_arrow_table else None


def convert_to_pandas(frame: nw.DataFrame[Any]) -> pd.DataFrame:
    """Convert column by column, since `frame.to_pandas()` needs pyarrow and rounds nullable integers."""
    return pd.DataFrame({name: _convert_series(frame[name]) for name in frame.columns}, copy=False)


def split_columns(table: Any) -> list[pd.Series]:
    """Split an array or pandas frame into Series, converting `ArrowDtype` columns as for an Arrow table."""
    return [_convert_arrow_series(series) for _, series in pd.DataFrame(table, copy=False).items()]


def _convert_arrow_series(series: pd.Series) -> pd.Series:
    if not isinstance(series.dtype, pd.ArrowDtype):
        return series
    array: Any = series.array
    converted: pd.Series = pd.Series(
        _convert_series(nw.from_native(array.__arrow_array__(), series_only=True))
    )
    return converted.set_axis(series.index)


def _convert_series(series: nw.Series[Any]) -> Any:
    dtype = series.dtype
    if dtype in (nw.Enum, nw.Categorical):
        if not nw.is_ordered_categorical(series):
            return pd.Categorical(series.to_list())
        categories = dtype.categories if isinstance(dtype, nw.Enum) else series.cat.get_categories().to_list()
        return pd.Categorical(series.to_list(), list(categories), ordered=True)
    if isinstance(dtype, nw.Datetime) and dtype.time_zone:
        times = pd.DatetimeIndex(series.to_numpy(), tz="UTC")
        return times.tz_convert(dtype.time_zone)
    if dtype in (nw.Int128, nw.UInt128):
        return pd.Series(series.to_list(), dtype=object)
    if dtype.is_integer() and series.null_count():
        return pd.array(series.to_list(), "UInt64" if dtype.is_unsigned_integer() else "Int64")
    if dtype.is_integer() or dtype.is_float() or dtype in (nw.Date, nw.Datetime, nw.Duration, nw.Boolean):
        return series.to_numpy()
    return pd.Series(series.to_list(), dtype=object)


def replace_frame_values(frame: nw.DataFrame[Any], values: dict[str, Any]) -> Any:
    """Return the native one-row frame with new `values`. A column keeps its dtype if the cast is exact."""
    columns = [_make_series(frame[name], value) for name, value in values.items()]
    return frame.with_columns(*columns).to_native()


def _make_series(original: nw.Series[Any], value: Any) -> nw.Series[Any]:
    value = value.to_pydatetime(warn=False) if isinstance(value, pd.Timestamp) else value
    series = nw.new_series(original.name, [value], backend=original.implementation)
    try:
        converted = series.cast(original.dtype)
    except Exception:  # Each library has its own exception types for an impossible cast.
        return series
    return converted if converted.to_list() == [value] else series
