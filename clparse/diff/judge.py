"""Says of each difference whether it is worse, better or neither."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, cast

from clparse.diff.differences import Difference
from clparse.diff.rules import RULES
from clparse.diff.slots import counts_units_differently
from clparse.hardware.capabilities import opencl_version
from clparse.model.findings import Finding, Kind, Severity
from clparse.properties import TOPICS, Property
from clparse.properties.values import format_pair, members, version_in
from clparse.trust.facts import DeviceFacts, Facts

_WORSE_WHEN_SET = ("CL_FP_SOFT_FLOAT",)


@dataclass(frozen=True)
class Tolerances:
    """In per cent."""

    sizes_and_clocks: float = 1.0
    benchmark: float = 30.0
    by_property: Mapping[str, float] = field(default_factory=dict)

    def of(self, prop: Property) -> float:
        return self.by_property.get(prop.name, self.sizes_and_clocks if prop.tolerant else 0.0)


class _Direction(NamedTuple):
    sign: int | None  # -1 worse, 1 better, 0 neither, None cannot tell
    remark: str = ""


def judge(difference: Difference, old: Facts, new: Facts, tolerances: Tolerances) -> Finding:
    prop, item = difference.prop, difference.item
    sign, remark = _exception(difference, old, new) or _direction(difference, tolerances)
    kinds: dict[int | None, Kind] = {-1: "regression", 0: "change", 1: "improvement", None: "unknown"}
    rule = RULES[_rule_id(difference, sign)]
    if item:
        message = f"{prop.title} {item} {'gained' if difference.new else 'lost'}"
    else:
        message = "{}: {} -> {}".format(prop.title, *format_pair(prop, difference.old, difference.new))
    return Finding(
        rule=rule.id,
        kind=kinds[sign],
        severity=cast(Severity, prop.severity or "warning") if sign == -1 else "note",
        property=prop.name,
        item=item,
        old=difference.old,
        new=difference.new,
        message=f"{message} ({remark})" if remark else message,
        why=TOPICS.get(prop.topic, rule.why) if sign == -1 else None,
    )


def _sign(old: object, new: object) -> int:
    return cast(int, (new > old) - (new < old))  # type: ignore[operator]


def _direction(difference: Difference, tolerances: Tolerances) -> _Direction:
    prop, item, old, new = difference
    if prop.better == "version":
        before, after = version_in(str(old)), version_in(str(new))
        return _Direction(_sign(before, after) if before and after else 0)
    if prop.better == "nonzero":
        return _Direction(_sign(old not in (0, "CL_NONE"), new not in (0, "CL_NONE")))
    if prop.better != "higher":
        return _Direction(0)
    if item:
        return _Direction(_sign(new, old) if item in _WORSE_WHEN_SET else _sign(old, new))
    if isinstance(old, list) and isinstance(new, list):
        signs = {_sign(*sizes) for sizes in zip(old, new, strict=False)} | {_sign(len(old), len(new))}
        return _Direction(-1 if -1 in signs else 1)
    if isinstance(old, int) and isinstance(new, int):
        return _Direction(0 if abs(new - old) * 100 < old * tolerances.of(prop) else _sign(old, new))
    return _Direction(_sign(old == "FULL_PROFILE", new == "FULL_PROFILE"))


def _exception(difference: Difference, old: Facts, new: Facts) -> _Direction | None:
    """Differences that look like a loss or a gain, and are a convention."""
    name = difference.prop.name
    if not (isinstance(old, DeviceFacts) and isinstance(new, DeviceFacts)):
        return None
    if name == "CL_DEVICE_MAX_COMPUTE_UNITS" and counts_units_differently(old, new):
        return _Direction(0, "on RDNA, one driver counts compute units and the other pairs of them")
    if (
        name == "CL_DEVICE_PIPE_MAX_PACKET_SIZE"
        and difference.old
        and difference.new
        and any(map(_packet_wraps, (old, new)))
    ):
        return _Direction(0, "the driver gives its largest allocation here, cut to 32 bits")
    if difference.item == "CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT" and name != "CL_DEVICE_SINGLE_FP_CONFIG":
        return _Direction(0, "the flag is defined for single precision only")
    if name == "CL_DEVICE_OPENCL_C_VERSION":
        return _language_version(difference, new)
    return None


def _packet_wraps(device: DeviceFacts) -> bool:
    allocation = device.number("CL_DEVICE_MAX_MEM_ALLOC_SIZE") or 0
    return allocation >= 1 << 32 and allocation % (1 << 32) == device.number("CL_DEVICE_PIPE_MAX_PACKET_SIZE")


def _language_version(difference: Difference, new: DeviceFacts) -> _Direction | None:
    """An OpenCL 3.0 device says "OpenCL C 1.2" here, and lists what it really accepts elsewhere."""
    before, after = version_in(str(difference.old)), version_in(str(difference.new))
    if not (before and after and after < before and (opencl_version(new) or (0, 0)) >= (3, 0)):
        return None
    accepted = new.known.get("CL_DEVICE_OPENCL_C_ALL_VERSIONS")
    if accepted is None:
        return _Direction(None, "an OpenCL 3.0 device may accept more, and this log does not list it")
    listed = [version_in(member) for member in members(difference.prop._replace(kind="strings"), accepted)]
    return _Direction(0, "the older version is still in the device's list") if before in listed else None


def _rule_id(difference: Difference, sign: int | None) -> str:
    prop = difference.prop
    if not sign:
        return "value-unknown" if sign is None else "value-changed"
    if prop.better == "version":
        worse, better = "version-lowered", "version-raised"
    elif prop.kind == "extensions":
        worse, better = "extension-removed", "extension-added"
    elif prop.kind in ("number", "dimensions"):
        worse, better = "limit-lowered", "limit-raised"
    else:
        worse, better = "feature-removed", "feature-added"
    return worse if sign < 0 else better
