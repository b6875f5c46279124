"""Conversion of one input row to a table, and of a modified row back to the input's container type."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import attrs
import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from scipy import sparse

from boxlattice.algebra import Hyperbox, HyperboxArray
from boxlattice.tabular.data_frames import read_foreign_frame, replace_frame_values
from boxlattice.tabular.encoding import Encoding, to_table


@attrs.frozen(eq=False)
class RowAdapter:
    """One row, whose `original` is a sequence, Series, mapping, atomic box or one-row table."""

    original: Any
    #: The row as a table, with the training columns in their order.
    table: np.typing.NDArray[Any] | pd.DataFrame
    encoding: Encoding

    @staticmethod
    def read(x: Any, encoding: Encoding, estimator_name: str) -> RowAdapter:
        """Validate that `x` is a single point, and align it with `encoding`."""
        # The estimator warns about feature names when it encodes `table`.
        table = encoding.align(to_table(to_rows(x)), estimator_name, warn=False)
        if len(table) != 1:
            raise ValueError(
                f"explain takes one row, but got {len(table)}; call it for each, as on X[0] or X.iloc[0]"
            )
        if isinstance(table, HyperboxArray):
            if not table.all_atomic:
                raise ValueError(
                    f"explain takes a point, but {table[0]} has a nonzero width; explain its center or corners"
                )
            table = table.lower
        return RowAdapter(x, table, encoding)

    def get_change(self, index: int, value: Any) -> tuple[Any, Any]:
        """Return the old value of column `index`, and `value`, converted to its time zone if it is a date."""
        old_value = self._get_value(index)
        zone = getattr(old_value, "tzinfo", None) or (
            "UTC" if self.encoding.columns[index].has_time_zone else None
        )
        if zone and isinstance(value, pd.Timestamp):
            value = pd.to_datetime(value, utc=True).tz_convert(zone)
        return old_value, value

    def _get_value(self, index: int) -> Any:
        value = self.table.iat[0, index] if isinstance(self.table, pd.DataFrame) else self.table[0, index]
        return value.item() if isinstance(value, np.number | np.bool_) else value

    def replace_values(self, replacements: dict[int, Any]) -> Any:
        """Return the row in its original container type, with `replacements` by column index."""
        values = [
            self.get_change(index, replacements[index])[1]
            if index in replacements
            else self._get_value(index)
            for index in range(self.table.shape[1])
        ]
        if (frame := read_foreign_frame(self.original)) is not None:
            names = pd.DataFrame(self.table).columns
            return replace_frame_values(
                frame.select(list(names)), {names[index]: values[index] for index in replacements}
            )
        is_numeric = all(type(value) in (int, float) for value in values)
        array = np.array(values, float if is_numeric else object)
        if isinstance(self.original, Hyperbox | HyperboxArray):
            return (
                Hyperbox.point(array)
                if isinstance(self.original, Hyperbox)
                else HyperboxArray.points([array])
            )
        if sparse.issparse(self.original):
            return type(self.original)(array.astype(np.float64).reshape(self.original.shape))
        if (series := _read_foreign_series(self.original)) is not None:
            return nw.new_series(series.name, array.tolist(), backend=series.implementation).to_native()
        if not isinstance(self.original, pd.DataFrame | pd.Series | Mapping):
            return array if _is_flat(self.original) else array[None]
        names = pd.DataFrame(self.table).columns
        if isinstance(self.original, pd.DataFrame):
            return pd.DataFrame([values], self.original.index, names)
        if isinstance(self.original, pd.Series):
            return pd.Series(array, names, name=self.original.name)
        return dict(zip(names, values, strict=True))


def _read_foreign_series(x: Any) -> nw.Series[Any] | None:
    series = nw.from_native(x, pass_through=True, allow_series=True)
    return series if isinstance(series, nw.Series) and not isinstance(x, pd.Series) else None


def _is_flat(x: Any) -> bool:
    return np.asarray(x, dtype=object).ndim == 1


def to_rows(x: Any) -> Any:
    """Convert one row in any supported container to an input of `to_table`."""
    if isinstance(x, pd.DataFrame | HyperboxArray) or read_foreign_frame(x) is not None:
        return x
    if sparse.issparse(x):
        return x if x.ndim == 2 else x.reshape(1, -1)
    if (series := _read_foreign_series(x)) is not None:
        return [series.to_list()]
    if isinstance(x, pd.Series):
        return x.to_numpy()[None] if x.index.equals(pd.RangeIndex(len(x))) else x.to_frame().T
    if isinstance(x, Mapping):
        return pd.DataFrame([dict(x)])
    if isinstance(x, Hyperbox):
        return [x]
    if np.isscalar(x) or x is None:
        raise ValueError(
            f"explain takes one row, with a value for each column, but got {x!r}; put it in a list"
        )
    if not _is_flat(x):
        return x
    return x[None] if isinstance(x, np.ndarray) else [list(x)]
