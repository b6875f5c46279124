"""Decompression and decoding of a text file, whole or in blocks of lines."""

import bz2
import gzip
import io
import lzma
import os
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

_OPENERS: dict[str, Callable[[IO[bytes]], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_ENCODING_ADVICE = "name the file's encoding with `encoding`, such as cp1252 or utf-16"


class TextBlock(NamedTuple):
    """Whole lines of a file, the number of the first, and the fraction of the file up to their end."""

    text: str
    first_line: int
    fraction: float


def read_text(path: Path, encoding: str) -> str:
    (block,) = read_blocks(path, encoding, -1)
    return block.text


def read_blocks(path: Path, encoding: str, block_size: int) -> Iterator[TextBlock]:
    """Yield blocks of `block_size` characters, each extended to the end of its line; -1 reads the whole file."""
    line = 1
    with _translate_errors(path, encoding), path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size if file.seekable() else 0
        with io.TextIOWrapper(_decompress(file, path.suffix.lower()), encoding) as stream:
            text = (stream.read(block_size) + stream.readline()).removeprefix("\ufeff")
            if not text or text.isspace():
                raise ValueError("the file is empty")
            while text:
                if "\0" in text:
                    line += text.count("\n", 0, text.index("\0"))
                    raise ValueError(
                        f"line {line} contains a NUL character; remove it, or {_ENCODING_ADVICE}"
                    )
                # NFC makes é one category, however it is stored.
                yield TextBlock(unicodedata.normalize("NFC", text), line, file.tell() / size if size else 1.0)
                previous, text = text, stream.read(block_size) + stream.readline()
                line += previous.count("\n") if text else 0


def _decompress(file: IO[bytes], suffix: str) -> Any:
    if suffix != ".zip":
        return _OPENERS[suffix](file) if suffix in _OPENERS else file
    archive = zipfile.ZipFile(file)
    # The macOS archiver adds a metadata file for each member.
    names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX/" not in name]
    if len(names) != 1:
        raise ValueError(f"the archive must contain exactly one file, but has {len(names)}: {names[:5]}")
    return archive.open(names[0])


@contextmanager
def _translate_errors(path: Path, encoding: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise ValueError(f"this is not {encoding.upper()} text; {_ENCODING_ADVICE}") from None
    except LookupError:
        raise ValueError(f"`encoding` must name a text encoding, got {encoding!r}") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        if isinstance(error, OSError) and error.errno:
            raise
        raise ValueError(f"this is not a valid {path.suffix} file ({error})") from None
