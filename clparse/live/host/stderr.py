"""Makes what a driver printed the same from run to run, so that an unchanged machine gives the same snapshot."""

import re
import tempfile

_VARYING = {
    r"(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\b\d\d:\d\d:\d\d(?:[.,]\d+)?Z?|\b\d+(?:\.\d+)? ?[mun]s\b": "(time)",
    r"(?<=\[) *\d+\.\d{3,}(?=\])": "(time)",
    r"\b0x[0-9a-f]{6,}\b|\b0000[57][0-9a-f]{11}\b": "(address)",
    r"\b(pid|tid|process|thread)([ :=#]+)\d+\b": r"\1\2(id)",
    # As sanitizers, Open MPI, syslog and glibc's dynamic linker print a process id.
    r"(?<===)\d+(?===)|(?<=[:\w])\[\d+\](?=:)|^\[[\w.-]+:\d+\]|^ +\d+:(?=\t)": "(id)",
}


def stable(text: str) -> str:
    """Return the text with placeholders for temporary files, times, addresses and process ids."""
    text = re.sub(rf"(?<![\w/.])({re.escape(tempfile.gettempdir())}|/tmp)[/\\][^\s:'\"]*", "(temporary file)", text)
    for pattern, placeholder in _VARYING.items():
        text = re.sub(pattern, placeholder, text, flags=re.IGNORECASE | re.MULTILINE)
    return text
