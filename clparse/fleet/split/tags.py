"""Learns from a text how its lines are tagged. There is no list of the programs that tag lines.

A tag is a row of times, fields and punctuation, such as `[pod/clinfo-x2k4q/main] 10:11:12`. What stands before a log's
well-known labels shows that row, which then also matches the lines of sources that printed no log.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from clparse.causes.long_texts import chunks_of
from clparse.fleet.split.detection import Sample, begins_a_log, samples_in
from clparse.fleet.split.tag_fields import Row, source_fields
from clparse.model.host_names import NAMES
from clparse.parse.lines import TIMESTAMP, may_be_prose

_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_CLOCK = r"\d\d?:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?"
_DATE = rf"(?:\d{{4}}[-/]\d\d[-/]\d\d|\d\d?[/.]\d\d?[/.]\d{{4}}|(?:[A-Z][a-z]{{2}} )?{_MONTH} +\d\d?)"
_TIME = rf"(?:{_DATE}(?:[T_ ]{_CLOCK})?|{_CLOCK}|\d+\.\d{{3,}}s?|\d{{10,19}})(?!\w|\.\d)"
# A name, a folded list such as gpu[01-04], or an IPv6 address.
_NAME = r"\w++(?:[.@+-]++\w++|\[\d+[-,][\d,/-]+\]\w*+(?![<\]]))*+"
_WHOLE_NAME = rf"(?:\w+@)?[\da-f:]*::[\da-f:]*[\da-f]|(?<!\S)[a-z]{_NAME}(?:,{_NAME})++(?=:(?!\S))|{_NAME}"
# For a name and a counter that share one word, as in gpu1-0042.
_PART_OF_A_NAME = r"[^\W_]++"
_MOST_TOKENS = 120
_MOST_LAYOUTS = 8
_QUOTES_AND_TIME = rf"(?:> ?)*+(?:{TIMESTAMP}[ \t])?+"
_A_TIME, _A_FIELD = "time", "field"


class Layout(NamedTuple):
    """One form of tag. The pattern's groups are the fields that tell its sources apart, if any do."""

    pattern: re.Pattern[str]
    is_plain: bool = False  # `word: `, as prose and error messages start too
    ends_in_a_word: bool = False  # as the start of any sentence does
    names_a_part: bool = False  # its one word varies within a log, as a thread's name does


# How pdsh, clush and parallel tag lines. It needs no log to learn from, so it finds nodes that all failed.
HOST_PREFIX = Layout(re.compile(rf"{_QUOTES_AND_TIME}({NAMES})(?:: |:$|\t)"), is_plain=True)


def without_quotes_and_time(line: str) -> str:
    """Return a line without the quotation marks of a reply and the timestamp of a CI log."""
    return re.sub(f"^{_QUOTES_AND_TIME}", "", line)


def tag_fields_in(text: str) -> list[str]:
    """Return the fields of the tag on a text's first log, or none if it has no tag."""
    samples = list(samples_in(text))
    tags = (layout.pattern.match(each.prefix + each.gap) for layout in learn_layouts(samples) for each in samples)
    return next((list(tag.groups()) for tag in tags if tag), [])


def without_names_of_parts(text: str) -> str | None:
    """Return one machine's text without tags such as `[Thread-2]`, or None if it has none.

    The parser would take them for hosts.
    """
    layout = next((each for each in learn_layouts(samples_in(text)) if each.names_a_part), None)
    if not layout:
        return None
    tag = re.compile(f"(?m)^{layout.pattern.pattern}")
    return "\n".join(tag.sub(_unless_a_logs_own, chunk) for chunk in chunks_of(text))


def _unless_a_logs_own(tag: re.Match[str]) -> str:
    """Return nothing for a numbered name at the margin. Other words of a tag's form start a neighbour's lines."""
    return "" if re.match(r"\S.*\d", tag[0]) else tag[0]


def learn_layouts(samples: Iterable[Sample]) -> list[Layout]:
    """Return the forms of tag that the samples show, the longest first."""
    samples = list(samples)
    layouts, tells_sources_apart = _learn(samples, _WHOLE_NAME)
    if not tells_sources_apart and len({sample.prefix for sample in samples}) > 1:
        finer, tells_sources_apart = _learn(samples, _PART_OF_A_NAME)
        return finer if tells_sources_apart else layouts
    return layouts


