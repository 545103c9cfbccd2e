"""Classifies the lines that stand around and between a log's own: prompts, commands, elisions, crashes and prose.

Pastes, fleets and causes all ask here, so that they agree. Patterns are left as strings, for `re` to compile when
one is first used: a clean log needs few of them.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

FENCE = "```"
ELISION = "..."
BUILD_LOG = "=== CL_PROGRAM_BUILD_LOG ==="
TIMESTAMP = r"\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?\]?"
# Only the start of a line is looked at, which bounds the time that a pattern can take.
_LONGEST = 400


class LineKind(Enum):
    """What a line is, if it is not a label with a value."""

    ELISION = auto()  # "...", "[truncated]": lines are left out here
    PROMPT = auto()  # a shell's prompt, or a command that runs clinfo or deviceQuery
    FENCE = auto()  # the start or end of a code block
    CRASH = auto()
    DRIVER_MESSAGE = auto()
    PROSE = auto()
    OTHER = auto()


@lru_cache(maxsize=4096)
def kind_of(line: str) -> LineKind:
    """Return the kind of a line. Where several fit, the first in `LineKind` wins."""
    if line == FENCE:
        return LineKind.FENCE
    if is_elision(line):
        return LineKind.ELISION
    if is_prompt(line):
        return LineKind.PROMPT
    if is_driver_message(line):
        return LineKind.CRASH if is_crash(line) else LineKind.DRIVER_MESSAGE
    return LineKind.PROSE if is_prose(line) else LineKind.OTHER


def _matches(pattern: str, line: str) -> bool:
    return bool(line and re.search(pattern, line[:_LONGEST]))


# Prompts and commands

# The programs that people run to look into OpenCL, on one machine or on many.
PROGRAMS = (
    r"(?:(?:amd-|rocm-)?clinfo|rocminfo|rocm-smi|nvidia-smi|clpeak|hashcat|darktable(?:-cltest)?|ls|ll|cat|tree|find"
    r"|head|tail|file|stat|glxinfo|vulkaninfo|modinfo"
    r"|groups|id|whoami|getent|dmesg|journalctl|lspci|lsmod|lshw|inxi|uname|modprobe|dkms|mokutil|[ef]?grep|rg|echo"
    r"|env|printenv|export|set|unset|ldd|ldconfig|strace|gdb|which|dpkg|apt(?:-get|-cache)?|pacman|rpm|dnf|zypper"
    r"|docker|podman|flatpak|snap|conda|python3?|usermod|sed|tee|rm|ln"
    r"|pdsh|clush|parallel|ansible(?:-playbook)?|srun|mpirun|mpiexec|kubectl)(?:\.exe)?"
)
# The start of a command: sudo, a variable, or one of those programs.
COMMAND = (
    rf"(?:(?:sudo|doas|time(?= \S+ -))\s|(?!BOOT_IMAGE|GRUB_)[A-Z][A-Za-z0-9_]+=\S*(?:\s|$)"
    rf"|(?:[\w.~/-]*[/\\])?{PROGRAMS}(?:\s(?!\()|[:;]?$))"
)
_ENVIRONMENT = r"(?:\(\S{1,40}\)\s)?"
# With a user and host, or a Windows drive.
SHELL_PROMPT = rf"{_ENVIRONMENT}(?:\[?[\w.-]{{1,40}}@[^$#\n]{{1,200}}[$#](?!\S)|(?:PS )?[A-Z]:\\[^>\n]{{0,200}}>)"
_SURE_PROMPT = (
    rf"(?:{SHELL_PROMPT}|{_ENVIRONMENT}\$(?!\S)|\S{{0,60}}\s?\u276f|\u279c(?:\s+\S+(?:\sgit:\S+(?:\s\u2717)?)?)?)\s?"
)
# These are prompts only in front of a command. `set -x` prints the plus.
_LIKELY_PROMPT = rf"(?:[^|]{{0,120}}?[$#%>\u276f\u03bb\u00bb\ue0b0]\s?|~\S*\s|\++ )(?={COMMAND})"
_PROMPT_SIGNS = "$#%>\u276f\u03bb\u00bb\ue0b0~+"
TOOL_NAMES = ("clinfo", "devicequery")
_RUNS_A_LOG_TOOL = (
    r"(?i)(?:^|^\++ |[$#>%\u276f\u279c]\s?)(?:sudo\s|\w{1,40}=\S{0,200}\s){0,4}\S{0,200}?"
    r"(?:clinfo|deviceQuery)(?:\.exe)?:?(?:$|\s?[-|>2]|\s\d+:)"
)


def prompt_of(line: str) -> str:
    """Return the shell's prompt that starts a line, with the space after it, or "" if there is none."""
    head = line[:_LONGEST]
    found = re.match(_SURE_PROMPT, head)
    if not found and any(map(head.__contains__, _PROMPT_SIGNS)):
        found = re.match(_LIKELY_PROMPT, head)
    return found[0] if found else ""


