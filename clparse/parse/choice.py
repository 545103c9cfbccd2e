"""Chooses which of a file's logs a command is to use."""

from collections.abc import Sequence
from dataclasses import replace

from clparse.model import Report
from clparse.model.errors import ClparseError
from clparse.model.facts import Extent, ReportFacts
from clparse.model.hardware.identity import driver_version
from clparse.model.properties import describe
from clparse.model.properties.values import counted

_MOST_LISTED = 20


def _fingerprint(report: ReportFacts) -> str:
    blocks = (*report.platforms, *report.devices, *report.agents)
    stable = [[item for item in block.known.items() if describe(item[0]).better != "ignore"] for block in blocks]
    outcomes = [(sorted(device.mentioned), device.validation) for device in report.devices]
    return repr((report.extent, stable, outcomes))


def _preferred(reports: Sequence[Report]) -> list[Report]:
    """Return the logs of clinfo's kind, or else applications' listings, or else lists of agents."""
    standings = [(facts.is_listing, bool(facts.agents)) for facts in map(ReportFacts, reports)]
    best = min(standings)
    return [report for report, standing in zip(reports, standings, strict=True) if standing == best]


def _tiers(reports: Sequence[Report]) -> list[list[Report]]:
    """Return ever wider choices: full reports, then runs that were cut short, fragments with a name, and all.

    A quoted reply repeats a log, which counts once.
    """
    if len(reports) == 1:
        return [list(reports)]
    different: dict[str, tuple[Report, ReportFacts]] = {}
    for report in _preferred(reports):
        facts = ReportFacts(report)
        different.setdefault(_fingerprint(facts), (report, facts))
    crashed = _last_run_if_crashed(reports)
    ranks = [0 if report is crashed else _rank(facts) for report, facts in different.values()]
    # One line is a full report of no platform, and is quoted more easily than a real log is pasted whole.
    with_platforms = [rank for rank, (_, facts) in zip(ranks, different.values(), strict=True) if facts.platforms]
    best = min((rank for rank in with_platforms if rank < 3), default=0)
    return [
        [report for rank, (report, _) in zip(ranks, different.values(), strict=True) if rank <= tier]
        for tier in range(best, 4)
    ]


def _last_run_if_crashed(reports: Sequence[Report]) -> Report | None:
    """Return the last run that crashed, unless a whole one follows it. It counts as much as a full report."""
    for report in reversed(_preferred(reports)):
        facts = ReportFacts(report)
        if facts.extent is Extent.WHOLE:
            break
        if facts.aborted and not facts.found_nothing:
            return report
    return None


def _rank(report: ReportFacts) -> int:
    if report.extent is not Extent.FRAGMENT:
        return 0 if report.extent is Extent.WHOLE else 1
    return 2 if any(device.text("CL_DEVICE_NAME") for device in report.devices) else 3


def main_reports(reports: Sequence[Report]) -> list[Report]:
    """Return the full reports, or the best of the others if there are none."""
    return next(filter(None, _tiers(reports)))


def every_run(reports: Sequence[Report]) -> list[Report]:
    """Return the main reports, counting equal logs as many machines and not as repeats."""
    main = set(map(id, main_reports(reports)))
    return [report for report in reports if id(report) in main or ReportFacts(report).extent is Extent.WHOLE]


def choose_one(reports: Sequence[Report], name: str, number: int | None, option: str) -> Report:
    """Return the log with a number, or the only main one. Raise `ClparseError`, with a list, if there are several."""
    if number is not None:
        if not 1 <= number <= len(reports):
            raise ClparseError(f"{name}: there is no log {number}; it holds {counted(len(reports), 'log')}")
        return reports[number - 1]
    candidates = main_reports(reports)
    if len(candidates) > 1:
        raise ClparseError(f"{name}: holds {len(reports)} logs; choose one with {option}\n{_list(reports)}")
    return candidates[0]


def choose_side(reports: Sequence[Report], name: str, number: int | None, option: str) -> Report:
    """Return one side of a diff. Every live snapshot records the same name, so it takes its file's."""
    chosen = choose_one(reports, name, number, option)
    return replace(chosen, source=replace(chosen.source, name=name)) if chosen.environment else chosen


def choose_each(reports: Sequence[Report], name: str, number: int | None) -> list[Report]:
    """Return the main reports, or all those of a page that has nothing but fragments."""
    if number is not None:
        return [choose_one(reports, name, number, "")]
    are_fragments = all(ReportFacts(report).extent is Extent.FRAGMENT for report in _preferred(reports))
    return _tiers(reports)[-1] if are_fragments else main_reports(reports)


def choose_two(
    reports: Sequence[Report], name: str, old: int | None, new: int | None, options: str
) -> tuple[Report, Report]:
    """Return the two logs that the user numbered, or the only two of a thread in the order that they start."""
    if old is not None and new is not None:
        return choose_one(reports, name, old, ""), choose_one(reports, name, new, "")
    candidates = next((tier for tier in _tiers(reports) if len(tier) > 1), None)
    if candidates is None:
        repeats = " and its repeats" if len(_preferred(reports)) > 1 else ""
        raise ClparseError(f"{name}: holds only one log{repeats}; name a second file, or use --live")
    if len(candidates) > 2 or old is not None or new is not None:
        raise ClparseError(f"{name}: holds {len(reports)} logs; choose two with {options}\n{_list(reports)}")
    return candidates[0], candidates[1]


def passed_over(reports: Sequence[Report], chosen: Sequence[Report]) -> list[Report]:
    """Return the unfinished runs that were not chosen. One that hung is easily the one that was meant."""
    return [report for report in reports if report not in chosen and ReportFacts(report).extent is Extent.STARTED]


def _list(reports: Sequence[Report]) -> str:
    rows = []
    for number, report in enumerate(map(ReportFacts, reports[:_MOST_LISTED]), 1):
        source = report.source
        place = source.name if source.first_line is None else f"lines {source.first_line}-{source.last_line}"
        place = f"{source.host}, {place}" if source.host else place
        drivers = ", ".join(dict.fromkeys(filter(None, map(driver_version, report.devices)))) or "unknown"
        devices = ", ".join(device.name for device in (*report.devices, *report.agents)) or "no device"
        state = "" if report.extent is Extent.WHOLE else " (incomplete)"
        rows.append(f"  {number}: {place}{state}; driver {drivers}; {devices}"[:200])
    if len(reports) > _MOST_LISTED:
        rows.append(f"  and {len(reports) - _MOST_LISTED} more")
    return "\n".join(rows)
