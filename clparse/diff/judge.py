"""Says of each difference whether it is worse, better or neither."""

from typing import Any, cast

from clparse.diff.conventions import Direction, convention
from clparse.diff.differences import Difference
from clparse.diff.host_sizes import SAME_DRIVER, is_same_driver, runs_on_the_host
from clparse.diff.rules import RULES
from clparse.diff.tolerances import Tolerances
from clparse.model.facts import DeviceFacts, Facts
from clparse.model.findings import Finding, Kind, Severity
from clparse.model.properties import RANKS, TOPICS, Property
from clparse.model.properties.values import dotted, format_pair, version_in

_WORSE_WHEN_SET = ("CL_FP_SOFT_FLOAT",)


def judge(difference: Difference, old: Facts, new: Facts, tolerances: Tolerances) -> Finding:
    """Return the finding for one difference: a regression, an improvement, a change or an unknown."""
    prop, item = difference.prop, difference.item
    usual = Direction(_direction(difference, tolerances))
    exception = convention(difference, old, new) or _set_by_the_host(difference, usual, old, new)
    sign, remark, own_rule = exception or usual
    kinds: dict[int | None, Kind] = {-1: "regression", 0: "change", 1: "improvement", None: "unknown"}
    rule = RULES[own_rule or _rule_id(prop, sign)]
    if item and isinstance(difference.new, bool):
        message = f"{prop.title} {item} {'gained' if difference.new else 'lost'}"
    else:
        values = format_pair(prop, difference.old, difference.new)
        message = "{}: {} -> {}".format(f"version of {item}" if item else prop.title, *values)
    why = "Programs may rely on what the later revision added." if prop.better == "revisions" else rule.why
    return Finding(
        rule=rule.id,
        kind=kinds[sign],
        severity=cast(Severity, prop.severity or "warning") if sign == -1 else rule.severity,
        property=prop.name,
        item=item,
        old=difference.old,
        new=difference.new,
        message=f"{message} ({remark})" if remark else message,
        why=(TOPICS[prop.topic].matters if prop.topic else why) if sign == -1 else None,
        location=new.locate(prop.name),
        old_location=old.locate(prop.name),
    )


def _set_by_the_host(difference: Difference, usual: Direction, old: Facts, new: Facts) -> Direction | None:
    """Return the direction of a CPU device's size that moved, where the host may be why. No host makes a size 0."""
    if not (usual.sign and difference.prop.follows == "host" and difference.old and difference.new):
        return None
    if not (isinstance(old, DeviceFacts) and isinstance(new, DeviceFacts) and runs_on_the_host(old, new)):
        return None
    match is_same_driver(old, new):
        case True:
            return Direction(0, SAME_DRIVER)
        case None if usual.sign < 0:
            return Direction(None, "it follows the host, and a log lacks the driver's version", "size-unconfirmed")
    return None


def _sign(old: Any, new: Any) -> int:
    """Return 1 if `new` is greater, -1 if it is less, and 0 if they are equal or either is None."""
    return 0 if old is None or new is None else int(new > old) - int(new < old)


def _direction(difference: Difference, tolerances: Tolerances) -> int:
    """Return -1 for worse, 1 for better or 0 for neither, by the property's `better` column."""
    prop, item, old, new = difference
    match prop.better:
        case "higher" if isinstance(old, list) and isinstance(new, list):
            signs = {_sign(*sizes) for sizes in zip(old, new, strict=False)} | {_sign(len(old), len(new))}
            return -1 if -1 in signs else 1
        case "higher" if isinstance(old, int) and isinstance(new, int):
            is_within = abs(new - old) * 100 < old * tolerances.of(prop)
            if is_within:
                return 0
            return _sign(new, old) if item in _WORSE_WHEN_SET else _sign(old, new)
        case "lower":
            return _sign(new, old)
        case "nonzero":
            return _sign(bool(old), bool(new))
        case "ranked":
            return _sign(*(RANKS.get((prop.name, str(value).lower())) for value in (old, new)))
        case "version":
            return _sign(version_in(str(old)), version_in(str(new)))
        case "revisions":
            # 0.0.0 is what a driver gives for an extension without a version.
            return 0 if "0.0.0" in (old, new) else _sign(dotted(str(old)), dotted(str(new)))
        case "fixed":
            return -1
    return 0


def _rule_id(prop: Property, sign: int | None) -> str:
    """Return the rule that a difference falls under, by its property's kind and its direction."""
    if not sign:
        return "value-unknown" if sign is None else "value-changed"
    if prop.better in ("version", "revisions"):
        worse, better = "version-lowered", "version-raised"
    elif prop.better in ("lower", "fixed"):
        worse, better = "demand-raised", "demand-lowered"
    elif prop.kind == "extensions":
        worse, better = "extension-removed", "extension-added"
    elif prop.kind in ("number", "dimensions"):
        worse, better = "limit-lowered", "limit-raised"
    else:
        worse, better = "feature-removed", "feature-added"
    return worse if sign < 0 else better
