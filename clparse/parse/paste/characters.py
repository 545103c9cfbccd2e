"""Line ends, colour codes and invisible characters."""

import re

# With the escape itself, as an editor shows it, or with the escape dropped by a web form.
_ANSI = (
    r"(?:\x1b|\^\[|\u241b|\ufffd|\\e|\\033|\\x1b|\\u001b)\[[0-9;?]{0,30}[A-Za-z]"
    r"|\x1b\][^\x07\x1b\n]{0,500}(?:\x07|\x1b\\)|\x1b\(B|\[[0-9][0-9;]{0,12}m(?![a-z]{1,8}\])"
)
_INVISIBLE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
_ODD_SPACE = "[\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]"
_PLAIN = b"\t\n" + bytes(range(0x20, 0x7F))
# The few non-ASCII characters in a log, which a page served in the wrong encoding turns into several.
_OFTEN_MANGLED = "\xa0\u200b\u2122\xae\u2026"


def clean_characters(text: str) -> str:
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if "Â" in text or "â" in text:
        for meant in _OFTEN_MANGLED:
            text = text.replace(meant.encode().decode("cp1252"), meant)
    if "\x1b" in text or re.search(r"\[[0-9;]*+m", text):
        text = re.sub(_ANSI, "", text)
    if not text.encode(errors="surrogatepass").translate(None, _PLAIN).decode(errors="replace").isprintable():
        text = re.sub(_INVISIBLE, "", re.sub(_ODD_SPACE, " ", text))
    return text.removeprefix("ï»¿")
