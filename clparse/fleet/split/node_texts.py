"""Splits a text into what each node printed, and the rest."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from pathlib import PurePath
from typing import NamedTuple

from clparse.causes.long_texts import chunks_of
from clparse.fleet.split import ansible
from clparse.fleet.split.blame import assign_complaints
from clparse.fleet.split.commands import Command
from clparse.fleet.split.detection import begins_a_log, leading_label, samples_in
from clparse.fleet.split.failures import LAST_LINES, LONGEST_REASON, is_failure
from clparse.fleet.split.lines import Lines, in_order
from clparse.fleet.split.marks import Mark, with_marks
from clparse.fleet.split.membership import Members, Membership
from clparse.fleet.split.names import family, name_streams
from clparse.fleet.split.silent import NO_ANSWER, silent_nodes
from clparse.fleet.split.sorting import sort_lines
from clparse.fleet.split.streams import SortedLines, Stream
from clparse.model.errors import ClparseError
from clparse.model.host_names import MOST_NODES, expand, natural_order, short
from clparse.parse.lines import ELISION
from clparse.parse.paste.page import Line

_MOST_DOUBTFUL_LINES = 200  # more are some program's own log


class NodeText(NamedTuple):
    """What one node printed. `numbers` has the file's number for each of its lines."""

    name: str
    text: str
    numbers: Sequence[int]
    named_at: int
    reason: str  # why it gave no log, should it have given none
    may_have_a_log: bool = False  # damage may have hidden it, or the stream may be no node's
    complaints: Sequence[Line] = ()  # what a launcher says of its runs
    asked_at: int | None = None  # the last command that names it and asks for a log
    is_gathered: bool = False  # its lines were moved under a heading, away from its complaints


class SplitText(NamedTuple):
    """The nodes of a text. `rest` is the text without their lines, and with the same line numbers."""

    nodes: list[NodeText]
    rest: str
    is_filtered: bool = False


def split(text: str, name: str) -> SplitText | None:
    """Split a plain text whose characters are clean. Return None if it is not a fleet's."""
    try:
        return _split(text)
    except ClparseError as error:
        raise ClparseError(f"{name}: {error}") from error


def from_ansibles_tree(text: str, name: str) -> SplitText | None:
    """Return the one node of a file that `ansible --tree` wrote, or None for any other text."""
    if not (text.startswith("{") and (result := ansible.json_result(text))):
        return None
    host = PurePath(name).name.removesuffix(".json")
    complaints = [(1, result.complaint)] if result.complaint else []
    text, numbers = "".join(f"{line}\n" for line in result.lines), [1 for _ in result.lines]
    return SplitText([NodeText(host, text, numbers, 1, _reason(result.lines, complaints), complaints=complaints)], "")


def _split(text: str, is_nested: bool = False) -> SplitText | None:
    lines = sort_lines(text)
    of_other_programs = name_streams(lines.streams.values())
    assign_complaints(lines, _lines_without_a_log(lines))
    members = Members(list(lines.streams.values()), of_other_programs, lines.commands)
    if not members.are_a_fleet():
        return None
    runs = [each for each in lines.commands if each[1].asks_for_logs or len(lines.commands) == 1]
    is_filtered = any(command.is_filtered for _, command in runs)
    nodes = [stream for stream, membership in members.of.items() if membership is not Membership.OTHER]
    unfinished_line = None if text.endswith("\n") else text.count("\n") + 1
    made: dict[tuple[Stream, ...], NodeText] = {}  # the nodes of a folded list share one
    asked_at = _last_asked(runs, nodes)
    texts = []
    for name, streams in _streams_by_name(nodes).items():
        if (key := tuple(streams)) not in made:
            made[key] = _node_text(_joined(streams), lines.marks, unfinished_line, is_filtered)
            if all(members.of[stream] is Membership.MAYBE for stream in streams):
                made[key] = made[key]._replace(may_have_a_log=True)
        texts.append(made[key]._replace(name=name, asked_at=asked_at.get(short(name))))
    first_line = min((stream.first_line for stream in nodes), default=0)
    silent = silent_nodes({each.name for each in texts}, runs, lines.untagged, first_line)
    if not is_nested and _show_tagged_logs(each.text for each in texts if each.is_gathered):
        texts = [inner for each in texts for inner in _nodes_within(each)]
    texts += [NodeText(name, "", (), at, NO_ANSWER, may_have_a_log=not is_lost) for name, at, is_lost in silent]
    others = [stream for stream, membership in members.of.items() if membership is Membership.OTHER]
    rest = _as_text(in_order(lines.untagged.numbered(), lines.far_away.numbered(), lines.originals(others)))
    return SplitText(sorted(texts, key=lambda each: natural_order(each.name)), rest, is_filtered)


def _show_tagged_logs(texts: Iterable[str]) -> bool:
    """Return True if some text has a tagged line of a log. Most of a node's lines are those of the node before."""
    parts = ({*chunk.split("\n")} for text in texts for chunk in chunks_of(text))
    return any(any(samples_in("\n".join(lines - before))) for before, lines in pairwise(chain([set[str]()], parts)))


