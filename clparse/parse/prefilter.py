"""A cheap test that spares compiling and searching a regular expression."""

import re
from functools import cache

_OPTIONAL = r"(?:[?*]|\{0?,|\{0\})"
_PIECE = re.compile(
    r"\\(?:x..|u....|.)|\[\^?\]?(?:\\.|[^\]])*\]|\{[\d,]+\}"
    r"|(?P<group>\((?:\?(?:P<\w+>|[a-z-]*:|>)|(?!\?)))|(?P<assertion>\()"
    rf"|(?P<end>\))(?P<optional>(?={_OPTIONAL}))?|(?P<bar>\|)|(?P<word>\w+(?!{_OPTIONAL}))"
)

# Alternatives, each a list of the words and groups that it needs.
Needs = list[list["str | Needs"]]


def may_match(pattern: str, folded: str) -> bool:
    """False where a text, in lower case, lacks words that every match holds."""
    return _are_met(_needs(pattern), folded)


def _are_met(needs: Needs, folded: str) -> bool:
    return any(
        all(each in folded if isinstance(each, str) else _are_met(each, folded) for each in one) for one in needs
    )


@cache
def _needs(pattern: str) -> Needs:
    groups: list[Needs] = [[[]]]
    for piece in _PIECE.finditer(pattern):
        match piece.lastgroup:
            case "word":
                groups[-1][-1].append(piece[0].lower())
            case "bar":
                groups[-1].append([])
            case "group":
                groups.append([[]])
            case "assertion":
                groups.append([[], []])
            case "optional":
                groups.pop()
            case "end" if all(inner := groups.pop()):
                groups[-1][-1].append(inner)
    return groups[0]
