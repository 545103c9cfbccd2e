"""Assigns each failure message that has no node's tag to the node that it is about."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from clparse.fleet.split.detection import begins_a_log, leading_labels
from clparse.fleet.split.failures import Complaint, blames, is_program_failure, sounds_like_a_failure
from clparse.fleet.split.lines import Lines
from clparse.fleet.split.names import family, is_no_host
from clparse.fleet.split.streams import SortedLines, Stream
from clparse.parse.lines import is_driver_message, is_first_person, is_prompt, may_be_prose
from clparse.parse.paste.page import Line

UNNAMED = "unnamed"
_A_RANK = re.compile(r"(?i)((?:.*\W)?(?:rank|task|proc|process|worker|default)?\W?)\d+")
_MENTIONED_RANK = re.compile(r"(?i)(?<![a-z])(?:rank|task)\W{1,3}(\d+)\b")
_WORD = re.compile(r"\w++(?:[.-]\w++)*+")


def assign_complaints(lines: SortedLines, others: Lines) -> None:
    """Add the launchers' complaints to their streams, and the `others` lines that say that a node failed.

    A node that only such a line names gets a stream of its own.
    """
    logs = [stream for stream in lines.streams.values() if stream.first_label and stream.name]
    families = {family(stream.name) for stream in logs} - {""}
    rank = next(filter(None, (_A_RANK.fullmatch(stream.name) for stream in logs)), None)

    def name_of(complaint: Complaint) -> str:
        if not complaint.ranks or family(complaint.names) in families or (complaint.names and not rank):
            return complaint.names
        ranks = complaint.ranks if complaint.ranks.isdigit() else f"[{complaint.ranks}]"
        return f"{rank[1] if rank else 'rank'}{ranks}"

    # One machine's owner may quote ssh too, but a loop over hosts prints several logs.
    starts = sum(
        begins_a_log(label) for each in (lines.untagged, lines.far_away) for label in leading_labels(each.text)
    )
    unnamed: list[Line] = []
    for number, complaint in lines.complaints:
        if name := name_of(complaint):
            stream = lines.stream_named(name, number)
            stream.complaints.append((number, complaint.reason))
            stream.is_named_by_launcher |= starts > 1 or not complaint.is_from_ssh
        else:
            unnamed.append((number, complaint.reason))
    if logs:
        names = {stream.name for stream in logs}
        for number, line in others.numbered():
            if blamed := _blamed(line.strip()[:400], names, families, rank[1] if rank else None):
                lines.stream_named(blamed, number).complaints.append((number, line.strip()))
    unexplained = next(chain(unnamed, _failures_among(logs, others)), None)
    if unexplained and not any(map(_is_a_failed_node, lines.streams.values())):
        stream = lines.stream_named(UNNAMED, unexplained[0])
        stream.complaints.append(unexplained)
        stream.is_named_by_launcher = bool(unnamed)


def _is_a_failed_node(stream: Stream) -> bool:
    has_failed = not stream.first_label and any(map(is_program_failure, stream.lines))
    return bool(stream.complaints) or (has_failed and not is_no_host(stream.name))


def _blamed(line: str, names: set[str], families: set[str], before_a_rank: str | None) -> str | None:
    """Return the node that a line says has failed. Its name is a node's, or like one."""
    if not sounds_like_a_failure(line) or is_first_person(line):
        return None
    if before_a_rank is not None and (rank := _MENTIONED_RANK.search(line)):
        return before_a_rank + rank[1]
    for word in _WORD.finditer(line):
        is_a_name = (word[0] in names or family(word[0]) in families) and not word[0].replace(".", "").isdigit()
        if is_a_name and blames(line, word.end()):
            return word[0]
    return None


def _failures_among(logs: Sequence[Stream], others: Lines) -> Iterator[Line]:
    """Yield the failures that have no tag, among the nodes' lines or right after them."""
    tagged = [stream for stream in logs if stream.layout]
    first = min((stream.first_line for stream in tagged), default=0)
    last = max((stream.lines.numbers[-1] for stream in tagged), default=0)
    if not tagged:
        return
    for number, line in others.numbered():
        # kubectl and Docker write whole sentences, and so does a person who tells of a crash.
        is_a_launchers = re.match(r"(?:slurmstepd\S*: )?[Ee]rror:|Error from server|Error response", line)
        is_the_programs = is_program_failure(line) and not (is_prompt(line) or may_be_prose(line))
        if number >= first - 1 and (is_a_launchers or is_the_programs):
            yield number, line.strip()
        elif number > last and line.strip() and not is_driver_message(line):
            return
