"""Files of format version 1, which every release must open. They are never regenerated."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from boxlattice import load, save
from boxlattice.decisions import CentroidPenalized, NearestBox

FIXTURE_DIRECTORY = Path(__file__).with_name("version1")
CLASSIFIER_NAMES = [
    *(
        "categories",
        "default",
        "compact",
        "refined",
        "flr",
        "generalize",
        "central_first",
        "centre",
        "unsaved",
    ),
    *("compact_learnt_weights", "compact_class_weights", "default_class_weights"),
]
NAMES = [*CLASSIFIER_NAMES, "forest"]


def load_expected(name):
    expected = json.loads((FIXTURE_DIRECTORY / f"{name}.answers.json").read_text())
    return pd.DataFrame(expected["rows"], columns=expected["columns"]), expected


@pytest.mark.parametrize("name", NAMES)
def test_predictions_equal_those_of_the_release_that_wrote_the_file(name):
    model, (X, expected) = load(FIXTURE_DIRECTORY / f"{name}.json"), load_expected(name)
    assert model.predict(X).tolist() == expected["predictions"]
    # A forest computes in float32, whose last digits depend on the processor.
    tolerance = 1e-3 if name == "forest" else 1e-9
    np.testing.assert_allclose(model.predict_proba(X), expected["probabilities"], tolerance, tolerance / 100)


@pytest.mark.parametrize("name", CLASSIFIER_NAMES)
def test_rules_and_explanations_work(name):
    model, (X, expected) = load(FIXTURE_DIRECTORY / f"{name}.json"), load_expected(name)
    explanation = model.explain(X.iloc[[0]])
    assert explanation.rule in model.rules() and len(model.rules()) == expected["rules"]
    assert explanation.label == expected["predictions"][0] != model.predict(explanation.counterfactual)[0]


@pytest.mark.parametrize("name", ["categories", "forest"])
def test_file_with_samples_supports_partial_fit(name):
    model, (X, expected) = load(FIXTURE_DIRECTORY / f"{name}.json"), load_expected(name)
    sample_count = len(model.samples_)
    assert len(model.partial_fit(X[:3], expected["predictions"][:3]).samples_) == sample_count + 3


@pytest.mark.parametrize(
    ("name", "rule", "parameter", "are_prototypes"),
    [
        ("default", CentroidPenalized(), None, False),
        ("flr", NearestBox(), NearestBox(), False),
        ("refined", NearestBox(), NearestBox(), True),
        ("compact_learnt_weights", NearestBox(), NearestBox(), False),
    ],
)
def test_migration_derives_the_rule_and_the_prototype_flag(name, rule, parameter, are_prototypes):
    model = load(FIXTURE_DIRECTORY / f"{name}.json")
    assert (model.decision_.rule, model.decision) == (rule, parameter)
    assert model.granules_.are_prototypes == are_prototypes


@pytest.mark.parametrize("name", NAMES)
def test_migrated_model_is_saved_as_version_2_with_the_same_probabilities(name, tmp_path):
    model, (X, _) = load(FIXTURE_DIRECTORY / f"{name}.json"), load_expected(name)
    save(model, tmp_path / "model.json")
    assert json.loads((tmp_path / "model.json").read_text())["version"] == 2
    assert np.array_equal(load(tmp_path / "model.json").predict_proba(X), model.predict_proba(X))
