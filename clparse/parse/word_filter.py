"""Tells from a text's words, without scanning it, that it has no part of a log. It never rules out a text that has."""

import re
from collections.abc import Sequence

from clparse.parse.dialects import Dialect, Label
from clparse.parse.lines import TOOL_NAMES
from clparse.parse.paste.page import fold

_MEMBERS = (" cl_", " cles_", "__opencl_c_")  # of lists that can run on for pages
_JSON = ('"cl_', '"platforms"', "platforms: [")
# Escapes and emphasis, which `paste` would undo.
_MARKS = {"\\n": " ", "\\t": " ", "\\": "", "**": "", "`": "", "[b]": "", "[/b]": "", "| ": " "}
_LETTERS = re.compile("[a-z]+")


class WordFilter:
    """The labels of some dialects, indexed by the longest word of each."""

    def __init__(self, dialects: Sequence[Dialect]) -> None:
        # Below a command that runs a tool, any label counts.
        self._phrases = [*TOOL_NAMES, *_MEMBERS, *_JSON, *(phrase for each in dialects for phrase in each.phrases)]
        self._by_word: dict[str, list[tuple[set[str], Label]]] = {}
        for label in (label for dialect in dialects for label in dialect.labels):
            words = _LETTERS.findall(label.text.lower())
            # These start no log, and one common word is no sign of one. In a log, their neighbours are.
            if words and label.evidence not in ("weak", "prompted") and not label.text.isalpha():
                self._by_word.setdefault(max(words, key=len), []).append(({*words}, label))

    def may_hold_a_log(self, text: str) -> bool:
        """Return False only if the text has no label that could start a log, and no line of a long list."""
        for mark, meaning in _MARKS.items():
            text = text.replace(mark, meaning) if mark[0] in text and mark[-1] in text else text
        pieces = text.split()
        text = f" {' '.join(pieces)} "
        folded, words = fold(text), set(_LETTERS.findall(" ".join(set(pieces)).lower()))
        return any(phrase in folded for phrase in self._phrases) or any(
            needed <= words and _stands_in(text, folded, label)
            for word in words & self._by_word.keys()
            for needed, label in self._by_word[word]
        )


def _stands_in(text: str, folded: str, label: Label) -> bool:
    if label.text.startswith("~"):
        starts = (found.start() for found in re.finditer(rf"{label.text[1:]}\b", folded))
        return any(label.shape.regex.match(text, start) for start in starts)
    endings = (":", " :") if "colons" in label.dialect.style else (" ",)
    return any(label.text.lower() + ending in folded for ending in endings)
