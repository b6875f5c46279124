"""The `boxlattice` command: argument parsing and output. Each subcommand is imported only when it runs."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module

from boxlattice.cli.arguments import create_parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a subcommand and return its exit status: 1 for a failed check, 2 for invalid input."""
    try:
        return _run_command(arguments)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader, such as `head`, closed the pipe
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ValueError, OSError, ImportError) as error:
        from boxlattice.cli.terminal import print_error

        print_error(error)
        return 2


def _run_command(arguments: Sequence[str] | None) -> int:
    try:
        options = create_parser().parse_args(arguments)
        if options.command is None:
            create_parser().print_help()
            return 0
        return int(import_module(f"boxlattice.cli.{options.command}").run_command(options))
    finally:
        sys.stdout.flush()  # at exit, a closed pipe would give a traceback and status 120
