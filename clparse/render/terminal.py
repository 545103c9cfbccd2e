"""Wrapped, coloured lines. Colour is stripped again wherever the text does not go to a terminal."""

import shutil
import textwrap

import typer

from clparse.render.views import printable

COLOURS = {
    "error": "red",
    "fail": "red",
    "fault": "red",
    "ok": "green",
    "warning": "yellow",
    "inconclusive": "yellow",
    "pass": "green",
    "note": "cyan",
}


def terminal_width() -> int:
    return max(40, min(shutil.get_terminal_size((80, 24)).columns, 120))


def inert(line: str) -> str:
    """CI runners take "::" at the start of a line, and "##[" anywhere, as a command."""
    return (
        line.replace("::", "\\::", line.lstrip().startswith("::")).replace("##[", "##\\[").replace("##vso[", "##vso\\[")
    )


class Screen:
    def __init__(self) -> None:
        self._lines: list[str] = []

    def add(
        self,
        text: str = "",
        indent: int = 0,
        label: str = "",
        colour: str | None = None,
        bold: bool = False,
        dim: bool = False,
    ) -> None:
        """A paragraph. A `label` hangs in the margin, and takes the colour if there is one."""
        margin = " " * (indent + len(label))
        wrapped = textwrap.wrap(
            printable(text), terminal_width() - len(margin), break_long_words=False, break_on_hyphens=False
        )
        for index, line in enumerate(wrapped or [""]):
            lead = " " * indent + typer.style(label, fg=colour, bold=bold or None) if label and not index else margin
            body = typer.style(inert(line), fg=None if label else colour, bold=bold or None, dim=dim or None)
            self._lines.append(lead + body if line else "")

    def verbatim(self, line: str) -> None:
        """A line that is laid out already, and safe."""
        self._lines.append(line)

    def rows(self, rows: dict[str, str], indent: int = 2) -> None:
        width = min(max(map(len, rows), default=0) + 2, terminal_width() // 2 + 4)
        for title, text in rows.items():
            fits = len(title) < width
            if not fits:
                self.add(title, indent)
            self.add(text, indent, label=inert(printable(title * fits)).ljust(width))

    def __str__(self) -> str:
        return "\n".join(self._lines) + "\n"
