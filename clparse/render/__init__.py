"""Results to text, one module for each format.

A module has a function for each thing that it can show: `outcome`, `summaries` or `matrix`.
"""

import re
from importlib import import_module
from typing import TYPE_CHECKING

from clparse.model.errors import ClparseError, not_among

if TYPE_CHECKING:
    from clparse.matrix import Matrix
    from clparse.render.views import Outcome, Overview

    Subject = Outcome | Overview | Matrix

FORMATS = {
    "outcome": ("text", "json", "markdown", "github", "junit", "html", "csv"),
    "summaries": ("text", "json", "markdown"),
    "matrix": ("text", "json", "markdown", "html", "csv"),
}


def render(subject: "Subject", format_name: str = "text", *, colour: bool = False) -> str:
    """Any result in a format. With `colour`, the text format has a terminal's escape codes."""
    # Imported on demand: templates and tables cost more to load than a diff costs to run.
    from clparse.render.views import Outcome, Overview

    what = "outcome" if isinstance(subject, Outcome) else "summaries" if isinstance(subject, Overview) else "matrix"
    if format_name not in FORMATS[what]:
        raise ClparseError(not_among("format", format_name, FORMATS[what]))
    text: str = getattr(import_module(f"clparse.render.{format_name}_format"), what)(subject)
    return text if colour else re.sub(r"\x1b\[[\d;]*m", "", text)
