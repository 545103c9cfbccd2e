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

_LONGEST = 400


def matches(pattern: str, line: str) -> bool:
    return bool(re.search(pattern, line[:_LONGEST]))
