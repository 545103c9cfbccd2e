"""Explains rules, causes, checks, errors, extensions, properties and profiles, from the data that clparse runs on."""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from clparse.causes.catalogue import cause_files
from clparse.check.profiles import built_in_names, load_profile
from clparse.check.rules import RULES as CHECK_RULES
from clparse.diff.rules import RULES as DIFF_RULES
from clparse.live.checks.catalogue import CHECKS, SWEEP
from clparse.live.checks.demands import demand_of_check
from clparse.live.selection import sweeps_of
from clparse.model.errors import ClparseError, unknown_name
from clparse.model.findings import Rule
from clparse.model.glossary import error_codes, purposes
from clparse.model.programs import OWN_KERNEL
from clparse.model.properties import ALIASES, CONSTANTS, DIRECTED, PROPERTIES, TOPICS, Property, canonical_name
from clparse.model.properties.extensions import Extension, extension, is_known
from clparse.policy.waivers import RULES as POLICY_RULES

RULES_BY_COMMAND = {"diff": DIFF_RULES, "check": CHECK_RULES, "policy": POLICY_RULES}
_IN_A_DIFF = {
    "higher": "Less is a regression ({severity}).",
    "lower": "More is a regression ({severity}). A move to or from zero is a change.",
    "ranked": "A worse value is a regression ({severity}).",
    "revisions": "A member's lower version is a regression ({severity}).",
    "fixed": "Any difference is a regression ({severity}).",
    "nonzero": "A fall to zero is a regression ({severity}); any other difference is a change.",
    "version": "A lower version is a regression ({severity}).",
    "same": "Any difference is a change.",
    "identity": "Any difference is a change. A fleet's machines are expected to differ in it.",
    "mirror": "It repeats another property, so only that one is reported.",
    "ignore": "It differs from run to run, and is ignored.",
}

# What stands for each piece of `causes.advice`, which needs a machine to fit.
_GENERAL_ADVICE = {
    "use_mesa": "Try Mesa's rusticl, or PoCL on the CPU.",
    "install_driver": "Install an OpenCL driver that supports the GPU.",
    "install_loader": "Install the ICD loader, and the GPU's OpenCL driver.",
    "install_firmware": "Install or update linux-firmware, rebuild the initramfs and reboot.",
    "replace_driver": "Try another release of the driver.",
    "loader_link_package": "the loader's development package",
    "cpu_driver": "PoCL",
}


class Explanation(NamedTuple):
    """A title, and some headings with their texts."""

    title: str
    rows: dict[str, str]


def explain(name: str) -> list[Explanation]:
    """Return what a name stands for. That may be several things, such as a rule of both `diff` and `check`."""
    found = [
        explain_rule(rules[name.lower()], command)
        for command, rules in RULES_BY_COMMAND.items()
        if name.lower() in rules
    ]
    with suppress(ClparseError):
        found.append(_explain_property(PROPERTIES[canonical_name(name)]))
    if name.lower() in built_in_names():
        found.append(_explain_profile(name))
    if name.lower() in cause_files():
        found.append(_explain_cause(name.lower()))
    if name.lower() in CHECKS:
        found.append(_explain_check(name.lower()))
    if name.startswith(OWN_KERNEL):
        tests = "Tests that one of your own files builds, fits the device's limits, and runs as your policy describes."
        found.append(Explanation(f"{name} (check)", {"Means": tests, "Runs": "Whenever you name the file."}))
    if error := error_codes().get(name.upper()) or error_codes().get(f"CL_{name.upper()}"):
        found.append(Explanation(f"{error['name']} (error {error['code']})", {"Means": error["means"]}))
    if name.lower() in purposes() or is_known(name):
        found.append(_explain_extension(extension(name)))
    if not found and (sweeps := sweeps_of(name)):
        found.append(_explain_built_in(name, sweeps))
    if not found:
        what = "rule, cause, check, built-in, error, extension, property or profile"
        raise ClparseError(unknown_name(what, name, explained_names()))
    return found


def explained_names() -> list[str]:
    """Return the names that `explain` knows, for completion and for suggestions."""
    rules = {**DIFF_RULES, **CHECK_RULES, **POLICY_RULES}
    return [*rules, *PROPERTIES, *built_in_names(), *cause_files(), *CHECKS, *error_codes(), *purposes()]


def rule_index() -> Iterator[Explanation]:
    """Yield the lists of rules, causes and checks."""
    for command, rules in RULES_BY_COMMAND.items():
        yield Explanation(f"Rules of {command}", {rule.id: rule.summary for rule in rules.values()})
    yield Explanation("Causes", {name: file.means for name, file in cause_files().items()})
    for title, is_thorough in (("Checks of live", False), ("Checks that live --thorough adds", True)):
        checks = {name: _sentence(check.tests) for name, check in CHECKS.items() if check.thorough == is_thorough}
        yield Explanation(title, checks)


