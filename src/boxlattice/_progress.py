"""Progress reporting for fits and predictions."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress, TaskID

from boxlattice._parallel import ProgressCallback, progress_callback, set_temporarily


@contextmanager
def progress(report: ProgressCallback | None = None) -> Iterator[None]:
    """Report the progress of the fits and predictions inside a `with` block.

    Parameters
    ----------
    report : callable or None, default=None
        Called as `report(stage, done, total)` after each step, possibly from a worker thread. If None, show
        one progress bar per stage on standard error, if that is a terminal.

    Yields
    ------
    None
        The context manager has no value.

    Examples
    --------
    >>> from boxlattice import presets
    >>> with progress(print):
    ...     model = presets.nphbgrc().fit([[0], [1], [2]], ["a", "a", "b"])
    join 2 3
    join 3 3
    """
    if report is not None:
        with set_temporarily(progress_callback, report):
            yield
        return
    bars, stages = Progress(console=Console(stderr=True), transient=True), dict[str, TaskID]()

    def update_bar(stage: str, done: int, total: int) -> None:
        if stage not in stages:
            stages[stage] = bars.add_task(stage)
        bars.update(stages[stage], completed=done, total=total)

    with bars, set_temporarily(progress_callback, update_bar):
        yield
