"""A file as `check` takes it: its logs, if it has any, and the evidence around them."""

from collections.abc import Callable, Sequence

from clparse.causes.cards import Card
from clparse.causes.doctor_output import DoctorRun, find_doctor_runs
from clparse.causes.evidence import Evidence
from clparse.causes.post import Post
from clparse.causes.ranking import matches
from clparse.model import Remark, Report
from clparse.model.facts import Extent, ReportFacts
from clparse.parse.choice import choose_each
from clparse.parse.files import LogFile, NoLogError, is_snapshot, why_no_log
from clparse.parse.lines import is_crash
from clparse.parse.paste import plain_lines
from clparse.parse.vocabulary import vocabulary


def read_post(file: LogFile, view: Callable[[Report], ReportFacts]) -> tuple[list[Report], Evidence]:
    """The logs to judge. A text without one is refused only if it shows neither a failure nor a device."""
    text, reports = file.text, file.reports
    if file.log is None and not is_snapshot(text) and (runs := find_doctor_runs(text, file.name)):
        # A fleet's node has doctor's runs among its reports.
        logs, last = [each for each in reports if not each.environment], runs[-1].report
        chosen = [*(choose_each(logs, file.name, None) if logs else ()), last]
        return chosen, _evidence_with_doctor(file, runs, [view(report) for report in (*logs, last)])
    if not reports:
        if file.log is None and (evidence := evidence_without_a_log(file)):
            return [], evidence
        raise NoLogError(f"{file.name}: {why_no_log(text)}")
    chosen = choose_each(reports, file.name, file.log)
    facts = [view(report) for report in (chosen if file.log else reports)]
    return chosen, evidence_around(facts, file)


def evidence_without_a_log(file: LogFile) -> Evidence | None:
    if runs := find_doctor_runs(file.text, file.name):
        return _evidence_with_doctor(file, runs, [ReportFacts(runs[-1].report)])
    evidence = Evidence(Post.of(file.text, file.name), [])
    return evidence if evidence.symptoms or evidence.gpus.has_devices or matches(evidence) else None


def _evidence_with_doctor(file: LogFile, runs: Sequence[DoctorRun], reports: Sequence[ReportFacts]) -> Evidence:
    """Take what the last run of `doctor` saw, and every line of the post that `doctor` did not print."""
    printed, own = runs[-1], {number for run in runs for number in run.own_lines}
    source, numbers = printed.report.source, {text: number for number, text in printed.link_lines}
    first, last = source.first_line or 0, source.last_line or 0
    seen = [(numbers.get(each.text, last), each.text) for each in ReportFacts(printed.report).remarks]
    rest = "\n".join("" if number in own else line for number, line in enumerate(file.text.split("\n"), 1))
    lines = plain_lines(rest, vocabulary().starts_with_label)
    before = [line for line in lines if line[0] < first]
    after = [line for line in lines if line[0] >= first]
    post = Post(file.name, [*before, *seen, (last, ""), *after])
    # With neither its first line nor its last, the output may have lost a fault.
    is_whole = ReportFacts(printed.report).extent is Extent.WHOLE
    evidence = Evidence(post, reports, doctor_verdict=printed.verdict or ("pass" if is_whole else "inconclusive"))
    for run in runs[:-1]:
        if run.verdict == "fail" or any(link.status == "fault" for link in ReportFacts(run.report).links):
            evidence.doubts.append(Remark(line=run.report.source.first_line, text="an earlier run of doctor failed"))
    crashes = [Remark(line=number, text=f"a program crashed: {text[:100]}") for number, text in after if is_crash(text)]
    evidence.doubts += crashes[:1]
    return evidence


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
