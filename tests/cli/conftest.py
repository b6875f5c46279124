import pytest

from boxlattice.cli import main
from tests.experiments.conftest import no_network, offline, write  # noqa: F401


@pytest.fixture
def run_cli(capsys):
    """A function that runs the command and returns (exit status, standard output, standard error)."""

    def run_cli(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as exit:
            status = exit.code
        return status, *capsys.readouterr()

    return run_cli
