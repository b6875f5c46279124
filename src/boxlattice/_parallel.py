"""Long computations as generators of short steps, which allows threads, progress reports and cancellation.

The thread count and the progress callback are context variables, so that no function has to pass them on.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event, Lock
from typing import TypeAlias, TypeVar

#: Called with the stage's name, the amount completed and the total amount.
ProgressCallback: TypeAlias = Callable[[str, int, int], None]
#: A generator that does a short step of work per iteration, and yields the amount completed in it.
Job: TypeAlias = Iterator[int]
_Value = TypeVar("_Value")

thread_count: ContextVar[int] = ContextVar("thread_count", default=1)
progress_callback: ContextVar[ProgressCallback | None] = ContextVar("progress_callback", default=None)


@contextmanager
def set_temporarily(variable: ContextVar[_Value], value: _Value) -> Iterator[None]:
    """Set `variable` to `value` for the duration of a `with` block."""
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def run_jobs(stage: str, jobs: Sequence[Job], total: int) -> None:
    """Run `jobs` to completion on `thread_count` threads; their yielded amounts sum to `total`."""
    callback, stopped, lock, done = progress_callback.get(), Event(), Lock(), 0

    def run_to_completion(job: Job) -> None:
        nonlocal done
        for amount in job:
            if stopped.is_set():
                return
            if callback is not None:
                with lock:
                    done += amount
                    callback(stage, done, total)

    if thread_count.get() == 1 or len(jobs) < 2:
        for job in jobs:
            run_to_completion(job)
        return
    # A new pool per call: a persistent pool has no threads in a forked child.
    with ThreadPoolExecutor(thread_count.get()) as pool:
        try:
            _wait_for_futures([pool.submit(run_to_completion, job) for job in jobs])
        finally:
            stopped.set()


def _wait_for_futures(futures: list[Future[None]]) -> None:
    """Poll with a timeout, since a SIGINT delivered to another thread does not wake this one."""
    pending = set(futures)
    while pending:
        finished, pending = wait(pending, timeout=0.05)
        for future in finished:
            future.result()


def run_in_blocks(stage: str, size: int, block_size: int, process_block: Callable[[slice], object]) -> None:
    """Call `process_block` on consecutive slices of `range(size)`, of length `block_size`."""
    if size <= block_size and progress_callback.get() is None:
        process_block(slice(0, size))
        return

    def create_job(starts: range) -> Job:
        for start in starts:
            process_block(slice(start, start + block_size))
            yield min(block_size, size - start)

    job_count = thread_count.get()
    run_jobs(
        stage,
        [create_job(range(index * block_size, size, job_count * block_size)) for index in range(job_count)],
        size,
    )
