"""Shows a result in a Jupyter notebook."""

import html
from typing import TYPE_CHECKING

from clparse.render import render, screen_of
from clparse.render.overview import Overview
from clparse.render.terminal import Styled

if TYPE_CHECKING:
    from clparse.render import Subject

# These can be read on a light notebook and on a dark one.
_COLOURS = {"red": "#e14646", "green": "#289b50", "yellow": "#b98200", "cyan": "#3287dc"}
# Without allow-same-origin, the page's script cannot reach the notebook.
_FRAME = (
    '<details><summary>Whole page</summary><iframe sandbox="allow-scripts" title="clparse" width="100%" height="600" '
    'srcdoc="{}"></iframe></details>'
)


def for_a_notebook(subject: "Subject") -> str:
    """Return the terminal's text, coloured by attributes alone, and the HTML page in a frame of its own."""
    text = "\n".join("".join(map(_span, line)) for line in screen_of(subject).lines)
    frame = "" if isinstance(subject, Overview) else _framed(render(subject, "html"))
    # Notebooks would typeset what stands between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore"><pre>{text}</pre>{frame}</div>'


def _span(piece: Styled) -> str:
    if piece.is_plain:
        return html.escape(piece.text)
    colour = _COLOURS.get(piece.colour or "", "inherit")
    style = f"color: {colour}; font-weight: {'bold' if piece.bold else 'normal'}; opacity: {0.7 if piece.dim else 1}"
    return f'<span style="{style}">{html.escape(piece.text)}</span>'


def _framed(page: str) -> str:
    # Without a base of its own, a link within the page would load the notebook into the frame.
    return _FRAME.format(html.escape(page.replace("<head>", '<head><base href="about:srcdoc">', 1)))
