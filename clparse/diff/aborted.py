"""The finding on a run that crashed, which a fleet's nodes get too."""

from collections.abc import Iterator

from clparse.diff.rules import finding
from clparse.model.facts import ReportFacts
from clparse.model.findings import Finding


def aborted_run(new: ReportFacts) -> Iterator[Finding]:
    """Yield a finding if the new log's run crashed or failed, unless it merely found no device."""
    if new.aborted and not new.found_nothing:
        message = f"the new run stopped: {new.aborted.text}"
        yield finding("run-aborted", "unknown", message, location=new.locate(new.aborted))
