"""How far a value may drift between two runs."""

from collections.abc import Mapping
from typing import NamedTuple

from clparse.model.properties import Property


class Tolerances(NamedTuple):
    """How far a size, a clock or a measured rate may fall without being a regression, in per cent."""

    sizes: float = 1.0
    clocks: float = 10.0
    benchmark: float = 30.0
    by_property: Mapping[str, float] = {}

    def of(self, prop: Property) -> float:
        """Return the tolerance for a property."""
        usual = {"bytes": self.sizes, "MHz": self.clocks}[prop.of] if prop.tolerant else 0.0
        return self.by_property.get(prop.name, usual)

    def with_default(self, percent: float | None) -> "Tolerances":
        """Return these tolerances with one figure for both sizes and clocks, if one is given."""
        return self if percent is None else self._replace(sizes=percent, clocks=percent)