def _explain_check(name: str) -> Explanation:
    check = CHECKS[name]
    demand = demand_of_check(check)
    failure = {
        "ordinary": "Fails the run, unless only edge cases fail, or the device's OpenCL version does not require it.",
        "edge": "Is a warning, since these are edge cases. A crash or a failed build fails the run.",
        "not-demanded": "Is a note in `check`, and does not fail `live`.",
    }
    alone = _how_to_run(name, has_reproducer=check.has_reproducer)
    rows = {
        "Means": _sentence(check.tests),
        "Runs": "With --thorough." if check.thorough else "By default.",
        "Not required" if check.grade == "not-demanded" else "Required by": f"{demand.by}.",
        "Conformance": f"The Khronos suite {demand.cts}.",
        "A failure": failure[check.grade],
        "Run it": f"{alone} `--only` also takes one built-in, by its name." if check.function == SWEEP else alone,
    }
    return Explanation(f"{name} (check)", rows)


def _explain_built_in(name: str, sweeps: list[str]) -> Explanation:
    rows = {
        "Tested by": f"{', '.join(sweeps)}, with --thorough.",
        "Run it": _how_to_run(name),
    }
    return Explanation(f"{name} (built-in)", rows)


def _how_to_run(name: str, *, has_reproducer: bool = True) -> str:
    command = f"`clparse live --only {shlex.quote(name)}`."
    return f"{command} `--reproducers FOLDER` writes a C program for each defect." if has_reproducer else command


def _sentence(subject: str) -> str:
    return f"Tests {subject}."


def _explain_cause(name: str) -> Explanation:
    """Explain each way in which a cause shows, with its fix. Capitals stand for what a post would supply."""
    fixes = {case.message: case.fix for case in cause_files()[name].case.values()}
    cases = {
        str(number): re.sub(
            r"\{(\w+)\}", lambda word: _GENERAL_ADVICE.get(word[1], word[1].upper()), f"{what}. Fix: {fix}"
        )
        for number, (what, fix) in enumerate(fixes.items(), 1)
    }
    return Explanation(f"{name} (cause)", {"Means": cause_files()[name].means, **cases})


def _explain_extension(known: Extension) -> Explanation:
    rows = {
        "For": purposes().get(known.name.lower(), "clparse knows its name only."),
        "Core": known.core and f"Since OpenCL {known.core}, so such a device need not list it.",
        "Core query": known.shown_by,
    }
    return _explanation(f"{known.name} (extension)", rows)


def explain_rule(rule: Rule, command: str) -> Explanation:
    """Return what a command's rule means, and what to do."""
    rows = {
        "Means": rule.summary,
        "Details": rule.why,
        "Try": rule.advice,
        "Source": rule.source,
    }
    return _explanation(f"{rule.id} ({command}, {rule.severity})", rows)


def _explain_property(prop: Property) -> Explanation:
    constants = [constant.name for constant in CONSTANTS.get(prop.of, [])]
    sources = [f"OpenCL {each}" if each[0].isdigit() else each.replace("@", " from ") for each in prop.applies.split()]
    rows = {
        "Title": prop.title,
        "Kind": prop.kind + (f", in {prop.of}" if prop.of in ("bytes", "bits", "MHz", "ns", "KiB") else ""),
        "Members": ", ".join(constants),
        "Comes with": " or ".join(sources),
        "Also named": ", ".join(alias for alias, name in ALIASES.items() if name == prop.name),
        "In a diff": _IN_A_DIFF[prop.better].format(severity=prop.severity or "warning")
        + (" A move within the tolerance is a change." if prop.tolerant and prop.better == "higher" else "")
        + (" On a CPU device the host sets it, so under the same driver it only changes." if prop.follows else ""),
        "Matters": TOPICS[prop.topic].matters if prop.topic and prop.better in DIRECTED else "",
    }
    return _explanation(prop.name, rows)


def _explain_profile(name: str) -> Explanation:
    profile = load_profile(name)
    written = [
        (need.requirement.text + (f" (when {need.when.text})" if need.when else ""), need.optional)
        for need in profile.needs
    ]
    rows = {
        "Needs": "; ".join(text for text, optional in written if not optional),
        "Prefers": "; ".join(text for text, optional in written if optional),
        "May ask you to": " ".join(dict.fromkeys(need.override for need in profile.needs if need.override)),
        "Release": profile.release,
        "Source": profile.source,
    }
    return _explanation(f"{profile.name} (profile)", rows)


def _explanation(title: str, rows: dict[str, str]) -> Explanation:
    return Explanation(title, {heading: text for heading, text in rows.items() if text})
