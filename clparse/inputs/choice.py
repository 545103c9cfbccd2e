"""Which of a file's logs a command is to use."""

from collections.abc import Sequence
from dataclasses import replace

from clparse.base.errors import ClparseError
from clparse.hardware.identity import driver_version
from clparse.model import Report
from clparse.properties import describe
from clparse.properties.values import counted
from clparse.trust.facts import Extent, Machine

_MOST_LISTED = 20


def _fingerprint(machine: Machine) -> str:
    blocks = (*machine.platforms, *machine.devices, *machine.agents)
    stable = [[item for item in block.known.items() if describe(item[0]).better != "ignore"] for block in blocks]
    outcomes = [(sorted(device.mentioned), device.validation) for device in machine.devices]
    return repr((machine.extent, stable, outcomes))


def _preferred(reports: Sequence[Report]) -> list[Report]:
    """Any log of clinfo's kind, however short, goes before applications' listings, and those before lists of agents."""
    standings = [(machine.is_listing, bool(machine.agents)) for machine in map(Machine, reports)]
    best = min(standings)
    return [report for report, standing in zip(reports, standings, strict=True) if standing == best]


def _tiers(reports: Sequence[Report]) -> list[list[Report]]:
    """The full reports; those and the runs that were cut short; those and the fragments with a name; all.

    A quoted reply repeats a log, which counts once.
    """
    if len(reports) == 1:
        return [list(reports)]
    different: dict[str, tuple[Report, Machine]] = {}
    for report in _preferred(reports):
        machine = Machine(report)
        different.setdefault(_fingerprint(machine), (report, machine))
    ranks = [_rank(machine) for _, machine in different.values()]
    # One line is a full report of no platform, and is quoted more easily than a real log is pasted whole.
    with_platforms = [rank for rank, (_, machine) in zip(ranks, different.values(), strict=True) if machine.platforms]
    best = min((rank for rank in with_platforms if rank < 3), default=0)
    return [
        [report for rank, (report, _) in zip(ranks, different.values(), strict=True) if rank <= tier]
        for tier in range(best, 4)
    ]


def _rank(machine: Machine) -> int:
    if machine.extent is not Extent.FRAGMENT:
        return 0 if machine.extent is Extent.WHOLE else 1
    return 2 if any(device.text("CL_DEVICE_NAME") for device in machine.devices) else 3


def main_reports(reports: Sequence[Report]) -> list[Report]:
    """The full reports, or failing those the best there is."""
    return next(filter(None, _tiers(reports)))


def every_run(reports: Sequence[Report]) -> list[Report]:
    """As `main_reports`, except that like logs are many machines, and not repeats."""
    main = set(map(id, main_reports(reports)))
    return [report for report in reports if id(report) in main or Machine(report).extent is Extent.WHOLE]


def choose_one(reports: Sequence[Report], name: str, number: int | None, option: str) -> Report:
    if number is not None:
        if not 1 <= number <= len(reports):
            raise ClparseError(f"{name}: there is no log {number}; it holds {counted(len(reports), 'log')}")
        return reports[number - 1]
    candidates = main_reports(reports)
    if len(candidates) > 1:
        raise ClparseError(f"{name}: holds {len(reports)} logs; choose one with {option}\n{_list(reports)}")
    return candidates[0]


def choose_side(reports: Sequence[Report], name: str, number: int | None, option: str) -> Report:
    """For one side of a diff. Every live snapshot records the same name, so it takes its file's."""
    chosen = choose_one(reports, name, number, option)
    return replace(chosen, source=replace(chosen.source, name=name)) if chosen.environment else chosen


def choose_each(reports: Sequence[Report], name: str, number: int | None) -> list[Report]:
    """The main reports, or the whole of a page that has nothing but fragments."""
    if number is not None:
        return [choose_one(reports, name, number, "")]
    are_fragments = all(Machine(report).extent is Extent.FRAGMENT for report in _preferred(reports))
    return _tiers(reports)[-1] if are_fragments else main_reports(reports)


def choose_two(
    reports: Sequence[Report], name: str, old: int | None, new: int | None, options: str
) -> tuple[Report, Report]:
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
    """A run that hung beside one that finished is easily the one that was meant."""
    return [report for report in reports if report not in chosen and Machine(report).extent is Extent.STARTED]


def _list(reports: Sequence[Report]) -> str:
    rows = []
    for number, machine in enumerate(map(Machine, reports[:_MOST_LISTED]), 1):
        source = machine.source
        place = source.name if source.first_line is None else f"lines {source.first_line}-{source.last_line}"
        place = f"{source.host}, {place}" if source.host else place
        drivers = ", ".join(dict.fromkeys(filter(None, map(driver_version, machine.devices)))) or "unknown"
        devices = ", ".join(device.name for device in (*machine.devices, *machine.agents)) or "no device"
        state = "" if machine.extent is Extent.WHOLE else " (incomplete)"
        rows.append(f"  {number}: {place}{state}; driver {drivers}; {devices}"[:200])
    if len(reports) > _MOST_LISTED:
        rows.append(f"  and {len(reports) - _MOST_LISTED} more")
    return "\n".join(rows)
