import matplotlib.pyplot as plt
import numpy as np
import pytest
from PIL import Image

from boxlattice import plot
from boxlattice.plot import trace_renderer
from boxlattice.strategies import FuzzyMinMax, Granules, Isolate, Join


def get_captions(figure):
    return [ax.get_title("left") for ax in figure.axes]


def test_rejected_join_marks_its_witness(ten_points):
    figure = plot.storyboard(Join(), ten_points, frames=[8, -1])
    assert get_captions(figure) == ["9/11  class 2: join rejected", "11/11  done: 3 boxes"]
    assert figure.axes[0].collections[-1].get_offsets().tolist() in ([[4, 7]], [[5, 7]], [[7, 6]])


def test_split_passes_through_its_pivot(ten_points):
    ax = plot.storyboard(Isolate(), ten_points, frames=[1]).axes[0]
    vertical, horizontal = (part.get_paths()[0].vertices for part in ax.collections[-2:])
    assert np.allclose([vertical[:, 0], horizontal[:, 1]], 7)


@pytest.mark.parametrize(
    "strategy", [Isolate(disjoint=True), Isolate().then(Join()), lambda granules, samples: granules[:4]]
)
def test_last_frame_counts_only_the_final_boxes(strategy, ten_points):
    last = get_captions(plot.storyboard(strategy, ten_points, frames=3))[-1]
    assert last.endswith(f"done: {len(strategy(ten_points, ten_points))} boxes")


def test_one_dimensional_captions_disable_mathtext():
    figure = plot.storyboard(Isolate(), Granules.atoms([[0], [1], [2]], [r"$\a$", "<b&", r"$\a$"]), frames=2)
    figure.canvas.draw()
    assert r"class $\a$" in get_captions(figure)[0]


def test_animation_saves_as_gif_and_renders_as_html(ten_points, tmp_path):
    animation = plot.steps(Join(), ten_points, frames=3)
    animation.save(tmp_path / "join.gif", writer="pillow")
    with Image.open(tmp_path / "join.gif") as gif:
        assert gif.n_frames == 3
    player = animation._repr_html_()
    assert player.count("data:image/png") == 3 and "next</button>" in player and "https://" not in player
    assert not plt.get_fignums()


def test_invalid_arguments_raise(ten_points, monkeypatch):
    with pytest.raises(TypeError, match=r"Granules\.atoms"):
        plot.steps(Join(), [[0, 0]])
    with pytest.raises(ValueError, match=r"indices in \[-11, 10\]"):
        plot.storyboard(Join(), ten_points, frames=[11])
    with pytest.raises(ValueError, match="columns must be >= 1"):
        plot.storyboard(Join(), ten_points, columns=0)
    with pytest.raises(ValueError, match="at most 10,000 rows"):
        plot.steps(Join(), ten_points[np.zeros(10_001, int)])
    monkeypatch.setattr(trace_renderer, "MAX_STEP_COUNT", 10)
    with pytest.raises(ValueError, match="fewer samples"):
        plot.steps(Join(), ten_points)


def test_online_trace_shows_the_current_boxes():
    samples = Granules.atoms([[0, 0], [6, 6], [10, 9], [4, 2]], list("aabb"))
    figure = plot.storyboard(FuzzyMinMax(0.8), samples, frames=[-2, -1])
    titles = [ax.get_title("left") for ax in figure.axes]
    assert titles == ["8/9  class a: box repaired", "9/9  done: 2 boxes"]
