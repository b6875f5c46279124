"""The time of `read` as a multiple of `pandas.read_csv`'s: `python -m tests.benchmarks.reading [ROW_COUNT]`.

pandas leaves dates and formatted amounts as text, whereas `read` parses them.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from boxlattice.experiments import read
from tests.benchmarks.timing import MarkdownTable, format_duration, measure_median_times


def generate_tables(row_count):
    """Yield (name, table, options for `to_csv` and `read_csv`)."""
    rng = np.random.default_rng(0)
    numbers = pd.DataFrame(rng.normal(50, 20, (row_count, 11))).add_prefix("x")
    numbers["class"] = rng.choice(["good", "bad"], row_count)
    yield "floats, 17 digits", numbers, {}
    yield "floats, 3 decimals", numbers.round(3), {}
    integers = numbers.round().convert_dtypes()
    yield "integers", integers, {}
    is_missing = (rng.random(numbers.shape) < 0.05) & (numbers.columns != "class")
    yield "integers, 5% missing", integers.mask(is_missing), {}
    dates = pd.Timestamp("2015-01-01") + pd.to_timedelta(rng.integers(3650, size=row_count), "D")
    categories = {f"x{i}": rng.choice(["Lyon", "Porto", "Graz", "Oslo"], row_count) for i in range(4)}
    mixed = numbers.round(2).assign(**categories, x4=dates).mask(is_missing)
    yield "numbers, categories, dates, 5% missing", mixed, {}
    yield "the same, semicolons and decimal commas", mixed, {"sep": ";", "decimal": ","}
    amounts = [f"${amount:,.2f}" for amount in rng.lognormal(8, 1, row_count)]
    yield (
        "the same, with $1,234.50 and 31/01/2024",
        mixed.assign(x4=dates.strftime("%d/%m/%Y"), x5=amounts),
        {},
    )
    times = dates + pd.to_timedelta(rng.integers(86400, size=row_count), "s")
    yield "the same, with ISO timestamps", mixed.assign(x4=times), {}
    yield "the same, with 31/01/2024 23:59:59", mixed.assign(x4=times.strftime("%d/%m/%Y %H:%M:%S")), {}
    wide = pd.DataFrame(rng.normal(size=(50, 2999)).round(3)).add_prefix("x")
    yield "50 rows × 3,000 columns", wide.assign(label=rng.choice(["good", "bad"], 50)), {}


def main(row_count=100_000):
    report = MarkdownTable(f"{row_count:,} rows × 12 columns", "table", "`read_csv`", "`read`", "ratio")
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "table.csv")
        for name, table, options in generate_tables(row_count):
            table.to_csv(path, index=False, **options)
            pandas_seconds, read_seconds = measure_median_times(
                partial(pd.read_csv, path, **options), partial(read, path), budget=0.5
            )
            report.add(
                name,
                format_duration(pandas_seconds),
                format_duration(read_seconds),
                read_seconds / pandas_seconds,
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
