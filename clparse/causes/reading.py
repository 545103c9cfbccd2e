"""Reads a file as `check` takes it: its logs, if it has any, and the `System` that the whole text shows."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from clparse.causes.chain import explain
from clparse.causes.doctor_output import DoctorRun, find_doctor_runs
from clparse.causes.extract import read_system
from clparse.causes.long_texts import shortened
from clparse.causes.post import Kind, Post, Row
from clparse.causes.system import Fact, System, Trust
from clparse.model import Report
from clparse.model.facts import Extent, ReportFacts
from clparse.model.findings import Verdict
from clparse.model.tools import tool_of
from clparse.parse.choice import choose_each
from clparse.parse.files import LogFile, NoLogError, is_snapshot, why_no_log
from clparse.parse.paste import plain_lines
from clparse.parse.paste.page import Line
from clparse.parse.vocabulary import vocabulary

_STACK = (
    r"(?i)open ?cl|clinfo|roc[mkr]|amdgpu|\bhsa|kfd|rusticl|pocl\b|\bicd\b|clpeak|hashcat|\bcl[A-Z_]"
    r"|compute[- ]runtime|nvidia-smi|openvino|sycl"
)
_TROUBLE = r"(?i)error|fail|n't\b|\bnot\b|cannot|unable|problem|issue|broken|missing|wrong|stuck"
# An application's own words, as a person quotes them.
_STOPS_AT_THE_GPU = r"""(?i)["\u201c](?=[^"]*\bgpu)[^"]*\b(?:unsupported|unable|fail|error|no\b|not\b|cannot)"""


class Reading(NamedTuple):
    """A post with the system that it shows. `doctor_verdict` is the one that a run of `doctor` in it printed."""

    post: Post
    system: System
    doctor_verdict: Verdict = "pass"

    @property
    def shows_something(self) -> bool:
        """Whether the post shows a device, a fault or a failure of OpenCL's stack."""
        system = self.system
        is_printed = any(run.trust is Trust.PRINTED for run in system.runs) or system.is_examined
        has_fault = any(each.case.fatal or each.case.certainty == "shown" for each in system.messages)
        has_refusal = any(node.error.value for node in system.nodes.values())
        return is_printed or has_fault or has_refusal or bool(system.runs and self._is_about_the_stack())

    @property
    def is_a_bug_report(self) -> bool:
        """Whether the post tells of some trouble with a GPU's runtime, though it shows no failure that is known."""
        system = self.system
        has_subject = (
            system.gpus or system.messages or system.dkms or any(system.releases.values())
        ) and self._is_about_the_stack()
        is_complained_of = system.gpus and any(
            re.search(_STOPS_AT_THE_GPU, row.text) for row in self.post.rows_with("gpu") if row.is_prose
        )
        # Trouble is told in too many ways to list, so a sentence about the writer's GPU, or its module, will do.
        is_personal = any((gpu.trust >= Trust.PAST and gpu.row.is_prose) or gpu.module for gpu in system.gpus)
        has_trouble = has_subject and (is_personal or re.search(_TROUBLE, self.post.lowered))
        return bool(system.icd_files or system.dkms or has_trouble or is_complained_of)

    def _is_about_the_stack(self) -> bool:
        is_about_a_gpu = any(re.search(r"(?i)\bgpus?\b", run.row.text) for run in self.system.runs)
        return bool(
            self.system.messages or re.search(_STACK, self.post.lowered) or (is_about_a_gpu and self.system.gpus)
        )


def read_post(file: LogFile, view: Callable[[Report], ReportFacts]) -> tuple[list[Report], Reading]:
    """Return the logs to judge, and what the text shows. Refuse one that has nothing to do with OpenCL's stack."""
    text, reports = file.text, file.reports
    if file.log is None and not is_snapshot(text) and (runs := find_doctor_runs(text, file.name)):
        # A fleet's node has doctor's runs among its reports.
        logs, last = [each for each in reports if not each.environment], runs[-1].report
        chosen = [*(choose_each(logs, file.name, None) if logs else ()), last]
        return chosen, _read_with_doctor(file, runs, [view(report) for report in (*logs, last)])
    if not reports:
        reading = _read(file.name, _plain(shortened(text)), []) if file.log is None else None
        if reading and (reading.shows_something or reading.is_a_bug_report or explain(reading.system)):
            return [], reading
        raise NoLogError(f"{file.name}: {why_no_log(text)}")
    chosen = choose_each(reports, file.name, file.log)
    return chosen, read_around([view(report) for report in (chosen if file.log else reports)], file)


def read_without_a_log(file: LogFile) -> Reading | None:
    """Return what a text without a log shows, or None if that is neither a failure nor a device."""
    if runs := find_doctor_runs(file.text, file.name):
        return _read_with_doctor(file, runs, [ReportFacts(runs[-1].report)])
    reading = _read(file.name, _plain(shortened(file.text)), [])
    return reading if reading.shows_something else None


def read_reports(reports: Sequence[ReportFacts]) -> Reading:
    """Return what a snapshot or a live report shows. It keeps what drivers printed, and nothing else of a post."""
    lines = [(each.line or 0, each.text) for report in reports for each in report.remarks]
    return _read(reports[0].source.name if reports else "", lines, reports)


def read_around(reports: Sequence[ReportFacts], file: LogFile | None) -> Reading:
    """Return what some of a file's logs show, with the text from the log before them to the log after them."""
    if file is None or not file.text or is_snapshot(file.text):
        return read_reports(reports)
    first = min(each.source.first_line or 0 for each in reports)
    last = max(each.source.last_line or 0 for each in reports)
    logs = [report.source for report in file.reports if not tool_of(report.source.dialect).lists]
    after = max((end for each in logs if (end := each.last_line or 0) < first), default=0)
    before = min((start for each in logs if (start := each.first_line or 0) > last), default=None)
    lines = _plain(_without_properties(shortened(file.text), reports))
    return _read(file.name, (line for line in lines if after < line[0] < (before or line[0] + 1)), reports)


def _read(name: str, lines: Iterable[Line], reports: Sequence[ReportFacts]) -> Reading:
    post = Post(lines)
    return Reading(post, read_system(name, post, reports))


def _plain(lines: dict[int, str]) -> list[Line]:
    """Return numbered lines with what pasting did to them undone. A blank line stands for any that were left out."""
    numbers: list[int] = []
    texts: list[str] = []
    for number, text in lines.items():
        if numbers and number > numbers[-1] + 1:
            numbers.append(number - 1)
            texts.append("")
        numbers.append(number)
        texts.append(text)
    plain = plain_lines("\n".join(texts), vocabulary().starts_with_label) if texts else []
    return [(numbers[min(index, len(numbers)) - 1], text) for index, text in plain]


def _without_properties(lines: dict[int, str], reports: Sequence[ReportFacts]) -> dict[int, str]:
    """Return the lines without the indented ones of whole logs. `parse` has read those, and they are many."""
    within: set[int | None] = set()
    for report in reports:
        first, last = report.source.first_line, report.source.last_line
        if report.extent is Extent.WHOLE and report.devices and not report.is_listing and first and last:
            within |= {*range(first + 1, last + 1)} - {remark.line for remark in report.remarks}
    return {number: line for number, line in lines.items() if line[:2] != "  " or number not in within}


def _read_with_doctor(file: LogFile, runs: Sequence[DoctorRun], reports: Sequence[ReportFacts]) -> Reading:
    """Take what the last run of `doctor` saw, and every line of the post that `doctor` did not print."""
    printed, own = runs[-1], {number for run in runs for number in run.own_lines}
    facts, numbers = ReportFacts(printed.report), {text: number for number, text in printed.link_lines}
    first, last = facts.source.first_line or 0, facts.source.last_line or 0
    lines = _plain({number: line for number, line in shortened(file.text).items() if number not in own})
    seen = sorted((numbers.get(each.text, last), each.text) for each in facts.remarks)
    above, below = [line for line in lines if line[0] < first], [line for line in lines if line[0] > last]
    post = Post([*above, (first, "$ clparse doctor"), *seen, (last, "$"), *below], numbers)
    system = read_system(file.name, post, reports)
    for run in runs[:-1]:
        if run.verdict == "fail" or any(link.status == "fault" for link in ReportFacts(run.report).links):
            row = Row(run.report.source.first_line or 0, "", Kind.OUTPUT)
            system.doubts.append(Fact("an earlier run of doctor failed", row, Trust.PRINTED))
    # With neither its first line nor its last, the output may have lost a fault.
    return Reading(post, system, printed.verdict or ("pass" if facts.extent is Extent.WHOLE else "inconclusive"))
