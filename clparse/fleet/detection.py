"""What remote shells print for many nodes, taken apart into what each node printed."""

import re

from clparse.parse.paste.characters import clean_characters

# How the lines start that nearly every log or excerpt holds.
LOG_LINE = (
    r"[ \t]*+(?:Number of (?:platforms|devices)|Platform (?:Name|Version|#)|Device (?:Name|Type|Version|Ext|\d+:)"
    r"|Driver [Vv]ersion|Max (?:compute|work group|memory)|Global memory|Total amount of|CL_(?:DEVICE|PLATFORM|DRIVER)_"
    r"|#PLATFORMS|\[\w*/[*\d]+\]|[`+]-- Device #|Backend Device ID|Marketing Name"
    r"|\|? ?(?:ok|skipped)[ |]++(?:system|loader|GPU) "
    r"|\{? *\"(?:schema_version|platforms|CL_DEV))"
)
NAMED_LINE = rf"^(?P<indent> {{0,8}}+)(?:[>\[\d].{{0,40}}? )?\S++(?:(?<=:) |(?<!:)\t){LOG_LINE}"
# Far quicker to look for, since `re` can skip to them.
_ENDS_OF_A_NAME = (": ", "\t")
_SIGNS = (
    r"---------------[ \t]*+\n.*\n.{0,40}?---------------",
    r"\| (?<= \| )(?:CHANGED|SUCCESS|FAILED|UNREACHABLE)",
    r"pdsh@",
    r"clush: ",
    r"ssh: (?:connect to host|Could not resolve)",
    r"clinfo: (?:command )?not found",
    r'\A\{\s*"(?:ansible_facts|changed|unreachable|failed|msg|exception)":',
)


def may_be_a_fleet(text: str) -> bool:
    """A quick look, which spares most texts the splitting."""
    text = clean_characters(text)
    has_ends = any(end in text and re.search(end + LOG_LINE, text) for end in _ENDS_OF_A_NAME)
    return bool(has_ends and re.search(NAMED_LINE, text, re.MULTILINE)) or any(re.search(sign, text) for sign in _SIGNS)
