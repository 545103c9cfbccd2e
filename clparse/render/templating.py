"""Fills the Jinja templates."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from clparse.render.views import cause_title, explanation, guidance, headline


def fill(template: str, escape: Callable[[object], str], **values: object) -> str:
    """Render a template. Every value goes through `escape`, whether or not the template remembers to."""
    environment = _environment(escape, template.endswith(".html"))
    return environment.get_template(template).render(
        cause_title=cause_title, explanation=explanation, guidance=guidance, headline=headline, **values
    )


@cache
def _environment(escape: Callable[[object], str], is_html: bool) -> Environment:
    """Return an environment that is kept, since compiling a template takes longer than filling it."""
    return Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=is_html,
        finalize=escape,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
