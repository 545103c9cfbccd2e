"""Says once, for a person, what is equal on many nodes."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from clparse.fleet.node_findings import about, is_about_a_node
from clparse.model.findings import Cause, Finding, Result
from clparse.model.host_names import fold

T = TypeVar("T")


def group_by_host(
    items: Iterable[T], key: Callable[[T], Hashable], host: Callable[[T], str | None]
) -> Iterator[tuple[T, str]]:
    """Yield the first item with each key, and the folded names of all the hosts that have one like it.

    Two equal items of one host, such as twin devices, stay two.
    """
    groups: dict[tuple[Hashable, int], tuple[T, list[str]]] = {}
    repeats: dict[tuple[Hashable, str | None], int] = {}
    for item in items:
        own, name = key(item), host(item)
        repeats[own, name] = repeats.get((own, name), 0) + 1
        _, names = groups.setdefault((own, repeats[own, name]), (item, []))
        if name:
            names.append(name)
    return ((first, fold(names)) for first, names in groups.values())


def grouped(result: Result) -> Result:
    """Return the result with equal findings and causes said once, each with the lines of its first node."""
    causes = group_by_host(result.causes, lambda cause: (cause.id, cause.certainty, cause.message, cause.fix), _host)
    return replace(
        result,
        findings=grouped_findings(result.findings),
        causes=[replace(cause, host=hosts, message=f"{cause.message} on {hosts}") for cause, hosts in causes],
        pairs=[],
    )


def grouped_findings(findings: Iterable[Finding]) -> list[Finding]:
    """Return one finding for each group of equal ones, which names all their nodes."""
    groups = group_by_host(findings, finding_key, _host)
    return [_on_hosts(found, hosts) if hosts else found for found, hosts in groups]


def finding_key(found: Finding) -> Hashable:
    """Return a key that is equal for findings that differ only in their node and their lines."""
    subject = _reason_around_the_host(found) if is_about_a_node(found) else (found.item, found.message)
    verdict = found.rule, found.kind, found.severity, found.waived, found.fails
    details = tuple(map(finding_key, found.details))
    return verdict, found.device, found.property, subject, found.why, found.advice, details


def _host(item: Finding | Cause) -> str | None:
    return item.host


def _reason_around_the_host(found: Finding) -> tuple[str, ...]:
    """Split a node's reason at its own name, which ssh's errors hold. A rank's number may be any number there."""
    reason, host = found.reason or "", found.host or ""
    return (reason,) if host.isdigit() else tuple(re.split(rf"(?<![\w.-]){re.escape(host)}(?![\w-])", reason))


def _on_hosts(found: Finding, hosts: str) -> Finding:
    if is_about_a_node(found):
        return about(hosts, found, hosts.join(_reason_around_the_host(found)) or None)
    return replace(found, host=hosts, message=f"{found.message} on {hosts}")
