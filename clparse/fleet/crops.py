"""Lines that a terminal or `cut` cropped. A node's own text does not show the width, which counted its name too."""

import re

from clparse.model.host_names import NAMES
from clparse.parse.paste.gaps import crop_width

_WIDTHS = range(40, 301)
_PREFIX = re.compile(rf"{NAMES}(?:: |\t| \| (?=.*\(stdout\)))")


def with_crops_marked(text: str) -> str:
    if re.search(rf"(?m)^(?=.{{{_WIDTHS.stop}}}).*cl_", text):
        return text
    lines = text.split("\n")
    # Without their names, the same line of many nodes counts once.
    named = {" " * prefix.end() + line[prefix.end() :] for line in set(lines) if (prefix := _PREFIX.match(line))}
    width = crop_width(sorted(named, key=len, reverse=True), lambda _: True)
    if width not in _WIDTHS:
        return text
    # One short is a line that lost the space at its end as well.
    return "\n".join(line + "\u2026" * (width - len(line) in (0, 1)) for line in lines)
