"""The JSON form of reports: writing it, reading it back, and its JSON Schema."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, is_dataclass
from typing import Annotated, Any, Literal

import msgspec

from clparse.model import LostNode, Queries, Report
from clparse.model.errors import ClparseError
from clparse.model.migrations import migrate
from clparse.model.properties import PROPERTIES

SCHEMA_VERSION = 1

_Number = Annotated[int, msgspec.Meta(ge=0)]
_TYPE_OF_KIND: dict[str, Any] = {
    "number": _Number,
    "boolean": bool,
    "flags": dict[str, bool],
    **dict.fromkeys(("text", "words", "enumeration", "uuid", "pci"), str),
    **dict.fromkeys(("dimensions", "sizes", "integers"), list[_Number]),
    **dict.fromkeys(("extensions", "versioned", "strings", "names", "type", "families"), list[str]),
}


@dataclass
class Document:
    """What `clparse parse` and `clparse live` print."""

    schema_version: Literal[1]
    reports: list[Report]
    lost: list[LostNode] | None = None


class _Header(msgspec.Struct):
    schema_version: int


def plain(value: Any) -> Any:
    """Turn dataclasses into dictionaries, without the fields that are None."""
    if is_dataclass(value):
        return {key: item if key in _FLAT else plain(item) for key, item in vars(value).items() if item is not None}
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list | tuple) else value


# The bulk of a report, with no dataclass inside.
_FLAT = ("properties", "lines")
# PoCL 7 lists thousands of sub-group sizes, which one to a line would bury all else in a review.
_LIST_OF_NUMBERS = re.compile(r"\[\n *(-?\d[-+.,\de \n]*)\]")
# JSON allows these as they are, and a terminal or a CI runner would act on them.
_ACTIVE = re.compile(r"[#\x7f-\x9f\u2028-\u202e\u2066-\u2069](?:(?<!#)|(?=#\w*\[))")


def encode(value: Any, indent: int = 2) -> str:
    """Return JSON that is safe to print to a terminal or a CI log."""
    data = msgspec.json.encode(plain(value))
    text = (msgspec.json.format(data, indent=indent) if indent else data).decode()
    text = _LIST_OF_NUMBERS.sub(lambda found: f"[{' '.join(found[1].split())}]", text)
    if text.isascii() and "#" not in text and "\x7f" not in text:
        return text
    return _ACTIVE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def write_document(reports: Iterable[Report], lost: Sequence[LostNode] = ()) -> Iterator[str]:
    """Yield the document in pieces, so that any number of reports takes a fixed amount of memory.

    `lost` is read only after the last report.
    """
    yield f'{{"schema_version": {SCHEMA_VERSION}, "reports": ['
    for index, report in enumerate(reports):
        yield (",\n" if index else "\n") + encode(report)
    yield f'\n], "lost": {encode(lost)}}}\n' if lost else "\n]}\n"


def write_device_lines(reports: Iterable[Report]) -> Iterator[str]:
    """Yield JSON Lines: one device a line, with its source and platform beside it."""
    for report in reports:
        for platform in report.platforms:
            for device in platform.devices:
                context = {"schema_version": SCHEMA_VERSION, "source": report.source, "platform": platform.properties}
                yield encode(plain(context) | plain(device), indent=0) + "\n"


def read_document(text: str, name: str) -> Document:
    """Read a snapshot of this or an earlier release. Raise `ClparseError` if it is damaged."""
    try:
        version = msgspec.json.decode(text, type=_Header).schema_version
        if version > SCHEMA_VERSION:
            raise ClparseError(f"{name}: schema version {version} is newer than this clparse reads; upgrade clparse")
        document = msgspec.json.decode(text, type=Document)
    except (msgspec.DecodeError, RecursionError) as error:
        if re.search(r'"(?:verdict|findings|platform)"\s*:', text[:2000]) and '"reports"' not in text:
            what = "a result or JSON Lines, not a snapshot; only the JSON of `parse` and `live` is read back"
            raise ClparseError(f"{name}: is {what}") from error
        raise ClparseError(f"{name}: damaged snapshot: {error}") from error
    for report in document.reports:
        for queries in (*report.platforms, *report.devices, *(report.agents or ())):
            _check_values(queries, name)
    document.reports = list(map(migrate, document.reports))
    return document


def _check_values(queries: Queries, name: str) -> None:
    for key, value in queries.properties.items():
        if key in PROPERTIES:
            try:
                msgspec.convert(value, _TYPE_OF_KIND[PROPERTIES[key].kind])
            except msgspec.ValidationError as error:
                raise ClparseError(f"{name}: damaged snapshot: {key}: {error}") from error


def json_schema() -> dict[str, Any]:
    """Return the document's JSON Schema, with the type of each property."""
    schema = msgspec.json.schema(Document)
    definitions = schema["$defs"]
    definitions["Properties"] = {
        "type": "object",
        "description": "An absent key is unknown. Later releases may add keys.",
        "properties": {
            prop.name: {"description": prop.title, **msgspec.json.schema(_TYPE_OF_KIND[prop.kind])}
            for prop in PROPERTIES.values()
        },
    }
    for holder in ("Platform", "Device"):
        definitions[holder]["properties"]["properties"] = {"$ref": "#/$defs/Properties"}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
