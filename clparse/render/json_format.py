"""For programs."""

from typing import TYPE_CHECKING

from clparse.model.document import SCHEMA_VERSION, encode, plain
from clparse.render.views import Outcome, Overview

if TYPE_CHECKING:
    from clparse.matrix import Matrix

# Present even when null, so that a caller need not test for the key.
_FINDING_KEYS = dict.fromkeys(("rule", "kind", "severity", "device", "property", "item", "old", "new"))


def _document(fields: dict[str, object]) -> str:
    return encode({"schema_version": SCHEMA_VERSION, **fields}) + "\n"


def outcome(view: Outcome) -> str:
    result = plain(view.result)
    findings = [_FINDING_KEYS | found for found in result["findings"]]
    chain = {"links": view.chain} if view.command == "doctor" else {}
    return _document(result | {"findings": findings, "sources": [machine.source for machine in view.machines]} | chain)


def summaries(view: Overview) -> str:
    return _document({"devices": [vars(device) for device in view.devices], "findings": view.findings})


def matrix(view: "Matrix") -> str:
    return _document(plain(view))
