"""Why a device is gone or builds no kernel, where the new side shows it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from clparse.causes.cards import card_of
from clparse.causes.ranking import Match, matches
from clparse.causes.reading import evidence_around
from clparse.diff import Comparison
from clparse.inputs import Input
from clparse.model.findings import Cause, Finding

_BROKEN_BY = {"device-removed": "listing", "kernel-build-failed": "work"}


def explain_losses(
    comparison: Comparison, findings: Sequence[Finding], around: Input | None
) -> tuple[list[Finding], list[Cause]]:
    """A cause counts only if it explains a loss: the new side may have had other faults all along."""
    lost = {comparison.label(slot): card_of(slot.device) for slot in comparison.matching.only_old}
    cards = lost | {comparison.pair_label(pair): card_of(pair.new.device) for pair in comparison.matching.pairs}
    platforms = {comparison.label(slot): slot.device.platform.name for slot in comparison.matching.only_old}
    platforms |= {comparison.pair_label(pair): pair.new.device.platform.name for pair in comparison.matching.pairs}
    found = matches(evidence_around([comparison.new], around, [card for card in lost.values() if card]))
    was_there = {remark.text for remark in comparison.old.remarks}
    found = [each for each in found if not was_there.issuperset(line.text for line in each.cause.evidence)]
    causes: dict[tuple[str, str], Cause] = {}

    def explained(finding: Finding) -> Finding:
        card = cards.get(finding.device or "")
        maker, platform = card.vendor if card else "", platforms.get(finding.device or "", "")
        candidates = (each for each in found if _explains(each, finding, maker))
        match = next((each for each in candidates if each.maker or _may_be_of(each, platform, comparison)), None)
        if match is None:
            return replace(finding, details=list(map(explained, finding.details)))
        causes[platform, match.cause.id] = match.cause
        doubt = "likely because " * (match.cause.certainty == "likely")
        message = f"{finding.message}: {doubt}{match.cause.message}"
        return replace(finding, message=message, advice=match.cause.fix, source=match.cause.source)

    told = list(map(explained, findings))
    # That rule's own guess, a driver that is no longer installed, must not stand beside a known cause.
    reasons = {f"platform {name} is gone": f"The cause: {cause.message}." for (name, _), cause in causes.items()}
    told = [replace(each, why=reasons.get(each.message, each.why)) for each in told]
    return told, list({cause.id: cause for cause in causes.values()}.values())


def _explains(match: Match, finding: Finding, maker: str) -> bool:
    """What stops a driver from working can also keep it from listing its device, but not the other way round."""
    breaks = _BROKEN_BY.get(finding.rule)
    return breaks in ("listing", match.case.breaks) and match.maker in ("", maker)


def _may_be_of(match: Match, platform: str, comparison: Comparison) -> bool:
    """What `doctor` found of one driver explains only the platform that this driver offers, or offered."""
    line = match.cause.evidence[0].text
    if not any(link.step in ("driver", "variable") and link.text.startswith(line) for link in comparison.new.links):
        return True
    offers = (
        re.match(r"(.+?): (.+?) offers (.*)", link.text) for link in (*comparison.old.links, *comparison.new.links)
    )
    return any(each and platform in each[3] and (each[1] in line or each[2] in line) for each in offers)
