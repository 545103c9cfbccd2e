"""Gives a report of one node's lines the line numbers of the file that they came from."""

from collections.abc import Callable
from dataclasses import replace

from clparse.model import Device, Remark, Report


def renumbered(report: Report, number: Callable[[int], int]) -> Report:
    """Return the report with each line number mapped, apart from those of its source."""

    def lines(own: dict[str, int]) -> dict[str, int]:
        return {name: number(line) for name, line in own.items()}

    def remark(own: Remark) -> Remark:
        return replace(own, line=own.line and number(own.line))

    def device(own: Device) -> Device:
        return replace(own, lines=lines(own.lines), unrecognized=list(map(remark, own.unrecognized)))

    omissions = [replace(each, line=each.line and number(each.line)) for each in report.omissions or ()]
    return replace(
        report,
        platforms=[
            replace(each, lines=lines(each.lines), devices=[*map(device, each.devices)]) for each in report.platforms
        ],
        agents=report.agents and list(map(device, report.agents)),
        aborted=report.aborted and remark(report.aborted),
        messages=list(map(remark, report.messages)),
        notes=list(map(str, omissions)) or report.notes,
        omissions=omissions or None,
    )
