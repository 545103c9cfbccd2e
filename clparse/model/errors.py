"""The one exception that clparse raises on purpose."""

from collections.abc import Iterable


class ClparseError(Exception):
    """Bad input or usage. The message names the file or option and the cause."""


def not_among(what: str, name: object, valid: Iterable[str]) -> str:
    """Return the message for an unknown name, with all valid ones. Use it where there are few."""
    return f"unknown {what} {name!r:.100}; choose from {', '.join(valid)}"


def unknown_name(what: str, name: str, valid: Iterable[str]) -> str:
    """Return the message for a misspelt name, with the nearest valid one if any is near."""
    from difflib import get_close_matches

    by_folded = {candidate.lower(): candidate for candidate in valid}
    nearest = get_close_matches(name[:100].lower(), by_folded, n=1, cutoff=0.4)
    unknown = f"unknown {what} {name[:100]!r}"
    return f"{unknown}; the nearest is {by_folded[nearest[0]]!r}" if nearest else unknown
