import io

import attrs
import pytest
from IPython.core.formatters import DisplayFormatter
from rich.console import Console

from boxlattice import Hyperbox, laws


@laws.law(source="[bold]<i>notes")
def is_comparable(a, b):
    """<script>[/red] & more"""
    return a <= b or b <= a


def test_text_has_verdict_domain_and_evaluable_counterexample():
    report = laws.check(is_comparable, cases=100)
    text = str(report)
    assert text == repr(report)
    assert "NOT OK: refuted, N = 1" in text
    assert "on non-empty bounded boxes" in text
    assert text.endswith("0 of 1 law ok.")
    rendered = [line.partition(" = ")[2] for line in text.splitlines() if "Hyperbox" in line]
    assert tuple(eval(box, {"Hyperbox": Hyperbox}) for box in rendered) == report.results[0].counterexample


def test_users_text_is_not_markup():
    report, terminal = laws.check(is_comparable, [{1}, {2}]), io.StringIO()
    Console(file=terminal, width=200).print(report)
    assert "<script>[/red] & more" in terminal.getvalue()
    assert "[bold]<i>notes" in terminal.getvalue()


def test_html_is_escaped():
    rendered, _ = DisplayFormatter().format(laws.check(is_comparable, [{1}, {2}]))
    assert "&lt;script&gt;[/red] &amp; more" in rendered["text/html"]
    assert "<script>" not in rendered["text/html"]
    assert "refuted" in rendered["text/plain"]


def test_empty_report_is_not_ok():
    assert not laws.Report([])


class ControlCharacterElement:
    def __repr__(self):
        return "element\x1b[2J"


@pytest.mark.parametrize("render", [str, laws.Report._repr_html_], ids=["text", "html"])
def test_control_characters_are_escaped(render):
    law = attrs.evolve(
        laws.law(lambda a: False), name="name\x1b[31m", statement="statement\x07", source="source\x00"
    )
    report = laws.check(law, [ControlCharacterElement()])
    text = render(attrs.evolve(report, note="note\x08"))
    assert text.replace("\n", "").isprintable()
    for expected in r"name\x1b[31m", r"statement\x07", r"source\x00", r"element\x1b[2J", r"note\x08":
        assert expected in text