def starts_with_command(text: str) -> bool:
    """Return True if a text, without its prompt, starts as a command that runs a known program."""
    return bool(re.match(COMMAND, text[:_LONGEST]))


def runs_a_log_tool(line: str) -> bool:
    """Return True if the line is a command that runs clinfo or deviceQuery, with or without a prompt."""
    lowered = line[:_LONGEST].lower()
    return any(map(lowered.__contains__, TOOL_NAMES)) and _matches(_RUNS_A_LOG_TOOL, line)


def is_prompt(line: str) -> bool:
    """Return True if the line shows that the output above it has ended and the shell has taken over."""
    return bool(prompt_of(line)) or runs_a_log_tool(line)


# Filters


class Filter(Enum):
    """What a command does to its program's output."""

    SELECTS_LINES = auto()  # grep, awk, sed -n
    REARRANGES_LINES = auto()  # sort, uniq, cut
    KEEPS_STRETCHES = auto()  # head, tail, a pager, grep with context lines
    SELECTS_A_DEVICE = auto()  # clinfo -d

    @property
    def may_drop_everything(self) -> bool:
        """Whether a program that printed a log may be left with no line at all."""
        return self in (Filter.SELECTS_LINES, Filter.KEEPS_STRETCHES)


_KEEPS_STRETCHES = r"\|\s?(?:(?:head|tail|less|more)\b|e?grep\b[^|]*\s-\w*[ABC]\s?\d)"
_SELECTS_LINES = r"(?i)\|\s?(?:[ef]?grep|rg|ag|ack|findstr|select-string|sls|awk|sed(?!\s(?:-\w\s)*\W?s\W))\b"
_REARRANGES_LINES = r"(?i)\|\s?(?:sort|uniq|cut)\b"
_SELECTS_A_DEVICE = r"clinfo\S*\s[^|>]*?(?<!\S)(?:-d\b|--device|\d+:\d*(?!\S))"


def filters_in(command: str) -> set[Filter]:
    """Return all that a command line does to its program's output."""
    others, stretches = re.subn(_KEEPS_STRETCHES, "", command[:_LONGEST])
    found = {
        Filter.KEEPS_STRETCHES: bool(stretches),
        Filter.SELECTS_LINES: _matches(_SELECTS_LINES, others),
        Filter.REARRANGES_LINES: _matches(_REARRANGES_LINES, others),
        Filter.SELECTS_A_DEVICE: _matches(_SELECTS_A_DEVICE, command),
    }
    return {each for each, is_found in found.items() if is_found}


# Elisions

_LEFT_OUT = r"snip|trunc|omit|skip|remov|elid|cut\b|more\b|others\b|rest\b|etc\b"
_ELISION = (
    rf"(?i)[\[(<]\s?(?:\.{{2,}}|\u2026|--|[\w .,'-]{{0,40}}?\b(?:{_LEFT_OUT})[\w .,'-]{{0,40}})\s?[\])>]"
    r"|(?<!NULL, )(?<!\.)\.{2,}+(?![/:])|\u2026|\. \. \.|^(?:--|\.|\u22ee)$"
    r"|\b(?:snip(?:ped)?|truncated|omitted|skipped|cut|etc|and so on|and (?:\d+ |many )?(?:more|others))\W{0,40}$"
)
_PLACEHOLDER = r"(?i)[\[(<](?:hidden|censored|masked|private)[\])>]|\bredacted\b|\*{3,}|\bx{3,}\b|\u2588"
# One of these is in every line that those two patterns match, and finding them is far cheaper.
MARKER_HINTS = (
    *("..", "\u2026", ". . .", "-- ", "--]", " . ", "\u22ee", "snip", "trunc", "omit", "skip", "remov", "elid", "cut"),
    *("more", "others", "rest", "etc", "so on", "hidden", "censored", "masked", "private", "redacted", "***", "xxx"),
    "\u2588",
)


