"""Splits what stands around the logs of a post into sentences."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from clparse.causes.extract.programs import is_in_a_log
from clparse.causes.mentions import is_kernel_line, is_stated, is_where_it_worked
from clparse.causes.post import Kind, Post, Row
from clparse.causes.system import System, Trust
from clparse.parse.lines import is_foreign_field

# People describe their machine near the start.
_MOST_TEXT = 40_000
_NOT_PROSE = (
    r"\W*(?:(?:[0-9a-f]{4}:)?[0-9a-f]{2}[:.][0-9a-f]|Subsystem:|alias|firmware:|W: |#\d+ |File \"|cl_|Agent \d+$)"
)
# Links, emphasis and what is struck out.
_NO_PART_OF_IT = r"\[[^][]{0,100}\]\(http[^)]*\)|https?://\S+|\*\*|~~[^~]{1,200}~~ ?"
_FIELD_OF_A_FORM = (
    r"(?i)gpu|card|graphics|video|cpu|processor|\bos\b|system|distr|kernel|rocm|driver|mesa|opencl|error|edit|update"
    r"|hardware|machine|host|device|warn|info|option"
)


class Phrase(NamedTuple):
    """A pattern, and words in lower case of which each match holds one.

    Only a sentence with such a word is searched, so most patterns never need to be compiled.
    """

    pattern: str
    words: tuple[str, ...]


class Sentence(NamedTuple):
    """A sentence, a line that stands alone, or a field of a form, with the row in which it starts."""

    text: str
    row: Row

    def matches(self, phrase: Phrase) -> Iterator[re.Match[str]]:
        """Yield each match of a phrase."""
        has_a_word = any(map(self.text.lower().__contains__, phrase.words))
        return re.finditer(phrase.pattern, self.text) if has_a_word else iter(())

    def stated(self, phrase: Phrase) -> Iterator[tuple[re.Match[str], Trust]]:
        """Yield each match that the writer tells of their own machine, and how far it is to be trusted."""
        for found in self.matches(phrase):
            if trust := self.trust_in(found):
                yield found, trust

    def trust_in(self, found: re.Match[str]) -> Trust:
        """Return how far some words of the sentence are to be trusted as a fact of the machine now."""
        before, after = self.text[: found.start()], self.text[found.end() :]
        if not is_stated(before, after):
            return Trust.UNKNOWN
        if after.endswith("?") and not re.search(r"(?i)\bmy(?: \S+){0,3} ?$", before):
            return Trust.ASKED
        return Trust.PAST if is_where_it_worked(before, after) else Trust.TOLD


def sentences_of(post: Post, system: System) -> list[Sentence]:
    """Return the sentences of a post, with wrapped lines joined, and a form's heading joined to its answer."""
    paragraphs: list[Sentence] = []
    length, last = 0, None
    device_lines = {device.line for device in system.devices}
    for row in post.rows:
        # Past the start of a long post, only whole sentences are read.
        if (length > _MOST_TEXT // 2 and not row.is_prose) or is_in_a_log(row, system):
            continue
        if row.number in device_lines and not row.is_prose:
            continue
        is_field = is_foreign_field(row.text) and not re.search(_FIELD_OF_A_FORM, row.text.partition(":")[0])
        if row.kind is not Kind.OUTPUT or is_field or is_kernel_line(row.text) or re.match(_NOT_PROSE, row.text):
            last = None
            continue
        if last and re.fullmatch(r"#{2,4} [\w ]{2,20}", last.text) and len(row.text) < 60:
            paragraphs[-1] = Sentence(f"{last.text.lstrip('# ')}: {row.text}", row)
        elif (
            last
            and paragraphs[-1].row.is_prose
            and row.number == last.number + 1
            and re.search(r".{60}[\w,]$", last.text)
        ):
            paragraphs[-1] = Sentence(f"{paragraphs[-1].text} {row.text}", paragraphs[-1].row)
        else:
            paragraphs.append(Sentence(row.text, row))
        last, length = row, length + len(row.text)
        if length > _MOST_TEXT:
            break
    return [
        Sentence(sentence, row)
        for text, row in paragraphs
        for sentence in re.split(r"(?<=[.!?])\s+(?=\S)", re.sub(_NO_PART_OF_IT, "", text).replace("\u2019", "'"))
    ]
