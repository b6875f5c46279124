"""The critical-difference diagram. Only drawing it imports this module, and so matplotlib."""

import pandas as pd

try:
    import matplotlib.pyplot as plt
    from matplotlib.axes import Axes
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "the critical-difference diagram requires matplotlib: pip install matplotlib", name="matplotlib"
    ) from error

_CLIQUE_SPACING = 0.5


def draw_critical_difference(
    ranks: "pd.Series[float]", cliques: list[tuple[int, int]], title: str, ax: Axes | None
) -> Axes:
    """Draw the ascending mean `ranks` on an axis, with a bar from the first to the last index of each clique."""
    count, left_count = len(ranks), (len(ranks) + 1) // 2
    label_offset = _CLIQUE_SPACING * len(cliques) + 0.8
    height, margin = label_offset + left_count - 0.5, 0.04 * (count - 1)
    if ax is None:
        width = 4.5 + 0.16 * (max(len(str(name)) for name in ranks.index) + 7)
        ax = plt.subplots(figsize=(width, 0.9 + 0.3 * height), layout="constrained")[1]
    for index, (name, rank) in enumerate(ranks.items()):
        is_left = index < left_count
        x, y = (1 - margin, index) if is_left else (count + margin, count - 1 - index)
        ax.plot([rank, rank, x], [0, y + label_offset, y + label_offset], color="0.35", lw=1, clip_on=False)
        label = f"{name} ({rank:.2f}) " if is_left else f" {name} ({rank:.2f})"
        ax.text(x, y + label_offset, label, ha="right" if is_left else "left", va="center", parse_math=False)
    for row, (first, last) in enumerate(cliques, start=1):
        ends = [ranks.iloc[first] - margin / 4, ranks.iloc[last] + margin / 4]
        ax.plot(ends, [row * _CLIQUE_SPACING] * 2, color="black", lw=3.5, clip_on=False, gid="clique")
    ax.set(xlim=(1, count), ylim=(height, 0), xticks=range(1, count + 1, count // 16 + 1), yticks=[])
    ax.xaxis.tick_top()
    ax.spines[["left", "right", "bottom"]].set_visible(False)
    ax.set_title(title, fontsize="medium", parse_math=False)
    return ax
