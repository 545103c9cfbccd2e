"""Markdown, BBCode and table marks."""

import re

from clparse.paste.page import Line

FENCE = "```"

_MARK = re.compile(
    r"[`|*~\\\u2502]|\[/?(?:code|quote|b|i|pre|spoiler)\b|\{(?:code|noformat|\{\{)|\}\}\}|</?(?:pre|code|b)>", re.I
)
_FENCE = re.compile(
    r"```++(?:[a-z+-]{1,20}$)?|^\s*+~~~++\w*|\[/?(?:code|quote|pre|spoiler)(?:=[^\]]{0,200})?\]"
    r"|\{(?:code(?::\w+)?|noformat)\}|^\{\{\{|^\}\}\}$|^<(?:pre|code)>|</(?:pre|code)>$",
    re.IGNORECASE,
)
# `-- draws the tree in clinfo --list.
_EMPHASIS = re.compile(r"`(?!-- )|\*\*|\[/?[bi]\]|\\(?=[_\[\]()#*<>-])", re.IGNORECASE)
_CELL_BORDER = re.compile(r"(?:^|(?<=\s))[|\u2502]|[|\u2502](?=\s|$)")
_TABLE_RULE = re.compile(r"[-|:+ \t]+")


def unescape_newlines(lines: list[Line]) -> list[Line]:
    """Logs inside JSON strings, as notebooks and issue trackers' exports hold them."""
    if not any("\\n" in text for _, text in lines):
        return lines
    return [(number, piece) for number, text in lines for piece in _unescaped(text)]


def _unescaped(text: str) -> list[str]:
    if text.count("\\n") < 5 and not text.endswith(('\\n",', '\\n"')):
        return [text]
    text = re.sub(r'^\s*+"|\\n",?$', "", text)
    return text.replace("\\r", "").replace("\\t", "\t").replace('\\"', '"').split("\\n")


def strip_markup(lines: list[Line]) -> list[Line]:
    """Every kind of code fence becomes a line of its own, since a log rarely runs across one."""
    if not _MARK.search("\n".join([text for _, text in lines])):
        return lines
    stripped: list[Line] = []
    for number, text in lines:
        first, *after_fences = _FENCE.split(text)
        if first or not after_fences:
            stripped.append((number, _strip_inline(first)))
        for piece in after_fences:
            stripped.append((number, FENCE))
            if piece:
                stripped.append((number, _strip_inline(piece)))
    return stripped


def _strip_inline(text: str) -> str:
    text = _EMPHASIS.sub("", text)
    bare = text.strip()
    if bare.startswith("|") and bare.endswith("|") and not re.search(r"\s\|\s", bare):
        text = bare.replace("|", " | ")
    if bare.startswith(("|", "\u2502")) or bare.endswith(("|", "\u2502")):
        return "" if _TABLE_RULE.fullmatch(bare) else _CELL_BORDER.sub("  ", text)
    return text
