"""Plots of tables with control characters, missing-value indicators and time zones."""

import io
import warnings
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from boxlattice import Hyperbox, HyperboxClassifier, HyperboxForest, plot
from boxlattice.strategies import Granules, Join

TEXTS = ["a\x1b", "b\x00\ufffe"]
X = pd.DataFrame({"c\x08": TEXTS * 2, "d\x0b": [0, 1, 2, 3]})
SAMPLES = Granules.atoms([[0, 0], [1, 2], [3, 1], [4, 4]], TEXTS * 2)
BOXES = dict.fromkeys(TEXTS, Hyperbox([0, 0], [1, 1]))


def compute_gap(points, box):
    return points.gap(box)


compute_gap.__name__ = TEXTS[0]


@pytest.mark.parametrize(
    "draw",
    [
        lambda model: plot.granules(BOXES),
        lambda model: plot.regions(model, X, TEXTS * 2, resolution=5),
        lambda model: plot.parallel(model),
        lambda model: plot.hasse([frozenset(TEXTS), frozenset()]),
        lambda model: plot.distance(BOXES[TEXTS[0]], compute_gap),
        lambda model: plot.storyboard(Join(), SAMPLES, frames=[1]),
    ],
)
def test_svg_is_well_formed_with_control_characters(draw):
    svg = io.StringIO()
    draw(HyperboxClassifier().fit(X, TEXTS * 2)).figure.savefig(svg, format="svg")
    ElementTree.fromstring(svg.getvalue())
    assert r"a\x1b" in svg.getvalue()


def test_html_is_well_formed_with_control_characters():
    model = HyperboxClassifier().fit(X, TEXTS * 2)
    for value in (
        SAMPLES,
        model.rules(),
        next(rule for rule in model.rules() if rule.label == TEXTS[0]),
        model.explain(X.iloc[0]),
    ):
        page = ElementTree.fromstring(value._repr_html_().replace("&nbsp;", " "))
        assert r"a\x1b" in "".join(page.itertext())


def make_nullable_table():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.random((90, 3)), columns=list("uvw"))
    labels = np.where(np.arange(90) % 3 == 0, "missing", np.where(table["u"] > 0.5, "high", "low"))
    return table.assign(w=table["w"].mask(labels == "missing")), labels


def test_parallel_draws_the_indicator_axis():
    table, labels = make_nullable_table()
    ax = plot.parallel(HyperboxClassifier().fit(table, labels), table, labels)
    assert [tick.get_text() for tick in ax.get_xticklabels()] == ["u", "v", "w", "w is missing"]


def test_granules_with_indicator_axes_match_their_table():
    table, labels = make_nullable_table()
    ax = plot.granules(HyperboxClassifier().fit(table, labels).granules_, table, labels)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("u", "v")


def test_projection_omits_boxes_that_require_a_missing_value():
    table, labels = make_nullable_table()
    model = HyperboxClassifier().fit(table, labels)
    box_counts = [
        len(plot.granules(model, features=list(pair)).collections[0].get_paths()) for pair in ("uv", "uw")
    ]
    assert box_counts == [3, 2]


@pytest.mark.parametrize("estimator", [HyperboxClassifier, HyperboxForest])
def test_regions_do_not_treat_an_omitted_column_as_missing(estimator):
    table, labels = make_nullable_table()
    model = estimator().fit(table, labels)
    images = [plot.regions(model, at=at, resolution=8).images[0].get_array() for at in (None, {"w": np.nan})]
    assert [len(np.unique(image.reshape(-1, 4), axis=0)) for image in images] == [2, 1]


def test_regions_query_the_model_as_it_was_fitted():
    dates = pd.DataFrame(
        {"when": pd.date_range("2020-01-01", periods=4, tz="Europe/Oslo"), "x": [0, 1, 3, 4]}
    )
    for table in (dates, np.arange(8.0).reshape(4, 2)):
        with warnings.catch_warnings(action="error"):
            image = plot.regions(HyperboxClassifier().fit(table, list("aabb")), resolution=8).images[0]
        assert len(np.unique(image.get_array().reshape(-1, 4), axis=0)) == 2
