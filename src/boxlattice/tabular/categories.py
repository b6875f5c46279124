"""Matching of category values whose type depends on how a file was read, such as 2, 2.0 and "2"."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from decimal import Decimal
from typing import Any

_NUMERAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,3})?")
_BOOLEANS = {"false": False, "true": True}


def match_categories(name: Any, categories: Sequence[Any], values: Sequence[Any]) -> list[int | None]:
    """Return the index in `categories` of each of `values` of column `name`, or `None` if it is unseen.

    A value matches an equal category, or else one that differs only by being, or not being, text. Two
    different strings, such as "01" and "1", never match.
    """
    exact = {category: index for index, category in enumerate(categories)}
    if all(value in exact for value in values):
        return [exact[value] for value in values]
    candidates = defaultdict(list)
    for category in categories:
        candidates[isinstance(category, str), _parse_value(category)].append(category)
    indices: list[int | None] = []
    for value in values:
        matches = [value] if value in exact else candidates[not isinstance(value, str), _parse_value(value)]
        indices.append(exact[_select_match(name, value, matches)] if matches else None)
    return indices


def find_new_categories(name: Any, categories: Sequence[Any], values: Sequence[Any]) -> list[Any]:
    """Return those of the distinct `values` that match none of `categories`."""
    texts = [value for value in values if isinstance(value, str)]
    texts_by_index = defaultdict(list)
    for text, index in zip(texts, match_categories(name, categories, texts), strict=True):
        texts_by_index[index].append(text)
    new = texts_by_index.pop(None, [])
    for index, matches in texts_by_index.items():
        # "01" and "1" both match the category 1, but must stay distinct.
        assert index is not None
        new += [text for text in matches if len(matches) > 1 and text != _format_value(categories[index])]
    others = [value for value in values if not isinstance(value, str)]
    indices = match_categories(name, [*categories, *new], others)
    return new + [value for value, index in zip(others, indices, strict=True) if index is None]


def _select_match(name: Any, value: Any, matches: list[Any]) -> Any:
    if len(matches) == 1:
        return matches[0]
    if _format_value(value) in matches:
        return _format_value(value)
    raise ValueError(
        f"{value!r} in column {name!r} could be any of the categories {matches}; pass the column as text"
    )


def _format_value(value: Any) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _parse_value(value: Any) -> Hashable:
    """Return the number or Boolean that `value` denotes, or else its text."""
    text = str(value).strip().lower()
    return Decimal(text) if _NUMERAL.fullmatch(text) else _BOOLEANS.get(text, str(value))
