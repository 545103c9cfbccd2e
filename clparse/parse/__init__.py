"""Text to reports: the scanner finds entries, the grammars make logs of them, and `trust` settles each log."""

from collections.abc import Iterator

from clparse.model import Report
from clparse.parse.assemble import assemble
from clparse.parse.logs import find_logs
from clparse.parse.vocabulary import vocabulary
from clparse.paste import pages
from clparse.trust.draft import Draft
from clparse.trust.settle import settle


def find_reports(text: str, name: str) -> list[Report]:
    """Every log in the text, in the order that they start."""
    reports = [report for report in map(settle, _drafts(text, name)) if report]
    return sorted(reports, key=lambda report: report.source.first_line or 0)


def _drafts(text: str, name: str) -> Iterator[Draft]:
    for page in pages(text, vocabulary().starts_with_label):
        json_rows: set[int] = set()
        if "{" in page.text:
            from clparse.parse.clinfo_json import json_drafts

            for draft, rows in json_drafts(page, name):
                json_rows.update(rows)
                yield draft
        yield from (assemble(log, page, name) for log in find_logs(page) if log.entries[0].row not in json_rows)
