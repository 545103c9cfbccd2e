"""Groups findings by capability: one for what was lost or gained, with its consequences beneath."""

from dataclasses import replace

from clparse.diff.cuts import extensions_past_a_cut
from clparse.diff.rules import RULES
from clparse.model.facts import DeviceFacts
from clparse.model.findings import Finding
from clparse.model.hardware.capabilities import CAPABILITIES, Capability, doubles
from clparse.model.properties import describe


def group_by_capability(findings: list[Finding], old: DeviceFacts, new: DeviceFacts) -> list[Finding]:
    """Fold the findings that follow from a lost or gained capability, such as fp64, into one."""
    grouped = []
    for capability in CAPABILITIES:
        had, has = capability.supported(old), capability.supported(new)
        if had is None or has is None or had == has:
            continue
        opposite = "regression" if has else "improvement"
        own = [finding for finding in findings if finding.kind != opposite and _belongs(finding, capability)]
        if not own and extensions_past_a_cut(old, new) & {*capability.leads}:
            continue
        findings = [finding for finding in findings if not any(finding is taken for taken in own)]
        grouped.append(_capability_finding(capability, own, gained=has))
    if (doubles(old), doubles(new)) == ("khr", "amd"):
        findings = [_downgraded(finding) if _is_khr_fp64(finding) else finding for finding in findings]
    return [*grouped, *drop_mirrors(findings)]


def drop_mirrors(findings: list[Finding]) -> list[Finding]:
    """Drop the findings on properties that only repeat another property."""
    return [finding for finding in findings if not _is_mirror(finding)]


def _is_mirror(finding: Finding) -> bool:
    return describe(finding.property or "").better == "mirror"


def _belongs(finding: Finding, capability: Capability) -> bool:
    prop = describe(finding.property or "")
    names_it = prop.kind in ("extensions", "versioned") and any(
        word in (finding.item or "") for word in capability.words
    )
    return prop.topic == capability.topic or (names_it and "KERNELS" not in prop.name)


def _capability_finding(capability: Capability, own: list[Finding], gained: bool) -> Finding:
    details = drop_mirrors(own)
    leads = [finding for key in capability.leads for finding in details if key in (finding.item, finding.property)]
    lead = next(iter(leads or details or own), None)
    rule = RULES["capability-gained" if gained else f"{capability.topic}-lost"]
    summary = Finding(
        rule=rule.id,
        kind="improvement" if gained else "regression",
        severity=rule.severity,
        capability=capability.topic,
        old=not gained,
        new=gained,
        message=f"{capability.title} {'gained' if gained else 'lost'}",
        why=None if gained else rule.why,
        details=[*leads[:1], *(detail for detail in details if detail not in leads[:1])],
    )
    if lead is None:
        return summary
    return replace(
        summary,
        device=lead.device,
        property=lead.property,
        item=lead.item,
        location=lead.location,
        old_location=lead.old_location,
    )


def _is_khr_fp64(finding: Finding) -> bool:
    return finding.item == "cl_khr_fp64" and finding.rule == "extension-removed"


def _downgraded(finding: Finding) -> Finding:
    rule = RULES["fp64-downgraded"]
    message = "cl_khr_fp64 lost; doubles remain through cl_amd_fp64"
    return replace(finding, rule=rule.id, severity=rule.severity, message=message, why=rule.why)
