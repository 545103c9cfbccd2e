"""Every built-in that the sweep tests, by the family that its check is named after."""

from clparse.live.sweep.table import common, conversion, integer, mathematics

FAMILIES = {"integer": integer.ROWS, "math": mathematics.ROWS, "common": common.ROWS, "conversion": conversion.ROWS}
