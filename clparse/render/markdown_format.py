"""Writes Markdown, for a reply to a post, a pull-request comment or a job summary."""

import re
from typing import TYPE_CHECKING

from clparse.render.escaping import inert, printable
from clparse.render.overview import Overview
from clparse.render.templating import fill
from clparse.render.views import Outcome

if TYPE_CHECKING:
    from clparse.matrix import Matrix

# An underscore inside a word is inert, and extension names are full of them.
_ACTIVE = re.compile(r"[\\`*\[\]<>|&~$#!]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=^\d)[.)](?= )")
# GitHub links mentions, issue numbers and addresses even through a backslash; a word joiner stops it.
_AUTOLINK = re.compile(r"(?<=[@#])(?=\w)|(?<=\w)(?=://)|(?<=GH)(?=-\d)|(?<=www)(?=\.)")
_ISSUE = r"https://github\.com(?=/\S+/(?:issues|pull)/\d)"
_CODE_OR_LINK = re.compile(r"(`[^`|]+`|https://[\w./#?=&%+~:@-]*[\w/])")
_MOST_COLUMNS = 30


class _Markdown(str):
    """Text that is Markdown already, and is not escaped again."""


def _block(lines: list[str]) -> _Markdown:
    """Return a code block. Nothing in one links or mentions, so long as no line can close it."""
    text = "\n".join(inert(printable(line)) for line in lines)
    fence = "`" * max((len(run) + 1 for run in re.findall("`{3,}", text)), default=3)
    return _Markdown(f"{fence}text\n{text}\n{fence}")


def _link(address: str) -> _Markdown:
    """Return a link. One to an issue goes through a host that leaves no mention in that issue."""
    return _Markdown(f"<{re.sub(_ISSUE, 'https://redirect.github.com', address)}>")


def _escape(value: object) -> str:
    if isinstance(value, _Markdown):
        return value
    return _AUTOLINK.sub("&#8288;", _ACTIVE.sub(r"\\\g<0>", printable(value)))


def _prose(text: str) -> _Markdown:
    """Return advice or a source, whose commands and addresses are to be copied or followed, and so stay whole."""
    pieces = _CODE_OR_LINK.split(printable(text))
    pieces[::2] = map(_escape, pieces[::2])
    pieces[1::2] = [inert(piece) if piece.startswith("`") else _link(piece) for piece in pieces[1::2]]
    return _Markdown("".join(pieces))


def _fill(template: str, **values: object) -> str:
    return fill(template, _escape, block=_block, link=_link, prose=_prose, markdown=_Markdown, **values)


def outcome(view: Outcome) -> str:
    """Return the result of `diff`, `check` or `doctor`."""
    return _fill("outcome.md", view=view)


def summaries(view: Overview) -> str:
    """Return the result of `show`."""
    return _fill("summaries.md", view=view)


def matrix(view: "Matrix") -> str:
    """Return the result of `matrix`."""
    # A diff has no use for these.
    from clparse.render.matrix_view import MatrixView
    from clparse.render.table import lay_out

    return _fill("matrix.md", view=MatrixView(view), table=lay_out(view.comparison, view.everything, _MOST_COLUMNS))