def _nodes_within(outer: NodeText) -> list[NodeText]:
    """Return the sources that are tagged below a node's heading, such as a host's ranks, or else the node itself."""
    if not (outer.is_gathered and any(samples_in(outer.text)) and (parts := _split(outer.text, is_nested=True))):
        return [outer]
    # A host fails if one of its sources does. Where none shows that, all are in doubt.
    unexplained = () if any(each.complaints for each in parts.nodes) else outer.complaints
    nodes = [
        each._replace(
            name=f"{outer.name}/{each.name}",
            numbers=array("I", (outer.numbers[number - 1] for number in each.numbers)),
            named_at=outer.numbers[each.named_at - 1],
            complaints=[*((outer.numbers[number - 1], text) for number, text in each.complaints), *unexplained],
            asked_at=outer.asked_at,
        )
        for each in parts.nodes
    ]
    return [*nodes, outer._replace(text=parts.rest)] if leading_label(parts.rest) else nodes


def _lines_without_a_log(lines: SortedLines) -> Lines:
    """Return the lines that may be anyone's: those with no tag, and those whose tag may be their first words."""
    doubtful = [
        stream
        for stream in lines.streams.values()
        if stream.layout
        and (stream.layout.is_plain or stream.layout.ends_in_a_word)
        and not stream.first_label
        and len(stream.lines) <= _MOST_DOUBTFUL_LINES
    ]
    if not doubtful:
        return lines.untagged
    numbered = {family(stream.name) for stream in lines.streams.values() if stream.first_label} - {""}
    originals = lines.originals([each for each in doubtful if family(each.name) not in numbered])
    return Lines(in_order(lines.untagged.numbered(), originals))


def _streams_by_name(streams: Iterable[Stream]) -> dict[str, list[Stream]]:
    """Expand each folded list of names. A node may print alone on stderr, and in a group on stdout."""
    by_name: dict[str, list[Stream]] = {}
    memberships = ((name, stream) for stream in streams for name in expand(stream.name) or [stream.name])
    for count, (name, stream) in enumerate(memberships):
        by_name.setdefault(name, []).append(stream)
        if len(by_name) > MOST_NODES or count > 10 * MOST_NODES:
            raise ClparseError(f"names more than {MOST_NODES:,} nodes")
    # ssh may complain of gpu06.example.org, where pdsh says gpu06.
    for name in [name for name in by_name if name != short(name) and short(name) in by_name]:
        if not any(stream.lines for stream in by_name[name]):
            by_name[short(name)] += by_name.pop(name)
    return by_name


def _joined(streams: list[Stream]) -> Stream:
    """Return the lines of a node's streams in the order of the file."""
    if len(streams) == 1:
        return streams[0]
    return Stream(
        fields=(),
        first_line=min(each.first_line for each in streams),
        lines=Lines(in_order(*(each.lines.numbered() for each in streams))),
        complaints=sorted(line for each in streams for line in each.complaints),
        other_failures=[line for each in streams for line in each.other_failures],
        has_heading=any(each.has_heading for each in streams),
    )


def _node_text(stream: Stream, marks: list[Mark], unfinished_line: int | None, is_filtered: bool) -> NodeText:
    lines = with_marks(_without_padding(stream.lines), marks)
    text, last_lines = lines.text, lines.last(LAST_LINES)
    failures = [*stream.complaints, *stream.other_failures]
    has_failed = bool(failures) or any(is_failure(line) for line in last_lines if line[:1].strip())
    # No tool prints a heading with nothing at all below it.
    is_damaged = is_filtered or not lines or bool(stream.first_label) or "\u2026\n" in text or f"{ELISION}\n" in text
    return NodeText(
        name="",
        text=text[:-1] if unfinished_line in lines.numbers[-1:] else text,
        numbers=lines.numbers,
        named_at=stream.first_line,
        reason=_reason(last_lines, failures),
        may_have_a_log=is_damaged and not has_failed,
        complaints=stream.complaints,
        is_gathered=stream.has_heading and not stream.may_be_unasked,
    )


def _without_padding(lines: Lines) -> Lines:
    """Return the lines without the blanks that pad a short tag to a column."""
    if not lines.text.startswith(" "):
        return lines
    first = next((line for line in lines if begins_a_log(leading_label(line))), "")
    padding = min(len(line) - len(line.lstrip(" ")) for line in (first, next(iter(lines))))
    return Lines((number, line.removeprefix(" " * padding)) for number, line in lines.numbered()) if padding else lines


def _reason(lines: Sequence[str], complaints: Sequence[Line]) -> str:
    """Return why a node gave no log. Its own words say more than a launcher's exit code."""
    ignored = ("$ ", ELISION, "Warning: Permanently")
    said = [line for line in lines[-LAST_LINES:] if line.strip() and not line.startswith(ignored)]
    failures = (line for line in said if line[:1].strip() and is_failure(line))
    explained = [text for _, text in complaints if "exited with" not in text.lower()]
    candidates = (*failures, *explained, *said[-1:], *(text for _, text in complaints), "it printed nothing")
    return " ".join(candidates[0].split())[:LONGEST_REASON]


def _last_asked(runs: Sequence[tuple[int, Command]], nodes: Sequence[Stream]) -> dict[str, int]:
    """Return the line of the last command that asked each node for a log, if any node went on to print."""
    last_line = max((stream.lines.numbers[-1] for stream in nodes if stream.lines), default=0)
    answered = [(at, command) for at, command in runs if at < last_line and not command.is_filtered]
    return {short(name): at for at, command in answered for name in command.names}


def _as_text(lines: Iterable[Line]) -> str:
    """Return a text in which each line has its number, and every other line is empty."""
    spaced, reached = Lines(), 0
    for number, line in lines:
        if number > reached:  # the pieces of a glued line share one
            spaced.add(number, "\n" * (number - reached - 1) + line)
            reached = number
    return spaced.text
