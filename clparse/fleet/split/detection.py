"""A quick look for the signs of a fleet, which spares most texts the splitting."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from clparse.model.properties import ALIASES, PROPERTIES

# How a program's log begins.
_FIRST_LABELS = (
    *("Number of platforms", "#PLATFORMS", "Platform #0", "Detected \\d+ CUDA", "cudaGetDeviceCount returned"),
    *("HSA System Attributes", "OpenCL Platform ID #1", '"platforms"', '"schema_version"'),
    # doctor's. Each label starts with a literal, so that `re` can skip to them.
    *(r"\| ok \| system ", "ok  +system "),
)
# Labels from all parts of a log, so that nearly every excerpt holds one.
_LATER_LABELS = (
    *("Number of devices", "Platform (?:Name|Version|#)", r"Device (?:Name|Type|Version|Ext|\d+:)"),
    *("Driver [Vv]ersion", "Max (?:compute|work group|memory)", "Global memory", "Total amount of", "Local memory"),
    *("ICD loader Profile", "Result = ", "Backend Device ID", "Marketing Name", "`-- Device #", r"\+-- Device #"),
    r"CL_(?:DEVICE(?!_TYPE_)|PLATFORM|DRIVER)_\w++(?![,)])",
    *(r"\| ok \| (?:loader|GPU) ", "ok  +(?:loader|GPU) "),
    r'"CL_(?:DEVICE|PLATFORM|DRIVER)_\w++" ?:',
)
_LABEL = re.compile("|".join((*_FIRST_LABELS, *_LATER_LABELS)))
_FIRST_LABEL = re.compile("|".join(_FIRST_LABELS))
# What stands before a label and is the log's own: a platform's or a device's number in `clinfo --raw`, JSON's brace.
_RAW_INDEX = r"(?:\[\w*/(?:\*|-?\d+)\]|(?<!\S)\d{1,2}:\d{0,2}(?=\s))\s*+"
_LOG_LINE = rf"(?m)^[ \t{{]*+(?:{_RAW_INDEX})?({_LABEL.pattern})"
_LONGEST_PREFIX = 2000

# What follows the value on a log's first line: a short text with a name or a number, and some punctuation.
TAG_AT_THE_END = (
    r"Number of platforms:?\s++\d++[ \t]*+(?=[^\n]{0,60}[^\w\s])(\S{0,60}(?: \S{1,60}){0,3}?\w\S{0,3})[ \t]*\n"
)
# Each starts with a literal, to which `re` can skip.
_HEADING_SIGNS = (
    r"---------------[ \t]*+\n.*\n.{0,200}?---------------",
    r"\| (?<= \| )(?:CHANGED|SUCCESS|FAILED|UNREACHABLE|SKIPPED)",
    r"TASK \[",
    r"\[(?<=\d \[)(?:SUCCESS|FAILURE)\] ",
    r"\](?: => |: (?:FAILED|UNREACHABLE)! =>)",
)
# One machine's runs and drivers are numbered too, as in run2 and rocm6.1.
_NOT_A_HOST = r"(?:run|try|test|attempt|step|day|v|log|output)[_-]?\d|\S*\d\.\d"
_NUMBERED_HEADING = rf"(\W*(?:(?i:host|node)\W+)?)(?!{_NOT_A_HOST})([a-z][a-z_./-]*\d[\w./-]*+)(\W*)"
# Salt prints each minion's name, and its output with an indent.
_MINION = r"[a-z\d][\w.-]{0,252}"
_MINIONS = rf"(?m)^(?:{_MINION}:\n    .*\n(?:    .*\n|\n)*+){{2,}}+"
# People put these above one machine's logs.
_TITLE = (
    rf"(?!(?:\d+\.){{3}}\d+$|\S*\.[a-z]+$)(?:{_NOT_A_HOST})"
    r"|(?:mesa|rocm|pocl|cuda|rusticl|clover|nvidia|intel|amd|opencl|driver|kernel|linux|windows|ubuntu)[_-]?\d*$"
)
# Each pattern stands under a text that all its matches hold, so that most logs need none to be compiled.
_OTHER_SIGNS = {
    **dict.fromkeys(
        ("pdsh@", "clush: ", "srun: error: ", "BAD TERMINATION", "[FAILURE] ", "Minion did not return"), ""
    ),
    "run ": r"run (?:noticed|detected|was unable)",
    "Number of platforms": TAG_AT_THE_END,
    "ssh: ": r"ssh: (?:connect to host|Could not resolve)",
    "clinfo: ": r"clinfo: (?:command )?not found",
    "{": r'\A\{\s*"(?:ansible_facts|changed|unreachable|failed|msg|exception)":',
}


class Sample(NamedTuple):
    """A line in which other text, which may be a tag, stands before a log's label."""

    prefix: str
    gap: str  # the blank that follows the prefix, if there is one
    label: str


