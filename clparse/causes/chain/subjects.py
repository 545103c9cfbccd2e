"""Decides which GPUs a post can be about, and which of those are missed."""

from collections import Counter

from clparse.causes.chain.faults import Subject
from clparse.causes.system import VENDORS, Gpu, Run, System, Trust


def subjects_of(system: System) -> list[Subject]:
    """Return the GPUs whose chains are to be walked. One that works, or that nobody wants, is left out."""
    gpus = [*system.gpus, *_unnamed_gpus(system)]
    wanted, subjects = _wanted(gpus, system), []
    for gpu in gpus:
        failures = failures_of(gpu, system)
        is_missed = gpu in wanted and (bool(failures) or is_idle(gpu, system))
        is_dispensable = gpu not in wanted and (gpu.is_integrated or gpu.trust < Trust.PRINTED or system.is_examined)
        has_absent_cards = len(gpu.slots) > cards_listed(gpu) > 0
        if is_missed or has_absent_cards or not (gpu.offers or is_dispensable) or _is_skipped(gpu, system):
            subjects.append(Subject(system, gpu, failures, is_missed or has_absent_cards))
    return subjects


def cards_listed(gpu: Gpu) -> int:
    """Return the most cards of this model that one whole run of rocminfo or clinfo lists."""
    runs = [run for run, _ in gpu.offers if run.is_whole]
    blocks = [row.block for row in gpu.agents if "|" not in row.heading]
    return max(Counter([*runs, *blocks]).values(), default=0)


def failures_of(gpu: Gpu, system: System) -> list[Run]:
    """Return the runs that should have listed the GPU and did not."""
    # Where Mesa or a legacy runtime lists the GPU, the vendor's own is missed only if somebody says so.
    is_own_runtime_wanted = gpu.vendor in system.runtimes and any(run.trust is Trust.TOLD for run in system.failures)

    def concerns_it(run: Run) -> bool:
        if run.vendor not in ("", gpu.vendor):
            return False
        if gpu.own_offers or (gpu.offers and not is_own_runtime_wanted):
            return run.trust is Trust.PRINTED and not run.vendor
        # rocminfo may warn, and then list the GPU all the same.
        return not (
            run.vendor
            and any(0 < row.number - run.row.number < 400 and row.block == run.row.block for row in gpu.agents)
        )

    return [run for run in system.runs if run.found_nothing and concerns_it(run)]


def is_idle(gpu: Gpu, system: System) -> bool:
    """Return True if OpenCL has devices, and lacks a GPU that the user seems to mean to use."""
    if gpu.offers or not system.listings:
        return False
    has_another = any(device.is_gpu for device in system.devices) or not system.devices
    if system.is_examined:
        # Nobody has complained here, and many machines compute on the CPU beside a GPU that has no driver.
        return gpu.vendor in system.runtimes and not (gpu.is_integrated and has_another)
    if has_another:
        return (
            not gpu.is_integrated
            and bool(gpu.slots or system.empty_platform(gpu.vendor))
            and gpu.trust is Trust.PRINTED
        )
    return gpu.trust > Trust.IMPLIED or (gpu.family is not None and gpu.vendor in system.runtimes)


def _wanted(gpus: list[Gpu], system: System) -> list[Gpu]:
    """Return the GPUs whose vendor's runtime is in use, or else the discrete ones, or else all."""
    with_runtime = [gpu for gpu in gpus if gpu.vendor in system.runtimes]
    wanted = with_runtime or [gpu for gpu in gpus if not gpu.is_integrated] or gpus
    firm = {gpu.vendor for gpu in wanted if gpu.trust >= Trust.TOLD}
    return [gpu for gpu in wanted if gpu.trust >= Trust.TOLD or gpu.vendor not in firm]


def _unnamed_gpus(system: System) -> list[Gpu]:
    """Return a GPU for each vendor whose runtime is in trouble and whose GPU is not shown, or one of no vendor."""
    known = {gpu.vendor for gpu in system.gpus}
    has_failed = any(run.found_nothing for run in system.runs)
    if system.listings and (not has_failed or any(gpu.offers for gpu in system.gpus)):
        return [] if known or not has_failed else [Gpu("", "the GPU")]
    vendors = {run.vendor for run in system.failures} | {each for each in VENDORS if system.empty_platform(each)}
    if not any(not gpu.is_integrated for gpu in system.gpus):
        vendors |= {match.vendor for match in system.messages} | system.runtimes.keys()
    if any(node.error.value for name, node in system.nodes.items() if name == "/dev/kfd"):
        vendors.add("AMD")
    unnamed = [Gpu(vendor, f"the {vendor} GPU") for vendor in VENDORS if vendor in vendors - known]
    return unnamed if unnamed or known else [Gpu("", "the GPU")]


def _is_skipped(gpu: Gpu, system: System) -> bool:
    """Return True if the kernel's log names this card in a fault, though another of its model may work."""
    is_named = any(match.values.get("id") == gpu.pci_id for match in system.messages if gpu.pci_id)
    return is_named and len(gpu.started) > 0 and not gpu.is_integrated
