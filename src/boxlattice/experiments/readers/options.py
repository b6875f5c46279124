"""The options of `read`, and the column roles that follow from them."""

from collections.abc import Sequence

import attrs

from boxlattice.experiments.dataset import Column, find_column, find_columns
from boxlattice.tabular import DateOrder


@attrs.frozen(kw_only=True)
class ReadOptions:
    """The validated keyword arguments of `read`."""

    target: Column | None = None
    ignore: Sequence[Column] = ()
    categorical: Sequence[Column] = ()
    header: bool | None = None
    sheet: str | None = None
    decimal: str | None = attrs.field(default=None)
    date_order: DateOrder | None = attrs.field(default=None)

    @decimal.validator
    def _check_decimal(self, _: object, value: object) -> None:
        if value not in (None, ".", ","):
            raise ValueError(f"`decimal` must be '.' or ',', got {value!r}")

    @date_order.validator
    def _check_date_order(self, _: object, value: object) -> None:
        if value not in (None, "day_first", "month_first"):
            raise ValueError(f"`date_order` must be 'day_first' or 'month_first', got {value!r}")

    def find_target(self, names: Sequence[str], outputs: Sequence[str] = ()) -> str:
        """Return `target`, else the declared output, else the last column that is not ignored."""
        if self.target is not None:
            return find_column(self.target, names)
        if len(outputs) > 1:
            raise ValueError(f"the file declares the outputs {', '.join(outputs)}; choose one with `target`")
        ignored = find_columns(self.ignore, names)
        return (outputs or [name for name in names if name not in ignored] or names)[-1]
