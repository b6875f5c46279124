"""Time a user's `Measure` against the built-in distance, as ratios of CPU time in one run."""

import time
from functools import partial

import numpy as np

from boxlattice import HyperboxArray, HyperboxClassifier, Measure
from boxlattice.strategies import Join

SHAPES = (3_000, 36), (50_000, 8)
QUERY_COUNT = 3_000
REPEAT_COUNT = 3


def compute_excess(a, b):
    return max(0, b.lower - a.lower) + max(0, a.upper - b.upper)


def compute_center_distance(a, b):
    return abs(a.lower + a.upper - b.lower - b.upper) / 2


def time_call(call):
    start = time.process_time()
    call()
    return time.process_time() - start


def print_ratio(name, builtin_call, measure_call):
    times = [(time_call(builtin_call), time_call(measure_call)) for _ in range(REPEAT_COUNT + 1)]
    builtin_time, measure_time = np.min(times, 0)
    print(
        f"{name:50} built-in {builtin_time:.4f} s, measure {measure_time:.4f} s, "
        f"ratio {measure_time / builtin_time:.2f}, first call +{times[0][1] - measure_time:.2f} s"
    )


def main():
    generator = np.random.default_rng(0)
    for row_count, ndim in SHAPES:
        X, queries = generator.normal(size=(row_count, ndim)), generator.normal(size=(QUERY_COUNT, ndim))
        y = X[:, 0] * X[:, 1] + generator.normal(0, 0.5, row_count) > 0
        points, boxes = HyperboxArray.points(queries), HyperboxArray(X, X + 0.1)
        builtin_model = HyperboxClassifier(Join()).fit(X, y)
        for function in (compute_excess, compute_center_distance):
            measure, name = Measure(function), f"{row_count} x {ndim} {function.__name__}"
            for method in (points[:300].pairwise, points.nearest):
                print_ratio(
                    f"{name} {method.__name__}", partial(method, boxes), partial(method, boxes, measure)
                )
            model = HyperboxClassifier(Join(), distance=measure).fit(X, y)
            print_ratio(
                f"{name} predict", partial(builtin_model.predict, queries), partial(model.predict, queries)
            )


if __name__ == "__main__":
    main()