class Omitted(Enum):
    """What a marker stands for."""

    LINES = auto()
    PART_OF_ITS_LINE = auto()
    A_WORD = auto()  # a placeholder such as "[redacted]"


class Marker(NamedTuple):
    """A sign that text was left out at this offset in a line."""

    at: int
    omitted: Omitted


def markers_in(line: str) -> Iterator[Marker]:
    """Yield each sign that a person or a program left text out. One that starts its line stands for whole lines."""
    if not any(map(f" {line.lower()} ".__contains__, MARKER_HINTS)):
        return
    for found in re.finditer(_ELISION, line):
        starts_line = not any(map(str.isalnum, line[: found.start()][:20]))
        yield Marker(found.start(), Omitted.LINES if starts_line else Omitted.PART_OF_ITS_LINE)
    for found in re.finditer(_PLACEHOLDER, line):
        yield Marker(found.start(), Omitted.A_WORD)


@lru_cache(maxsize=4096)
def is_elision(line: str) -> bool:
    """Return True if the line stands for lines that were left out, as "..." and "<output omitted>" do."""
    return any(marker.omitted is Omitted.LINES for marker in markers_in(line.strip()[:_LONGEST]))


# What programs print

# As shells, C libraries, drivers, the kernel and CI runners put it.
_STARTS_AS_A_CRASH = (
    r"\^C|Aborted|Killed|Illegal instruction|Bus error|Floating point exception|Trace/breakpoint trap|Terminated"
    r"|Process \d+ stopped|Abort trap|Stack dump:|ERROR: cl\w+\(-\d|(?:free|malloc|realloc|munmap_chunk)\(\): "
    r"|(?:zsh:|\[\d+\])\s+(?:\d+ )?(?:segmentation fault|abort|killed|bus error|illegal hardware|IOT instruction)"
    r"|(?:\S+: )?(?:line \d+:\s+|\[\d+\]\+?\s+)?\d+\s+(?:Aborted|Killed|Illegal in|Bus error|Floating|Terminated)"
)
_FATAL_SIGNAL = r"(?:SEGV|ABRT|BUS|ILL|FPE|KILL)\b"
# A shell's 128 plus a signal, and the exceptions of Windows.
_FATAL_STATUS = r"(?:13[24-9]|-107374\d{4}|32212\d{5})\b"
_HOLDS_A_CRASH = (
    # Whatever ran the program names the signal, numbers it, or gives the exit status.
    rf"received signal SIG|(?:by|with|signal|Signals)\W{{1,2}}SIG{_FATAL_SIGNAL}|status=\d+/{_FATAL_SIGNAL}"
    r"|terminated by signal|killed by signal|signal:? (?:[46-9]|11)\b|signal: (?:segm|abort|killed|bus e|illegal)"
    rf"|(?:exit(?:ed with)?|non-zero|return) ?(?:code|status)[:= ']{{1,3}}{_FATAL_STATUS}|\] Error {_FATAL_STATUS}"
    r"|\*\*\*Exception: |EXC_BAD_|ERROR: AddressSanitizer"
    # The shell's own words, in the languages that posts most often have.
    r"|Segmentation fault|core dumped|command dumped core|Speicherzugriffsfehler|Erreur de segmentation"
    r"|Violaci.n de segmento|Errore di segmentazione|Falha de segmenta|\u6bb5\u9519\u8bef"
    r"|\u041e\u0448\u0438\u0431\u043a\u0430 \u0441\u0435\u0433\u043c\u0435\u043d\u0442"
    # A library's last message.
    r"|Memory access fault|LLVM ERROR|terminate called|registered more than once|double free or corruption"
    r"|corrupted (?:double-linked|size vs)|stack smashing detected|Assertion .{1,300} failed|' panicked at "
    # A system's log tells of every program's crash.
    r"|(?:clinfo|deviceQuery)(?:\[\d+\]:? segfault at|\) of user \d+ dumped core)"
)
_DRIVER_MESSAGE = (
    rf"{BUILD_LOG}|^:\d:|^\[(?:\s?\d+\.\d+|hsa)|^==\d+==|^\S{{0,80}}\s?(?:[Ee]rror|ERROR|[Ww]arning|WARNING|FATAL)\b"
    r"|(?:error|warning)s? generated|: error|cannot open|No such file|Permission denied|^dlerror|^invalid source"
    r"|^(?:[Bb]eignet(?! \d)|arm_release_ver|pci id for fd|amdgpu|radeon|MESA|libEGL|libva|DRM_IOCTL|Unsupported HSA)"
    r"|failed[:!,]|^param: \d+, val: |^Assuming \d+kB available|^May lead to reduced performance"
)
_FIELD = r"^[A-Za-z][\w ()/.#&-]{1,45}\s?:\s?\S"


