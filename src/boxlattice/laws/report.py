"""The results of `check`, `prove` and `verify`, and their rendering as a text or HTML table."""

import io
import itertools
from collections.abc import Iterable
from enum import StrEnum

import attrs
from rich.console import Console, Group
from rich.table import Column, Table
from rich.text import Text

from boxlattice._display.html import Markup, render_container, render_paragraph, render_table
from boxlattice._display.text import escape_control_characters
from boxlattice.laws.definition import Case, Law
from boxlattice.laws.formatting import format_argument

_HEADINGS = "law", "source", "verdict"
#: The longest `name = value` that the verdict column of an 80-column table does not wrap.
_MAX_ASSIGNMENT_LENGTH = 34


class Verdict(StrEnum):
    """The outcome of testing or proving a law; each member equals its lowercase name.

    Only `TESTED` and `PROVED` pass. `REFUTED` has a counterexample, `VACUOUS` a premise that was never
    satisfied, and `ERROR` an exception or a non-Boolean result. `UNKNOWN` is a solver timeout, a proof
    in only some dimensions, or a disagreement between real and float64 arithmetic. `INEXPRESSIBLE` is an
    operation that the prover does not support.

    Examples
    --------
    >>> from boxlattice import laws
    >>> laws.check(lambda a: a < a, [1]).results[0].verdict == laws.Verdict.REFUTED == "refuted"
    True
    """

    TESTED = "tested"
    PROVED = "proved"
    REFUTED = "refuted"
    VACUOUS = "vacuous"
    ERROR = "error"
    UNKNOWN = "unknown"
    INEXPRESSIBLE = "inexpressible"


@attrs.frozen
class Result:
    """The result of testing or proving one law; truthy if `ok`.

    Parameters
    ----------
    law : Law
        The law.
    verdict : Verdict
        The outcome.
    dimensions : tuple of int, default=()
        The dimensions that the verdict covers; empty for user-supplied elements and if `all_dimensions`.
    counterexample : tuple, default=None
        The arguments for which the law fails, if any.
    detail : str, default=""
        The case counts, or the reason for the verdict.
    expected : tuple of Verdict, default=(Verdict.TESTED, Verdict.PROVED)
        The verdicts that count as `ok`.
    all_dimensions : bool, default=False
        Whether the law is proved for every dimension.

    Examples
    --------
    >>> from boxlattice import laws
    >>> (result,) = laws.check(lambda a: a < 2, [1, 2]).results
    >>> result.ok, result.counterexample
    (False, (2,))
    """

    law: Law
    verdict: Verdict
    dimensions: tuple[int, ...] = ()
    counterexample: Case | None = None
    detail: str = ""
    expected: tuple[Verdict, ...] = attrs.field(default=(Verdict.TESTED, Verdict.PROVED), repr=False)
    all_dimensions: bool = False

    @property
    def ok(self) -> bool:
        """Whether `verdict` is one of the `expected` verdicts."""
        return self.verdict in self.expected

    def __bool__(self) -> bool:
        return self.ok


def _convert_to_tuple(results: Iterable[Result]) -> tuple[Result, ...]:
    return tuple(results)


