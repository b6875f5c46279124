"""Run every Python code block of the README and the manual, and check the model definitions."""

import doctest
import re
from pathlib import Path

import numpy as np
import pytest

from boxlattice import HyperboxClassifier, presets
from boxlattice.decisions import DEFAULT_DECISION
from boxlattice.strategies import DEFAULT_STRATEGY

ROOT = Path(__file__).parent.parent
CODE_BLOCK_PATTERN = re.compile(r"^```(?:python|pycon)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if CODE_BLOCK_PATTERN.search(page.read_text("utf-8"))
]


def run_examples(page, tmp_path):
    # Each block is a file, since the prover reads a law's source.
    namespace = {"__name__": "__main__"}
    for index, block in enumerate(CODE_BLOCK_PATTERN.findall(page.read_text("utf-8"))):
        if ">>> " in block:
            test = doctest.DocTestParser().get_doctest(block, namespace, page.name, str(page), 0)
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
            assert not runner.run(test, clear_globs=False).failed
            namespace = test.globs
        else:
            (source := tmp_path / f"block_{index}.py").write_text(block, "utf-8")
            exec(compile(block, source, "exec"), namespace)
    return namespace


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_documentation_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("BOXLATTICE_DATA", raising=False)
    monkeypatch.setenv("MPLBACKEND", "Agg")
    run_examples(page, tmp_path)


def test_documented_models_equal_the_presets(tmp_path):
    documented = run_examples(ROOT / "docs/models.md", tmp_path)
    expected_models = {
        "default": HyperboxClassifier(DEFAULT_STRATEGY, decision=DEFAULT_DECISION),
        "compact": presets.compact(),
        "rule_list": presets.make_rule_list(),
        "refined": presets.refined(),
        "nphbgrc": presets.nphbgrc(),
        "ihbgrc": presets.ihbgrc(),
        "hbgrc": presets.hbgrc(0.3),
        "dmnn": presets.dmnn(),
        "flr": presets.flr(0.8),
        "gfmm": presets.make_gfmm(),
        "fuzzy_artmap": presets.make_fuzzy_artmap(),
    }
    for name, expected in expected_models.items():
        assert documented[name].get_params(deep=False) == expected.get_params(deep=False), name


@pytest.mark.parametrize(
    ("model", "score_boxes"),
    [
        (presets.nphbgrc(), lambda excess, size: -2 * excess.sum(2)),
        (presets.flr(0.8), lambda excess, size: (3 + size) / (3 + size + excess.sum(2))),
        (presets.make_gfmm(), lambda excess, size: 1 - np.minimum(1, excess.max(2))),
        (presets.make_fuzzy_artmap(), lambda excess, size: (3 - size - excess.sum(2)) / (0.001 + 3 - size)),
    ],
    ids=["nphbgrc", "flr", "gfmm", "fuzzy_artmap"],
)
def test_predicted_class_maximizes_the_documented_formula(model, score_boxes):
    generator = np.random.default_rng(0)
    X, y = generator.random((60, 3)) * [1, 10, 100], generator.integers(3, size=60)
    queries = generator.uniform(X.min(0), X.max(0), (200, 3))
    granules, weights = model.fit(X, y).granules_, 1 / np.ptp(X, axis=0)
    lower, upper = granules.boxes.lower, granules.boxes.upper
    excess = weights * np.maximum(0, np.maximum(lower - queries[:, None], queries[:, None] - upper))
    scores = score_boxes(excess, (upper - lower) @ weights)
    is_predicted_class = granules.labels == model.predict(queries)[:, None]
    best_scores = scores.max(1, where=is_predicted_class, initial=-np.inf)
    np.testing.assert_allclose(best_scores, scores.max(1), atol=1e-6)
