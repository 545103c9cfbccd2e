"""Cheap tests that spare a regular expression."""

import re
from functools import cache


@cache
def longest_word(pattern: str) -> str:
    """Of those that every match holds, in lower case. Looking for it is far cheaper than compiling and searching."""
    bare = re.sub(r"\\.|\[(?:\\.|[^\]])+\]|\w(?=[?*{])|\{[\d,]+\}", " ", pattern)
    while "(" in bare:
        bare = re.sub(r"\([^()]*\)", " ", bare)
    return "" if "|" in bare else max(re.findall(r"\w*", bare.lower()), key=len)
