"""Whether words on a line were printed by a program, are vouched for by a person, or are only mentioned."""

import re

_KERNEL_LINE = re.compile(r"\[\s?(?:\d+\.\d{6}|\w{3} \w{3} [\d :]+)\]|\w{3} \d\d? [\d:]{8} |.{0,40}\bkernel: |NVRM: ")
_CODE = re.compile(
    r"""^(?:#(?!\s?\d)|//)|(?:\b(?:return|echo|case)\b[^"']{0,40}|(?:print|log|LOG|<<)\w*[ (]\w?)["'][^"']*$|\bcase $"""
)
# As pytest, GoogleTest, CTest and Go print one: it says what is tested, and not what happened.
_TEST_NAME = re.compile(
    r"\.py::[\w:]+\[[^\]]*$"
    r"|(?:^\[ (?:RUN|OK|SKIPPED|FAILED) \]|\b(?:Test #|Start )\d+:|^=== RUN|^--- (?:PASS|FAIL|SKIP):) [\w./-]+[./]$"
)
_SENTENCE_END = re.compile(r"[.!?](?:\s|$)")
# No program puts these before a message.
_PEOPLES_WORDS = re.compile(
    r"(?<![\w/.=-])(?:I|(?i:your?|we|my|if|it|its|there|they|check|look|about|like|says?|shows|gives|means|was|see|get"
    r"|message|no|such as|the error|mentions?|seen?))(?:'\w+)?[,:]?\s"
)
_OPEN_QUOTE = re.compile(r"(?<!\S)(?<!access )(?<!open )(?:[\"'`\u201c\u201e])(?!/)[^\"'`\u201d]*$")
_TWO_WORDS = re.compile(r"(?:(?<!\S)[^\W\d_]+,?\s){2}$")
_WORDS_FOLLOW_A_QUOTE = re.compile(r"[\"'`\u201d][,:]?\s(?:[-\u2014]\s)?[^\W\d_]+\s\S")
_REPORTS = re.compile(
    r"(?i)(?::|\b(?:get|getting|got|gives?|says?|shows?|prints?|reports?|returns?|with|see|error|message))"
    r"(?=\s(?:\S+\s){0,6}\S*$)"
)
_NOT_MINE = r"\?|\b(?:you|your|if|whether|unless|would|might|should|could|usually|others?|people|someone|thread|e\.g)\b"
_DENIAL = r"n't\b|\b(?:no|not|never|nor|neither|without|nothing)\b"
_DOUBTED = re.compile(rf"(?i){_NOT_MINE}|{_DENIAL}|\b(?:used to|previously|earlier|before|grep\w*|search\w*)\b")
_DENIED_JUST_BEFORE = re.compile(rf"(?i)(?:{_DENIAL}|\boutside\b)(?:\s\S+){{0,3}}\s?$")
_FAILS_THERE = re.compile(
    rf"(?i)(?:{_DENIAL})\s(?:work|detect|show|list|found|find|see|visible|available)\w*(?:\s\S+){{0,2}}\s?$"
)
_WORKS_THERE = re.compile(r"(?i)\b(?:works?|worked|fine)(?:\s[^\s,;]+){0,2}\s?$")


def is_printed(before: str, after: str) -> bool:
    """Of a message, by the rest of its line. "I get ..." counts; "if you get ..." and "I do not get ..." do not."""
    if _KERNEL_LINE.match(before):
        return True
    if _TEST_NAME.search(before[-300:]):
        return False
    before = _SENTENCE_END.split(before[-300:])[-1] if not before.endswith(". ") else before[-300:]
    if after.endswith("?") or _CODE.search(before):
        return False
    quote = _OPEN_QUOTE.search(before)
    if _PEOPLES_WORDS.search(before) or (quote and _TWO_WORDS.search(before[: quote.start()])):
        report = _REPORTS.search(before)
        return report is not None and not _DOUBTED.search(before[: quote.start() if quote else report.end()])
    return not (quote and ":" not in before and _WORDS_FOLLOW_A_QUOTE.search(after[:300]))


def is_stated(before: str, after: str) -> bool:
    """Of a circumstance, which a person may tell in any words, so long as they tell it of their own machine."""
    before, after = _SENTENCE_END.split(before[-300:])[-1], re.split(r"(?<=[.!?])\s", after[:300])[0]
    if re.search(_NOT_MINE, f"{before} {after}", re.IGNORECASE) or re.match(
        r"\S*,? (?:it|all|everything) work(?:s|ed)", after
    ):
        return False
    return bool(_FAILS_THERE.search(before)) or not (_DENIED_JUST_BEFORE.search(before) or _WORKS_THERE.search(before))
