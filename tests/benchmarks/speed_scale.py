"""Benchmarks of large inputs: periodic labels, long streams, threads, growth, and LightGBM as a peer."""

import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier

from boxlattice import HyperboxClassifier, HyperboxForest, presets, save
from boxlattice.strategies import Isolate
from tests.benchmarks.speed_datasets import (
    generate_clusters,
    generate_mislabeled,
    generate_mixed,
    generate_overlapping,
)
from tests.benchmarks.timing import MarkdownTable, format_duration, measure_median_times

MODELS = {"`nphbgrc`": presets.nphbgrc(), "`ihbgrc`": presets.ihbgrc(), "default": HyperboxClassifier()}
NOISY_GENERATORS = {"overlapping": generate_overlapping, "mislabeled": generate_mislabeled}


def benchmark_periodic_labels():
    table = MarkdownTable("One column with alternating labels", "model", "5,000 rows", "50,000", "growth")
    datasets = [(np.arange(float(count))[:, None], np.arange(count) % 2) for count in (5_000, 50_000)]
    for name, model in (MODELS | {"`disjoint=True`": HyperboxClassifier(Isolate(disjoint=True))}).items():
        small, large = measure_median_times(*(partial(model.fit, *data) for data in datasets), budget=0.5)
        table.add(name, format_duration(small), format_duration(large), large / small)


def benchmark_stream(seed):
    """Time each batch. The means cover one checkpoint period, so they include the deferred joins."""
    header = "8th", "80th", "ratio", "mean of 6th to 10th", "mean of 75th to 82nd", "ratio"
    table = MarkdownTable("The default's `partial_fit`, in batches of 1,000 rows in 5-D", "data", *header)
    for name, generate in NOISY_GENERATORS.items():
        (X, y), model, times = generate(82_000, 5, seed), HyperboxClassifier(), []
        for rows in np.split(np.arange(len(X)), 82):
            start = time.process_time()
            model.partial_fit(X[rows], y[rows])
            times.append(time.process_time() - start)
        pairs = (times[7], times[79]), (statistics.mean(times[5:10]), statistics.mean(times[74:]))
        cells = [(format_duration(early), format_duration(late), late / early) for early, late in pairs]
        table.add(name, *cells[0], *cells[1])


def benchmark_threads(seed):
    table = MarkdownTable("The default's fit on 200,000 rows in 5-D", "data", "one thread", "two", "speed-up")
    for name, generate in NOISY_GENERATORS.items():
        X, y = generate(200_000, 5, seed)
        models = HyperboxClassifier(), HyperboxClassifier(n_jobs=2)
        serial, threaded = measure_median_times(
            *(partial(model.fit, X, y) for model in models), rounds=(1, 1), clock=time.perf_counter
        )
        assert models[0].granules_ == models[1].granules_
        table.add(name, format_duration(serial), format_duration(threaded), serial / threaded)


def benchmark_relative_growth(seed):
    title = "From 20,000 to 200,000 noisy rows in 5-D: growth of the fit time"
    table = MarkdownTable(title, "data", "model", "20,000 rows", "200,000", "growth", "over the tree's")
    for data_name, generate in NOISY_GENERATORS.items():
        small_data, large_data = generate(20_000, 5, seed), generate(200_000, 5, seed)
        growths = []
        for name, model in ({"tree": DecisionTreeClassifier(random_state=0)} | MODELS).items():
            (small,) = measure_median_times(partial(model.fit, *small_data), budget=0.3)
            start = time.process_time()
            model.fit(*large_data)
            large = time.process_time() - start
            growths.append(large / small)
            durations = format_duration(small), format_duration(large)
            table.add(data_name, name, *durations, growths[-1], f"{growths[-1] / growths[0]:.2f}×")


def benchmark_lightgbm(seed):
    from lightgbm import LGBMClassifier

    header = "LightGBM's fit", "forest", "`compact()`", "LightGBM's predict", "forest", "`compact()`"
    table = MarkdownTable("Time, as a multiple of LightGBM's", "set", *header)
    # Each set has 5,000 more rows, which are the queries.
    datasets = {
        "clusters, 10,000 × 20": generate_clusters(15_000, 20, 3, seed),
        "overlapping, 20,000 × 5": generate_overlapping(25_000, 5, seed),
        "mixed, 5,000 × 12": generate_mixed(10_000, seed),
        "mislabeled, 19,000 × 10": generate_mislabeled(24_000, 10, seed),
    }
    templates = LGBMClassifier(n_jobs=1, verbose=-1), HyperboxForest(random_state=0), presets.compact()
    for name, (rows, labels) in datasets.items():
        X, y, queries = rows[:-5_000], labels[:-5_000], rows[-5_000:]
        models, cells = [clone(model) for model in templates], []
        for calls in ([partial(m.fit, X, y) for m in models], [partial(m.predict, queries) for m in models]):
            peer, *model_times = measure_median_times(*calls, rounds=(1, 3))
            cells += [format_duration(peer), *(model_time / peer for model_time in model_times)]
        table.add(name, *cells)
    table.summarize()
    with tempfile.TemporaryDirectory() as directory:
        save(models[1], path := Path(directory) / "forest.json")
        print(f"\nThe forest's file for the set {name!r} has {path.stat().st_size / 1e6:.1f} MB.")
