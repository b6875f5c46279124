"""Files of format version 2, which every later release must open. They are never regenerated."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from boxlattice import load

DIRECTORY = Path(__file__).with_name("version2")
NAMES = sorted(path.name.removesuffix(".answers.json") for path in DIRECTORY.glob("*.answers.json"))


@pytest.fixture(scope="module")
def queries():
    table = json.loads((DIRECTORY / "queries.json").read_text())
    return pd.DataFrame(table["rows"], columns=table["columns"])


def test_every_fixture_is_found():
    assert len(NAMES) == 18


@pytest.mark.parametrize("name", NAMES)
def test_results_equal_those_recorded_with_the_file(name, queries):
    model = load(DIRECTORY / f"{name}.json")
    expected = json.loads((DIRECTORY / f"{name}.answers.json").read_text())
    assert model.predict(queries).tolist() == expected.pop("predict")
    # A forest computes in float32, whose last digits depend on the processor.
    tolerance = 1e-3 if "forest" in name else 1e-9
    for method_name, values in expected.items():
        np.testing.assert_allclose(getattr(model, method_name)(queries), values, tolerance, tolerance / 100)


@pytest.mark.parametrize("name", ["default", "gfmm", "forest"])
def test_file_with_samples_resumes_partial_fit(name, queries):
    model = load(DIRECTORY / f"{name}.json")
    sample_count = len(model.samples_)
    assert len(model.partial_fit(queries[:3], ["low", "mid", "top"]).samples_) == sample_count + 3
