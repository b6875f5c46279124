"""The membership function of an Intervals' Number."""

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

from boxlattice.lattices import IntervalsNumber


def draw_membership(number: IntervalsNumber, *, label: str | None = None, ax: Axes | None = None) -> Axes:
    """Draw the membership function of an Intervals' Number.

    Parameters
    ----------
    number : IntervalsNumber
        The number to draw.
    label : str, default=None
        The label for ``ax.legend()``.
    ax : Axes, default=None
        The axes to draw on. If None, those of a new figure.

    Returns
    -------
    Axes
        The axes.

    Examples
    --------
    >>> ax = draw_membership(IntervalsNumber.from_triangle(0, 1, 3))
    """
    if ax is None:
        _, ax = plt.subplots()
    levels = list(filter(None, number.levels))
    heights = [(index + step) / len(number.levels) for index in range(len(levels)) for step in (0, 1)]
    lower, upper = ([level[side] for level in levels for _ in range(2)] for side in (0, 1))
    x, y = lower + upper[::-1], heights + heights[::-1]
    (line,) = ax.plot(x, y, label=label and label.replace("$", r"\$"))
    ax.fill(x, y, color=line.get_color(), alpha=0.15, linewidth=0)
    ax.set(xlabel="value", ylabel="membership", ylim=(0, 1.05))
    return ax
