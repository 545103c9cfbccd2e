"""Writes bare values, for scripts."""

from clparse.model.properties import Value
from clparse.render.escaping import inert, printable
from clparse.render.overview import Overview


def bare(value: Value | None) -> str:
    """Return a value without its unit, in exact figures. What is unknown is empty, and an empty list is `none`."""
    match value:
        case None:
            return ""
        case bool():
            return "true" if value else "false"
        case dict():
            return bare([flag for flag, is_set in value.items() if is_set])
        case list():
            members = list(map(str, value))
            separator = ", " if any(" " in member for member in members) else " "
            return separator.join(members) or "none"
    return str(value)


def summaries(view: Overview) -> str:
    """Return a line for each device, with tabs between the values that were asked for."""
    rows = ([(device.values or {})[name] for name in view.names] for device in view.every_device)
    return "".join(inert("\t".join(printable(bare(value)) for value in row)) + "\n" for row in rows)
