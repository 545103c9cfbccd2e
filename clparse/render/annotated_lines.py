"""Shows what became of each line of a file, for someone who doubts a result."""

import re
from collections.abc import Iterator, Sequence

from clparse.model import Report
from clparse.model.facts import Extent, Facts, Known, ReportFacts, Unknown
from clparse.render.escaping import inert, printable
from clparse.render.views import device_count


def annotated_lines(text: str, reports: Sequence[Report]) -> Iterator[str]:
    """Yield each line with its status, the properties that were read from it, and a heading where a log starts."""
    status: dict[int, str] = {}
    readings: dict[int, list[str]] = {}
    above: dict[int, list[str]] = {}
    for number, report in enumerate(reports, 1):
        facts, source = ReportFacts(report), report.source
        first, last = source.first_line or 1, source.last_line or 0
        state = device_count(facts) + (", complete" if facts.extent is Extent.WHOLE else ", incomplete")
        whose = f" of {printable(source.host)}" if source.host else ""
        heading = f"log {number}{whose}: {source.dialect}, lines {first}-{last}, {state}"
        above.setdefault(first, []).extend([heading, *facts.gaps])
        status = dict.fromkeys(range(first, last + 1), "used") | status
        for block in (*facts.platforms, *facts.devices, *facts.agents):
            for name in block.mentioned:
                readings.setdefault(block.locate(name).line or 0, []).append(_reading(block, name))
        for remark in (*facts.messages, *(remark for device in facts.devices for remark in device.remarks)):
            if remark.line in readings:
                readings[remark.line].append(f"not understood: {remark.text}")
            elif remark.line:
                status[remark.line] = "not understood"
    for line, content in enumerate(re.split(r"\r\r?\n|\r|\n", text.rstrip("\r\n")), 1):
        yield from (f"==== {heading}\n" for heading in above.get(line, ()))
        if content.strip():
            yield inert(f"{line:>5} {status.get(line, 'skipped'):<14} {printable(' '.join(content.split()))}") + "\n"
            yield from (inert(f"{'':<22}-> {printable(reading)}") + "\n" for reading in readings.get(line, ()))


def _reading(block: Facts, name: str) -> str:
    fact = block.fact(name)
    if isinstance(fact, Known):
        return name
    return f"{name} is {'unknown' if isinstance(fact, Unknown) else 'known in part'}: {fact.reason}"
