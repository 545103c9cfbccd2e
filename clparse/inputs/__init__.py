"""Files to reports, and the choice of one report where a file holds several."""

import os
import re
from collections.abc import Callable, Sequence

from clparse.base.errors import ClparseError
from clparse.base.text_files import display_name, read_text
from clparse.hardware.identity import driver_version
from clparse.model import Report
from clparse.parse import chatter, find_reports
from clparse.properties import describe
from clparse.properties.values import counted

_SNAPSHOT = re.compile(r'\s*+\{\s*+"(?:schema_version|reports)"\s*+:')
_SIDE_BY_SIDE = r"\n {1,4}(Max compute units|Max work group size):?\s{1,60}+\d{1,9}[ |]{0,80}+\t[\t |]{1,80}+\1"
_MOST_LISTED = 20


def reports_in(text: str, name: str) -> list[Report]:
    """The reports in a log, a page or a snapshot. Never none."""
    text = text.removeprefix("\ufeff")
    if _SNAPSHOT.match(text) and '"schema_version"' in text:
        from clparse.model.document import read_document  # msgspec is not needed to compare two logs

        reports = read_document(text, name)
    elif text.startswith("{\\rtf"):
        raise ClparseError(f"{name}: is a rich text (RTF) file; save it as plain text")
    elif "\t" in text and re.search(_SIDE_BY_SIDE, text):
        raise ClparseError(f"{name}: is a side-by-side diff, which crops lines; give the two logs, or `diff -u`")
    else:
        reports = find_reports(text, name)
    if not reports:
        raise ClparseError(f"{name}: {_why_no_log(text)}")
    return reports


def read_reports(path: str | os.PathLike[str]) -> list[Report]:
    return reports_in(read_text(path), display_name(path))


def _why_no_log(text: str) -> str:
    if not text or text.isspace():
        return "is empty"
    if "\0" in text[:4096]:
        return "is a binary file, not a log"
    if re.search(chatter.ROCMINFO, text):
        return "holds rocminfo's output, which describes HSA agents and not OpenCL; run clinfo and use its output"
    if text.lstrip()[0] in "{[" and text.rstrip()[-1] in "}][":
        return "is JSON, but not from clinfo --json, and not a clparse snapshot that holds a report"
    return "holds no clinfo or deviceQuery log"


def _fingerprint(report: Report) -> str:
    blocks = [block for platform in report.platforms for block in (platform, *platform.devices)]
    stable = [[item for item in block.properties.items() if describe(item[0]).better != "ignore"] for block in blocks]
    outcomes = [(sorted(device.failed), device.validation) for device in report.devices]
    return repr((report.platform_count, stable, outcomes))


def distinct(reports: Sequence[Report]) -> list[Report]:
    """A quoted reply repeats a log. It counts once."""
    if len(reports) < 2:
        return list(reports)
    first_seen: dict[str, Report] = {}
    for report in reports:
        first_seen.setdefault(_fingerprint(report), report)
    return list(first_seen.values())


def _is_a_run(report: Report) -> bool:
    """It starts where the tool does, though it may not finish."""
    return report.complete or report.platform_count is not None


def _names_a_device(report: Report) -> bool:
    return any("CL_DEVICE_NAME" in device.properties for device in report.devices)


def _tiers(reports: Sequence[Report]) -> list[list[Report]]:
    """The full reports; those and the runs that were cut short; those and the fragments with a name; all."""
    different = distinct(reports)
    tests: tuple[Callable[[Report], bool], ...] = (
        lambda report: report.complete,
        _is_a_run,
        lambda report: _is_a_run(report) or _names_a_device(report),
    )
    return [*([report for report in different if test(report)] for test in tests), different]


def main_reports(reports: Sequence[Report]) -> list[Report]:
    """The full reports, or failing those the best there is."""
    return next(filter(None, _tiers(reports)))


def choose_one(reports: Sequence[Report], name: str, number: int | None, option: str) -> Report:
    if number is not None:
        if not 1 <= number <= len(reports):
            raise ClparseError(f"{name}: there is no log {number}; it holds {counted(len(reports), 'log')}")
        return reports[number - 1]
    candidates = main_reports(reports)
    if len(candidates) > 1:
        raise ClparseError(f"{name}: holds {len(reports)} logs; choose one with {option}\n{_list(reports)}")
    return candidates[0]


def choose_one_or_fragments(reports: Sequence[Report], name: str, number: int | None, option: str) -> list[Report]:
    """As `choose_one`, except that a page of nothing but fragments is taken as a whole."""
    if number is None and not any(map(_is_a_run, reports)):
        return distinct(reports)
    return [choose_one(reports, name, number, option)]


def choose_two(reports: Sequence[Report], name: str, old: int | None, new: int | None) -> tuple[Report, Report]:
    if old is not None and new is not None:
        return choose_one(reports, name, old, ""), choose_one(reports, name, new, "")
    candidates = next((tier for tier in _tiers(reports) if len(tier) > 1), None)
    if candidates is None:
        repeats = " and its repeats" if len(reports) > 1 else ""
        raise ClparseError(f"{name}: holds only one log{repeats}; name a second file, or use --live")
    if len(candidates) > 2 or old is not None or new is not None:
        raise ClparseError(
            f"{name}: holds {len(reports)} logs; choose two with --old-log N --new-log N\n{_list(reports)}"
        )
    return candidates[0], candidates[1]


def _list(reports: Sequence[Report]) -> str:
    rows = []
    for number, report in enumerate(reports[:_MOST_LISTED], 1):
        source = report.source
        place = source.name if source.first_line is None else f"lines {source.first_line}-{source.last_line}"
        drivers = ", ".join(dict.fromkeys(filter(None, map(driver_version, report.devices)))) or "unknown"
        devices = ", ".join(device.name for device in report.devices) or "no device"
        rows.append(
            f"  {number}: {place}{'' if report.complete else ' (incomplete)'}; driver {drivers}; {devices}"[:200]
        )
    if len(reports) > _MOST_LISTED:
        rows.append(f"  and {len(reports) - _MOST_LISTED} more")
    return "\n".join(rows)
