"""Names each stream after the fields of its tag that tell it from the others."""

import re
from collections.abc import Iterable, Sequence

from clparse.fleet.split.failures import PROGRAM, sounds_like_a_failure
from clparse.fleet.split.streams import Stream
from clparse.fleet.split.tag_fields import is_stream_or_level
from clparse.model.host_names import shape

# What else stands before a colon: the sides of a comparison, and programs.
_NO_HOST = re.compile(
    r"(?i)(?:remote|old|new|before|after|good|bad|working|broken|expected|actual)(?:\.\w+)?"
    r"|(?:ba|z|c|tc|da|s)?sh|sudo|clinfo|real|user|sys|pdsh@.*"
)


def is_no_host(name: str) -> bool:
    """Return True for a word that tags lines and is seldom a machine's name."""
    return bool(_NO_HOST.fullmatch(name)) or is_stream_or_level(name)


def family(name: str) -> str:
    """Return what the names of one rack, one job or one set of pods have in common, or "" if a name is unique."""
    alike = shape(re.sub(r"^[\da-f]{12,}$|(?<=[-_])[a-z\d]{1,5}$", "0", name))
    return alike if "0" in alike else ""


def name_streams(streams: Iterable[Stream]) -> set[Stream]:
    """Give each tagged stream its name. Return those of other programs, which a tag may name beside the host."""
    by_layout: dict[object, list[Stream]] = {}
    for stream in streams:
        if stream.layout:
            by_layout.setdefault(stream.layout, []).append(stream)
    of_other_programs = set()
    for own in by_layout.values():
        logs = [stream for stream in own if stream.first_label] or own[:1]
        places = _naming_places(logs, [stream for stream in own if not stream.first_label])
        # The words that every log's tag has, such as the program's or the container's name.
        shared = [at for at in _constant_places(logs) if at not in places and not _has_digit(logs[0].fields[at])]
        for stream in own:
            stream.name = "/".join(_values(stream, places))
            if _values(stream, shared) != _values(logs[0], shared):
                of_other_programs.add(stream)
    return of_other_programs


def _naming_places(logs: Sequence[Stream], others: Sequence[Stream]) -> list[int]:
    """Return the places of the fewest fields that tell all the sources apart."""
    example = logs[0].fields
    ranked = sorted(range(len(example)), key=lambda at: _rank_as_a_name(example[at]))
    places = _separating(logs, ranked, [])
    # A source with no log may differ only in a field that the logs have in common: a host, where they are ranks.
    constant = _constant_places(logs)
    numbered = [at for at in ranked if _has_digit(example[at])]
    if not places:
        unnumbered = [at for at in ranked if not re.fullmatch(PROGRAM, example[at])]
        places = _separating([*logs, *others], numbered or unnumbered, [])[:1] or ranked[:1]
    failed = [stream for stream in others if any(map(sounds_like_a_failure, stream.lines.last(3)))]
    places = _separating([*logs, *others], [at for at in numbered if at not in constant], places)
    return sorted(_separating([*logs, *failed], numbered, places))


def _separating(streams: Sequence[Stream], candidates: Iterable[int], places: list[int]) -> list[int]:
    """Add to `places` each candidate that tells more of the streams apart."""
    count = len({_values(stream, places) for stream in streams})
    for at in candidates:
        if (more := len({_values(stream, [*places, at]) for stream in streams})) > count:
            places, count = [*places, at], more
    return places


def _rank_as_a_name(value: str) -> int:
    """Return a key that puts gpu01 before alpha, that before 4242, and the program's own name last."""
    if re.fullmatch(PROGRAM, value):
        return 3
    return 2 if value.isdigit() else 0 if _has_digit(value) else 1


def _constant_places(streams: Sequence[Stream]) -> list[int]:
    columns = zip(*(stream.fields for stream in streams), strict=True)
    return [at for at, values in enumerate(columns) if len(set(values)) == 1]


def _values(stream: Stream, places: Iterable[int]) -> tuple[str, ...]:
    return tuple([stream.fields[at] for at in places])


def _has_digit(value: str) -> bool:
    return any(map(str.isdigit, value))
