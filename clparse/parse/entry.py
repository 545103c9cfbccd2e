"""What the scanner finds, and the grammars take as tokens."""

from dataclasses import dataclass

from clparse.parse.shapes import Parts
from clparse.parse.vocabulary import Label


@dataclass(slots=True)
class Entry:
    """A label and its value. Lark takes it as a token, by its `type`."""

    type: str
    label: Label
    start: int
    end: int
    parts: Parts = ()
    failure: str = ""
    doubt: str = ""
    wide: bool = False  # a column's gap stands between label and value
    clean: bool = True  # the line ends, or another entry starts, right after the value
    anchored: bool = True  # no words stand before it on its line, but for other entries
    tag: str = ""
    row: int = 0
    last_row: int = 0
