"""Finds what `clparse doctor` printed in a post."""

import re
from typing import NamedTuple

from clparse.model import Report
from clparse.model.findings import Verdict
from clparse.parse.paste.page import Line

# Each starts with a plain word, to which `re` can skip in a long text.
_ROW_SIGNS = (r"ok[\s*|]+(?:system|loader)\s", r"fault[\s*|]+loader\s", r"skipped[\s*|]+system\s")


class DoctorRun(NamedTuple):
    """One run of `doctor`, as it was posted."""

    report: Report
    verdict: Verdict | None  # as printed; None where that line was not pasted
    link_lines: list[Line]  # each line of the links' texts, with its number in the post
    own_lines: frozenset[int]  # the numbers of all lines that `doctor` printed


def find_doctor_runs(text: str, name: str) -> list[DoctorRun]:
    """Return each run of `doctor` in the text, in order."""
    if '"links"' not in text and not any(re.search(sign, text) for sign in _ROW_SIGNS):
        return []
    from clparse.causes.doctor_forms import read_doctor_runs  # it loads msgspec, and a part of live mode

    return read_doctor_runs(text, name)
