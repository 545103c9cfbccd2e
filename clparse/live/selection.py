"""What `--platform`, `--device` and `--only` choose, of this machine and of a baseline."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import count

from clparse.live.checks.catalogue import CHECKS, SWEEP
from clparse.live.options import Options
from clparse.model import Report
from clparse.model.errors import ClparseError, unknown_name
from clparse.model.facts import Extent, ReportFacts
from clparse.model.programs import OWN_KERNEL

_SWEEPS = [name for name, check in CHECKS.items() if check.function == SWEEP]


def is_selected(wanted: Sequence[str], number: int, name: str) -> bool:
    """Return True if nothing in particular is wanted, or this is: by its number from 1, or a part of its name."""
    return not wanted or any(each == str(number) if each.isdigit() else each.lower() in name.lower() for each in wanted)


def with_devices(baseline: Report, platforms: Sequence[str], devices: Sequence[str]) -> Report:
    """Return a baseline as a run with these options would have made it. If it lacks devices, only names choose."""
    if ReportFacts(baseline).extent is not Extent.WHOLE:
        if any(map(str.isdigit, platforms)):
            platforms = ()
        if any(map(str.isdigit, devices)):
            devices = ()
    numbers = count(1)
    chosen = [
        replace(each, devices=[one for one in each.devices if is_selected(devices, next(numbers), one.name)])
        for number, each in enumerate(baseline.platforms, 1)
        if is_selected(platforms, number, each.name)
    ]
    return baseline if chosen == baseline.platforms else replace(baseline, platforms=chosen, complete=False)


def chosen_checks(options: Options, user_kernels: Collection[str]) -> dict[str, list[str]]:
    """Return the ids of clparse's checks to run, each with the built-ins that it is limited to, if it is.

    A prefix that only thorough checks have asks for them. The user's kernels always run, so a prefix of theirs
    chooses nothing.
    """
    usual = [name for name, check in CHECKS.items() if options.thorough or not check.thorough or name in options.also]
    is_like_baseline = not (options.only or options.thorough)
    limited = {name: list(cases) for name, cases in options.also.items() if cases and is_like_baseline}
    whole = set() if options.only else set(usual) - set(limited)
    for wanted in options.only:
        if wanted.startswith(OWN_KERNEL) and not user_kernels:
            raise ClparseError(f"--only {wanted}: no kernel is named, by --kernel or in a policy file")
        matches = ([name for name in names if name.startswith(wanted)] for names in (usual, CHECKS, user_kernels))
        if named := next(filter(None, matches), None):
            whole.update(named)
        elif sweeps := sweeps_of(wanted):
            for name in sweeps:
                limited.setdefault(name, []).append(wanted)
        else:
            raise _unknown(wanted, user_kernels)
    if not options.validate:
        return {}
    return {name: [] if name in whole else limited[name] for name in CHECKS if name in whole or name in limited}


def sweeps_of(built_in: str) -> list[str]:
    """Return the checks that test a function or an overload."""
    from clparse.live.sweep.plan import has_built_in  # its table and mpmath are slow to load

    return [name for name in _SWEEPS if has_built_in(name, built_in)]


def _unknown(wanted: str, user_kernels: Collection[str]) -> ClparseError:
    from clparse.live.sweep.plan import built_in_names

    known = [*CHECKS, *user_kernels, *sorted(built_in_names(_SWEEPS, overloads="(" in wanted))]
    return ClparseError(unknown_name("check or built-in", wanted, known))
