"""Plots of boxes, decision regions and strategy traces. Requires matplotlib.

Each function draws on `ax` or on a new figure, and none calls `show`.
"""

try:
    import matplotlib  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "boxlattice.plot requires matplotlib: pip install matplotlib, "
        'or pip install ".[plot]" in the source directory',
        name="matplotlib",
    ) from error

from boxlattice.plot.animation import steps, storyboard
from boxlattice.plot.contours import distance
from boxlattice.plot.decision_regions import granules, regions
from boxlattice.plot.dendrogram import draw_dendrogram
from boxlattice.plot.fuzzy_numbers import draw_membership
from boxlattice.plot.hasse_diagram import hasse
from boxlattice.plot.parallel_coordinates import parallel
from boxlattice.plot.point_sets import draw_approximation, draw_region
from boxlattice.plot.sliders import show_sliders

__all__ = [
    "distance",
    "draw_approximation",
    "draw_dendrogram",
    "draw_membership",
    "draw_region",
    "granules",
    "hasse",
    "parallel",
    "regions",
    "show_sliders",
    "steps",
    "storyboard",
]
