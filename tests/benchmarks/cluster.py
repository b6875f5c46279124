"""Time the forest's fit in this process and on a local Dask cluster of two one-thread workers.

python -m tests.benchmarks.cluster [ROW_COUNT]
"""

import sys
import time

import joblib
import numpy as np
from distributed import Client, LocalCluster
from threadpoolctl import threadpool_limits
from tornado.iostream import IOStream

from boxlattice import HyperboxForest
from tests.benchmarks.speed_datasets import generate_mislabeled

_FEATURE_COUNT = 5
_WARM_UP_ROW_COUNT = 500


def time_fit(X, y, **parameters):
    start = time.perf_counter()
    forest = HyperboxForest(random_state=0, **parameters).fit(X, y)
    return forest, time.perf_counter() - start


def warm_up_kernels():
    time_fit(*generate_mislabeled(_WARM_UP_ROW_COUNT, _FEATURE_COUNT, 0), n_estimators=7)


def count_received_bytes(dask_worker):
    """Count, in `dask_worker.received_bytes`, everything that the worker's process reads from its sockets."""
    read_from_fd, dask_worker.received_bytes = IOStream.read_from_fd, 0

    def read_and_count(stream, buffer):
        byte_count = read_from_fd(stream, buffer)
        dask_worker.received_bytes += byte_count or 0
        return byte_count

    IOStream.read_from_fd = read_and_count


def main(row_count=1_000_000):
    X, y = generate_mislabeled(row_count, _FEATURE_COUNT, 0)
    warm_up_kernels()
    with threadpool_limits(1):
        local, local_seconds = time_fit(X, y)
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "scheduler_kwargs": {"dashboard": False},
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster, Client(cluster) as client:
        client.run(warm_up_kernels)
        client.run(count_received_bytes)
        with joblib.parallel_config(backend="dask"):
            remote, remote_seconds = time_fit(X, y, n_jobs=-1)
        received = client.run(lambda dask_worker: dask_worker.received_bytes)
    if not np.array_equal(local.predict_proba(X[:1000]), remote.predict_proba(X[:1000])):
        raise AssertionError("the cluster's forest differs from the local one")
    print(f"{row_count:,} rows x {_FEATURE_COUNT}: {X.nbytes / 1e6:.0f} MB")
    print(f"one thread: {local_seconds:.1f} s; two workers: {remote_seconds:.1f} s")
    print(f"speed-up: {local_seconds / remote_seconds:.2f}x")
    print("sent to each worker:", ", ".join(f"{count / 1e6:.1f} MB" for count in received.values()))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
