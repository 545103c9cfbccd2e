"""Fills a `System`. An extractor is a function of a post and the system, and knows one tool's output by its shape."""

from collections.abc import Callable, Sequence

from clparse.causes.extract import access, hardware, history, live, logs, programs, prose, software
from clparse.causes.post import Post
from clparse.causes.signatures import known_messages
from clparse.causes.system import System, Trust
from clparse.model.facts import ReportFacts

# Those that tell of GPUs most exactly come first, and later ones add to the GPUs that are known by then.
EXTRACTORS: tuple[Callable[[Post, System], None], ...] = (
    *hardware.EXTRACTORS,
    *software.EXTRACTORS,
    *access.EXTRACTORS,
    *programs.EXTRACTORS,
    prose.prose,
)


def read_system(name: str, post: Post, reports: Sequence[ReportFacts]) -> System:
    """Return what a post and the reports in it show of the reporter's machine."""
    system = System(file=name, has_logs=bool(reports), messages=list(known_messages(post)))
    for report in reports:
        live.read_links(report, post, system)
        logs.read_report(report, post, system)
    for extract in EXTRACTORS:
        extract(post, system)
    if sign := system.within["wsl"] or system.distribution:
        system.os.learn("Linux", sign.row, Trust.PAST)
    system.runs.sort(key=lambda run: run.row.number)
    history.forget_what_was_cured(post, system)
    return system
