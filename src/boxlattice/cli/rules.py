"""The `rules` subcommand: print a saved model's rules."""

from argparse import Namespace
from pathlib import Path

from boxlattice.cli import terminal
from boxlattice.serialization import load


def run_command(options: Namespace) -> int:
    model = load(Path(options.model).expanduser())
    if not hasattr(model, "rules"):
        raise ValueError(f"{options.model} is a {type(model).__name__}, which has no rules")
    terminal.print_lines(str(model.rules()).split("\n"))
    return 0
