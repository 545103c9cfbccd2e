"""Checks a platform's or a device's values against what its log repeats. A contradiction is unknown."""

from clparse.model.properties import PROPERTIES
from clparse.model.properties.extensions import LONGEST_IN_A_WINDOW, is_known
from clparse.model.properties.values import members
from clparse.parse.draft import CLIPPED, DISAGREES, FILTERED, OPEN, Block, Draft

# Each list that OpenCL 3.0 gives a second time, with versions.
_TWINS = {
    "CL_PLATFORM_EXTENSIONS": "CL_PLATFORM_EXTENSIONS_WITH_VERSION",
    "CL_DEVICE_EXTENSIONS": "CL_DEVICE_EXTENSIONS_WITH_VERSION",
    "CL_DEVICE_BUILT_IN_KERNELS": "CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION",
}
_FLOAT_FLAGS = {"CL_DEVICE_HALF_FP_CONFIG", "CL_DEVICE_SINGLE_FP_CONFIG", "CL_DEVICE_DOUBLE_FP_CONFIG"}


def doubt_contradictions(block: Block, is_exact: bool) -> None:
    """Add a doubt for each value that another contradicts, and clear `may_be_cut` where another confirms it."""
    for name, twin in _TWINS.items():
        if name in block.values and twin in block.values:
            _compare_with_versioned(block, name, twin, is_exact)
    name = "CL_DEVICE_EXTENSIONS" if block.is_device else "CL_PLATFORM_EXTENSIONS"
    if isinstance(listed := block.values.get(name), list):
        may_be_cropped = name in block.may_be_cut and len(" ".join(listed)) <= LONGEST_IN_A_WINDOW
        if may_be_cropped and _lacks_its_doubles(block, listed):
            block.doubts.setdefault(name, CLIPPED)
    for name in block.spread & _FLOAT_FLAGS:
        if _lacks_a_rounding_mode(block, name):
            block.doubts.setdefault(name, FILTERED)


def _lacks_a_rounding_mode(block: Block, name: str) -> bool:
    """Return True if a type's flags, listed only where set, have no rounding mode. Every type rounds somehow."""
    flags = block.values.get(name)
    is_a_list = any(name in label.properties and label.is_spread for label in block.labels)
    is_set = [flag for flag, value in flags.items() if value] if is_a_list and isinstance(flags, dict) else []
    return bool(is_set) and not any(flag.startswith("CL_FP_ROUND_TO_") for flag in is_set)


def _compare_with_versioned(block: Block, name: str, twin: str, is_exact: bool) -> None:
    """Compare a list with its second, versioned one. Some drivers do leave a few members out of that."""
    listed, versioned = (set(members(PROPERTIES[each], block.values[each])) for each in (name, twin))
    if doubt := block.doubts.get(twin):
        if doubt.is_partial and any(map(is_known, versioned - listed)):
            block.doubts.setdefault(name, DISAGREES)
    elif listed == versioned:
        if twin not in block.may_be_cut:
            block.may_be_cut.discard(name)
    elif listed < versioned:
        block.doubts.setdefault(name, CLIPPED)
    elif not versioned or (is_exact and versioned < listed and len(versioned) * 2 > len(listed)):
        return
    elif versioned < listed:
        block.doubts[twin] = OPEN if twin in block.spread else DISAGREES
    elif name not in block.doubts:
        block.doubts[name] = block.doubts[twin] = DISAGREES


def _lacks_its_doubles(block: Block, listed: list[str]) -> bool:
    """Return True if a device shows double precision, and lists no extension for it."""
    flags = block.values.get("CL_DEVICE_DOUBLE_FP_CONFIG")
    if any("CL_DEVICE_DOUBLE_FP_CONFIG" in label.properties for label in block.labels):
        has_doubles = isinstance(flags, dict) and any(flags.values())
    else:
        has_doubles = bool(block.values.get("CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE"))
    return has_doubles and not any("fp64" in each for each in listed)


def doubt_unrepeated_names(draft: Draft) -> None:
    """Doubt the names of platforms that outnumber the log's count: one was not the same above and below."""
    if len(draft.platforms) > (draft.platform_count or len(draft.platforms)):
        for platform in draft.platforms:
            if "CL_PLATFORM_NAME" in platform.values and platform.is_described != bool(platform.roster_at):
                platform.doubts.setdefault("CL_PLATFORM_NAME", DISAGREES)
