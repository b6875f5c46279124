"""Run independent tasks through joblib, with progress reports."""

from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import TypeVar

from joblib import Parallel, delayed
from rich.console import Console
from rich.progress import track

_Result = TypeVar("_Result")


def run_tasks(
    tasks: Sequence[tuple[str, Callable[[], _Result]]],
    n_jobs: int | None,
    progress: bool | Callable[[str, int, int], None],
) -> list[_Result]:
    """Return the result of each (description, function) in `tasks`, in order.

    `progress` is whether to show a bar, or is called as `progress(description, done_count, total_count)`.
    """
    parallel = Parallel(n_jobs, return_as="generator", batch_size=1)
    pending, results = parallel(delayed(function)() for _, function in tasks), list[_Result]()
    console = Console(stderr=True)
    can_draw = find_spec("ipywidgets") is not None if console.is_jupyter else console.is_terminal
    show_bar = progress is True and can_draw
    for description, _ in track(tasks, "fitting", console=console, transient=True) if show_bar else tasks:
        if callable(progress):
            progress(description, len(results), len(tasks))
        results.append(next(pending))
    return [*results, *pending]  # joblib releases its resources only when the generator is exhausted
