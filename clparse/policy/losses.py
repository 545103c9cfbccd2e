"""Why a device is gone or builds no kernel, where the new side shows it."""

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
    kept = {comparison.pair_label(pair): card_of(pair.new.device) for pair in comparison.matching.pairs}
    found = matches(evidence_around([comparison.new], around, [card for card in lost.values() if card]))
    causes: dict[str, Cause] = {}

    def explained(finding: Finding) -> Finding:
        card = (lost | kept).get(finding.device or "")
        match = next((each for each in found if _explains(each, finding, card.vendor if card else "")), None)
        if match is None:
            return replace(finding, details=list(map(explained, finding.details)))
        causes[match.cause.id] = match.cause
        doubt = "likely because " * (match.cause.certainty == "likely")
        message = f"{finding.message}: {doubt}{match.cause.message}"
        return replace(finding, message=message, advice=match.cause.fix, source=match.cause.source)

    return list(map(explained, findings)), list(causes.values())


def _explains(match: Match, finding: Finding, maker: str) -> bool:
    """What stops a driver from working can also keep it from listing its device, but not the other way round."""
    breaks = _BROKEN_BY.get(finding.rule)
    return breaks in ("listing", match.case.breaks) and match.maker in ("", maker)
