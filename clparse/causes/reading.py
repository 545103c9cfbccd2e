"""A file as `check` takes it: its logs, if it has any, and the evidence around them."""

from collections.abc import Callable, Sequence

from clparse.causes.cards import Card
from clparse.causes.evidence import Evidence
from clparse.causes.post import PROMPT, Post
from clparse.causes.ranking import matches
from clparse.inputs import Input, is_snapshot, no_log_error
from clparse.inputs.choice import choose_each
from clparse.inputs.doctor_output import DoctorOutput, find_doctor_output
from clparse.inputs.nodes import Node
from clparse.model import Report
from clparse.parse.vocabulary import vocabulary
from clparse.paste import plain_lines
from clparse.trust.facts import Extent, Machine


def read_post(node: Node, view: Callable[[Report], Machine]) -> tuple[list[Report], Evidence]:
    """The logs to judge. A text without one is refused only if it shows neither a failure nor a device."""
    text, reports = node.output.text, node.output.reports
    if node.log is None and not is_snapshot(text) and (printed := find_doctor_output(text, node.file)):
        chosen = [*(choose_each(reports, node.file, None) if reports else ()), printed.report]
        return chosen, _evidence_with_doctor(node, printed, [view(report) for report in (*reports, printed.report)])
    if not reports:
        if node.log is None and (evidence := evidence_without_a_log(node)):
            return [], evidence
        raise no_log_error([node])
    chosen = choose_each(reports, node.file, node.log)
    machines = [view(report) for report in (chosen if node.log else reports)]
    return chosen, evidence_around(machines, Input(node.file, text, reports))


def evidence_without_a_log(node: Node) -> Evidence | None:
    if printed := find_doctor_output(node.output.text, node.file):
        return _evidence_with_doctor(node, printed, [Machine(printed.report)])
    evidence = Evidence(Post.of(node.output.text, node.file), [])
    return evidence if evidence.symptoms or evidence.gpus.has_devices or matches(evidence) else None


def _evidence_with_doctor(node: Node, printed: DoctorOutput, machines: Sequence[Machine]) -> Evidence:
    """Take what `doctor` saw, and the post around it. Its own advice, up to the next prompt, is left out."""
    source, numbers = printed.report.source, {text: number for number, text in printed.lines}
    first, last = source.first_line or 0, source.last_line or 0
    seen = [(numbers.get(each.text, last), each.text) for each in Machine(printed.report).remarks]
    lines = plain_lines(node.output.text, vocabulary().starts_with_label)
    resumes = next((number for number, text in lines if number > last and PROMPT.match(text[:300])), None)
    before = [line for line in lines if line[0] < first]
    after = [line for line in lines if resumes and line[0] >= resumes]
    post = Post(node.file, [*before, *seen, (last, ""), *after])
    # With neither its first line nor its last, the output may have lost a fault.
    return Evidence(
        post,
        machines,
        doctor_verdict=printed.verdict
        or ("pass" if Machine(printed.report).extent is Extent.WHOLE else "inconclusive"),
    )


def evidence_around(machines: Sequence[Machine], source: Input | None, lost: Sequence[Card] = ()) -> Evidence:
    """For some of the logs in a file: the text from the log before them to the log after them."""
    if source is None or not source.text or is_snapshot(source.text):
        return Evidence.of_logs(machines, lost)
    first = min(each.source.first_line or 0 for each in machines)
    last = max(each.source.last_line or 0 for each in machines)
    logs = [report.source for report in source.reports if not Machine(report).is_listing]
    starts, ends = [each.first_line or 0 for each in logs], [each.last_line or 0 for each in logs]
    after = max((line for line in ends if line < first), default=0)
    before = min((line for line in starts if line > last), default=None)
    return Evidence(Post.of(source.text, source.name, after, before), machines, lost)
