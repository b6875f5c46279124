"""Escaping of characters that cannot be displayed."""

import re

# XML forbids most of these, and no font draws the others. A line feed is kept.
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def escape_control_characters(value: object) -> str:
    """Return `str(value)` with a Python escape sequence for each control character and lone surrogate."""
    return _CONTROL_CHARACTERS.sub(lambda match: ascii(match[0])[1:-1], str(value))
