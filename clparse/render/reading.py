"""Shows what became of each line of a file, for someone who doubts a result."""

import re
from collections.abc import Iterator, Sequence

from clparse.model import Queries, Report
from clparse.properties.values import counted
from clparse.render.terminal import inert
from clparse.render.views import printable


def annotated_lines(text: str, reports: Sequence[Report]) -> Iterator[str]:
    status: dict[int, str] = {}
    readings: dict[int, list[str]] = {}
    above: dict[int, list[str]] = {}
    for number, report in enumerate(reports, 1):
        first, last = report.source.first_line or 1, report.source.last_line or 0
        state = counted(len(report.devices), "device") + (", complete" if report.complete else ", incomplete")
        heading = f"log {number}: {report.source.dialect}, lines {first}-{last}, {state}"
        above.setdefault(first, []).extend([heading, *report.notes])
        status = dict.fromkeys(range(first, last + 1), "used") | status
        for block in (*report.platforms, *report.devices):
            for name, line in block.lines.items():
                readings.setdefault(line, []).append(_reading(block, name))
        for remark in (*report.messages, *(remark for device in report.devices for remark in device.unrecognized)):
            if remark.line in readings:
                readings[remark.line].append(f"not understood: {remark.text}")
            elif remark.line:
                status[remark.line] = "not understood"
    for line, content in enumerate(re.split(r"\r\r?\n|\r|\n", text.rstrip("\r\n")), 1):
        yield from (f"==== {heading}\n" for heading in above.get(line, ()))
        if content.strip():
            yield inert(f"{line:>5} {status.get(line, 'skipped'):<14} {printable(' '.join(content.split()))}") + "\n"
            yield from (inert(f"{'':<22}-> {printable(reading)}") + "\n" for reading in readings.get(line, ()))


def _reading(block: Queries, name: str) -> str:
    if name in block.failed:
        return f"{name} failed: {block.failed[name]}"
    return f"{name} is unknown: {block.ambiguous[name]}" if name in block.ambiguous else name
