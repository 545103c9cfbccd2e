"""Explains rules, properties and profiles, from the same data that the product runs on."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from clparse.base.errors import ClparseError, unknown_name
from clparse.check.profiles import built_in_names, load_profile
from clparse.check.rules import RULES as CHECK_RULES
from clparse.diff.rules import RULES as DIFF_RULES
from clparse.model.findings import Rule
from clparse.policy import RULES as POLICY_RULES
from clparse.properties import ALIASES, CONSTANTS, DIRECTED, PROPERTIES, TOPICS, Property, canonical_name

RULES_BY_COMMAND = {"diff": DIFF_RULES, "check": CHECK_RULES, "policy": POLICY_RULES}
_IN_A_DIFF = {
    "higher": "Less is a regression ({severity}).",
    "lower": "More is a regression ({severity}), and so is a fall to zero.",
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
    title: str
    rows: dict[str, str]


def explain(name: str) -> list[Explanation]:
    """One id can be a rule of both commands."""
    found = [
        explain_rule(rules[name.lower()], command)
        for command, rules in RULES_BY_COMMAND.items()
        if name.lower() in rules
    ]
    with suppress(ClparseError):
        found.append(_explain_property(PROPERTIES[canonical_name(name)]))
    if name.lower() in built_in_names():
        found.append(_explain_profile(name))
    if not found:
        raise ClparseError(
            unknown_name(
                "rule, property or profile",
                name,
                [*DIFF_RULES, *CHECK_RULES, *POLICY_RULES, *PROPERTIES, *built_in_names()],
            )
        )
    return found


def rule_index() -> Iterator[Explanation]:
    for command, rules in RULES_BY_COMMAND.items():
        yield Explanation(f"Rules of {command}", {rule.id: rule.summary for rule in rules.values()})


def explain_rule(rule: Rule, command: str) -> Explanation:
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
        + (" A move within the tolerance is a change." if prop.tolerant and prop.better == "higher" else ""),
        "Matters": TOPICS.get(prop.topic, "") if prop.better in DIRECTED else "",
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
        "Release": profile.release,
        "Source": profile.source,
    }
    return _explanation(f"{profile.name} (profile)", rows)


def _explanation(title: str, rows: dict[str, str]) -> Explanation:
    return Explanation(title, {heading: text for heading, text in rows.items() if text})
