"""`read_queries`: dispatch on the file format, and parse each chunk as the model's training table was parsed."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import attrs
import pandas as pd

from boxlattice.experiments.dataset import Dataset
from boxlattice.experiments.readers import arff, containers
from boxlattice.experiments.readers.options import ReadOptions
from boxlattice.experiments.readers.queries.column_parser import ColumnParser
from boxlattice.experiments.readers.queries.delimited_chunks import DelimitedChunks
from boxlattice.experiments.readers.queries.matching import find_query_layout, match_columns
from boxlattice.experiments.readers.text_files import TextBlock, read_blocks
from boxlattice.tabular import Encoding, count_axes, serialize_text_format

#: The number of characters in a chunk of a text file.
BLOCK_SIZE = 2**22
#: The maximum number of encoded values per chunk. One-hot encoding can make a row far larger than its text.
_MAX_VALUE_COUNT = 2**21


class Chunk(NamedTuple):
    """Consecutive rows, and the fraction of the file up to their end."""

    X: pd.DataFrame
    fraction: float
    separator: str | None = None


def attach_text_formats(encoding: Encoding, data: Dataset) -> Encoding:
    """Return `encoding`, which was fitted to `data.X`, with the formats that the columns had in the file."""
    columns = tuple(
        attrs.evolve(column, text_format=serialize_text_format(text_format))
        if (text_format := data.text_formats.get(column.name)) and text_format.kind == column.kind
        else column
        for column in encoding.columns
    )
    return attrs.evolve(encoding, columns=columns)


def read_queries(
    path: Path, schema: Encoding, *, encoding: str = "utf-8", **file_options: Any
) -> Iterator[Chunk]:
    """Yield all rows of the file in order, with the columns of `schema`. The options are those of `read`."""
    options = ReadOptions(**file_options)
    parsers = [ColumnParser(column, options) for column in schema.columns]
    row_count = max(1, _MAX_VALUE_COUNT // count_axes(schema.columns))
    labels = pd.Index(schema.names, tupleize_cols=False) if schema.named else pd.RangeIndex(len(parsers))
    try:
        for values, fraction, separator in _read_chunks(path, encoding, schema, parsers, options, row_count):
            columns = [
                parser.parse(values.iloc[:, index].rename(parser.column.name), separator)
                for index, parser in enumerate(parsers)
            ]
            X = pd.DataFrame(dict(enumerate(columns)), copy=False).set_axis(labels, axis="columns")
            for start in range(0, len(X), row_count):
                yield Chunk(X.iloc[start : start + row_count], fraction)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _read_chunks(
    path: Path,
    encoding: str,
    schema: Encoding,
    parsers: Sequence[ColumnParser],
    options: ReadOptions,
    row_count: int,
) -> Iterator[Chunk]:
    """Yield the unparsed values of the model's columns."""
    if path.suffix.lower() in containers.EXCEL_ENGINES:
        yield _read_sheet(path, schema, options)
    elif path.suffix.lower() in containers.PARQUET_EXTENSIONS:
        for values, fraction in containers.read_parquet_batches(path, row_count):
            yield Chunk(values.iloc[:, match_columns(list(values.columns), schema)], fraction)
    else:
        blocks = read_blocks(path, encoding, BLOCK_SIZE)
        first = next(blocks)
        if arff.is_arff(first.text):
            yield from _read_arff(first, blocks, schema)
            return
        reader = DelimitedChunks(first.text, schema, options.header)
        for block in reader.join_records(chain([first], blocks)):
            yield Chunk(reader.parse_block(block, parsers), block.fraction, reader.separator)


def _read_sheet(path: Path, schema: Encoding, options: ReadOptions) -> Chunk:
    sheet = containers.read_sheet(path, options.sheet)
    header, indices = find_query_layout(sheet.sample, sheet.values.shape[1], schema, options.header)
    first_row = sheet.sample[0][0] if header is None else header[0] + 1
    return Chunk(sheet.values.loc[first_row:].iloc[:, indices], 1.0)


def _read_arff(first: TextBlock, blocks: Iterator[TextBlock], schema: Encoding) -> Iterator[Chunk]:
    declarations, first_lines = arff.split_sections(first.text)
    declared, names = arff.parse_attributes(declarations)
    indices = match_columns(names, schema)
    typed_names = {
        names[i] for i, column in zip(indices, schema.columns, strict=True) if not column.categories
    }
    later = ((dict(arff.number_lines(block.text, block.first_line)), block.fraction) for block in blocks)
    for lines, fraction in chain([(first_lines, first.fraction)], later):
        if lines:
            values, _ = arff.parse_data_lines(lines, declared, names, set(names) - typed_names)
            yield Chunk(values.iloc[:, indices], fraction)
