from types import SimpleNamespace

import matplotlib.pyplot as plt
import pytest

from boxlattice import plot
from boxlattice.plot import sliders


def draw_line(slope):
    plt.figure(figsize=(1, 1)).text(0, 0, str(1 / slope))


@pytest.fixture
def start_kernel(monkeypatch):
    """Return a function that installs a mock kernel, and returns the list of displayed outputs."""
    outputs = []

    def record_output(output, **_):
        outputs.append(output)
        return SimpleNamespace(update=record_output)

    def install_kernel(allow_stdin):
        kernel = SimpleNamespace(get_parent=lambda: {"content": {"allow_stdin": allow_stdin}})
        monkeypatch.setattr(sliders, "_get_kernel", lambda: kernel)
        monkeypatch.setattr("IPython.display.display", record_output)
        return outputs

    return install_kernel


def test_script_draws_once_with_initial_or_middle_values():
    calls = []
    plot.show_sliders(lambda **values: calls.append(values), x=range(5), y="abc", initial={"y": "c"})
    assert calls == [{"x": 2, "y": "c"}]


def test_batch_execution_displays_only_an_image(start_kernel):
    outputs, figure_numbers = start_kernel(allow_stdin=False), plt.get_fignums()
    plot.show_sliders(draw_line, slope=[1, 2, 3])
    assert [output["image/png"][1:4] for output in outputs] == [b"PNG"]
    assert plt.get_fignums() == figure_numbers


def test_slider_updates_image_and_displays_errors(start_kernel):
    outputs = start_kernel(allow_stdin=True)
    plot.show_sliders(draw_line, slope=[0, 1, 2])
    (slider,) = outputs[0].children
    slider.value = 2
    assert outputs[2]["image/png"] != outputs[1]["image/png"]
    slider.value = 0
    assert outputs[3] == {"text/plain": "ZeroDivisionError: division by zero"}


def test_missing_ipywidgets_gives_static_image_and_message(start_kernel, monkeypatch, capsys):
    outputs = start_kernel(allow_stdin=True)
    monkeypatch.setattr(sliders, "find_spec", lambda name: None)
    plot.show_sliders(draw_line, slope=[1])
    assert [output["text/plain"] for output in outputs] == ["<Figure for slope=1>"]
    assert "pip install ipywidgets" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"x": []}, "at least one value"),
        ({"x": [1], "initial": {"y": 1}}, "the key 'y'"),
        ({"x": [1], "initial": {"x": 2}}, "must be one of"),
        ({"x": [1]}, "must create 1 pyplot figure"),
    ],
)
def test_invalid_arguments_raise(start_kernel, arguments, message):
    start_kernel(allow_stdin=False)
    with pytest.raises(ValueError, match=message):
        plot.show_sliders(lambda x: None, **arguments)
