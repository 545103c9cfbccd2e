"""Who speaks in a line that is no part of a log: the shell, a driver, or a person."""

import re

FENCE = "```"
BUILD_LOG = "=== CL_PROGRAM_BUILD_LOG ==="
SHELL_PROMPT = r"(?:\(\S{1,40}\)\s)?(?:\[?[\w.-]{1,40}@[^$#\n]{1,200}[$#](?!\S)|(?:PS )?[A-Z]:\\[^>\n]{0,200}>)"

_PROMPT = rf"^(?:{SHELL_PROMPT}|(?:\(\S{{1,40}}\)\s)?\$(?!\S)|\S{{0,60}}\s?\u276f|\u279c)"
_COMMAND = (
    r"(?i)(?:^|[$#>%\u276f\u279c]\s?)(?:sudo\s|\w{1,40}=\S{0,200}\s){0,4}\S{0,200}?"
    r"(?:clinfo|deviceQuery)(?:\.exe)?:?(?:$|\s?[-|>2]|\s\d+:)"
)
_CRASH = (
    r"^\^C|Segmentation fault|core dumped|^Aborted|^Killed|^Illegal instruction|^Bus error|Memory access fault"
    r"|LLVM ERROR|terminate called|received signal SIG|registered more than once|^ERROR: cl\w+\(-\d"
)
_DRIVER = (
    rf"{BUILD_LOG}|{_CRASH}|^:\d:|^\[(?:\s?\d+\.\d+|hsa)|^==\d+==|^\S{{0,80}}\s?(?:[Ee]rror|ERROR|[Ww]arning|WARNING)\b"
    r"|errors? generated|: error|cannot open|No such file|Permission denied|^dlerror|^invalid source|failed[:!,]"
    r"|^(?:[Bb]eignet(?! \d)|arm_release_ver|pci id for fd|amdgpu|radeon|MESA|libEGL|libva|DRM_IOCTL|Unsupported HSA)"
    r"|^param: \d+, val: |^Assuming \d+kB available|^May lead to reduced performance"
)
# What follows a label when a sentence, or source code, merely mentions it.
_SENTENCE_START = (
    r"(?:is|are|was|and|or|of|in|on|for|to|the|that|which|as|but|has|have|does|did|not|should|can|will|from|with"
    r"|says|shows|reports|looks|seems|changed|field|line|value|must|now)\b[ ,']|[=:,.(]|0x[0-9a-f]{4}$"
)
_SENTENCE = r"^[a-z]+s [A-Za-z]|\s(?:is|are|was|I|it|my|this|that|but|not|you|we|should|when|because)\s|n't\b|\?$"
_FIELD = r"^[A-Za-z][\w ()/.#&-]{1,45}\s?:\s?\S"
_LONGEST = 400


def _matches(pattern: str, line: str) -> bool:
    return bool(line and re.search(pattern, line[:_LONGEST]))


def is_command(line: str) -> bool:
    """It runs one of the tools."""
    return _matches(_COMMAND, line)


def is_prompt(line: str) -> bool:
    return _matches(_PROMPT, line) or is_command(line)


def is_crash(line: str) -> bool:
    return _matches(_CRASH, line)


def is_driver_message(line: str) -> bool:
    """What drivers, loaders and compilers print."""
    return _matches(_DRIVER, line)


def is_remark(line: str) -> bool:
    """A person's own words."""
    return _matches(_SENTENCE, line) and not is_driver_message(line)


def is_foreign_field(line: str) -> bool:
    """`Key: value`, as any program lists things."""
    return _matches(_FIELD, line) and len(line.split()) < 9 and not (is_driver_message(line) or is_prompt(line))


def starts_a_sentence(text: str) -> bool:
    return bool(re.match(_SENTENCE_START, text))


def is_prose(text: str) -> bool:
    return starts_a_sentence(text) or _matches(_SENTENCE, text)
