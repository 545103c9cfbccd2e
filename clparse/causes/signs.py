"""Finds a sign in a post: a message, a setting or a circumstance, in any of its spellings."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import Literal, NamedTuple

import msgspec

from clparse.causes.post import Post, Voice
from clparse.causes.speech import is_printed, is_stated
from clparse.model import Remark
from clparse.parse.prefilter import may_match

_MOST_MATCHES = 5000


class Sign(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`docs/causes.md` describes the fields."""

    says: tuple[str, ...]
    where: Literal["output", "shell", "stated", "anywhere"] = "output"
    after: str = ""


class Sighting(NamedTuple):
    lines: Sequence[Remark]
    values: Mapping[str, str] = {}


def sightings(sign: Sign, post: Post) -> list[Sighting]:
    """In the order of the post. Where a program shows it, what people say of it is left out."""
    found = sorted((each for pattern in sign.says for each in _matches(pattern, sign, post)), key=lambda each: each[:2])
    return [sighting for is_hearsay, _, sighting in found if is_hearsay == found[0][0]]


def _matches(pattern: str, sign: Sign, post: Post) -> Iterator[tuple[bool, int, Sighting]]:
    if not may_match(pattern, post.words):
        return
    for match in islice(_compiled(pattern).finditer(post.text), _MOST_MATCHES):
        index = post.index_at(match.start())
        row, start = post.rows[index], match.start() - post.starts[index]
        before, after = row.text[:start], row.text[match.end() - post.starts[index] :]
        if row.voice is Voice.COMMAND:
            is_shown = sign.where != "output" and not re.search(r"\b(?:[ef]?grep|rg|sed|echo|unset)\s", before)
        else:
            is_shown = row.voice is Voice.OUTPUT and is_printed(before, after)
        is_told = sign.where == "stated" and row.voice is Voice.OUTPUT and is_stated(before, after)
        if (is_shown or is_told or sign.where == "anywhere") and re.search(sign.after, row.heading):
            rest = post.rows[index + 1 : post.index_at(match.end() - 1) + 1]
            values = {name: text for name, text in match.groupdict().items() if text is not None}
            yield not is_shown, match.start(), Sighting([row.quoted(start), *(each.quoted() for each in rest)], values)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """A space may have become a line's end, or been lost at one. An ellipsis is any text, over one wrap at most."""
    return re.compile(pattern.replace(" ", r"\s?").replace("…", r".{0,200}?(?:\n.{0,200}?)??"), re.I | re.MULTILINE)
