"""Time `Region` against portion on 1,000 intervals, and on 100 overlapping boxes in four dimensions."""

import operator
import time
from functools import partial

import numpy as np
import portion

from boxlattice.algebra import Region


def time_call(call, repeat_count=1):
    start = time.process_time()
    for _ in range(repeat_count):
        call()
    return (time.process_time() - start) / repeat_count


def main():
    generator = np.random.default_rng(0)
    bounds = np.sort(generator.random((2, 2000))).reshape(2, 1000, 2)
    regions = [Region.from_bounds(rows[:, :1], rows[:, 1:]) for rows in bounds]
    intervals = [portion.Interval(*(portion.closed(*row) for row in rows.tolist())) for rows in bounds]
    for function, arity in ((operator.or_, 2), (operator.and_, 2), (operator.sub, 2), (operator.invert, 1)):
        own, peer = (time_call(partial(function, *values[:arity]), 5) for values in (regions, intervals))
        print(f"1-D {function.__name__:14} {own * 1e3:.2f} ms, {peer / own:.1f} times as fast as portion")
    corners = np.sort(generator.random((2, 2, 100, 4)), 1)
    a, b = (Region.from_bounds(*pair) for pair in corners)
    union, points = a | b, generator.random((1_000_000, 4))
    calls = {
        "construction": lambda: Region.from_bounds(*corners[0]),
        "union": lambda: a | b,
        "difference": lambda: a - b,
        "== and hash": lambda: (union == a, hash(union)),
        "membership": lambda: union.contains_points(points),
    }
    for name, call in calls.items():
        print(f"4-D {name:14} {time_call(call):.3f} s")


if __name__ == "__main__":
    main()
