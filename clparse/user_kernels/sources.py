"""Reads a kernel file for the compiler, and finds what it includes."""

import hashlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from clparse.base.text_files import read_text
from clparse.user_kernels import KernelFile

_FOLDER_OPTION = re.compile(r'(?<!\S)-I\s*(?:"([^"]*)"|(\S+))')
# A macro may hold the name of a header.
_NAMED_FILE = re.compile(r'^\s*#\s*(?:include|define\s+\w+)\s*["<]([^">\n]+)[">]', re.MULTILINE)


@dataclass(frozen=True, kw_only=True)
class Compilation:
    """It is built from within `folder`, since drivers disagree on how to quote a path with a space in it."""

    folder: str
    text: str
    options: str
    digest: str


def compilation_of(file: KernelFile) -> Compilation:
    folder, text = file.path.absolute().parent.resolve(), _text_of(file.path)
    searched = [folder]

    def from_the_folder(option: re.Match[str], base: Path) -> str:
        searched.append(named := (base / (option[1] or option[2] or "")).resolve())
        path = os.path.relpath(named, folder)
        return f'-I "{path}"' if " " in path else f"-I {path}"

    given = ((file.options, file.base), (file.extra_options, Path()))
    options = [_FOLDER_OPTION.sub(partial(from_the_folder, base=base), words) for words, base in given]
    in_options = "".join(f'#include "{word}"\n' for word in re.findall(r"[\w./-]+\.\w+", file.all_options))
    texts = [text, *_included(f"{text}\n{in_options}", folder, searched, set())]
    return Compilation(
        folder=str(folder),
        text=f'#line 1 "{file.path.name.replace(chr(34), "")}"\n{text}\n',
        options=" ".join(["-I .", *options]).replace("\n", " ").strip(),
        digest=hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16],
    )


def _text_of(path: Path) -> str:
    """The same for a checkout with either kind of line ending."""
    return read_text(path).removeprefix("\ufeff").replace("\r\n", "\n")


def _included(text: str, beside: Path, searched: list[Path], seen: set[Path]) -> Iterator[str]:
    """Whatever conditions stand around it. A header that is not found may be the compiler's own."""
    for name in _NAMED_FILE.findall(text):
        header = next((folder / name for folder in (beside, *searched) if os.path.isfile(folder / name)), None)
        if header and header.resolve() not in seen:
            seen.add(header.resolve())
            yield (inner := _text_of(header))
            yield from _included(inner, header.parent, searched, seen)