class _Form(NamedTuple):
    """The samples whose tags have the same punctuation."""

    rows: list[Row]
    gaps: set[str]


def _learn(samples: Sequence[Sample], field: str) -> tuple[list[Layout], bool]:
    """Return the layouts for one meaning of a field, and whether they find more than one source."""
    forms = _forms(samples, field)
    commonest = sorted(forms, key=lambda tokens: -len(forms[tokens].rows))[:_MOST_LAYOUTS]
    layouts, sources = [], set()
    for tokens in sorted(commonest, key=len, reverse=True):
        rows, gaps = forms[tokens]
        if _A_FIELD not in tokens or _is_tag_and_part_of_a_line(tokens, rows, commonest):
            continue
        fields = source_fields(rows)
        sources |= {tuple(row.values[index] for index in fields) for row in rows}
        names_a_part = not fields and _are_numbered_names(rows) and _stand_before_a_log(rows)
        layouts.append(_layout(tokens, fields, gaps, field)._replace(names_a_part=names_a_part))
    return layouts, len(sources) > 1


def _forms(samples: Sequence[Sample], field: str) -> dict[tuple[str, ...], _Form]:
    """Group the samples by their row of times, fields and punctuation."""
    token = re.compile(rf"({_TIME})|({field})|(\S)")
    split: dict[str, tuple[tuple[str, ...], tuple[str, ...], frozenset[int]]] = {}
    forms: dict[tuple[str, ...], _Form] = {}
    for prefix, gap, label in samples:
        if prefix not in split:
            found = token.findall(prefix)
            tokens = tuple(mark or (_A_TIME if time else _A_FIELD) for time, _, mark in found)
            values = tuple(value for _, value, _ in found if value)
            process_ids = set(re.findall(r"[a-z]\[(\d{3,})\]", prefix))
            split[prefix] = tokens, values, frozenset(at for at, value in enumerate(values) if value in process_ids)
        tokens, values, process_fields = split[prefix]
        if tokens in forms or (len(tokens) <= _MOST_TOKENS and _may_be_a_tag(prefix)):
            form = forms.setdefault(tokens, _Form([], set()))
            form.rows.append(Row(values, label, process_fields))
            form.gaps.add(gap)
    return forms


def _may_be_a_tag(prefix: str) -> bool:
    """Return False for the start of a sentence, and for code or data that opens a string."""
    opens_a_string = prefix[-1] in "'\"" and prefix.count(prefix[-1]) % 2
    return not (opens_a_string or may_be_prose(f"{prefix} "))


def _is_tag_and_part_of_a_line(tokens: tuple[str, ...], rows: list[Row], others: list[tuple[str, ...]]) -> bool:
    """Return True if a shorter tag starts this one, and no whole log bears out the rest."""
    is_longer = any(other != tokens and tokens[: len(other)] == other and _A_FIELD in other for other in others)
    return is_longer and not _stand_before_a_log(rows)


def _stand_before_a_log(rows: list[Row]) -> bool:
    labels = {row.label for row in rows}
    return len(labels) > 3 and any(map(begins_a_log, labels))


def _are_numbered_names(rows: list[Row]) -> bool:
    """Return True if each tag has one field, which varies and may be a name such as io-2."""
    values = {row.values for row in rows}
    return len(values) > 1 and any(re.fullmatch(r"\D.*\d", first) and not others for first, *others in values)


def _layout(tokens: tuple[str, ...], captured: Sequence[int], gaps: set[str], field: str) -> Layout:
    """Compile a row of tokens. Blanks between them may vary, since programs pad their fields."""
    parts, index = [], 0
    for token in tokens:
        if token == _A_FIELD:
            parts.append(f"({field})" if index in captured else f"(?:{field})")
            index += 1
        else:
            parts.append(_TIME if token == _A_TIME else re.escape(token))
    gap = "" if "" in gaps else f"(?:[{''.join(sorted(gaps))}]|$)"
    return Layout(
        re.compile("".join(rf"[ \t]*+{part}" for part in parts) + gap),
        is_plain=tokens[-2:] == (_A_FIELD, ":") and tokens.count(_A_FIELD) == 1,
        ends_in_a_word=tokens[-1] == _A_FIELD and gaps != {"\t"},
    )
