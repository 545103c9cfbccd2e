"""The public `Device` and `Platform`, whose methods take the names that `--require` and `show --property` take."""

from clparse import model
from clparse.model.properties import PROPERTIES, Value, property_named


class _Named(model.Queries):
    """Looks a name up before it reads the value. A name that stands for nothing is unknown."""

    def number(self, name: str) -> int | None:
        """Return a number, or None if it is unknown or only assumed."""
        value = self._value(name)
        return value if isinstance(value, int) else None

    def text(self, name: str) -> str:
        """Return a text, or an empty string if it is unknown or only assumed."""
        value = self._value(name)
        return value if isinstance(value, str) else ""

    def has(self, name: str, item: str | None = None) -> bool | None:
        """Return whether a list holds an item, or a bitfield a flag. None means that the log does not settle it.

        Without an item, answer a yes-or-no name such as `fp64` or `cl_khr_fp16`.
        """
        if item is None:
            value = self._value(name)
            return value if isinstance(value, bool) else None
        prop = PROPERTIES.get(name) or property_named(name)
        return super().has(prop.name if prop else name, item)

    def _value(self, name: str) -> Value | None:
        value = self._sure(name)
        return self._looked_up(name) if value is None and name not in PROPERTIES else value

    def _looked_up(self, name: str) -> Value | None:
        prop = property_named(name)
        return self._sure(prop.name) if prop else None


class Device(_Named, model.Device):
    """One device. `complete` says that its own block is whole, even if the report is not."""

    def _looked_up(self, name: str) -> Value | None:
        # Imported on demand, so that `import clparse` stays quick.
        from clparse.check.subjects import subject_named
        from clparse.model.facts import DeviceFacts, Known

        try:
            fact = subject_named(name).read(DeviceFacts(self))
        except ValueError:
            return None
        return fact.value if isinstance(fact, Known) else None


class Platform(_Named, model.Platform):
    """One platform. `device_count` is what the tool announced, and a cut log may show fewer."""

    devices: list[Device]  # type: ignore[assignment]
