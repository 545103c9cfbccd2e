"""Names the image formats that a device lost or gained, in as few findings as tell them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from clparse.diff.rules import finding
from clparse.model import IMAGE_FORMATS
from clparse.model.facts import DeviceFacts
from clparse.model.findings import Finding
from clparse.model.properties.values import counted

_Offer = tuple[str, str]  # a format, and a use of it


def image_format_findings(old: DeviceFacts, new: DeviceFacts) -> Iterator[Finding]:
    """Yield the formats that were lost and gained, grouped by their uses."""
    if old.image_formats and (error := new.failure(IMAGE_FORMATS)):
        yield finding("value-unknown", "unknown", f"the image formats cannot be confirmed: {error}")
    if old.image_formats is None or new.image_formats is None:
        return
    had, has = _offers(old), _offers(new)
    for uses, formats in _by_uses(offer for offer in had if offer not in has).items():
        yield finding(
            "image-formats-lost", "regression", _message("lost", uses, formats), item=_uses(uses), old=formats
        )
    for uses, formats in _by_uses(offer for offer in has if offer not in had).items():
        yield finding("feature-added", "improvement", _message("gained", uses, formats), item=_uses(uses), new=formats)


def _offers(device: DeviceFacts) -> dict[_Offer, None]:
    return {(name, use): None for each in device.image_formats or () for name in each.formats for use in each.uses}


def _by_uses(offers: Iterable[_Offer]) -> dict[tuple[str, ...], list[str]]:
    return {tuple(uses): sorted(formats) for uses, formats in _gathered(offers).items()}


def _gathered(pairs: Iterable[tuple[str, str]]) -> dict[tuple[str, ...], list[str]]:
    """Group the first items of some pairs by the second items that they go with."""
    seconds: dict[str, list[str]] = defaultdict(list)
    for first, second in pairs:
        seconds[first].append(second)
    firsts: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for first, its in seconds.items():
        firsts[tuple(its)].append(first)
    return firsts


def _factored(names: Iterable[str], form: str) -> str:
    """Shorten names that share a half: `read 2D` and `write 2D` become `read, write 2D`."""
    halves = (name.partition(" ")[::2] for name in names)
    return "; ".join(
        form.format(", ".join(firsts), ", ".join(seconds)) for seconds, firsts in _gathered(halves).items()
    )


def _uses(uses: Iterable[str]) -> str:
    return _factored(uses, "{} {}")


def _message(verb: str, uses: tuple[str, ...], formats: list[str]) -> str:
    count = counted(len(formats), "image format")
    return f"{count} {verb} ({_uses(uses)}): {_factored(formats, '{} with {}')}"
