"""For a pull-request comment or a job summary."""

import re
from typing import TYPE_CHECKING

from clparse.render.templating import fill
from clparse.render.views import Outcome, Overview, printable

if TYPE_CHECKING:
    from clparse.matrix import Matrix

# An underscore inside a word is inert, and extension names are full of them.
_ACTIVE = re.compile(r"[\\`*\[\]<>|&~$#!]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=^\d)[.)](?= )")
# GitHub links mentions, issue numbers and addresses even through a backslash; a word joiner stops it.
_AUTOLINK = re.compile(r"(?<=[@#])(?=\w)|(?<=\w)(?=://)|(?<=www)(?=\.)")


def _escape(value: object) -> str:
    return _AUTOLINK.sub("&#8288;", _ACTIVE.sub(r"\\\g<0>", printable(value)))


def outcome(view: Outcome) -> str:
    return fill("outcome.md", _escape, view=view)


def summaries(view: Overview) -> str:
    return fill("summaries.md", _escape, view=view)


def matrix(view: "Matrix") -> str:
    return fill("matrix.md", _escape, view=view)
