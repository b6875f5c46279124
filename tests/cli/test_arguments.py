import subprocess
import sys

import pytest

from boxlattice.cli.arguments import MODEL_NAMES, TABLE_NAMES
from boxlattice.experiments import EXPERIMENTS
from boxlattice.experiments.models import BASELINE_MODELS, HYPERBOX_MODELS


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "boxlattice", "evaluate", "--help"]
    process = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in process.stderr.splitlines()}
    assert "--target COL" in process.stdout
    assert "argparse" in loaded
    assert not loaded & {"pandas", "sklearn", "numba", "hypothesis", "rich"}


def test_help_lists_all_models_and_tables():
    assert MODEL_NAMES.split(", ") == [*HYPERBOX_MODELS, *BASELINE_MODELS]
    assert [*TABLE_NAMES, "readings"] == list(EXPERIMENTS)


def test_no_subcommand_prints_help(run_cli):
    status, out, _ = run_cli()
    assert status == 0
    assert "reproduce" in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train"], "invalid choice"),
        (["evaluate", "--folds", "1"], "'1' is not an integer from 2"),
        (["evaluate", "--seed", "-1"], "'-1' is not an integer from 0"),
        (["evaluate", "absent.csv"], "'absent.csv' is neither a file"),
        (["evaluate", "."], "is a directory"),
        (["evaluate", "iris", "--model", "oak"], "no model named 'oak'"),
        (["evaluate", "iris", "--target", "height"], "no column 'height'"),
        (["evaluate", "iris", "--no-header"], "are for files"),
        (["evaluate", "wilt"], "wilt.csv is needed"),
        (["reproduce", "spirals", "table9"], "no table named 'table9'"),
        (["reproduce", "sensor2"], "sensor2.csv is needed"),
    ],
)
def test_invalid_input_prints_one_line_and_exits_with_status_2(run_cli, offline, arguments, message):
    status, out, err = run_cli(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
