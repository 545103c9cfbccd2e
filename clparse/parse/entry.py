"""What the grammars take as tokens: the entries that the scanner finds, and the gaps between them."""

from dataclasses import dataclass

from clparse.dialects import Label
from clparse.dialects.shapes import Parts
from clparse.paste.page import Gap
from clparse.trust.draft import Doubt


@dataclass(slots=True)
class Entry:
    """A label and its value. Lark takes it as a token, by its `type`."""

    type: str
    label: Label
    start: int
    value_start: int
    end: int
    parts: Parts = ()
    failure: str = ""
    doubt: Doubt | None = None
    wide: bool = False  # a column's gap stands between label and value
    clean: bool = True  # the line ends, or another entry starts, right after the value
    anchored: bool = True  # no words stand before it on its line, but for other entries
    recurs: bool = False  # its label comes more than once on the page
    tag: str = ""
    row: int = 0
    last_row: int = 0

    @property
    def count(self) -> int | None:
        return self.parts[0] if self.parts and isinstance(self.parts[0], int) else None


@dataclass(slots=True)
class GapToken:
    gap: Gap
    joins: bool  # what follows can be more of the block before it
    type: str = "GAP"