def is_crash(line: str) -> bool:
    """Return True if the line says that a program was killed, or died."""
    return bool(re.match(_STARTS_AS_A_CRASH, line[:_LONGEST])) or _matches(_HOLDS_A_CRASH, line)


def is_fatal_status(line: str) -> bool:
    """Return True if the line is only the exit status of a program that crashed, as `echo $?` prints it."""
    return bool(re.fullmatch(_FATAL_STATUS, line))


def is_driver_message(line: str) -> bool:
    """Return True for what drivers, loaders and compilers print, crashes included."""
    return _matches(_DRIVER_MESSAGE, line) or is_crash(line)


def is_foreign_field(line: str) -> bool:
    """Return True for `Key: value`, the form in which any program lists things."""
    return _matches(_FIELD, line) and len(line.split()) < 9 and not (is_driver_message(line) or is_prompt(line))


# Prose

_FIRST_PERSON = r"\b(?:I|[Mm]y)\b"
_PROSE = r"^[a-z]+s [A-Za-z]|\s(?:is|are|was|I|it|my|this|that|but|not|you|we|should|when|because)\s|n't\b|\?$"
_COMMON_WORDS = (
    r"(?:^|\s)(?:I|I'\w+|[Mm]y|[Yy]our?|[Ww]e|[Ii]t|[Tt]his|[Tt]hat|[Tt]he|is|are|was|but|and|[Pp]lease|[Tt]ry"
    r"|[Oo]utput|[Hh]ere|gives|says|shows)[\s,:]"
)
_AFTER_A_MENTION = (
    r"(?:is|are|was|and|or|of|in|on|for|to|the|that|which|as|but|has|have|does|did|not|should|can|will|from|with"
    r"|says|shows|reports|looks|seems|changed|field|line|value|must|now)\b[ ,']|[=:,.(]|0x[0-9a-f]{4}$"
)


def is_prose(line: str) -> bool:
    """Return True if the line is surely a person's own words, and so no device's name and no driver's message."""
    return _matches(_PROSE, line) and not is_driver_message(line)


def may_be_prose(line: str) -> bool:
    """Return True if the line has a sentence's common words. Programs print such lines too."""
    return _matches(_COMMON_WORDS, line)


def is_first_person(line: str) -> bool:
    """Return True if the line says "I" or "my", which programs do not."""
    return _matches(_FIRST_PERSON, line)


def continues_a_sentence(text: str) -> bool:
    """Return True if the text after a label shows that a sentence, or source code, merely mentions that label."""
    return bool(re.match(_AFTER_A_MENTION, text))


# Source code

_SOURCE_CODE = (
    r"""^\s*(?:[\w.:<>*&\[\]]+ ){1,4}[+:]?= [a-z]{0,2}["'`\[({]|^\s*(?:def|fn|func|function) \w+\(|^\s*#include ?[<"]"""
    r"""|^\s*(?:assert|return|if|elif|case|echo)\b.*["']|^\s*[\w.:!]+\([a-z]?["']|<<-? ?['"]?EOF\b|^\s*(?:\"{3}|'{3})"""
)


def is_source_code(line: str) -> bool:
    """Return True if the line is a statement of some program, in whose strings a log's line is only mentioned."""
    return _matches(_SOURCE_CODE, line)
