"""Labels, categories and column names in JSON, with their types."""

import datetime as dt
import math
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from boxlattice.granules import Labels
from boxlattice.serialization.json_reader import JsonNode

_LABEL_TYPES = re.compile(r"[<>|]?(b1|[iu][1248]|f[248]|[US]\d{1,6}|[Mm]8\[\w+\]|O|T)")


def _serialize_datetime(timestamp: dt.datetime) -> list[Any]:
    zone = getattr(timestamp.tzinfo, "key", None) or getattr(timestamp.tzinfo, "zone", None)
    return [timestamp.isoformat(), zone]


def _convert_time_zone(timestamp: dt.datetime, zone: str | None) -> dt.datetime:
    return timestamp if zone is None else timestamp.astimezone(ZoneInfo(zone))


#: For each type that JSON lacks: its name in a file, a function that returns its parts, and its constructor.
_TYPES: list[tuple[type, str, Callable[[Any], Any], Callable[..., Any]]] = [
    (float, "float", lambda number: [repr(number)], float),
    (tuple, "tuple", list, lambda *parts: parts),
    (bytes, "bytes", lambda data: [data.hex()], bytes.fromhex),
    (Decimal, "decimal", lambda number: [str(number)], Decimal),
    (dt.date, "date", lambda day: [day.isoformat()], dt.date.fromisoformat),
    (dt.time, "time", lambda time: [time.isoformat()], dt.time.fromisoformat),
    (
        dt.datetime,
        "datetime",
        _serialize_datetime,
        lambda text, zone: _convert_time_zone(dt.datetime.fromisoformat(text), zone),
    ),
    (dt.timedelta, "timedelta", lambda span: [span.days, span.seconds, span.microseconds], dt.timedelta),
    (
        pd.Timestamp,
        "timestamp",
        _serialize_datetime,
        lambda text, zone: _convert_time_zone(pd.Timestamp(str(text)), zone),
    ),
    (
        pd.Timedelta,
        "duration",
        lambda span: [int(span.asm8.view("i8")), span.unit],
        lambda count, unit: pd.Timedelta(np.timedelta64(count, unit)),
    ),
    (pd.Interval, "interval", lambda span: [span.left, span.right, span.closed], pd.Interval),
    (
        pd.Period,
        "period",
        lambda period: [period.ordinal, period.freqstr],
        lambda ordinal, freq: pd.Period(ordinal=ordinal, freq=freq),
    ),
]
_WRITERS = {value_type: (name, parts) for value_type, name, parts, _ in _TYPES}
_READERS = {name: build for _, name, _, build in _TYPES}


def write_value(value: Any) -> Any:
    """A JSON scalar unchanged; any other value as `{"type": ..., "parts": [...]}`."""
    if isinstance(value, np.datetime64 | np.timedelta64):
        value = pd.Timestamp(value) if isinstance(value, np.datetime64) else pd.Timedelta(value)
    elif isinstance(value, np.generic):
        value = value.item()
    if value is None or type(value) in (str, bool, int) or (type(value) is float and math.isfinite(value)):
        return value
    if type(value) not in _WRITERS:
        raise ValueError(
            f"{value!r} cannot be saved, because the model format does not support its type, {type(value).__name__}; "
            "use text, numbers or dates for labels, categories, column names and parameters"
        )
    name, parts = _WRITERS[type(value)]
    return {"type": name, "parts": [write_value(part) for part in parts(value)]}


def read_value(node: JsonNode) -> Any:
    if isinstance(node.value, list):
        node.fail("a single value")
    if not isinstance(node.value, dict):
        return node.value
    build, parts = (
        _READERS[node["type"].read_choice(_READERS)],
        list(map(read_value, node["parts"].read_elements())),
    )
    with node.wrap_errors():
        hash(value := build(*parts))
    return value


def read_distinct(node: JsonNode, values: list[Any]) -> tuple[Any, ...]:
    return tuple(values) if len(set(values)) == len(values) else node.fail("free of duplicates")


def write_labels(labels: Labels) -> dict[str, Any]:
    dtype = "T" if labels.dtype.kind == "T" else labels.dtype.str
    return {"dtype": dtype, "values": [write_value(label) for label in _to_list(labels)]}


def _to_list(labels: Labels) -> list[Any]:
    """numpy's own dates and durations are written as counts of their unit."""
    return list((labels.astype(np.int64) if labels.dtype.kind in "Mm" else labels).tolist())


def read_labels(node: JsonNode) -> Labels:
    if not _LABEL_TYPES.fullmatch(dtype := node["dtype"].read_string()):
        node["dtype"].fail("a numpy type of numbers, text, dates or objects")
    values = [read_value(label) for label in node["values"].read_elements(1)]
    with node.wrap_errors():
        labels = np.fromiter(values, object) if dtype.endswith("O") else np.array(values, dtype)
        valid = _to_list(labels) == values and not pd.isna(labels).any() and (labels[:-1] < labels[1:]).all()
    return labels if valid else node["values"].fail(f"labels of type {dtype}, in ascending order")