@attrs.frozen(repr=False)
class Report:
    """Results that display as a table in a terminal or notebook; truthy if `ok`.

    Parameters
    ----------
    results : iterable of Result
        The results, stored as a tuple. Consecutive results of one law share a table row.
    note : str, default=""
        Text appended to the summary line.

    Examples
    --------
    >>> from boxlattice import laws
    >>> report = laws.check(laws.PARTIAL_ORDER, range(3))
    >>> report.ok, len(report.results)
    (True, 3)
    """

    results: tuple[Result, ...] = attrs.field(converter=_convert_to_tuple)
    note: str = ""

    @property
    def ok(self) -> bool:
        """Whether there are results, and each is `ok`."""
        return bool(self.results) and all(self.results)

    def __bool__(self) -> bool:
        return self.ok

    def __rich__(self) -> Group:
        return Group(self._render_table(), *map(Text, self._list_long_counterexamples()))

    def _list_long_counterexamples(self) -> list[str]:
        """List the lines of the counterexamples that the table would wrap, so that they can be pasted."""
        lines = []
        for result in self.results:
            if _is_too_wide(assignments := _format_assignments(result)):
                lines += ["", f"# Counterexample to {result.law.name}", *assignments]
        return list(map(escape_control_characters, lines))

    def _render_table(self) -> Group:
        width_ratios = zip(_HEADINGS, (6, 2, 7), strict=True)
        columns = [Column(heading, ratio=ratio, overflow="fold") for heading, ratio in width_ratios]
        table = Table(*columns, box=None, expand=True, pad_edge=False, padding=(0, 1, 1, 0))
        for results in self._group_by_law():
            law, source, verdict = map(escape_control_characters, _format_row(results, is_narrow=True))
            title = Text(law)
            title.stylize("bold", 0, len(escape_control_characters(results[0].law.name)))
            table.add_row(title, Text(source), Text(verdict, "" if all(results) else "red"))
        return Group(table, Text("\n" + escape_control_characters(self._format_summary())))

    def __repr__(self) -> str:
        buffer = io.StringIO()
        Console(file=buffer, width=80, color_system=None, force_jupyter=False).print(self._render_table())
        lines = [*buffer.getvalue().splitlines(), *self._list_long_counterexamples()]
        return "\n".join(line.rstrip() for line in lines)

    def _repr_html_(self) -> str:
        rows = map(_format_row, self._group_by_law())
        table = render_table(dict.fromkeys(_HEADINGS, "left"), rows, preserve_whitespace=True)
        values = (value for result in self.results for value in result.counterexample or ())
        figures = [Markup(value._repr_html_()) for value in values if hasattr(value, "_repr_html_")]
        return render_container(table, render_paragraph(self._format_summary()), *figures)

    def _group_by_law(self) -> list[list[Result]]:
        return [list(results) for _, results in itertools.groupby(self.results, lambda result: result.law)]

    def _format_summary(self) -> str:
        rows = self._group_by_law()
        count = f"{sum(map(all, rows))} of {len(rows)} {'law' if len(rows) == 1 else 'laws'} ok."
        return f"{count} {self.note}".strip()


def _format_row(results: list[Result], is_narrow: bool = False) -> tuple[str, str, str]:
    law = results[0].law
    lines = [line for result in results for line in _format_result(result, is_narrow)]
    if any(result.dimensions or result.all_dimensions for result in results):
        floats = law.domain.floats and any(result.verdict == Verdict.TESTED for result in results)
        lines.append(f"on {law.domain}" + "; tests use any float" * floats)
    return f"{law.name}\n{law.statement}".strip(), law.source, "\n".join(lines)


def _format_result(result: Result, is_narrow: bool) -> list[str]:
    verdict = result.verdict if result.ok else f"NOT OK: {result.verdict}"
    dimension_note = f", N = {_format_dimensions(result.dimensions)}" if result.dimensions else ""
    dimension_note = ", every N" if result.all_dimensions else dimension_note
    assignments = _format_assignments(result)
    if is_narrow and _is_too_wide(assignments):
        assignments = ["counterexample below"]
    return [verdict + dimension_note, *(f"  {line}" for line in (result.detail, *assignments) if line)]


def _format_assignments(result: Result) -> list[str]:
    arguments = zip(result.law.parameters, result.counterexample or (), strict=False)
    return [f"{name} = {format_argument(value)}" for name, value in arguments]


def _is_too_wide(assignments: list[str]) -> bool:
    return any(len(line) > _MAX_ASSIGNMENT_LENGTH for line in assignments)


def _format_dimensions(dimensions: tuple[int, ...]) -> str:
    """Format ascending `dimensions`, with runs of four or more as ranges: "1 to 8, 10"."""
    groups = itertools.groupby(enumerate(dimensions), lambda pair: pair[1] - pair[0])
    runs = ([ndim for _, ndim in group] for _, group in groups)
    return ", ".join(f"{run[0]} to {run[-1]}" if len(run) > 3 else ", ".join(map(str, run)) for run in runs)
