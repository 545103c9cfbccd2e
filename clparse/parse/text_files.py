"""Reads a file, or stdin, as text."""

import gzip
import os
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

from charset_normalizer import from_bytes

from clparse.model.errors import ClparseError
from clparse.model.file_names import display_name

INPUT_LIMIT = 256 << 20  # ten thousand nodes in one file
_PIECE = 1 << 16
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open}
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]


def stream_into(path: Path) -> int | None:
    """Return 1 or 2 if the shell has sent this run's stdout or stderr to the file."""
    with suppress(OSError):
        return next((number for number in (1, 2) if os.path.samestat(path.stat(), os.fstat(number))), None)
    return None


def read_text(path: str | os.PathLike[str]) -> str:
    """Return the text of a file, or of stdin for "-". Raise `ClparseError` if it cannot be read."""
    name = display_name(path)
    try:
        if name == "-":
            data = _read(sys.stdin.buffer)
        else:
            with _OPENERS.get(Path(path).suffix, open)(path, "rb") as file:
                data = _read(file)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ClparseError(f"{name}: is not a whole gzip file") from error
    except OSError as error:
        if "://" in name:
            raise ClparseError(f"{name}: clparse fetches nothing; save the page, or pipe it in with curl") from error
        raise ClparseError(f"{name}: {(error.strerror or 'cannot be read').lower()}") from error
    if data is None:
        raise ClparseError(f"{name}: larger than the limit of {INPUT_LIMIT >> 20} MiB")
    # A log is no natural language, so how much it looks like one is given no say.
    return str(
        from_bytes(
            data, steps=1, chunk_size=32, threshold=100, cp_isolation=_ENCODINGS, preemptive_behaviour=False
        ).best()
    )


def _read(file: BinaryIO) -> bytes | None:
    """Return the bytes, or None past the limit. One `read` would ask for all the memory that the limit allows."""
    data = BytesIO()
    while data.write(file.read(_PIECE)) == _PIECE and data.tell() <= INPUT_LIMIT:
        if os.fstat(file.fileno()).st_size > INPUT_LIMIT:
            return None
    return data.getvalue() if data.tell() <= INPUT_LIMIT else None
