"""A file as `check` takes it: its logs, if it has any, and the evidence around them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from clparse.causes.cards import Card
from clparse.causes.evidence import Evidence
from clparse.causes.post import Post
from clparse.causes.ranking import matches
from clparse.inputs import Input, NoLogError, is_snapshot, reports_in
from clparse.inputs.choice import choose_each
from clparse.model import Report
from clparse.trust.facts import Machine


class Reading(NamedTuple):
    reports: list[Report]
    chosen: list[Report]
    evidence: Evidence


def read_post(text: str, name: str, view: Callable[[Report], Machine], log: int | None = None) -> Reading:
    """A text without a log is refused only if it shows neither a failure nor a device."""
    try:
        reports = reports_in(text, name)
    except NoLogError:
        evidence = Evidence(Post.of(text, name), [])
        if log is None and (evidence.symptoms or evidence.gpus.has_devices or matches(evidence)):
            return Reading([], [], evidence)
        raise
    chosen = choose_each(reports, name, log)
    machines = [view(report) for report in (chosen if log else reports)]
    return Reading(reports, chosen, evidence_around(machines, Input(name, text, reports)))


def evidence_around(machines: Sequence[Machine], source: Input | None, lost: Sequence[Card] = ()) -> Evidence:
    """For some of the logs in a file: the text from the log before them to the log after them."""
    if source is None or is_snapshot(source.text):
        return Evidence.of_logs(machines, lost)
    first = min(each.source.first_line or 0 for each in machines)
    last = max(each.source.last_line or 0 for each in machines)
    logs = [report.source for report in source.reports if not Machine(report).is_listing]
    starts, ends = [each.first_line or 0 for each in logs], [each.last_line or 0 for each in logs]
    after = max((line for line in ends if line < first), default=0)
    before = min((line for line in starts if line > last), default=None)
    return Evidence(Post.of(source.text, source.name, after, before), machines, lost)
