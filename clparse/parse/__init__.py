"""Text to reports."""

from collections.abc import Iterator

from clparse.model import Report
from clparse.parse.assemble import assemble
from clparse.parse.logs import find_logs
from clparse.parse.vocabulary import vocabulary
from clparse.paste import pages


def find_reports(text: str, name: str) -> list[Report]:
    """Every log in the text, in the order that they start."""
    return sorted(_reports(text, name), key=lambda report: report.source.first_line or 0)


def _reports(text: str, name: str) -> Iterator[Report]:
    for page in pages(text, vocabulary().starts_with_label):
        json_rows: set[int] = set()
        if "{" in page.text:
            from clparse.parse.clinfo_json import json_reports

            for report, rows in json_reports(page, name):
                json_rows.update(rows)
                yield report
        for log in find_logs(page):
            if log.entries[0].row not in json_rows and (found := assemble(log, page, name)):
                yield found
