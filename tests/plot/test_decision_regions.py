import subprocess
import sys
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from sklearn.exceptions import NotFittedError
from sklearn.tree import DecisionTreeClassifier

from boxlattice import Hyperbox, HyperboxArray, HyperboxClassifier, plot, presets
from boxlattice.algebra.svg import get_class_color
from boxlattice.plot.styles import get_class_marker
from boxlattice.strategies import Granules, Join
from tests.explain.tables import DECISIONS

pytestmark = pytest.mark.filterwarnings("error")
WHITE = (255, 255, 255)


def get_legend_labels(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def get_outlines(ax):
    corners = [path.vertices for path in ax.collections[0].get_paths()]
    return {Hyperbox(vertices.min(0), vertices.max(0)) for vertices in corners}


def read_region_labels(ax, classes):
    """Return the center of each pixel of the regions image, and the class that its color encodes."""
    image = ax.images[0]
    colors, (left, right, bottom, top) = np.asarray(image.get_array())[..., :3], image.get_extent()
    rows, columns = np.indices(colors.shape[:2]).reshape(2, -1) + 0.5
    centers = np.c_[
        left + columns * (right - left) / colors.shape[1], bottom + rows * (top - bottom) / colors.shape[0]
    ]
    palette = np.array([to_rgb(get_class_color(code)) for code in range(len(classes))])
    return centers, classes[np.abs(colors.reshape(-1, 1, 3) - palette).sum(-1).argmin(1)]


def test_granules_draws_the_boxes_of_paper_1(ten_points):
    given = plt.subplots()[1]
    ax = plot.granules(Join().run(ten_points), ten_points, ax=given)
    assert ax is given
    assert get_outlines(ax) == {Hyperbox([4, 6], [7, 9]), Hyperbox([2, 2], [8, 5])}
    assert ax.collections[1].get_offsets().tolist() == [[3, 7]]
    assert sum(len(part.get_offsets()) for part in ax.collections[2:]) == 10
    assert (ax.get_xlabel(), ax.get_ylabel(), get_legend_labels(ax)) == ("x0", "x1", ["1", "2"])


def test_flat_atomic_and_open_boxes_are_visible(read_pixel_color):
    boxes = {"flat": Hyperbox([0, 1], [4, 1]), "atom": (1, 3), "open": Hyperbox([3, 2], [np.inf, np.inf])}
    ax = plot.granules(boxes | {"none": Hyperbox.empty(2)})
    assert read_pixel_color(ax, (2, 2)) == WHITE
    assert read_pixel_color(ax, (2, 1)) != WHITE
    assert {read_pixel_color(ax, (x, 3)) for x in np.linspace(1, 1.06, 7)} != {WHITE}
    assert read_pixel_color(ax, (4.1, 3.05)) != WHITE
    assert get_legend_labels(ax) == ["flat", "atom", "open", "none (empty)"]


@pytest.mark.parametrize(
    "source",
    [
        Hyperbox.universe(2),
        Hyperbox.empty(2),
        Hyperbox.point([1e20, 0]),
        Hyperbox([0], [1]),
        [Hyperbox([0, 0, 0], [1e-200, 1e200, 1])],
        HyperboxArray.points(np.empty((0, 2))),
    ],
    ids=repr,
)
@pytest.mark.parametrize("plot_function", [plot.granules, plot.parallel])
def test_degenerate_boxes_get_finite_axis_limits(plot_function, source):
    ax = plot_function(source)
    ax.figure.canvas.draw()
    assert np.isfinite(ax.viewLim.bounds).all() and ax.viewLim.width > 0 and ax.viewLim.height > 0


@pytest.mark.parametrize("plot_function", [plot.granules, plot.regions, plot.parallel])
def test_names_and_labels_disable_mathtext(plot_function, mixed_table):
    X, y = mixed_table
    ax = plot_function(HyperboxClassifier().fit(X, y), X, y)
    ax.figure.canvas.draw()  # would raise on the formulas
    assert get_legend_labels(ax) == [r"$5 \bad$", "_<b>&"]
    assert any(r"$\x$" in tick.get_text() for tick in ax.get_xticklabels())


def test_ticks_format_dates_and_durations(mixed_table):
    X, y = mixed_table
    ax = plot.regions(HyperboxClassifier().fit(X, y), features=["when", "wait"], at=X.iloc[3], resolution=9)
    assert "2021-01-01" in [tick.get_text() for tick in ax.get_xticklabels()]
    assert "0 days\n05:00:00" in [tick.get_text() for tick in ax.get_yticklabels()]


def test_box_has_one_rectangle_per_category(mixed_table):
    X, y = mixed_table
    ax = plot.granules(presets.nphbgrc().fit(X, y), features=[0, "size"])
    assert sorted(round(box.center[0]) for box in get_outlines(ax)) == [0, 1, 2]


def test_box_that_contains_no_category_is_drawn_at_the_nearest():
    X = pd.DataFrame({"color": ["blue", "green", "red"], "x": [0, 1, 2]})
    boxes = HyperboxArray([[0.1, 0.3, 0.1, 0]], [[0.2, 0.4, 0.2, 2]])
    ax = plot.granules(Granules(boxes, ["a"], [1]), X)
    assert [round(box.center[0]) for box in get_outlines(ax)] == [1]


def test_sample_with_a_missing_or_unseen_category_is_not_drawn():
    X = pd.DataFrame({"color": ["blue", "green", "red"], "x": [0, 1, 2]})
    model = HyperboxClassifier().fit(X, list("aab"))
    ax = plot.regions(model, X.assign(color=["blue", None, "unseen"]), boxes=False, resolution=4)
    assert sum(len(markers.get_offsets()) for markers in ax.collections) == 1


@pytest.mark.parametrize(
    "model",
    [
        HyperboxClassifier(),
        DecisionTreeClassifier(random_state=0),
        *(HyperboxClassifier(decision=decision) for decision in DECISIONS.values()),
    ],
)
def test_regions_match_predict(model, ten_points):
    X, y = ten_points.boxes.lower, ten_points.labels
    centers, plotted_labels = read_region_labels(
        plot.regions(model.fit(X, y), X, y, resolution=31), model.classes_
    )
    assert (plotted_labels == model.predict(centers)).all() and len(set(plotted_labels)) == 2


@pytest.mark.parametrize(("at", "other"), [(None, None), ([0, 0.1, 0], 0.1), ({"x1": 0.9}, 0.9)])
def test_regions_fix_other_columns_or_treat_them_as_missing(at, other):
    X = np.random.default_rng(0).random((200, 3))
    model = presets.nphbgrc().fit(X, X.sum(1) > 1.5)
    ax = plot.regions(model, features=[2, 0], at=at, resolution=20)
    centers, plotted_labels = read_region_labels(ax, model.classes_)
    queries = np.c_[centers[:, 1], np.full(len(centers), other or np.nan), centers[:, 0]]
    assert (plotted_labels == model.predict(queries)).all()
    intersecting = [
        box for box in model.granules_.boxes if not other or box.lower[1] <= other <= box.upper[1]
    ]
    assert get_outlines(ax) <= {Hyperbox(box.lower[[2, 0]], box.upper[[2, 0]]) for box in intersecting}


def test_100_classes_have_distinct_styles():
    assert all(
        (get_class_color(a), get_class_marker(a)) != (get_class_color(b), get_class_marker(b))
        for a, b in combinations(range(100), 2)
    )
    ax = plot.granules(Granules.atoms(np.eye(100)[:, :2], np.arange(100)))
    assert get_legend_labels(ax)[-1] == "and 56 more"


def test_subsampling_keeps_a_rare_class():
    X, y = np.random.default_rng(0).random((100_000, 2)), np.arange(100_000) < 3
    counts = [
        len(part.get_offsets()) for part in plot.granules(Hyperbox([0, 0], [1, 1]), X, y).collections[1:]
    ]
    assert counts == [10_000, 3]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: plot.granules(Join()), TypeError, "`run`"),
        (lambda: plot.granules(HyperboxClassifier()), NotFittedError, "not fitted"),
        (
            lambda: plot.granules(Hyperbox([0, 0], [1, 1]), features=["x0", "age"]),
            ValueError,
            "unknown feature 'age'",
        ),
        (lambda: plot.granules(Hyperbox([0, 0], [1, 1]), features=[1, "x1"]), ValueError, "different"),
        (lambda: plot.granules(Hyperbox.universe(3), features=[0, 1, 2]), ValueError, "plot.parallel"),
        (lambda: plot.granules(Hyperbox([0, 0], [1, 1]), [[0, 0, 0]]), ValueError, "2 axes, but X has 3"),
        (lambda: plot.regions(Hyperbox([0, 0], [1, 1])), TypeError, "plot.granules"),
        (lambda: plot.regions(DecisionTreeClassifier().fit(np.eye(2), [0, 1])), ValueError, "as X"),
        (
            lambda: plot.regions(DecisionTreeClassifier().fit(np.eye(3), [0, 1, 1]), np.eye(3)),
            ValueError,
            "`at`",
        ),
        (lambda: plot.granules(DecisionTreeClassifier().fit(np.eye(2), [0, 1])), TypeError, "plot.regions"),
    ],
)
def test_invalid_arguments_raise_before_creating_a_figure(call, error, message):
    with pytest.raises(error, match=message):
        call()
    assert not plt.get_fignums()


def test_import_error_names_matplotlib():
    code = "import sys; sys.modules['matplotlib'] = None; import boxlattice; boxlattice.plot"
    assert (
        "pip install matplotlib"
        in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    )
