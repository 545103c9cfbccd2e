"""Says once, for a person, what is equal on many nodes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from clparse.model.findings import Cause, Finding, Result
from clparse.model.host_names import fold

T = TypeVar("T")
_HOST = "\0"  # no log's text holds it


def alike(items: Iterable[T], key: Callable[[T], object], host: Callable[[T], str | None]) -> Iterator[tuple[T, str]]:
    """The first of each kind, with the folded names of all. A node's twin devices stay two."""
    groups: dict[tuple[object, int], tuple[T, list[str]]] = {}
    repeats: dict[tuple[object, str | None], int] = {}
    for item in items:
        kind, name = key(item), host(item)
        repeats[kind, name] = repeat = repeats.get((kind, name), 0) + 1
        groups.setdefault((kind, repeat), (item, []))[1].extend(filter(None, [name]))
    return ((first, fold(names)) for first, names in groups.values())


def grouped(result: Result) -> Result:
    """Each finding and cause has the lines of the first node that shows it."""
    causes = alike(result.causes, lambda cause: (cause.id, cause.certainty, cause.message, cause.fix), _host)
    return replace(
        result,
        findings=grouped_findings(result.findings),
        causes=[replace(cause, host=hosts, message=f"{cause.message} on {hosts}") for cause, hosts in causes],
        pairs=[],
    )


def grouped_findings(findings: Iterable[Finding]) -> list[Finding]:
    return [_on(hosts, found) if hosts else found for found, hosts in alike(findings, meaning, _host)]


def meaning(found: Finding) -> object:
    """All that a person is told of it, but where."""
    verdict = found.rule, found.kind, found.severity, found.waived, found.fails
    subject = found.device, found.property, None if _is_of_the_node(found) else found.item
    return verdict, subject, _wording(found), found.why, found.advice, tuple(map(meaning, found.details))


def _host(item: Finding | Cause) -> str | None:
    return item.host


def _is_of_the_node(found: Finding) -> bool:
    return found.host is not None and found.item == found.host


def _wording(found: Finding) -> str:
    if _is_of_the_node(found):
        return found.message.replace(f" {found.host}:", f" {_HOST}:").replace(f" {found.host} ", f" {_HOST} ")
    return found.message.replace(f" ({found.location})", "")


def _on(hosts: str, found: Finding) -> Finding:
    if _is_of_the_node(found):
        return replace(found, host=hosts, item=hosts, message=_wording(found).replace(_HOST, hosts))
    return replace(found, host=hosts, message=f"{_wording(found)} on {hosts}")
