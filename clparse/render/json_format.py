"""For programs."""

import re
from typing import TYPE_CHECKING

from clparse.model.document import SCHEMA_VERSION, encode, plain
from clparse.render.views import Outcome, Overview

if TYPE_CHECKING:
    from clparse.matrix import Matrix

# Present even when null, so that a caller need not test for the key.
_FINDING_KEYS = dict.fromkeys(("rule", "kind", "severity", "device", "property", "item", "old", "new"))
# JSON allows these as they are, and a terminal or a CI runner would act on them.
_ACTIVE = re.compile(r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069]|#(?=#(?:vso)?\[)")


def _document(fields: dict[str, object]) -> str:
    text = encode({"schema_version": SCHEMA_VERSION, **fields})
    return _ACTIVE.sub(lambda found: f"\\u{ord(found[0]):04x}", text) + "\n"


def outcome(view: Outcome) -> str:
    result = plain(view.result)
    findings = [_FINDING_KEYS | found for found in result["findings"]]
    chain = {"links": view.chain} if view.command == "doctor" else {}
    return _document(result | {"findings": findings, "sources": [machine.source for machine in view.machines]} | chain)


def summaries(view: Overview) -> str:
    return _document({"devices": [vars(device) for device in view.devices], "findings": view.findings})


def matrix(view: "Matrix") -> str:
    return _document(plain(view))
