"""Line ends, colour codes and invisible characters."""

import re

import ftfy

_LINE_END = re.compile(r"\r\r?\n|\r")
# With the escape itself, as an editor shows it, or with the escape dropped by a web form.
_ANSI = re.compile(
    r"(?:\x1b|\^\[|\u241b|\ufffd|\\e|\\033|\\x1b|\\u001b)\[[0-9;?]{0,30}[A-Za-z]"
    r"|\x1b\][^\x07\x1b\n]{0,500}(?:\x07|\x1b\\)|\x1b\(B|\[[0-9][0-9;]{0,12}m(?![a-z]{1,8}\])"
)
_INVISIBLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_ODD_SPACE = re.compile("[\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]")
_LONGEST_REPAIRED_LINE = 5000


def clean_characters(text: str) -> str:
    text = _LINE_END.sub("\n", text)
    if "Â" in text or "â" in text:
        # clinfo prints stray bytes, which make a UTF-8 file pass for Windows-1252.
        text = "\n".join(_repair(line) for line in text.split("\n"))
    if "[" in text or "\x1b" in text:
        text = _ANSI.sub("", text)
    if not text.isascii():
        text = _ODD_SPACE.sub(" ", text.removeprefix("ï»¿"))
    return _INVISIBLE.sub("", text)


def _repair(line: str) -> str:
    return ftfy.fix_encoding(line) if len(line) < _LONGEST_REPAIRED_LINE and not line.isascii() else line
