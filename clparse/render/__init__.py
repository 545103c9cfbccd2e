"""Results to text, one module for each format.

A module has a function for each thing that it can show: `outcome`, `summaries` or `matrix`.
"""

from importlib import import_module

FORMATS = {
    "outcome": ("text", "json", "markdown", "github", "junit", "html", "csv"),
    "summaries": ("text", "json", "markdown"),
    "matrix": ("text", "json", "markdown", "html", "csv"),
}


def render(what: str, format_name: str, subject: object) -> str:
    # Imported on demand: templates and tables cost more to load than a diff costs to run.
    text: str = getattr(import_module(f"clparse.render.{format_name}_format"), what)(subject)
    return text
