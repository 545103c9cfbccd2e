"""Frozen dataclasses with keyword fields, at half the cost to start-up."""

from dataclasses import dataclass, field, fields
from typing import Any, TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(kw_only_default=True, frozen_default=True, field_specifiers=(field,))
def record(cls: type[T]) -> type[T]:
    """`dataclass` would compile these three methods anew for each class, in every run."""
    for name, method in (("__eq__", _are_equal), ("__hash__", _hash), ("__repr__", _spelt_out)):
        if name not in vars(cls):
            setattr(cls, name, method)
    return dataclass(frozen=True, kw_only=True, eq=False, repr=False)(cls)


def _values(self: Any) -> tuple[Any, ...]:
    return tuple(getattr(self, each.name) for each in fields(self))


def _are_equal(self: Any, other: Any) -> Any:
    return _values(self) == _values(other) if type(other) is type(self) else NotImplemented


def _hash(self: Any) -> int:
    return hash(_values(self))


def _spelt_out(self: Any) -> str:
    values = ", ".join(f"{each.name}={getattr(self, each.name)!r}" for each in fields(self))
    return f"{type(self).__qualname__}({values})"
