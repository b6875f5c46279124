"""Time and memory of `boxlattice predict` with a rule list: `python -m tests.benchmarks.predicting [ROW_COUNT]`.

Times are processor times without start-up. pandas leaves dates and amounts as text, whereas `predict` parses them.
"""

import os
import sys
import tempfile
import tracemalloc
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from boxlattice import cli
from tests.benchmarks.reading import generate_tables
from tests.benchmarks.timing import MarkdownTable, format_duration, measure_median_times

#: The number of distinct rows. They are repeated, since writing them takes longer than the measurement.
DISTINCT_ROW_COUNT = 50_000


def run_command(*arguments):
    with open(os.devnull, "w") as output, redirect_stdout(output):
        assert cli.main(list(map(str, arguments))) == 0


def fit_rule_list(table, options, directory):
    """Fit to 2,000 rows whose class depends on three columns, and return the model's path."""
    rows = table[:2000].copy()
    ranks = rows.iloc[:, [0, 7, 8]].rank(pct=True).fillna(0.5).sum(axis=1)
    rows["class"] = np.where(ranks > 1.5, "good", "bad")
    rows.to_csv(directory / "train.csv", index=False, **options)
    model_path = directory / "model.json"
    run_command("fit", directory / "train.csv", "--model", "rule_list", "--folds", 2, "--output", model_path)
    return model_path


def measure_peak_megabytes(call):
    tracemalloc.start()
    call()
    peak_size = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{peak_size / 1e6:.0f}"


def main(row_count=1_000_000, max_table_count=7):
    headings = "file", "pandas", "predict", "ratio", "peak MB, a quarter of the rows", "peak MB"
    results = MarkdownTable(f"{row_count:,} rows x 12 columns", *headings)
    tables = zip(range(max_table_count), generate_tables(DISTINCT_ROW_COUNT), strict=False)
    with tempfile.TemporaryDirectory() as directory_name:
        path = Path(directory_name, "rows.csv")
        for _, (name, table, options) in tables:
            predict = partial(run_command, "predict", fit_rule_list(table, options, path.parent), path)
            header, rows = table.to_csv(index=False, **options).split("\n", 1)
            peaks = []
            for count in (row_count // 4, row_count):
                path.write_text(f"{header}\n{rows * max(1, count // DISTINCT_ROW_COUNT)}")
                peaks.append(measure_peak_megabytes(predict))
            times = measure_median_times(partial(pd.read_csv, path, **options), predict)
            results.add(name, *map(format_duration, times), times[1] / times[0], *peaks)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
