"""A file as `check` takes it: its logs, if it has any, and the evidence around them."""

from collections.abc import Callable, Sequence

from clparse.causes.cards import Card
from clparse.causes.doctor_output import DoctorOutput, find_doctor_output
from clparse.causes.evidence import Evidence
from clparse.causes.post import Post
from clparse.causes.ranking import matches
from clparse.model import Report
from clparse.model.facts import Extent, ReportFacts
from clparse.parse.choice import choose_each
from clparse.parse.files import LogFile, NoLogError, is_snapshot, why_no_log
from clparse.parse.lines import prompt_of
from clparse.parse.paste import plain_lines
from clparse.parse.vocabulary import vocabulary


def read_post(file: LogFile, view: Callable[[Report], ReportFacts]) -> tuple[list[Report], Evidence]:
    """The logs to judge. A text without one is refused only if it shows neither a failure nor a device."""
    text, reports = file.text, file.reports
    if file.log is None and not is_snapshot(text) and (printed := find_doctor_output(text, file.name)):
        chosen = [*(choose_each(reports, file.name, None) if reports else ()), printed.report]
        return chosen, _evidence_with_doctor(file, printed, [view(report) for report in (*reports, printed.report)])
    if not reports:
        if file.log is None and (evidence := evidence_without_a_log(file)):
            return [], evidence
        raise NoLogError(f"{file.name}: {why_no_log(text)}")
    chosen = choose_each(reports, file.name, file.log)
    facts = [view(report) for report in (chosen if file.log else reports)]
    return chosen, evidence_around(facts, file)


def evidence_without_a_log(file: LogFile) -> Evidence | None:
    if printed := find_doctor_output(file.text, file.name):
        return _evidence_with_doctor(file, printed, [ReportFacts(printed.report)])
    evidence = Evidence(Post.of(file.text, file.name), [])
    return evidence if evidence.symptoms or evidence.gpus.has_devices or matches(evidence) else None


def _evidence_with_doctor(file: LogFile, printed: DoctorOutput, reports: Sequence[ReportFacts]) -> Evidence:
    """Take what `doctor` saw, and the post around it. Its own advice, up to the next prompt, is left out."""
    source, numbers = printed.report.source, {text: number for number, text in printed.lines}
    first, last = source.first_line or 0, source.last_line or 0
    seen = [(numbers.get(each.text, last), each.text) for each in ReportFacts(printed.report).remarks]
    lines = plain_lines(file.text, vocabulary().starts_with_label)
    resumes = next((number for number, text in lines if number > last and prompt_of(text)), None)
    before = [line for line in lines if line[0] < first]
    after = [line for line in lines if resumes and line[0] >= resumes]
    post = Post(file.name, [*before, *seen, (last, ""), *after])
    # With neither its first line nor its last, the output may have lost a fault.
    return Evidence(
        post,
        reports,
        doctor_verdict=printed.verdict
        or ("pass" if ReportFacts(printed.report).extent is Extent.WHOLE else "inconclusive"),
    )


def evidence_around(reports: Sequence[ReportFacts], source: LogFile | None, lost: Sequence[Card] = ()) -> Evidence:
    """For some of the logs in a file: the text from the log before them to the log after them."""
    if source is None or not source.text or is_snapshot(source.text):
        return Evidence.of_logs(reports, lost)
    first = min(each.source.first_line or 0 for each in reports)
    last = max(each.source.last_line or 0 for each in reports)
    logs = [report.source for report in source.reports if not ReportFacts(report).is_listing]
    starts, ends = [each.first_line or 0 for each in logs], [each.last_line or 0 for each in logs]
    after = max((line for line in ends if line < first), default=0)
    before = min((line for line in starts if line > last), default=None)
    return Evidence(Post.of(source.text, source.name, after, before), reports, lost)
