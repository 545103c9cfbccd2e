"""Works out which files an `#include` may name through macros, as far as that needs no preprocessor."""

import re
from itertools import islice, product
from typing import NamedTuple

FILE_NAME = re.compile(r'["<]([^"<>\n]+)[">]|([\w./-]+\.\w+)')

_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
_COMPUTED_INCLUDE = re.compile(r"(?m)^[ \t]*#[ \t]*include[ \t]+(\w.*)")
_DEFINE = re.compile(r"(?m)^[ \t]*#[ \t]*define[ \t]+(\w+)(?:\(([^)\n]*)\))?(.*)")
_DEFINE_OPTION = re.compile(r"(?<!\S)-D\s*(\w+)(?:\(([^)]*)\))?=(\S*)")
_WORD = re.compile(r"(\w+)")
_MOST_SPELLINGS = 64


class _Definition(NamedTuple):
    parameters: list[str]
    body: str


class Macros:
    """Every definition in some sources and build options, under any conditions."""

    def __init__(self, texts: list[str], options: str) -> None:
        source = _COMMENT.sub(" ", "\n".join(texts).replace("\\\n", ""))
        self.computed_includes: list[str] = [operand.strip() for operand in _COMPUTED_INCLUDE.findall(source)]
        self._definitions: dict[str, list[_Definition]] = {}
        for name, parameters, body in (*_DEFINE.findall(source), *_DEFINE_OPTION.findall(options)):
            self._definitions.setdefault(name, []).append(_Definition(_WORD.findall(parameters), body.strip()))

    def files_named_by(self, operand: str) -> list[list[str]] | None:
        """Return each file that `#include operand` may name, as its possible spellings.

        None means that the name is put together from parts, so that only a compiler can tell.
        """
        used = self._used_by(operand)
        text = "\n".join([operand, *(each.body for each in used)])
        parameters = {name for each in used for name in each.parameters}
        names = FILE_NAME.findall(text)
        if "##" in text or (used and not names) or any(parameters & {*_WORD.findall(bare)} for _, bare in names):
            return None
        return [[quoted] if quoted else self._spellings(bare) for quoted, bare in names]

    def _used_by(self, operand: str) -> list[_Definition]:
        words, used = _WORD.findall(operand), []
        for word in words:  # the list grows as definitions bring in more words
            for definition in self._definitions.get(word, ()):
                used.append(definition)
                words += [each for each in _WORD.findall(definition.body) if each not in words]
        return used

    def _spellings(self, name: str) -> list[str]:
        """Return the names that an unquoted include may expand to. Any word may be a macro: INCLUDE_PATH/common.h."""
        parts = [[each.body for each in self._definitions.get(part, ())] or [part] for part in _WORD.split(name)]
        return list(map("".join, islice(product(*parts), _MOST_SPELLINGS)))
