"""The speed benchmark: `uv run --group peers python -m tests.benchmarks.speed [SECTION]...`."""

import argparse
import time
from functools import partial

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from boxlattice import Hyperbox, HyperboxArray, HyperboxClassifier, presets
from boxlattice.strategies import Join, Pure
from tests.benchmarks import speed_peers, speed_processes, speed_scale
from tests.benchmarks.speed_datasets import (
    generate_clusters,
    generate_overlapping,
    iter_real_datasets,
    iter_synthetic_datasets,
)
from tests.benchmarks.timing import MarkdownTable, format_duration, measure_median_times

TREE = DecisionTreeClassifier(random_state=0)
MAIN_MODELS = {"`nphbgrc`": presets.nphbgrc(), "`ihbgrc`": presets.ihbgrc(), "default": HyperboxClassifier()}
BASELINES = {"`hbgrc(0.25)`": presets.hbgrc(0.25), "`flr(0.8)`": presets.flr(0.8), "`dmnn`": presets.dmnn()}


def benchmark_fit(datasets):
    models = MAIN_MODELS | BASELINES
    table = MarkdownTable("Fit: speed-up over a decision tree", "set", "rows × features", "tree", *models)
    for name, X, y in datasets:
        tree, *model_times = measure_median_times(
            *(partial(model.fit, X, y) for model in (TREE, *models.values()))
        )
        table.add(
            name, f"{len(X):,} × {X.shape[1]}", format_duration(tree), *(tree / time for time in model_times)
        )
    table.summarize()


def benchmark_predict(datasets):
    models = MAIN_MODELS | BASELINES
    table = MarkdownTable("Predict 10,000 rows: speed-up over 1-NN", "set", "1-NN", *models)
    rng = np.random.default_rng(0)
    for name, X, y in datasets:
        X = np.nan_to_num(X)
        queries = X[rng.integers(0, len(X), 10_000)] + rng.normal(size=(10_000, X.shape[1])) * X.std(0) / 10
        fitted = [clone(model).fit(X, y) for model in (KNeighborsClassifier(1, p=1), *models.values())]
        peer, *model_times = measure_median_times(*(partial(model.predict, queries) for model in fitted))
        table.add(name, format_duration(peer), *(peer / time for time in model_times))
    table.summarize()


def benchmark_small_calls(seed):
    table = MarkdownTable("Small calls: time, as a multiple of the tree's", "call", "tree", *MAIN_MODELS)
    X, y = generate_clusters(150, 4, 3, seed)
    frame, large_dataset = pd.DataFrame(X, columns=list("abcd")), generate_overlapping(5_000, 5, seed)
    calls = {
        "fit on 150 rows": lambda model: partial(model.fit, X, y),
        "fit on 150 rows of a DataFrame": lambda model: partial(model.fit, frame, y),
        "predict one row": lambda model: partial(model.fit(X, y).predict, X[:1]),
        "predict one row of a DataFrame": lambda model: partial(model.fit(frame, y).predict, frame[:1]),
        "predict one row, fitted on 5,000": lambda model: partial(
            model.fit(*large_dataset).predict, large_dataset[0][:1] + 0.1
        ),
    }
    for name, call in calls.items():
        tree, *model_times = measure_median_times(
            *(call(clone(model)) for model in (TREE, *MAIN_MODELS.values()))
        )
        table.add(name, format_duration(tree), *(time / tree for time in model_times))


def benchmark_operators(seed):
    table = MarkdownTable(
        "Single boxes: time, as a multiple of bare numpy's", "axes", "`\\|`", "`&`", "`<=`", "`>>`"
    )
    for ndim in (2, 30, 256):
        rng = np.random.default_rng(seed)
        a, b = (Hyperbox(-rng.random(ndim), rng.random(ndim)) for _ in range(2))
        table.add(
            ndim,
            *(
                float(np.divide(*measure_median_times(*pair, budget=0.3)))
                for pair in _iter_operator_pairs(a, b)
            ),
        )


def _iter_operator_pairs(a, b):
    p, q, low, high = a.lower, a.upper, b.lower, b.upper

    def compute_distance(x):
        return 2 * np.maximum(np.maximum(low - x, x - high), 0).sum()

    yield lambda: a | b, lambda: (np.minimum(p, low), np.maximum(q, high))
    yield lambda: a & b, lambda: (np.maximum(p, low), np.minimum(q, high))
    yield lambda: a <= b, lambda: (low <= p).all() and (q <= high).all()
    yield lambda: a >> b, lambda: max(compute_distance(p), compute_distance(q))


