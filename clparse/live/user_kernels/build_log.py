"""Finds a compiler's first errors in its log, and places them in the user's files."""

import os
import re
from pathlib import Path

from clparse.live.user_kernels import Compilation
from clparse.live.user_kernels.sources import name_in_errors
from clparse.model.file_names import display_name
from clparse.model.programs import CompilerError

_MOST_ERRORS = 5
# The comment that defeats caches, and the #line that hides it.
_LINES_BEFORE = 2
_PLACE = r"(?P<file>\S[^\n]*?):(?P<line>\d+)(?::\d+)?"
_ERRORS = [
    re.compile(rf"error: {_PLACE}(?: <Spelling=[^>]*>)?: (?P<text>.+)"),  # PoCL
    re.compile(rf"{_PLACE}: (?:fatal )?error: (?P<text>.+)"),  # Clang
    re.compile(r'"(?P<file>[^"]+)", line (?P<line>\d+): (?:catastrophic )?error: (?P<text>.+)'),  # AMD APP SDK
]


def compiler_errors(log: str, file: Path, compilation: Compilation) -> list[CompilerError]:
    """Return a log's first errors. One in a header of the compiler's own is put to `file`, with no line."""
    errors = []
    for line in log.splitlines():
        if found := next(filter(None, (pattern.match(line.strip()) for pattern in _ERRORS)), None):
            path, number = _place(found["file"], int(found["line"]), file, compilation)
            errors.append(CompilerError(file=shown_path(path), line=number, text=found["text"].strip()[:300]))
    return list(dict.fromkeys(errors))[:_MOST_ERRORS]


def _place(name: str, line: int, file: Path, compilation: Compilation) -> tuple[Path, int | None]:
    if name == name_in_errors(file):
        return file, line
    named = Path(os.path.realpath(Path(compilation.folder, name)))
    if str(named) in compilation.headers or (not os.path.isabs(name) and os.path.isfile(named)):
        return named, line
    is_of_a_line_directive = f'"{name}"' in compilation.text
    if name.endswith((".cl", "<kernel>", "<source>")) and line > _LINES_BEFORE and not is_of_a_line_directive:
        # This compiler ignores #line, and has a name of its own for the source.
        return file, line - _LINES_BEFORE
    return file, None


def shown_path(path: Path) -> str:
    """Return a path for a report: relative within the working folder, as a CI annotation needs it."""
    relative = Path(os.path.relpath(path))
    shown = Path(os.path.normpath(path)) if relative.parts[:1] == ("..",) else relative
    return display_name(shown.as_posix())
