"""Sliders for the parameters of a plot, with a static image for readers without a kernel."""

import io
from collections.abc import Callable, Iterable, Mapping
from importlib.util import find_spec
from typing import Any

import matplotlib.pyplot as plt


def show_sliders(
    draw: Callable[..., object], /, *, initial: Mapping[str, Any] | None = None, **parameters: Iterable[Any]
) -> None:
    """Display a plot in a notebook, with a slider for each of its parameters.

    The plot is an ordinary image output, so a saved notebook shows it without a kernel. The sliders need
    ipywidgets, and are omitted in batch execution. Outside Jupyter, the figure is drawn once and left open.

    Parameters
    ----------
    draw : callable
        Function that takes one keyword per parameter and creates one pyplot figure.
    initial : dict or None, default=None
        Initial values by parameter name. Any other slider starts at its middle value.
    **parameters : iterable
        The values of each slider, in order.

    Examples
    --------
    >>> from boxlattice import Hyperbox, plot
    >>> show_sliders(lambda width: plot.distance(Hyperbox([0, 0], [width, 1])), width=range(1, 6))
    """
    options = {name: list(values) for name, values in parameters.items()}
    values = _select_initial_values(options, initial or {})
    kernel = _get_kernel()
    if kernel is None:
        draw(**values)
        return

    image = _render_image(draw, values)
    # Batch clients such as nbclient disallow input, and a stored widget without a kernel renders as an error.
    is_interactive = kernel.get_parent().get("content", {}).get("allow_stdin", False)
    if is_interactive and find_spec("ipywidgets"):
        _display_with_sliders(draw, options, values, image)
        return
    if is_interactive:
        print("The plot is static, because sliders require ipywidgets: pip install ipywidgets")
    _display_bundle(image)


def _select_initial_values(options: dict[str, list[Any]], initial: Mapping[str, Any]) -> dict[str, Any]:
    for name, values in options.items():
        if not values:
            raise ValueError(f"parameter {name!r} must have at least one value")
    for name, value in initial.items():
        if name not in options:
            raise ValueError(f"initial has the key {name!r}, but the parameters are {list(options)}")
        if value not in options[name]:
            raise ValueError(f"initial[{name!r}] must be one of {options[name]}, got {value!r}")
    return {name: initial.get(name, values[len(values) // 2]) for name, values in options.items()}


def _get_kernel() -> Any:
    if not find_spec("IPython"):
        return None
    from IPython.core.getipython import get_ipython

    return getattr(get_ipython(), "kernel", None)


def _render_image(draw: Callable[..., object], values: dict[str, Any]) -> dict[str, Any]:
    """Return the MIME bundle of the figure that `draw` creates, and close that figure."""
    existing_numbers = set(plt.get_fignums())
    try:
        draw(**values)
        new_numbers = set(plt.get_fignums()) - existing_numbers
        if len(new_numbers) != 1:
            raise ValueError(f"draw must create 1 pyplot figure and leave it open, got {len(new_numbers)}")
        buffer = io.BytesIO()
        plt.figure(new_numbers.pop()).savefig(buffer, format="png", bbox_inches="tight")
    finally:
        for number in set(plt.get_fignums()) - existing_numbers:
            plt.close(number)
    caption = ", ".join(f"{name}={_format_value(value)}" for name, value in values.items())
    return {"image/png": buffer.getvalue(), "text/plain": f"<Figure for {caption}>"}


def _format_value(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def _display_bundle(bundle: dict[str, Any]) -> Any:
    from IPython.display import display

    return display(bundle, raw=True, display_id=True)  # type: ignore[no-untyped-call]


def _display_with_sliders(
    draw: Callable[..., object], options: dict[str, list[Any]], values: dict[str, Any], image: dict[str, Any]
) -> None:
    import ipywidgets  # type: ignore[import-untyped]
    from IPython.display import display

    sliders = {
        name: ipywidgets.SelectionSlider(
            options=[(_format_value(value), value) for value in choices],
            value=values[name],
            description=name,
            continuous_update=False,
            style={"description_width": "8em"},
            layout={"width": "32em"},
        )
        for name, choices in options.items()
    }
    display(ipywidgets.VBox(list(sliders.values())))  # type: ignore[no-untyped-call]
    handle = _display_bundle(image)

    def update_image(_change: object) -> None:
        try:
            bundle = _render_image(draw, {name: slider.value for name, slider in sliders.items()})
        except Exception as error:  # JupyterLab would only log it, and keep the outdated image.
            bundle = {"text/plain": f"{type(error).__name__}: {error}"}
        handle.update(bundle, raw=True)

    for slider in sliders.values():
        slider.observe(update_image, "value")
