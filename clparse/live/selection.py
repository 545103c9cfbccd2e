"""What `--platform`, `--device` and `--only` choose, of this machine and of a baseline."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from clparse.model import Report
from clparse.model.facts import Extent, ReportFacts


def is_selected(wanted: Sequence[str], number: int, name: str) -> bool:
    """By a number from 1, or by a part of the name."""
    return not wanted or any(each == str(number) if each.isdigit() else each.lower() in name.lower() for each in wanted)


def with_devices(baseline: Report, platforms: Sequence[str], devices: Sequence[str]) -> Report:
    """As a run with these options would have made it. In one that lacks devices, only names still hold."""
    if ReportFacts(baseline).extent is not Extent.WHOLE:
        platforms, devices = (() if any(map(str.isdigit, wanted)) else wanted for wanted in (platforms, devices))
    numbers = count(1)
    chosen = [
        replace(each, devices=[one for one in each.devices if is_selected(devices, next(numbers), one.name)])
        for number, each in enumerate(baseline.platforms, 1)
        if is_selected(platforms, number, each.name)
    ]
    return baseline if chosen == baseline.platforms else replace(baseline, platforms=chosen, complete=False)
