"""Tells apart the lines that stand between a log's entries."""

import re

ELISION = (
    r"(?i)^\W{0,3}(?:\.{2,}|\u2026|\. \. \.|snip|cut|truncated|omitted|skipped|etc)\W{0,40}$"
    r"|^[\[(<]?\s?(?:\.{3}|\u2026)|^[\[(<][\w .,]{0,40}(?:snip|trunc|omit|skip|remov|more|elid)[\w .,]{0,40}[\])>]$"
)
CLINFO_COMMAND = (
    r"(?i)(?:^|[$#>%\u276f\u279c]\s?)(?:sudo\s|\w{1,40}=\S{0,200}\s){0,4}\S{0,200}?"
    r"(?:clinfo|deviceQuery)(?:\.exe)?:?(?:$|\s?[-|>2])"
)
PROMPT = r"^(?:\(\S{1,40}\)\s)?(?:\[?[\w.-]{1,40}@[^$#]{1,200}[$#](?:\s|$)|\$(?:\s|$)|(?:PS )?[A-Z]:\\[^>]{0,200}>)"
CRASH = (
    r"^\^C|Segmentation fault|core dumped|^Aborted|^Killed|^Illegal instruction|^Bus error|Memory access fault"
    r"|LLVM ERROR|terminate called|received signal SIG|registered more than once|^ERROR: cl\w+\(-\d"
)
BUILD_LOG = "=== CL_PROGRAM_BUILD_LOG ==="
# Not prose: what drivers, loaders and compilers print.
DRIVER_MESSAGE = (
    rf"{BUILD_LOG}|{CRASH}|^:\d:|^\[(?:\s?\d+\.\d+|hsa)|^==\d+==|^\S{{0,80}}\s?(?:[Ee]rror|ERROR|[Ww]arning|WARNING)\b"
    r"|errors? generated|: error|cannot open|No such file|Permission denied|^dlerror|^invalid source|failed[:!,]"
    r"|^(?:[Bb]eignet|arm_release_ver|pci id for fd|amdgpu|radeon|MESA|libEGL|libva|DRM_IOCTL|Unsupported HSA)"
)
# "Key: value" under a key that no dialect knows.
FOREIGN_FIELD = r"^[A-Za-z][\w ()/.#&-]{1,45}\s?:\s?\S"
ROCMINFO = r"HSA Agents|HSA System Attributes|ROCk module|Marketing Name:|Max Waves Per CU:"

# What follows a label when a sentence, or source code, merely mentions it.
SENTENCE_START = (
    r"(?:is|are|was|and|or|of|in|on|for|to|the|that|which|as|but|has|have|does|did|not|should|can|will|from|with"
    r"|says|shows|reports|looks|seems|changed|field|line|value|must|now)\b[ ,']|[=:,.(]|0x[0-9a-f]{4}$"
)
_SENTENCE = r"^[a-z]+s [A-Za-z]|\s(?:is|are|was|I|it|my|this|that|but|not|you|we|should|when|because)\s|n't\b|\?$"

_LONGEST = 400


def matches(pattern: str, line: str) -> bool:
    return bool(re.search(pattern, line[:_LONGEST]))


def is_remark(line: str) -> bool:
    """A person's own words between pasted lines."""
    return bool(re.search(_SENTENCE, line[:_LONGEST])) and not matches(DRIVER_MESSAGE, line)


def is_prose(text: str) -> bool:
    return bool(re.match(SENTENCE_START, text) or re.search(_SENTENCE, text))
