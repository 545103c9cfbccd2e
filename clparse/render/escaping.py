"""Keeps text from a log from acting on the terminal or the CI runner that shows it."""

import re

_UNPRINTABLE = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
# The start of a command to a CI runner: "##[" for GitHub, "##vso[" for Azure, "##teamcity[" for TeamCity.
CI_COMMAND = re.compile(r"##(\w*)\[")


def printable(text: object) -> str:
    """Return text on one line, without the characters that a terminal or an XML parser would act on."""
    line = str(text).replace("\t", " ").replace("\n", " ")
    return line if line.isprintable() else re.sub(_UNPRINTABLE, "\ufffd", line)


def inert(line: str) -> str:
    """Return a line with a backslash in whatever a CI runner would take for a command."""
    if line.lstrip().startswith("::"):
        line = line.replace("::", "\\::", 1)
    return CI_COMMAND.sub(r"##\1\\[", line)


def inert_markup(markup: str) -> str:
    """Return XML or HTML that reads the same, with a character reference in each command to a CI runner."""
    return CI_COMMAND.sub(r"#&#35;\1[", markup)
