"""Reads a TOML file that a user wrote into typed settings. A typo is an error that names the nearest valid key."""

import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from clparse.model.errors import ClparseError, unknown_name
from clparse.parse.text_files import read_text

Settings = TypeVar("Settings")
# The keys and list indexes that lead from the top of a file to a value.
Place = tuple[str | int, ...]


def read_toml(path: Path) -> dict[str, Any]:
    """Return a file's top table."""
    try:
        return tomllib.loads(_text_of(path))
    except (ValueError, RecursionError) as error:
        raise ClparseError(f"{path}: not valid TOML: {error}") from error


def convert(table: Any, into: type[Settings], path: Path, at: Place = ()) -> Settings:
    """Return a table as typed settings. `at` is where the table stands in the file, if not at its top."""
    if isinstance(table, dict) and isinstance(table.get("format"), int) and table["format"] > 1:
        raise ClparseError(f"{path}: format {table['format']} is newer than this clparse reads; upgrade clparse")
    for place, complaint in _wrong_names(table, msgspec.inspect.type_info(into), at, {}):
        line = _line_of(place, _text_of(path))
        raise ClparseError(f"{path}: {complaint}" + (f" (line {line})" if line else ""))
    try:
        return msgspec.convert(table, into)
    except (ValueError, msgspec.ValidationError) as error:
        raise ClparseError(f"{path}: {error}") from error


def _text_of(path: Path) -> str:
    return read_text(path).removeprefix("\ufeff")


def _wrong_names(
    value: Any, expected: msgspec.inspect.Type, place: Place, outer: Mapping[str, Place]
) -> Iterator[tuple[Place, str]]:
    """Yield each unknown key or word, with a complaint. `outer` has the keys of the tables around this one."""
    match expected:
        case msgspec.inspect.StructType() if isinstance(value, dict):
            fields = {field.encode_name: field.type for field in expected.fields}
            for key, item in value.items():
                if key in fields:
                    yield from _wrong_names(item, fields[key], (*place, key), {**outer, **dict.fromkeys(fields, place)})
                else:
                    yield (*place, key), _about_a_key(key, place, fields, outer)
        case msgspec.inspect.ListType() if isinstance(value, list):
            for index, item in enumerate(value):
                yield from _wrong_names(item, expected.item_type, (*place, index), outer)
        case msgspec.inspect.DictType() if isinstance(value, dict):
            for key, item in value.items():
                if key in outer:
                    yield (*place, key), _about_a_key(key, place, (), outer)
                yield from _wrong_names(item, expected.value_type, (*place, key), outer)
        case msgspec.inspect.LiteralType(values=[str(), *_]) if isinstance(value, str) and value not in expected.values:
            yield place, unknown_name("value", value, map(str, expected.values))


def _about_a_key(key: str, table: Place, valid: Collection[str], outer: Mapping[str, Place]) -> str:
    if key not in outer:
        return unknown_name("key", key, valid) + (f", in {_heading(table)}" if table else "")
    home = f"directly under {_heading(outer[key])}" if outer[key] else "above the first table"
    return f"{key!r} stands below {_heading(table)}, so TOML puts it in that table; move it {home}"


def _heading(table: Place) -> str:
    name = ".".join(part for part in table if isinstance(part, str))
    return f"[[{name}]]" if isinstance(table[-1], int) else f"[{name}]"


def _line_of(place: Place, text: str) -> int | None:
    """Return a key's line. tomllib keeps none, so this looks for the mention whose renaming takes the key away."""
    for mention in re.finditer(rf"(?<![\w-]){re.escape(str(place[-1]))}(?=[\"']?\s*[=.\]])", text):
        try:
            renamed: Any = tomllib.loads(f"{text[: mention.end()]}_renamed{text[mention.end() :]}")
            reduce(getitem, place, renamed)
        except LookupError:
            return text.count("\n", 0, mention.start()) + 1
        except ValueError:
            continue
    return None
