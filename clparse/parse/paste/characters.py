"""Cleans up line ends, colour codes and invisible characters."""

import re

# With the escape itself, as an editor shows it, or with the escape dropped by a web form.
_ANSI = (
    r"(?:\x1b|\^\[|\u241b|\ufffd|\\e|\\033|\\x1b|\\u001b)\[[0-9;?]{0,30}[A-Za-z]"
    r"|\x1b\][^\x07\x1b\n]{0,500}(?:\x07|\x1b\\)|\x1b\(B|\[[0-9][0-9;]{0,12}m(?![a-z]{1,8}\])"
)
_INVISIBLE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
_ODD_SPACE = "[\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]"
_PLAIN = b"\t\n" + bytes(range(0x20, 0x7F))
# A character in UTF-8 that was read as Windows-1252 or Latin-1: on a page served wrongly, or beside one stray byte.
_TRAIL = "[\x80-\xbf" + bytes(range(0x80, 0xA0)).decode("cp1252", errors="ignore") + "]"
_MISREAD = f"[\xc2-\xdf]{_TRAIL}|[\xe0-\xef]{_TRAIL}{{2}}|[\xf0-\xf4]{_TRAIL}{{3}}"


def clean_characters(text: str) -> str:
    """Return a text with plain newlines and spaces, and without colour codes or invisible characters."""
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if not text.isascii():
        text = re.sub(_MISREAD, _as_utf_8, text)
    if "\x1b" in text or re.search(r"\[[0-9;]*+m", text):
        text = re.sub(_ANSI, "", text)
    if not text.encode(errors="surrogatepass").translate(None, _PLAIN).decode(errors="replace").isprintable():
        text = re.sub(_INVISIBLE, "", re.sub(_ODD_SPACE, " ", text))
    return text


def _as_utf_8(misread: re.Match[str]) -> str:
    data = b"".join(each.encode("latin-1" if each <= "\xff" else "cp1252") for each in misread[0])
    return data.decode(errors="ignore") or misread[0]
