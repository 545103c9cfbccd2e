"""Puts a `System` into words: a few lines to head a reply, and every fact with its line for `--verbose`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from clparse.causes.post import Row
from clparse.causes.system import Fact, Gpu, Outcome, Runtime, System, Trust
from clparse.model.facts import Extent
from clparse.model.hardware.releases import driver_release

_MOST_DEVICES = 4
_RUNTIMES: dict[Runtime, str] = {
    "rocm": "ROCm",
    "intel": "Intel's runtime",
    "nvidia": "NVIDIA's driver",
    "nvidia-module": "NVIDIA's module",
    "mesa": "Mesa",
}
_OUTCOMES = {
    Outcome.LISTED: "lists a device",
    Outcome.NO_PLATFORM: "finds no platform",
    Outcome.NO_DEVICE: "finds no device",
    Outcome.CRASHED: "crashes or hangs",
    Outcome.BUILD_FAILED: "cannot build a kernel",
    Outcome.CALL_FAILED: "fails in a call",
}


class Description(NamedTuple):
    """A system in words. `summary` names the devices and drivers, and `facts` is all that was read."""

    summary: Sequence[str] = ()
    facts: Sequence[str] = ()


def describe(system: System) -> Description:
    """Return a system's description."""
    return Description(list(_summary(system)), list(dict.fromkeys(_facts(system))))


def _summary(system: System) -> Iterator[str]:
    counts: Counter[str] = Counter()
    whole = [run for run in system.listings if run.report and run.report.extent is not Extent.FRAGMENT]
    for run in whole or system.listings:
        drivers = [driver_release(device) for device in run.report.devices] if run.report else []
        lines = (
            ", ".join(filter(None, (device.name, device.platform, driver and f"driver {driver}")))
            for device, driver in zip(run.devices, drivers or [""] * len(run.devices), strict=True)
        )
        counts |= Counter(lines)
    for line, count in list(counts.items())[:_MOST_DEVICES]:
        yield f"Device: {line}" if count == 1 else f"Devices: {count} x {line}"
    if len(counts) > _MOST_DEVICES:
        yield f"and {len(counts) - _MOST_DEVICES} more"
    unlisted = [gpu.name for gpu in system.gpus if not gpu.offers and (gpu.trust is Trust.PRINTED or not counts)]
    if unlisted:
        yield f"GPU: {', '.join(unlisted[:_MOST_DEVICES])}"
    releases = [f"{name} {system.releases[key].value}" for key, name in _RUNTIMES.items() if system.releases[key]]
    places = [f"in {kind}" for kind in ("container", "wsl") if system.within[kind]]
    places = [each.replace("container", "a container").replace("wsl", "WSL") for each in places]
    parts = [*([] if counts else releases), system.distribution.value or system.os.value, *places]
    if any(parts):
        yield f"System: {', '.join(filter(None, parts))}"


def _facts(system: System) -> Iterator[str]:
    named: dict[str, Fact[Any]] = {
        "operating system": system.os,
        "distribution": system.distribution,
        "kernel": system.kernel,
        "boot options": system.boot_options,
        "CPU": system.cpu,
        "no PCIe atomics": system.lacks_atomics,
        **{f"in {kind}": fact for kind, fact in system.within.items()},
        **{name: system.releases[key] for key, name in _RUNTIMES.items()},
        **{f"module {name} is loaded": fact for name, fact in system.modules.items()},
        **{f"mode of {name}": node.mode for name, node in system.nodes.items()},
        **{f"opening {name}": node.error for name, node in system.nodes.items()},
        "groups": system.groups,
        **{f"account is in {name}": fact for name, fact in system.account_groups.items()},
        **{f"package {name}": fact for name, fact in system.packages.items()},
        "vendors folder listed": system.icd_folder,
        **{f"registered in {name}": fact for name, fact in system.icd_files.items()},
        **{f"missing {name}": fact for name, fact in system.missing_libraries.items()},
        **{f"variable {name}": fact for name, fact in system.variables.items()},
    }
    for gpu in system.gpus:
        yield f"GPU: {gpu.name} [{', '.join(_progress(gpu))}]{_origin(gpu.row, gpu.trust)}"
    for name, fact in named.items():
        if fact:
            yield f"{name}: {_in_words(fact.value)}{_origin(fact.row, fact.trust)}"
    for module in system.dkms:
        yield f"DKMS: {module.name} {module.version} {module.kernel}, {module.state}{_origin(module.row)}"
    for run in (*system.cured, *system.runs):
        cured = ", cured further down" if run in system.cured else ""
        yield f"a run {_OUTCOMES[run.outcome]}{cured}{_origin(run.row, run.trust)}"
    for match in system.messages:
        yield f"known message: {match.case.name}{_origin(match.rows[0])}"
    for statement, row in system.statements.items():
        yield f"{statement.value}{_origin(row, Trust.TOLD)}"


def _progress(gpu: Gpu) -> list[str]:
    steps = {
        f"module {gpu.module.value}": gpu.module,
        "started": gpu.started,
        "listed by rocminfo": gpu.agents,
        "listed by OpenCL": gpu.offers,
    }
    return [gpu.family.id if gpu.family else "family unknown", *(step for step, is_shown in steps.items() if is_shown)]


def _in_words(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return " ".join(sorted(value)) if isinstance(value, frozenset) else str(value) or "(empty)"


def _origin(row: Row, trust: Trust = Trust.PRINTED) -> str:
    """Return where a fact came from, such as " (line 12, from the prose)", or an empty string."""
    parts = [f"line {row.number}"] if row.number else []
    if trust is not Trust.PRINTED:
        parts.append("from the prose" if trust is Trust.TOLD else "implied")
    return f" ({', '.join(parts)})" if parts else ""
