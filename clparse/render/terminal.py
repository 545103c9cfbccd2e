"""Lines of styled text, wrapped to the terminal's width."""

import shutil
import textwrap
from typing import NamedTuple

from clparse.render.escaping import inert, printable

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


class Styled(NamedTuple):
    """A piece of a line, and how it looks."""

    text: str
    colour: str | None = None
    bold: bool = False
    dim: bool = False

    @property
    def is_plain(self) -> bool:
        """Whether it has no style."""
        return not (self.colour or self.bold or self.dim)


def terminal_width() -> int:
    """Return the number of columns to fill."""
    return max(40, min(shutil.get_terminal_size((80, 24)).columns, 120))


class Screen:
    """Collects styled lines. `str` gives them as plain text, and `coloured` for a terminal."""

    def __init__(self) -> None:
        self.lines: list[list[Styled]] = []

    def add(
        self,
        text: str = "",
        indent: int = 0,
        label: str = "",
        colour: str | None = None,
        bold: bool = False,
        dim: bool = False,
    ) -> None:
        """Add a wrapped paragraph. A `label` hangs in the margin, and takes the colour in place of the text."""
        margin = indent + len(label)
        lines = textwrap.wrap(
            printable(text), terminal_width() - margin, break_long_words=False, break_on_hyphens=False
        )
        if not lines:
            self.lines.append([])
        for index, line in enumerate(lines):
            lead = [Styled(" " * margin)] if index else [Styled(" " * indent), Styled(label, colour, bold)]
            self.lines.append([*lead, Styled(inert(line), None if label else colour, bold, dim)])

    def verbatim(self, *pieces: str | Styled) -> None:
        """Add one line that is already laid out and escaped."""
        self.lines.append([Styled(piece) if isinstance(piece, str) else piece for piece in pieces])

    def rows(self, rows: dict[str, str], indent: int = 2) -> None:
        """Add a table of titles and texts. A title that is too long gets a line of its own."""
        width = min(max(map(len, rows), default=0) + 2, terminal_width() // 2 + 4)
        for title, text in rows.items():
            if len(title) < width:
                self.add(text, indent, label=inert(printable(title)).ljust(width))
            else:
                self.add(title, indent)
                self.add(text, indent + width)

    def __str__(self) -> str:
        return "".join("".join(piece.text for piece in line) + "\n" for line in self.lines)

    def coloured(self) -> str:
        """Return the text with a terminal's escape codes."""
        from typer import style  # a heavy import, which only the command line has paid for

        def code(piece: Styled) -> str:
            if piece.is_plain or not piece.text:
                return piece.text
            return style(piece.text, fg=piece.colour, bold=piece.bold or None, dim=piece.dim or None)

        return "".join("".join(map(code, line)) + "\n" for line in self.lines)
