"""Benchmarks that need a new process: startup time, and the growth of fit time and peak memory."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import product

from tests.benchmarks.timing import MarkdownTable, format_duration

MODELS = ("presets.nphbgrc()", "presets.ihbgrc()", "HyperboxClassifier()")
IMPORTS = "import numba, pandas, sklearn"
FIRST_FIT = """
from boxlattice import HyperboxClassifier, presets
{}.fit([[0], [1], [2], [3]], [0, 1, 0, 1]).predict([[0.4], [9]])
"""
SCALABILITY_SCRIPT = """
import statistics, time, tracemalloc
from boxlattice import HyperboxClassifier, presets
from tests.benchmarks.speed_datasets import generate_{distribution}
def time_fit(X, y):
    start = time.process_time()
    {model}.fit(X, y)
    return time.process_time() - start
def measure_peak(X, y):
    tracemalloc.start()
    {model}.fit(X, y)
    return tracemalloc.get_traced_memory()[1], tracemalloc.stop()
datasets = [generate_{distribution}(count, {feature_count}, {seed}) for count in (20_000, 200_000, 2_000_000)]
time_fit(*datasets[0])
times = zip(*([time_fit(X, y) for X, y in datasets[:2]] for _ in range(3)))
print(*map(statistics.median, times), *(measure_peak(X, y)[0] for X, y in datasets[:2]))
print(time_fit(*datasets[2]) if {include_largest} else 0)
"""


def _run_python(code, **environment):
    start = time.perf_counter()
    process = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | environment, capture_output=True, check=True
    )
    return time.perf_counter() - start, process.stdout


def benchmark_startup():
    table = MarkdownTable(
        "The first fit and prediction, against the imports alone",
        "model",
        "after installing",
        "",
        "later",
        "",
    )
    for model in MODELS:
        rounds = []
        for _ in range(3):
            with tempfile.TemporaryDirectory() as cache:
                scripts = (IMPORTS, FIRST_FIT.format(model), FIRST_FIT.format(model))
                rounds.append([_run_python(code, NUMBA_CACHE_DIR=cache)[0] for code in scripts])
        imports, cold, warm = map(statistics.median, zip(*rounds, strict=True))
        table.add(f"`{model}`", format_duration(cold), cold / imports, format_duration(warm), warm / imports)


def benchmark_scalability(seed, include_largest):
    header = ("model", "data", "20,000 rows", "200,000", "time", "memory", "2,000,000")
    table = MarkdownTable("Ten times the noisy rows", *header)
    for model in MODELS:
        for distribution, feature_count in product(("overlapping", "mislabeled"), (2, 5)):
            code = SCALABILITY_SCRIPT.format(
                model=model,
                distribution=distribution,
                feature_count=feature_count,
                seed=seed,
                include_largest=include_largest,
            )
            small_seconds, large_seconds, small_bytes, large_bytes, largest_seconds = map(
                float, _run_python(code)[1].split()
            )
            times = (
                format_duration(small_seconds),
                format_duration(large_seconds),
                large_seconds / small_seconds,
            )
            table.add(
                f"`{model}`",
                f"{distribution}, {feature_count}-D",
                *times,
                large_bytes / small_bytes,
                format_duration(largest_seconds) if include_largest else "",
            )
