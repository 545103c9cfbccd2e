"""What the grammars take as tokens: the entries that the scanner finds, and the gaps between them."""

from collections.abc import Sequence

from clparse.parse.dialects import Label
from clparse.parse.dialects.shapes import Parts
from clparse.parse.draft import Doubt
from clparse.parse.paste.page import Gap


class Entry:
    """A label and its value. Lark takes it as a token, by its `type`."""

    failure = ""
    doubt: Doubt | None = None
    may_be_cut = False  # nothing in the log confirms where the value ends
    tag = ""
    followers: Sequence["Entry"] = ()  # its like, right after it, for which it stands in the grammar

    def __init__(self, label: Label, start: int, value_start: int, wide: bool) -> None:
        self.type, self.label = label.token, label
        self.start = start
        self.value_start = self.end = value_start
        self.parts: Parts = ()
        self.wide = wide  # a column's gap stands between label and value
        self.clean = True  # the line ends, or another entry starts, right after the value
        self.anchored = True  # no words stand before it on its line, but for other entries
        self.recurs = False  # its label comes more than once on the page
        self.row = self.last_row = 0

    @property
    def is_a_name(self) -> bool:
        """Whether its value is a platform's or a device's name."""
        return self.label.properties[:1] in (("CL_PLATFORM_NAME",), ("CL_DEVICE_NAME",))

    @property
    def count(self) -> int | None:
        """The number that a count or a numbered heading holds."""
        return self.parts[0] if self.parts and isinstance(self.parts[0], int) else None


class GapToken:
    """A place between entries where text is missing."""

    type = "GAP"

    def __init__(self, gap: Gap, joins: bool) -> None:
        self.gap = gap
        self.joins = joins  # what follows can be more of the block before it
