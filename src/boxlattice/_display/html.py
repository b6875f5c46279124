"""HTML rendering for notebooks.

Every function escapes its arguments, for HTML and for control characters, unless they are `Markup`. Every
`render_` function returns `Markup`, so calls nest without escaping twice.
"""

import html
from collections.abc import Iterable, Mapping

from boxlattice._display.text import escape_control_characters


class Markup(str):
    """A string that is already HTML. Concatenation and formatting give a plain `str`, which is escaped."""

    __slots__ = ()


class RichTextMixin:
    """Make rich print `str(self)` instead of listing the object's fields."""

    __slots__ = ()

    def __rich__(self) -> object:
        from rich.text import Text  # Slow to import, and already imported by the caller.

        return Text(str(self))


def render_text(*parts: object, separator: str = "") -> Markup:
    """Join `parts` with `separator`, escaping each one that is not `Markup`."""
    return Markup(_escape(separator).join(map(_escape, parts)))


def _escape(value: object) -> str:
    return value if isinstance(value, Markup) else html.escape(escape_control_characters(value))


def render_element(tag: str, *children: object, style: str = "") -> Markup:
    """Render the element `tag` around `children`, with an optional CSS `style`."""
    attribute = f' style="{_escape(style)}"' if style else ""
    return Markup(f"<{tag}{attribute}>{render_text(*children)}</{tag}>")


def render_container(*children: object) -> Markup:
    """Render the root element, whose classes stop MathJax from typesetting text between dollar signs."""
    return Markup(f'<div class="tex2jax_ignore mathjax_ignore">{render_text(*children)}</div>')


def render_paragraph(*children: object) -> Markup:
    """Render a paragraph of limited width."""
    return render_element("p", *children, style="max-width: 60em")


def render_conjunction(terms: Iterable[object]) -> Markup:
    """Join `terms` with "and", so that lines break between terms where possible."""
    spans = (render_element("span", term, style="display: inline-block") for term in terms)
    conjunction = render_element("span", "and", style="opacity: 0.55; padding: 0 0.3em")
    return render_text(*spans, separator=render_text(" ", conjunction, " "))


def render_table(
    alignments: Mapping[str, str], rows: Iterable[Iterable[object]], *, preserve_whitespace: bool = False
) -> Markup:
    """Render a table; `alignments` maps each column heading to its CSS `text-align` value."""
    common_style = "vertical-align: top; max-width: none; " + "white-space: pre-wrap; " * preserve_whitespace
    styles = [f"{common_style}text-align: {alignment}" for alignment in alignments.values()]

    def render_row(tag: str, values: Iterable[object]) -> Markup:
        pairs = zip(values, styles, strict=True)
        return render_element("tr", *(render_element(tag, value, style=style) for value, style in pairs))

    head = render_element("thead", render_row("th", alignments))
    return render_element("table", head, render_element("tbody", *(render_row("td", row) for row in rows)))
