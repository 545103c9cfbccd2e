"""A result as HTML for a Jupyter notebook."""

import html
import io
from typing import TYPE_CHECKING

from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text

from clparse.render import render
from clparse.render.views import Overview

if TYPE_CHECKING:
    from clparse.render import Subject

# These can be read on a light notebook and on a dark one.
_GREY = (128, 128, 128)
_ANSI_COLOURS = [_GREY, (225, 70, 70), (40, 155, 80), (185, 130, 0), _GREY, _GREY, (50, 135, 220), _GREY]
# Without allow-same-origin, the page's script cannot reach the notebook.
_FRAME = (
    '<details><summary>Whole page</summary><iframe sandbox="allow-scripts" title="clparse" width="100%" height="600" '
    'srcdoc="{}"></iframe></details>'
)


def for_a_notebook(subject: "Subject") -> str:
    """Return the terminal's text, coloured by attributes alone, and the HTML page in a frame of its own."""
    theme = TerminalTheme(_GREY, _GREY, _ANSI_COLOURS)
    console = Console(file=io.StringIO(), record=True, force_jupyter=False)
    console.print(Text.from_ansi(render(subject, colour=True)), soft_wrap=True, end="")
    text = console.export_html(code_format="<pre>{code}</pre>", inline_styles=True, theme=theme)
    frame = "" if isinstance(subject, Overview) else _framed(render(subject, "html"))
    # Notebooks would typeset what stands between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{text}{frame}</div>'


def _framed(page: str) -> str:
    # Without a base of its own, a link within the page would load the notebook into the frame.
    return _FRAME.format(html.escape(page.replace("<head>", '<head><base href="about:srcdoc">', 1)))
