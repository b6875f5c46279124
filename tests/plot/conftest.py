import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from boxlattice.strategies import Granules


@pytest.fixture(autouse=True)
def isolate_figures(monkeypatch):
    """Use a headless backend, fail on `plt.show`, and close all figures afterwards."""
    plt.switch_backend("agg")
    monkeypatch.setattr(plt, "show", lambda *_, **__: pytest.fail("a plot function called show"))
    yield
    plt.close("all")


@pytest.fixture
def ten_points():
    X = [(4, 7), (7, 6), (8, 2), (2, 4), (5, 5), (5, 9), (6, 4), (5, 7), (7, 3), (3, 7)]
    return Granules.atoms(X, [1, 1, 2, 2, 2, 1, 2, 1, 2, 2])


@pytest.fixture
def mixed_table():
    """A table with every column type, missing values, and text that matplotlib would parse or skip."""
    rng, n = np.random.default_rng(0), 90
    X = pd.DataFrame(
        {
            r"$\cost$ <&>": rng.choice([r"$\x$", "_b", "<c&"], n),
            "size": pd.Categorical(rng.choice(["S", "M", "L"], n), ["S", "M", "L"], ordered=True),
            "when": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, n), unit="D"),
            "wait": pd.to_timedelta(rng.integers(0, 900, n), unit="min"),
            "v": np.r_[np.nan, rng.normal(size=n - 1)],
        }
    )
    return X, np.where(X.iloc[:, 0] == "_b", r"$5 \bad$", "_<b>&")


@pytest.fixture
def read_pixel_color():
    """A function that returns the rendered 8-bit RGB color at a point in data coordinates."""

    def read_pixel_color(ax, point):
        ax.figure.canvas.draw()
        pixels = np.asarray(ax.figure.canvas.buffer_rgba())
        x, y = ax.transData.transform(point)
        return tuple(pixels[len(pixels) - 1 - int(y), int(x), :3].tolist())

    return read_pixel_color
