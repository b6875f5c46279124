import os
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

# Deterministic, and without a deadline, since the first example may trigger JIT compilation.
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_dir():
    """The directory of benchmark data sets."""
    if not os.environ.get("BOXLATTICE_DATA"):
        pytest.skip("set BOXLATTICE_DATA to the directory of benchmark data sets")
    return Path(os.environ["BOXLATTICE_DATA"]).resolve()


@pytest.fixture(scope="session")
def formats_dir(data_dir):
    """The directory of real files in the supported formats."""
    if not (data_dir.parent / "formats").is_dir():
        pytest.skip("no formats directory beside BOXLATTICE_DATA")
    return data_dir.parent / "formats"


@pytest.fixture(scope="session")
def table(data_dir):
    """A function that reads a benchmark data set by name and returns `(X, y)`."""

    def read_table(name):
        frame = pd.read_csv(data_dir / f"{name}.csv")
        return frame.drop(columns="class"), frame["class"].to_numpy()

    return read_table
