"""Turns text into reports: the scanner finds entries, the grammars make logs of them, and `settle` judges each."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from clparse.model import Report
from clparse.model.facts import ReportFacts
from clparse.parse.assemble import assemble, assemble_crashed_rerun
from clparse.parse.dialects import dialects_signed_in
from clparse.parse.draft import INTERLEAVED, Draft
from clparse.parse.interleaving import interleaved
from clparse.parse.logs import Log, find_logs
from clparse.parse.paste import pages
from clparse.parse.paste.page import Page
from clparse.parse.settle import settle
from clparse.parse.siblings import siblings_of
from clparse.parse.vocabulary import vocabulary


def find_reports(text: str, name: str) -> list[Report]:
    """Return every log in a text, in the order that they start. Listings come last, so that they renumber no log."""
    siblings = siblings_of(text)
    if sibling := siblings.read(text, name):
        drafts = [sibling]
    else:
        drafts = list(_drafts(text, name))
        siblings.keep(text, drafts)
    settled = [(draft, report) for draft in drafts if (report := settle(draft))]
    drafts, reports = [draft for draft, _ in settled], [report for _, report in settled]
    for index in list(interleaved(drafts, reports)):
        reports[index] = settle(replace(drafts[index], doubt=INTERLEAVED)) or reports[index]
    return sorted(reports, key=lambda report: (ReportFacts(report).is_listing, report.source.first_line or 0))


def _drafts(text: str, name: str) -> Iterator[Draft]:
    taken: Counter[int] = Counter()
    listings: list[range] = []
    for labels in map(vocabulary, dialects_signed_in(text)):
        for page in pages(text, labels.starts_with_label, labels.may_be_in):
            for log in find_logs(page, labels):
                taken += _entries_by_line(log, page)
                listings.append(_span(log, page))
                yield assemble(log, page, name)
    for page in pages(text, vocabulary().starts_with_label, vocabulary().may_be_in):
        json_rows: set[int] = set()
        for draft, rows in _json_drafts(page, name):
            json_rows.update(rows)
            yield draft
        logs = list(find_logs(page, vocabulary()))
        for log in logs:
            # A few lines of a listing can pass for a fragment of clinfo.
            is_in_a_listing = taken and (
                _entries_by_line(log, page) <= taken or any(_lies_in(_span(log, page), each) for each in listings)
            )
            if log.entries[0].row not in json_rows and not is_in_a_listing:
                yield assemble(log, page, name)
        if logs:
            yield from assemble_crashed_rerun(logs[-1], page, name)


def _span(log: Log, page: Page) -> range:
    return range(page.numbers[log.entries[0].row], page.numbers[log.entries[-1].last_row] + 1)


def _lies_in(inner: range, outer: range) -> bool:
    return outer.start < inner.start and inner.stop <= outer.stop


def _entries_by_line(log: Log, page: Page) -> Counter[int]:
    return Counter(page.numbers[entry.row] for entry in log.entries)


def _json_drafts(page: Page, name: str) -> Iterator[tuple[Draft, range]]:
    if "{" in page.text:
        from clparse.parse import capsviewer, clinfo_json

        yield from clinfo_json.json_drafts(page, name)
        yield from capsviewer.json_drafts(page, name)
