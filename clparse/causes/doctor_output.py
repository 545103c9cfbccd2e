"""Finds what `clparse doctor` printed, as text, Markdown or JSON, in a post."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast, get_args

import msgspec

from clparse.live.host.chain import STEPS, report_of
from clparse.model import Link, LinkStatus, Report, Source
from clparse.model.findings import Verdict
from clparse.parse.lines import TIMESTAMP
from clparse.parse.paste.characters import clean_characters
from clparse.parse.paste.page import Line

_STATUS, _STEP = f"({'|'.join(get_args(LinkStatus))})", f"({'|'.join(STEPS)})"
_MARGIN = rf"^(?:{TIMESTAMP})?[>\s]*"
_TEXT_ROW = rf"{_STATUS}\s+{_STEP}\s+(.*)"
_TABLE_ROW = rf"\| ?\**{_STATUS}\** ?\| ?{_STEP} ?\| ?(.*?)(?: ?(?<!\\)\|)?"
_HEADLINE = r"(?:(?:## )?clparse doctor: )?(PASS|FAIL|INCONCLUSIVE)[:,] (?:\d|no problem)"
_JSON_START = r'\{\s*"schema_version":\s*\d+,\s*"verdict"'


class DoctorOutput(NamedTuple):
    report: Report
    verdict: Verdict | None  # as printed; None where that line was not pasted
    lines: list[Line]  # each line of the links' texts, with its number in the post


class _Row(NamedTuple):
    status: str
    step: str
    lines: list[Line]


class _Json(msgspec.Struct):
    verdict: Verdict
    links: list[Link]


def find_doctor_output(text: str, name: str) -> DoctorOutput | None:
    """Return the last run of `doctor` in the text, if there is one."""
    if not re.search(r'(?:ok|warning|fault|skipped)[\s*|]+(?:system|loader)\s|"links":', text):
        return None
    lines = [re.sub(_MARGIN, "", line).rstrip() for line in clean_characters(text).split("\n")]
    runs = [*_from_json("\n".join(lines), name), *_from_rows(lines, name)]
    return max(runs, key=lambda run: run.report.source.first_line or 0, default=None)


def _from_json(text: str, name: str) -> Iterator[DoctorOutput]:
    for start in re.finditer(_JSON_START, text):
        try:
            value, end = json.JSONDecoder().raw_decode(text, start.start())
            printed = msgspec.convert(value, _Json)
        except (ValueError, RecursionError, msgspec.ValidationError):
            continue
        first, last = (text.count("\n", 0, offset) + 1 for offset in (start.start(), end))
        at = text.find('"links"', start.start())
        lines = []
        for link in printed.links:
            at = text.find('"text"', at + 1)
            lines += [(text.count("\n", 0, at) + 1, line) for line in link.text.split("\n")]
        source = Source(name=name, dialect="live", first_line=first, last_line=last)
        yield DoctorOutput(report_of(printed.links, source), printed.verdict, lines)


def _from_rows(lines: Sequence[str], name: str) -> Iterator[DoctorOutput]:
    after = 0
    for rows in _chains(lines):
        # A sentence may start like a row.
        if len(rows) < 2 or not any(row.step in ("system", "loader") for row in rows):
            continue
        first, last = rows[0].lines[0][0], rows[-1].lines[-1][0]
        verdict = None
        for number in range(first - 1, after, -1):
            if headline := re.match(_HEADLINE, lines[number - 1]):
                first, verdict = number, cast(Verdict, headline[1].lower())
                break
        source, after = Source(name=name, dialect="live", first_line=first, last_line=last), last
        report = report_of(list(map(_link, rows)), source)
        yield DoctorOutput(report, verdict, [line for row in rows for line in row.lines])


def _chains(lines: Sequence[str]) -> Iterator[list[_Row]]:
    """Yield the rows of each run. In text, a row's further lines start with a bar, and any line may be wrapped."""
    rows: list[_Row] = []
    is_open = False  # the next line may continue the last row
    for number, line in enumerate(lines, 1):
        table_row = re.fullmatch(_TABLE_ROW, line)
        if found := table_row or re.fullmatch(_TEXT_ROW, line):
            parts = map(_unescaped, found[3].split("<br>")) if table_row else [found[3]]
            rows.append(_Row(found[1], found[2], [(number, part) for part in parts]))
            is_open = not table_row
        elif rows and re.match(_HEADLINE, line):
            yield rows
            rows, is_open = [], False
        elif not (is_open and line) or line.startswith("```"):
            is_open = False
        elif line.startswith("|"):
            rows[-1].lines.append((number, line[1:].strip()))
        else:
            start, text = rows[-1].lines.pop()
            rows[-1].lines.append((start, f"{text} {line}"))
    yield rows


def _unescaped(markdown: str) -> str:
    return re.sub(r"\\(.)|&#8288;", lambda found: found[1] or "", markdown)


def _link(row: _Row) -> Link:
    text = "\n".join(line for _, line in row.lines)
    return Link(step=row.step, subject="", status=cast(LinkStatus, row.status), text=text)
