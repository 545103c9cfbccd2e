"""Finds a compiler's first errors in its log, and places them in the user's files."""

import os
import re
from pathlib import Path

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


def compiler_errors(log: str, file: Path) -> list[CompilerError]:
    """One in a header of the compiler's own is put to `file`, with no line."""
    errors = []
    for line in log.splitlines():
        if found := next(filter(None, (pattern.match(line.strip()) for pattern in _ERRORS)), None):
            errors.append(_placed(found["file"], int(found["line"]), found["text"].strip()[:300], file))
    return list(dict.fromkeys(errors))[:_MOST_ERRORS]


def _placed(name: str, line: int, text: str, file: Path) -> CompilerError:
    if not os.path.isabs(name) and os.path.isfile(file.parent / name):
        return CompilerError(file=shown_path(file.parent / name), line=line, text=text)
    if name.endswith((".cl", "<kernel>", "<source>")) and line > _LINES_BEFORE:
        # This compiler ignores #line, and has a name of its own for the source.
        return CompilerError(file=shown_path(file), line=line - _LINES_BEFORE, text=text)
    return CompilerError(file=shown_path(file), text=text)


def shown_path(path: Path) -> str:
    """Within the working folder it is relative, as an annotation needs it."""
    relative = Path(os.path.relpath(path))
    shown = Path(os.path.normpath(path)) if relative.parts[:1] == ("..",) else relative
    return shown.as_posix().encode(errors="replace").decode()
