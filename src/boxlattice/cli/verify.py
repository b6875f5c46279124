"""The `verify` subcommand: check and prove the built-in laws."""

from argparse import Namespace

from boxlattice import laws
from boxlattice.cli.terminal import create_console


def run_command(options: Namespace) -> int:
    report = laws.verify()
    create_console().print(report)
    return 0 if report.ok else 1
