"""A cheap test that spares compiling and searching a regular expression."""

import re

_OPTIONAL = r"(?:[?*]|\{0?,|\{0\})"
_PIECE = re.compile(
    r"\\(?:x..|u....|.)|\[\^?\]?(?:\\.|[^\]])*\]|\{[\d,]+\}"
    r"|(?P<group>\((?:\?(?:P<\w+>|[a-z-]*:|>)|(?!\?)))|(?P<assertion>\()"
    rf"|(?P<end>\))(?P<optional>(?={_OPTIONAL}))?|(?P<bar>\|)|(?P<word>\w+(?!{_OPTIONAL}))"
)


def may_match(pattern: str, folded: str) -> bool:
    """False where a text, in lower case, lacks words that every match holds."""
    outer: list[tuple[bool, bool]] = []
    # Whether an earlier alternative of the open group may match, and whether this one still may.
    earlier, current = False, True
    for piece in _PIECE.finditer(pattern):
        match piece.lastgroup:
            case "word":
                current = current and (earlier or piece[0].lower() in folded)
            case "bar":
                earlier, current = earlier or current, True
            case "group" | "assertion":
                outer.append((earlier, current))
                earlier, current = piece.lastgroup == "assertion", True
            case "end" | "optional":
                inner = earlier or current or piece.lastgroup == "optional"
                earlier, current = outer.pop()
                current = current and inner
    return earlier or current
