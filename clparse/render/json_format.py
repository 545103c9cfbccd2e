"""Writes JSON, for programs."""

from typing import TYPE_CHECKING

from clparse.model.document import SCHEMA_VERSION, encode, plain
from clparse.render.overview import Overview
from clparse.render.views import Outcome

if TYPE_CHECKING:
    from clparse.matrix import Matrix

# Present even when null, so that a caller need not test for the key.
_FINDING_KEYS = dict.fromkeys(("rule", "kind", "severity", "device", "property", "item", "old", "new"))


def _document(fields: dict[str, object]) -> str:
    return encode({"schema_version": SCHEMA_VERSION, **fields}) + "\n"


def outcome(view: Outcome) -> str:
    """Return the result of `diff`, `check` or `doctor`."""
    fleet = view.fleet
    result = plain(fleet.result if fleet else view.result)
    findings = [_FINDING_KEYS | found for found in result["findings"]]
    chain = {"links": view.chain} if view.command == "doctor" else {}
    sources = fleet.sources if fleet else [report.source for report in view.reports]
    nodes = {"nodes": [{"name": name, "verdict": each} for name, each in fleet.verdicts.items()]} if fleet else {}
    return _document(result | {"findings": findings, "sources": sources} | chain | nodes)


def summaries(view: Overview) -> str:
    """Return the result of `show`."""
    devices, findings = view.by_node or (view.devices, view.findings)
    return _document({"devices": [vars(device) for device in devices], "findings": findings})


def matrix(view: "Matrix") -> str:
    """Return the result of `matrix`."""
    from clparse.render.table_data import tabulate  # a diff has no use for the matrix

    lists = {"summary": view.summary, "nodes": view.nodes, "groups": view.groups, "events": view.events}
    present = {key: value for key, value in lists.items() if value is not None}
    return _document({"verdict": view.verdict, **present, "table": tabulate(view), "unreadable": view.unreadable})
