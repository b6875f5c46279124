"""Reader for Weka's ARFF, and KEEL's dialect of it, which adds ranges, `@inputs`, `@outputs` and `<null>`.

SciPy's reader supports neither KEEL nor string attributes, and names no line in its errors.
"""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from boxlattice.experiments.dataset import find_columns
from boxlattice.experiments.readers.arff_attributes import (
    QUOTED,
    Attribute,
    convert_column,
    parse_attribute,
    split_at_commas,
    split_at_spaces,
    unquote,
)
from boxlattice.experiments.readers.options import ReadOptions
from boxlattice.experiments.readers.raw_table import RawTable, check_field_count, deduplicate_names

MAX_SPARSE_VALUE_COUNT = 50_000_000
"""Sparse rows are expanded, so a small file could otherwise exhaust the memory."""

_WEIGHTED_ROW = re.compile(rf"((?>{QUOTED}|[^%])+?)[\s,]*(?<=[\s,}}])\{{([^{{}}]*)\}}\s*(?:%.*)?")
_SPARSE_ROW = re.compile(rf"\{{((?:{QUOTED}|[^}}'\"])*+)\}}\s*(?:%.*)?")


def is_arff(text: str) -> bool:
    """Return whether `text` declares attributes. The extension `.dat` is used for many formats."""
    start = text[:100_000]
    return "@" in start and bool(
        re.search(r"^[ \t]*@(relation|attribute)\s", start, re.IGNORECASE | re.MULTILINE)
    )


def parse_arff(text: str, options: ReadOptions) -> RawTable:
    """Parse the table in `text`, with the types, roles and instance weights that it declares."""
    declarations, lines = split_sections(text)
    attributes, names = parse_attributes(declarations)
    roles = {
        keyword.rstrip("s"): tuple(map(unquote, filter(None, split_at_commas(rest))))
        for _, keyword, rest in declarations
    }
    inputs, outputs = roles.get("@input", ()), roles.get("@output", ())
    if unknown := {*inputs, *outputs} - set(names):
        raise ValueError(f"@inputs or @outputs names {min(unknown)!r}, which no @attribute line declares")
    text_names = find_columns([*options.categorical, *options.ignore], names) | {
        options.find_target(names, outputs)
    }
    text_names |= set(names) - {*inputs, *outputs} if inputs else set()
    values, weights = parse_data_lines(lines, attributes, names, text_names)
    return RawTable(
        values,
        inputs=inputs,
        outputs=outputs,
        sample_weight=weights,
        allows_unlabeled_rows=True,
    )


def parse_attributes(declarations: list[tuple[int, str, str]]) -> tuple[list[Attribute], list[str]]:
    """Return the declared attributes, and their deduplicated names."""
    attributes = [
        parse_attribute(line, rest) for line, keyword, rest in declarations if keyword == "@attribute"
    ]
    return attributes, deduplicate_names([attribute.name for attribute in attributes])


def parse_data_lines(
    lines: dict[int, str], attributes: list[Attribute], names: list[str], text_names: set[str]
) -> tuple[pd.DataFrame, pd.Series | None]:
    """Return the values, of the declared types except in `text_names`, and the instance weights."""
    fields, weights = _parse_rows(lines, attributes, names)
    columns = {
        name: convert_column(fields[name], attribute, as_text=name in text_names)
        for name, attribute in zip(names, attributes, strict=True)
    }
    return pd.DataFrame(columns), weights


def number_lines(text: str, first_line: int = 1) -> Iterator[tuple[int, str]]:
    """Yield the number and the stripped content of each line that is neither blank nor a comment."""
    numbered = enumerate(map(str.strip, text.split("\n")), first_line)
    return ((line, content) for line, content in numbered if content and not content.startswith("%"))


def split_sections(text: str) -> tuple[list[tuple[int, str, str]], dict[int, str]]:
    """Split `text` into declarations, as (line number, keyword, rest), and data lines by number."""
    lines = number_lines(text)
    declarations: list[tuple[int, str, str]] = []
    for line, content in lines:
        keyword, *rest = content.split(maxsplit=1)
        if keyword.lower() == "@data":
            return declarations, dict(lines)
        declarations.append((line, keyword.lower(), "".join(rest)))
    raise ValueError("the attributes are not followed by a @data line")


def _parse_rows(
    lines: dict[int, str], attributes: list[Attribute], names: list[str]
) -> tuple[pd.DataFrame, pd.Series | None]:
    """Return the fields with their quotes, and the instance weights unless all are 1."""
    if not lines or not attributes:
        raise ValueError("there are no rows of data" if attributes else "there is no @attribute line")
    if len(lines) * len(names) > MAX_SPARSE_VALUE_COUNT and any(row[0] == "{" for row in lines.values()):
        raise ValueError(
            f"{len(lines):,} sparse rows of {len(names):,} attributes "
            f"exceed the limit of {MAX_SPARSE_VALUE_COUNT:,} values"
        )
    defaults = [attribute.get_sparse_default() for attribute in attributes]
    defaults = [f"'{default}'" if default in ("?", "") else default for default in defaults]
    fields, weights = np.empty((len(lines), len(names)), dtype=object), np.ones(len(lines))
    for index, (line, content) in enumerate(lines.items()):
        if "{" in content[1:] and (match := _WEIGHTED_ROW.fullmatch(content)):
            content, weights[index] = match[1], _parse_weight(line, match[2])
        is_sparse = content.startswith("{")
        fields[index] = (
            _parse_sparse_row(line, content, defaults)
            if is_sparse
            else _parse_dense_row(line, content, len(names))
        )
    line_index = pd.Index(list(lines), name="line")
    sample_weight = pd.Series(weights, line_index) if (weights != 1).any() else None
    return pd.DataFrame(fields, line_index, names, object), sample_weight


def _parse_weight(line: int, text: str) -> float:
    if not re.fullmatch(r"\+?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text.strip()) or np.isinf(float(text)):
        raise ValueError(f"line {line} has the instance weight {text[:40]!r}; expected a finite number >= 0")
    return float(text)


def _parse_dense_row(line: int, content: str, attribute_count: int) -> list[str]:
    fields = split_at_commas(content)
    if len(fields) == attribute_count + 1 and not fields[-1]:
        return fields[:-1]
    # A short row with commas is not split again: a value with a space would hide that a value is absent.
    if len(fields) < attribute_count and "," not in re.sub(rf"{QUOTED}|%.*", "", content):
        fields = split_at_spaces(content)
    check_field_count(line, fields, attribute_count)
    return fields


def _parse_sparse_row(line: int, content: str, defaults: Sequence[str | None]) -> list[str | None]:
    if not (match := _SPARSE_ROW.fullmatch(content)):
        raise ValueError(f"line {line} starts a sparse row that does not end with '}}'")
    tokens, fields, seen = split_at_spaces(match[1]), list(defaults), set()
    for position in range(0, len(tokens), 2):
        index, *value = tokens[position : position + 2]
        if not (value and index.isdecimal() and int(index) < len(fields)) or int(index) in seen:
            raise ValueError(
                f"line {line} has the sparse entry {' '.join([index, *value])[:40]!r}; "
                f"expected a new index from 0 to {len(fields) - 1} and a value"
            )
        seen.add(int(index))
        fields[int(index)] = value[0]
    return fields