def leading_label(text: str) -> str:
    """Return the first well-known label that starts a line of a text, or "" if there is none."""
    found = re.search(_LOG_LINE, text)
    return found[1] if found else ""


def leading_labels(text: str) -> Iterator[str]:
    """Yield each well-known label that starts a line of a text."""
    return (found[1] for found in re.finditer(_LOG_LINE, text))


def begins_a_log(label: str) -> bool:
    """Return True if a program prints this label before all others."""
    return bool(_FIRST_LABEL.match(label))


def samples_in(text: str) -> Iterator[Sample]:
    """Yield a sample for each line whose first well-known label has other text before it."""
    at = 0
    while found := _LABEL.search(text, at):
        start, end = found.span()
        before = text[text.rfind("\n", 0, start) + 1 : start]
        at = text.find("\n", end) + 1 or len(text)
        if not before.strip(" ") or len(before) > _LONGEST_PREFIX:
            continue
        if found[0].startswith("CL_"):
            before = re.sub(rf"{_RAW_INDEX}[|\s]*$", "", before)
            # After a word or a quotation mark, a query's name is a value or a mention. A flag's name is always a value.
            if re.search(r'[A-Za-z)"] *$', before) or not (found[0] in PROPERTIES or found[0] in ALIASES):
                continue
        elif found[0].startswith('"CL_') and ('"' in before or before.rstrip().endswith(",")):
            continue  # more of the same JSON, whose one long line was broken
        prefix = before.rstrip(" \t{" if found[0].startswith('"') else " \t")
        # deviceQuery has labels that end as clinfo's start.
        if prefix and not prefix.endswith("CUDA"):
            yield Sample(prefix, before[len(prefix) :][:1].strip("{"), found[0])


def numbered_heading(text: str) -> re.Pattern[str] | None:
    """Return the form of the line above the first log, if it holds a name such as gpu01 and recurs with other numbers.

    A shell's loop prints such lines, and so does `tail`. The pattern's group is the name.
    """
    if not (first := _FIRST_LABEL.search(text)):
        return None
    above, _, tag = text[max(0, first.start() - 200) : first.start()].rpartition("\n")
    # Among tagged lines, an empty one looks like a heading.
    if tag.strip(" \t{") or not above:
        return None
    if not (found := re.fullmatch(_NUMBERED_HEADING, above.rstrip().rpartition("\n")[2])):
        return None
    before, name, after = (re.sub(r"\d+", r"\\d+", re.escape(part)) for part in found.groups())
    heading = re.compile(rf"(?m)^{before}({name}){after}[ \t]*$")
    return heading if len(set(heading.findall(text))) > 1 else None


def minions_in(text: str) -> set[str]:
    """Return the names in Salt's output: sections that follow one another, of which some hold a log."""
    names: set[str] = set()
    for sections in re.finditer(_MINIONS, f"{text}\n") if ":\n    " in text else ():
        own = set(re.findall(rf"(?m)^({_MINION}):$", sections[0]))
        are_titles = any(re.match(_TITLE, name) for name in own)
        if len(own) > 1 and not are_titles and leading_label(sections[0]):
            names |= own
    return names


def has_headings(text: str) -> bool:
    """Return True if the text may have the headings of dshbak, clush, pssh, Ansible or Salt."""
    return any(re.search(sign, text) for sign in _HEADING_SIGNS) or bool(minions_in(text))


def has_other_signs(text: str) -> bool:
    """Return True if the text may have a launcher's message, or another sign of a fleet that needs no tag."""
    return any(part in text and re.search(pattern, text) for part, pattern in _OTHER_SIGNS.items())


def may_be_a_fleet(text: str) -> bool:
    """Return False if the text surely holds no tag, no heading and no message of a launcher."""
    return any(samples_in(text)) or has_headings(text) or has_other_signs(text) or bool(numbered_heading(text))
