"""For a pull-request comment or a job summary."""

import re
from typing import TYPE_CHECKING

from clparse.render.escaping import inert, printable
from clparse.render.templating import fill
from clparse.render.views import Outcome, Overview

if TYPE_CHECKING:
    from clparse.matrix import Matrix

# An underscore inside a word is inert, and extension names are full of them.
_ACTIVE = re.compile(r"[\\`*\[\]<>|&~$#!]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=^\d)[.)](?= )")
# GitHub links mentions, issue numbers and addresses even through a backslash; a word joiner stops it.
_AUTOLINK = re.compile(r"(?<=[@#])(?=\w)|(?<=\w)(?=://)|(?<=GH)(?=-\d)|(?<=www)(?=\.)")
_ISSUE = r"https://github\.com(?=/\S+/(?:issues|pull)/\d)"
_MOST_COLUMNS = 30


class _Markdown(str):
    """Already safe."""


def _block(lines: list[str]) -> _Markdown:
    """Nothing in a code block links or mentions, so long as no line can close it."""
    text = "\n".join(inert(printable(line)) for line in lines)
    fence = "`" * max((len(run) + 1 for run in re.findall("`{3,}", text)), default=3)
    return _Markdown(f"{fence}text\n{text}\n{fence}")


def _link(address: str) -> _Markdown:
    """Through this host, a link to an issue leaves no mention in that issue."""
    return _Markdown(f"<{re.sub(_ISSUE, 'https://redirect.github.com', address)}>")


def _escape(value: object) -> str:
    if isinstance(value, _Markdown):
        return value
    return _AUTOLINK.sub("&#8288;", _ACTIVE.sub(r"\\\g<0>", printable(value)))


def outcome(view: Outcome) -> str:
    return fill("outcome.md", _escape, view=view, block=_block, link=_link)


def summaries(view: Overview) -> str:
    return fill("summaries.md", _escape, view=view)


def matrix(view: "Matrix") -> str:
    from clparse.render.matrix_view import MatrixView  # a diff has no use for the matrix

    return fill("matrix.md", _escape, view=MatrixView(view), most=_MOST_COLUMNS)
