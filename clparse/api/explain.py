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
    "mirror": "It repeats another property, and is not reported by itself.",
    "ignore": "It differs from run to run, and is ignored.",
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
        "ordinary": "Fails the run, unless it is only at an edge or in what the device's version does not demand.",
        "edge": "Is a warning, since these are edges. A crash or a failed build fails the run.",
        "not-demanded": "Is a note, and fails nothing.",
    }
    alone = f"`clparse live --only {name}`; `--reproducers FOLDER` writes each defect out in C."
    rows = {
        "Means": _sentence(check.tests),
        "Runs": "With --thorough." if check.thorough else "By default.",
        "Not demanded" if check.grade == "not-demanded" else "Demanded by": f"{demand.by}.",
        "Conformance": f"The Khronos suite {demand.cts}.",
        "A failure": failure[check.grade],
        "Alone": f"{alone} `--only` also takes one built-in, by its name." if check.function == SWEEP else alone,
    }
    return Explanation(f"{name} (check)", rows)


def _explain_built_in(name: str, sweeps: list[str]) -> Explanation:
    rows = {
        "Tested by": f"{', '.join(sweeps)}, with --thorough.",
        "Alone": f"`clparse live --only {shlex.quote(name)}`; `--reproducers FOLDER` writes each defect out in C.",
    }
    return Explanation(f"{name} (built-in)", rows)


def _sentence(subject: str) -> str:
    return f"Tests {subject}."


def _explain_cause(name: str) -> Explanation:
    """Explain each way in which a cause shows, with its fix. Capitals stand for what a post would supply."""
    fixes = {case.fix: case.message for case in reversed(cause_files()[name].case.values())}
    texts = (f"{message[0].upper()}{message[1:]}. {fix}" for fix, message in reversed(fixes.items()))
    cases = {
        str(number): re.sub(r"\{(\w+)\}", lambda word: word[1].upper(), text) for number, text in enumerate(texts, 1)
    }
    return Explanation(f"{name} (cause)", {"Means": cause_files()[name].means, **cases})


def _explain_extension(known: Extension) -> Explanation:
    rows = {
        "For": purposes().get(known.name.lower(), "clparse knows its name only."),
        "Core": known.core and f"OpenCL {known.core} has its function, and need not list it.",
        "Shown by": known.shown_by,
    }
    return _explanation(f"{known.name} (extension)", rows)


def explain_rule(rule: Rule, command: str) -> Explanation:
    """Return what a command's rule means, and what to do."""
    rows = {
        "Means": rule.summary,
        "Cause" if command == "check" else "Matters": rule.why,
        "Try": rule.advice,
        "Source": rule.source,
    }
    return _explanation(f"{rule.id} ({command}, {rule.severity})", rows)


def _explain_property(prop: Property) -> Explanation:
    constants = [constant.name for constant in CONSTANTS.get(prop.of, [])]
    sources = [f"OpenCL {each}" if each[0].isdigit() else each.replace("@", " from ") for each in prop.applies.split()]
    rows = {
        "Means": prop.title,
        "Kind": prop.kind + (f", in {prop.of}" if prop.of in ("bytes", "bits", "MHz", "ns", "KiB") else ""),
        "Members": ", ".join(constants),
        "Comes with": " or ".join(sources),
        "Also named": ", ".join(alias for alias, name in ALIASES.items() if name == prop.name),
        "In a diff": _IN_A_DIFF[prop.better].format(severity=prop.severity or "warning")
        + (" A move within the tolerance is a change." if prop.tolerant and prop.better == "higher" else "")
        + (" On a CPU device it follows the host, and is a change under the same driver." if prop.follows else ""),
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
