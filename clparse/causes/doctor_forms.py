"""Reads the forms in which `clparse doctor` prints its chain: text, Markdown and JSON."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import takewhile
from typing import NamedTuple, cast, get_args

import msgspec

from clparse.causes.doctor_output import DoctorRun
from clparse.live.host.chain import STEPS, report_of
from clparse.model import Link, LinkStatus, Source
from clparse.model.findings import Verdict
from clparse.parse.lines import TIMESTAMP, starts_with_command
from clparse.parse.paste.characters import clean_characters
from clparse.parse.paste.page import Line

_STATUS, _STEP = f"({'|'.join(get_args(LinkStatus))})", f"({'|'.join(STEPS)})"
_MARGIN = rf"^(?:{TIMESTAMP} ?)?(?: *>)*"
_TEXT_ROW = rf"{_STATUS}\s+{_STEP}\s+(.*)"
_TABLE_ROW = rf"\| ?\**{_STATUS}\** ?\| ?{_STEP} ?\| ?(.*?)(?: ?(?<!\\)\|)?"
_HEADLINE = r"(?:(?:## )?clparse doctor: )?(PASS|FAIL|INCONCLUSIVE)[:,] (?:\d|no problem)"
_JSON_START = r'\{\s*"(?:schema_version|verdict|findings|pairs|causes|next|sources|links)":'
# Every paragraph of doctor's advice cites the id of a rule or a cause.
_ADVICE = r"(?m)\[[a-z]+(?:-[a-z0-9]+)+\]$|\| [a-z]+(?:-[a-z0-9]+)+ \|$"


class _Row(NamedTuple):
    status: str
    step: str
    lines: list[Line]
    numbers: list[int]


class _Json(msgspec.Struct):
    verdict: Verdict
    links: list[Link]


def read_doctor_runs(text: str, name: str) -> list[DoctorRun]:
    """Return each run of `doctor` in the text, in order."""
    lines = [re.sub(_MARGIN, "", line).rstrip() for line in clean_characters(text).split("\n")]
    runs = [*_from_json("\n".join(lines), name), *_from_rows(lines, name)]
    return sorted(runs, key=lambda run: run.report.source.first_line or 0)


def _from_json(text: str, name: str) -> Iterator[DoctorRun]:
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
        yield DoctorRun(report_of(printed.links, source), printed.verdict, lines, frozenset(range(first, last + 1)))


def _from_rows(lines: Sequence[str], name: str) -> Iterator[DoctorRun]:
    after = 0
    for rows in _chains(lines):
        # A sentence may start like a row.
        if len(rows) < 2 or not any(row.step in ("system", "loader") for row in rows):
            continue
        first, last = rows[0].numbers[0], rows[-1].numbers[-1]
        own = {number for row in rows for number in row.numbers} | set(_advice_below(last, lines))
        verdict = None
        for number in range(first - 1, after, -1):
            if headline := re.match(_HEADLINE, lines[number - 1].strip()):
                own |= set(range(number, first))
                first, verdict = number, cast(Verdict, headline[1].lower())
                break
        source, after = Source(name=name, dialect="live", first_line=first, last_line=last), last
        report = report_of(list(map(_link, rows)), source)
        yield DoctorRun(report, verdict, [line for row in rows for line in row.lines], frozenset(own))


def _advice_below(last: int, lines: Sequence[str]) -> Iterator[int]:
    """Yield the lines of the causes and findings below a chain: each a heading with indented lines or a table."""
    index = last
    while index < len(lines):
        heading = lines[index]
        if not heading or heading.lstrip().startswith("### "):
            index += 1
            continue
        body = list(takewhile(partial(_hangs_under, heading), lines[index + 1 : index + 200]))
        if re.match(_HEADLINE, heading.strip()) or heading.lstrip().startswith("```"):
            return
        is_a_request = heading.endswith(":") and any(starts_with_command(line.strip()) for line in body)
        if body and (is_a_request or re.search(_ADVICE, "\n".join([heading, *body]))):
            yield from range(index + 1, index + len(body) + 2)
        index += len(body) + 1


def _hangs_under(heading: str, line: str) -> bool:
    is_one_table = heading.lstrip().startswith("|") and line.lstrip().startswith("|")
    return is_one_table or (bool(line) and _indent(line) > _indent(heading))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _chains(lines: Sequence[str]) -> Iterator[list[_Row]]:
    """Yield the rows of each run. In text, a row's further lines start with a bar, and any line may be wrapped."""
    rows: list[_Row] = []
    open_row = ""  # the first line of the row that the next line may continue
    for number, indented in enumerate(lines, 1):
        line = indented.strip()
        table_row = re.fullmatch(_TABLE_ROW, line)
        if found := table_row or re.fullmatch(_TEXT_ROW, line):
            if rows and rows[-1].step == "listing":
                yield rows
                rows = []
            parts = map(_unescaped, found[3].split("<br>")) if table_row else [found[3]]
            rows.append(_Row(found[1], found[2], [(number, part) for part in parts], [number]))
            open_row = "" if table_row else indented
        elif rows and re.match(_HEADLINE, line):
            yield rows
            rows, open_row = [], ""
        elif open_row and _continues(open_row, lines[number - 1 : number + 20]):
            rows[-1].numbers.append(number)
            if line.startswith("|"):
                rows[-1].lines.append((number, line[1:].strip()))
            else:
                start, text = rows[-1].lines.pop()
                rows[-1].lines.append((start, f"{text} {line}"))
        else:
            open_row = ""
    yield rows


def _continues(row: str, rest: Sequence[str]) -> bool:
    """Return True if the first of the lines belongs to a row. Where indents were lost, another row must follow it."""
    paragraph = [line.strip() for line in takewhile(lambda line: line and "```" not in line, rest)]
    if not paragraph:
        return False
    is_marked = _indent(rest[0]) > _indent(row) or paragraph[0].startswith("|")
    return is_marked or any(re.fullmatch(_TEXT_ROW, line) for line in paragraph)


def _unescaped(markdown: str) -> str:
    return re.sub(r"\\(.)|&#8288;", lambda found: found[1] or "", markdown)


def _link(row: _Row) -> Link:
    text = "\n".join(line for _, line in row.lines)
    return Link(step=row.step, subject="", status=cast(LinkStatus, row.status), text=text)