def benchmark_batches(seed):
    table = MarkdownTable(
        "Many boxes: speed-up over numpy broadcasting", "queries × boxes × axes", "`pairwise`", "`nearest`"
    )
    for shape in ((100, 100, 4), (2_000, 30, 2), (2_000, 500, 2), (2_000, 500, 10), (500, 500, 60)):
        table.add(" × ".join(map(str, shape)), *_measure_batch_ratios(*shape, np.random.default_rng(seed)))
    table.summarize()


def _measure_batch_ratios(query_count, box_count, ndim, rng):
    a, b = (
        HyperboxArray(low, low + rng.random(low.shape) / 5)
        for low in (rng.random((k, ndim)) for k in (query_count, box_count))
    )

    def compute_distance_matrix():
        corners = (a.lower[:, None], a.upper[:, None])
        return 2 * np.maximum(*(np.maximum(np.maximum(b.lower - x, x - b.upper), 0).sum(2) for x in corners))

    times = measure_median_times(
        compute_distance_matrix,
        lambda: a.pairwise(b),
        lambda: compute_distance_matrix().argmin(1),
        lambda: a.nearest(b),
    )
    return times[0] / times[1], times[2] / times[3]


def benchmark_input_types(datasets):
    table = MarkdownTable("Other inputs: time, as a multiple of one plain fit", "call", "set", *MAIN_MODELS)
    for name, X, y in datasets:
        if name in ("phoneme", "shuttle", "60 features"):
            for call_name, call in _make_fit_calls(X, y).items():
                pairs = [
                    (partial(call, clone(model)), partial(model.fit, X, y)) for model in MAIN_MODELS.values()
                ]
                table.add(
                    call_name,
                    name,
                    *(
                        float(np.divide(*measure_median_times(*pair, clock=time.perf_counter)))
                        for pair in pairs
                    ),
                )
        if name == "phoneme":
            custom_model = HyperboxClassifier(Join(admit=Pure() & (lambda offer: offer.support > 0)))
            custom_time, builtin_time = measure_median_times(
                partial(custom_model.fit, X, y), partial(presets.nphbgrc().fit, X, y)
            )
            table.add(
                f"a criterion in Python beside `Pure()` ({format_duration(custom_time)})",
                name,
                custom_time / builtin_time,
                "",
                "",
            )


def _make_fit_calls(X, y):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(X).add_prefix("x")
    with_missing, boxes = np.where(rng.random(X.shape) < 0.1, np.nan, X), HyperboxArray(X, X + X.std(0) / 100)
    text = frame.assign(x0=pd.qcut(frame["x0"].rank(method="first"), 4, list("abcd")).astype(str))

    def fit_in_batches(model):
        model = clone(model)
        for rows in np.array_split(np.arange(len(X)), 50):
            model.partial_fit(X[rows], y[rows])

    return {
        "a DataFrame": lambda model: model.fit(frame, y),
        "a column of text": lambda model: model.fit(text, y),
        "10% missing values": lambda model: model.fit(with_missing, y),
        "intervals": lambda model: model.fit(boxes, y),
        "fifty batches": fit_in_batches,
        "`n_jobs=2`": lambda model: model.set_params(n_jobs=2).fit(X, y),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help="the sections to run; all by default")
    parser.add_argument("--seed", type=int, default=2027, help="seed of the synthetic data sets")
    parser.add_argument("--only", action="append", default=[], help="a data set to run; all by default")
    parser.add_argument("--quick", action="store_true", help="skip the 2,000,000 rows")
    options = parser.parse_args()
    datasets = [
        dataset
        for dataset in (*iter_real_datasets(), *iter_synthetic_datasets(options.seed))
        if dataset[0] in options.only or not options.only
    ]
    sections = {
        "fit": partial(benchmark_fit, datasets),
        "predict": partial(benchmark_predict, datasets),
        "artlib": partial(speed_peers.benchmark_artlib, datasets),
        "gfmm": partial(speed_peers.benchmark_gfmm, datasets),
        "features": partial(benchmark_input_types, datasets),
        "small": partial(benchmark_small_calls, options.seed),
        "operators": partial(benchmark_operators, options.seed),
        "batches": partial(benchmark_batches, options.seed),
        "growth": partial(speed_processes.benchmark_scalability, options.seed, not options.quick),
        "periodic": speed_scale.benchmark_periodic_labels,
        "stream": partial(speed_scale.benchmark_stream, options.seed),
        "threads": partial(speed_scale.benchmark_threads, options.seed),
        "relative_growth": partial(speed_scale.benchmark_relative_growth, options.seed),
        "lightgbm": partial(speed_scale.benchmark_lightgbm, options.seed),
        "startup": speed_processes.benchmark_startup,
    }
    if unknown := set(options.sections) - set(sections):
        parser.error(f"unknown sections {unknown}; expected some of {list(sections)}")
    with threadpool_limits(1):
        for name in options.sections or sections:
            sections[name]()


if __name__ == "__main__":
    main()
