"""The values that are particular to `clinfo --list`."""

from clparse.parse.dialects.shapes import Shape
from clparse.parse.lines import SHELL_PROMPT

SHAPES = {
    "list-platform": Shape(r"Platform\s#[1-9]\d*:\s", tail="text"),
    "list-device": Shape(r"[+`]?--\sDevice\s#\d+:\s", tail="text"),
    # With no platform it prints nothing, and the prompt comes straight back.
    "empty-list": Shape(
        rf"(?<=[$#>]\s)clinfo(?:\.exe)?\s(?:-l|--list)(?=\n(?:{SHELL_PROMPT}|\$(?![^\n])))", lambda _: (0,)
    ),
    "numbered-first-platform": Shape(r"0:\s", tail="text"),
    "numbered-platform": Shape(r"[1-9]\d?:\s", tail="text"),
    "numbered-device": Shape(r"\d{1,2}\.\d{1,3}:\s", tail="text"),
}
