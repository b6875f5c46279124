from xml.etree import ElementTree

import numpy as np

from boxlattice.strategies import Granules


def parse_html(granules):
    return ElementTree.fromstring(granules._repr_html_().replace("&nbsp;", " "))


def test_labels_stay_text():
    root = parse_html(Granules.atoms([[0, 0], [1, 2]], ["<b>&", "</td>"]))
    assert "mathjax_ignore" in root.get("class")
    cells = ["".join(cell.itertext()) for cell in root.findall(".//td")]
    assert cells == ["0", "■ <b>&", "1", "[0, 0]", "[0, 0]", "1", "■ </td>", "1", "[1, 1]", "[2, 2]"]
    assert {title.text for title in root.findall(".//{*}title")} == {"<b>&: support 1", "</td>: support 1"}


def test_many_granules_give_small_html_with_every_class_color():
    granules = Granules.atoms(np.random.default_rng(0).random((50_000, 2)), np.arange(50_000) // 5000)
    circles = parse_html(granules).findall(".//{*}circle")
    assert len(circles) == 1000 and len({dot.get("fill") for dot in circles}) == 10
    assert len(granules._repr_html_()) < 150_000


def test_many_axes_are_elided_and_not_drawn():
    root = parse_html(Granules.atoms(np.eye(40), np.arange(40)))
    assert [cell.text for cell in root.findall(".//th")][3:] == ["x0", "x1", "x2", "x3", "…", "x39"]
    assert root.find(".//{*}svg") is None and "and 20 more classes" in "".join(root.itertext())


def test_no_granules():
    assert (
        "".join(parse_html(Granules.atoms([[0, 0]], ["a"])[:0]).itertext()).strip()
        == "0 granules in 2 dimensions"
    )
