"""Tells from a text's words, without walking it, that it has no part of a log. It may err only the other way."""

import re
from collections.abc import Iterable

from clparse.parse.dialects import Dialect, Label
from clparse.parse.prefilter import may_match

_COMMANDS = ("clinfo", "devicequery")  # below which any label counts
_MEMBERS = (" cl_", " cles_", "__opencl_c_")  # of lists that can run on for pages
_JSON = ('"cl_', '"platforms"', "platforms: [", '": ')  # the last is in any line of an indented report
# Escapes and emphasis, which `paste` would undo.
_MARKS = {"\\n": " ", "\\t": " ", "\\": "", "**": "", "`": "", "[b]": "", "[/b]": "", "| ": " "}
_LETTERS = re.compile("[a-z]+")


class Sieve:
    def __init__(self, dialects: Iterable[Dialect]) -> None:
        self._by_word: dict[str, list[tuple[set[str], Label]]] = {}
        for label in (label for dialect in dialects for label in dialect.labels):
            # These start no log, and one common word is no sign of one. In a log, their neighbours are.
            if label.evidence not in ("weak", "prompted") and not label.text.isalpha():
                words = _LETTERS.findall(label.text.lower())
                self._by_word.setdefault(max(words, key=len, default=""), []).append(({*words}, label))

    def may_hold_a_log(self, text: str) -> bool:
        for mark, meaning in _MARKS.items():
            text = text.replace(mark, meaning) if mark[0] in text and mark[-1] in text else text
        pieces = text.split()
        text = f" {' '.join(pieces)} "
        folded, words = text.lower(), {"", *_LETTERS.findall(" ".join(set(pieces)).lower())}
        return any(sign in folded for sign in (*_COMMANDS, *_MEMBERS, *_JSON)) or any(
            needed <= words and _stands_in(text, folded, label)
            for word in words & self._by_word.keys()
            for needed, label in self._by_word[word]
        )


def _stands_in(text: str, folded: str, label: Label) -> bool:
    if label.text.startswith("~"):
        return may_match(label.shape.pattern, folded) and bool(label.shape.regex.search(text))
    endings = (":", " :") if "colons" in label.dialect.style else (" ",)
    return any(label.text.lower() + ending in folded for ending in endings)
