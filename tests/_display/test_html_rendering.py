from xml.etree import ElementTree

import pytest

from boxlattice._display import html

TEXT = '<b>&amp;"\x00\x1b\ud800'
DISPLAYED_TEXT = r'<b>&amp;"\x00\x1b\ud800'


@pytest.mark.parametrize(
    "render",
    [
        html.render_text,
        html.render_paragraph,
        lambda text: html.render_conjunction([text]),
        lambda text: html.render_table({text: "left"}, []),
        lambda text: html.render_table({"": "left"}, [[text]]),
        lambda text: html.render_table({"": "left"}, [[html.render_element("b", text)]]),
    ],
)
def test_text_is_escaped_exactly_once(render):
    root = ElementTree.fromstring(html.render_container(render(TEXT)))
    assert "".join(root.itertext()) == DISPLAYED_TEXT
