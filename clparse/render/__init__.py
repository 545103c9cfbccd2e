"""Turns results into text, with one module for each format.

`NAME_format.py` has a function for each kind of result that it can show: `outcome`, `summaries` or `matrix`. Each
returns a string, except that those of the text format return a `Screen`, which can be printed with or without colour.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from clparse.model.errors import ClparseError, not_among

if TYPE_CHECKING:
    from clparse.matrix import Matrix
    from clparse.render.overview import Overview
    from clparse.render.terminal import Screen
    from clparse.render.views import Outcome

    Subject = Outcome | Overview | Matrix

FORMATS = {
    "outcome": ("text", "json", "markdown", "github", "junit", "html", "csv"),
    "summaries": ("text", "json", "markdown"),
    "values": ("text", "json", "markdown", "value"),  # summaries that list named properties
    "matrix": ("text", "json", "markdown", "html", "csv"),
}


def render(subject: "Subject", format_name: str = "text", *, colour: bool = False) -> str:
    """Return a result in a format. With `colour`, the text format has a terminal's escape codes."""
    if colour and format_name == "text":
        return screen_of(subject).coloured()
    return str(_formatted(subject, format_name))


def screen_of(subject: "Subject") -> "Screen":
    """Return a result's text format as styled lines."""
    screen: Screen = _formatted(subject, "text")
    return screen


def _formatted(subject: "Subject", format_name: str) -> Any:
    # Imported on demand: templates and tables cost more to load than a diff costs to run.
    from clparse.render.overview import Overview
    from clparse.render.views import Outcome

    kind = "outcome" if isinstance(subject, Outcome) else "summaries" if isinstance(subject, Overview) else "matrix"
    formats = FORMATS["values" if isinstance(subject, Overview) and subject.names else kind]
    if format_name not in formats:
        raise ClparseError(not_among("format", format_name, formats))
    return getattr(import_module(f"clparse.render.{format_name}_format"), kind)(subject)
