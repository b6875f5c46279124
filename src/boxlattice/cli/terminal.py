"""Terminal output: results go to standard output, and progress and errors to standard error."""

import io
import json
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import pandas as pd
from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table

from boxlattice.cli.arguments import replace_parameters_with_flags


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Let `main` choose the exit status; rich would exit with 1, which means a failed check."""
        raise BrokenPipeError


def create_console() -> Console:
    """Create a console on standard output that does not interpret markup in user-supplied text."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    return _Console(markup=False, emoji=False, highlight=False)


def escape_control_characters(text: str) -> str:
    """Escape newlines and other control characters, so that the terminal does not interpret them.

    >>> print(escape_control_characters("a\\x1b[31m"))
    a\\x1b[31m
    """
    return "".join(repr(char)[1:-1] if unicodedata.category(char) == "Cc" else char for char in text)


def print_line(text: str, style: str | None = None) -> None:
    create_console().print(escape_control_characters(text), style=style, soft_wrap=True)


def print_lines(lines: Iterable[str]) -> None:
    """Print unstyled `lines`, without the cost of rich's layout."""
    create_console().file.writelines(f"{escape_control_characters(line)}\n" for line in lines)


@contextmanager
def append_dataset_advice(dataset_name: str) -> Iterator[None]:
    """Re-raise an estimator's `ValueError`, which suggests Python code, with the command-line remedy."""
    try:
        yield
    except ValueError as error:
        advice = "; --ignore drops a column" if str(error).lower().startswith(("column ", "row ")) else ""
        raise ValueError(f"{dataset_name}: {error}{advice}") from error


def print_error(error: Exception) -> None:
    message = str(error)
    if isinstance(error, OSError) and error.filename:
        message = f"{error.filename}: {error.strerror}"
    print(
        "boxlattice:",
        escape_control_characters(replace_parameters_with_flags(message).replace("\n", " ")),
        file=sys.stderr,
    )


def print_table(headings: Sequence[str], rows: Iterable[tuple[Sequence[str], str | None]]) -> None:
    """Print `rows` of (values, style). Values are never truncated to the terminal's width."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, heading in enumerate(headings):
        table.add_column(heading, justify="right" if index else "left")
    for values, style in rows:
        table.add_row(*values, style=style)
    output = create_console()
    output.width = 1000
    output.print(table)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def to_json_records(frame: pd.DataFrame) -> object:
    """Convert `frame` to a list of JSON objects, with null for missing values."""
    return json.loads(frame.to_json(orient="records", double_precision=15))


@contextmanager
def open_progress_bar(is_enabled: bool = True) -> Iterator[Callable[[str, int, int], None]]:
    """Yield `update(description, done_count, total_count)`. The bar is shown only on a terminal."""
    with Progress(
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        disable=not (is_enabled and sys.stderr.isatty()),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=2,
    ) as bar:
        task = bar.add_task("loading", total=None)
        yield lambda description, done_count, total_count: bar.update(
            task, description=escape_control_characters(description), completed=done_count, total=total_count
        )
