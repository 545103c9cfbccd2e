"""Reads a TOML file that a user wrote into typed settings. A typo is an error that names the nearest valid key."""

import tomllib
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from clparse.base.errors import ClparseError, unknown_name
from clparse.base.text_files import read_text

Settings = TypeVar("Settings")


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path).removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise ClparseError(f"{path}: not valid TOML: {error}") from error


def convert(table: Any, into: type[Settings], path: Path) -> Settings:
    if isinstance(table, dict) and isinstance(table.get("format"), int) and table["format"] > 1:
        raise ClparseError(f"{path}: format {table['format']} is newer than this clparse reads; upgrade clparse")
    try:
        _check_names(table, msgspec.inspect.type_info(into))
        return msgspec.convert(table, into)
    except (ValueError, msgspec.ValidationError) as error:
        raise ClparseError(f"{path}: {error}") from error


def _check_names(value: Any, expected: msgspec.inspect.Type) -> None:
    match expected:
        case msgspec.inspect.StructType() if isinstance(value, dict):
            fields = {field.encode_name: field.type for field in expected.fields}
            for key, item in value.items():
                if key not in fields:
                    raise ValueError(unknown_name("key", key, fields))
                _check_names(item, fields[key])
        case msgspec.inspect.ListType() if isinstance(value, list):
            for item in value:
                _check_names(item, expected.item_type)
        case msgspec.inspect.DictType() if isinstance(value, dict):
            for item in value.values():
                _check_names(item, expected.value_type)
        case msgspec.inspect.LiteralType(values=[str(), *_]) if isinstance(value, str) and value not in expected.values:
            raise ValueError(unknown_name("value", value, map(str, expected.values)))
