from xml.etree import ElementTree

import numpy as np
import pytest

from boxlattice import Hyperbox
from boxlattice.algebra.svg import format_intervals, render_box_svg

pytestmark = pytest.mark.filterwarnings("error")


def find_elements(box, tag):
    return ElementTree.fromstring(render_box_svg(box)).findall(f".//{{*}}{tag}")


def test_a_box_shows_its_bounds_in_a_notebook():
    box = Hyperbox([0.2, 1], [0.3, 4])
    assert box._repr_svg_() == render_box_svg(box)
    assert [text.text for text in find_elements(box, "text")] == ["0.2", "0.3", "1", "4"]


def test_close_bounds_get_distinct_labels():
    assert [text.text for text in find_elements(Hyperbox([1000000, 0], [1000001, 0]), "text")] == [
        "1000000",
        "1000001",
        "0",
    ]


def test_an_atom_is_a_dot_and_a_flat_box_a_line():
    assert len(find_elements(Hyperbox.point([1, 1]), "circle")) == 1
    assert find_elements(Hyperbox([0, 1], [2, 1]), "path")[0].get("d") == "M17.1 60.0H102.9V60.0H17.1Z"


@pytest.mark.parametrize(
    "box",
    [
        Hyperbox.universe(2),
        Hyperbox([-1.7e308, 0], [1.7e308, 5e-324]),
        Hyperbox([0, -np.inf], [np.inf, 1e300]),
    ],
    ids=repr,
)
def test_extreme_boxes_have_finite_pixels(box):
    outline = find_elements(box, "path")[0].get("d")
    assert "nan" not in outline and "inf" not in outline and find_elements(box, "title")[0].text == repr(box)


@pytest.mark.parametrize("box", [Hyperbox.empty(2), Hyperbox([0], [1]), Hyperbox.universe(3)], ids=repr)
def test_other_boxes_show_as_text(box):
    assert render_box_svg(box) is None


def test_format_intervals():
    assert format_intervals(Hyperbox([0.5, -np.inf, 1], [2, 3, np.inf])) == ["[0.5, 2]", "(−∞, 3]", "[1, ∞)"]
