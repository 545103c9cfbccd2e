"""Tells whether words on a line were printed by a program, are vouched for by a person, or are only mentioned."""

import re

_KERNEL_LINE = r"`?\[? ?(?:\d+\.\d{6}|\w{3} \w{3} [\d :]+)\]|\w{3} \d\d? [\d:]{8} |NVRM: "
_CODE = (
    r"""^(?:#(?!\s?\d)|//)|(?:\b(?:return|echo|case)\b[^"']{0,40}|(?:print|log|LOG|<<)\w*[ (]\w?)["'][^"']*$|\bcase $"""
)
# As pytest, GoogleTest, CTest and Go print one: it says what is tested, and not what happened.
_TEST_NAME = (
    r"\.py::[\w:]+\[[^\]]*$"
    r"|(?:^\[ (?:RUN|OK|SKIPPED|FAILED) \]|\b(?:Test #|Start )\d+:|^=== RUN|^--- (?:PASS|FAIL|SKIP):) [\w./-]+[./]$"
)
_SENTENCE_END = r"[.!?](?:\s|$)"
# No program puts these before a message.
_PEOPLES_WORDS = (
    r"(?<![\w/.=-])(?:I|(?i:your?|we|my|if|it|its|there|they|check|look|about|like|says?|shows|gives|means|was|see|get"
    r"|message|no|such as|the error|mentions?|seen?))(?:'\w+)?[,:]?\s"
)
_OPEN_QUOTE = r"(?<!\S)(?<!access )(?<!open )(?<!library )(?:[\"'`\u201c\u201e])(?!/)[^\"'`\u201d]*$"
_TWO_WORDS = r"(?:(?<!\S)[^\W\d_]+,?\s){2}$"
_WORDS_FOLLOW_A_QUOTE = r"[\"'`\u201d][,:]?\s(?:[-\u2014]\s)?[^\W\d_]+\s\S"
_REPORTS = (
    r"(?i)(?::|\b(?:get|getting|got|gives?|giving|says?|saying|shows?|showing|prints?|reports?|returns?|throws?"
    r"|complains|tells|with|see|error|message))(?=\s(?:\S+\s){0,8}\S*$)"
)
_SUPPOSED = (
    r"\b(?:you|your|if|whether|unless|would|might|should|could|usually|others|people|someone|thread|e\.g"
    r"|thought|suspected|assumed)\b"
)
_DENIAL = r"n't\b|\b(?:no|not|never|nor|neither|without|nothing)\b"
_CITED = r"\b(?:guide|docs?|documentation|wiki|README|FAQ|tutorial|forum|post)s? (?:says?|said|mentions?)\b"
_DOUBTED = rf"(?i)\?|{_SUPPOSED}|{_DENIAL}|{_CITED}|\b(?:other|used to|previously|earlier|before|grep\w*|search\w*)\b"
# A denial or a doubt in an earlier clause is not about the message.
_CLAUSE_START = r"(?:,? (?:but|and|instead)|[,;]) (?=(?:it|I|now|then|\w+info|dmesg|instead|says|gives|shows)\b)"
_DENIED_JUST_BEFORE = rf"(?i)(?:{_DENIAL}|\b(?:outside|instead of|unlike))(?:\s\S+){{0,3}}\s?$"
_FAILS_THERE = (
    rf"(?i)(?:{_DENIAL}|\bstop(?:s|ped))\s(?:\w+\s)?(?:work|detect|show|list|found|find|see|visible|available"
    r"|recogni|get|use|run|support|start|install|load)\w*(?:\s\S+){0,3}\s?$"
)
# In "no OpenCL on Windows", the denial ends at what is lacking.
_IS_LACKING = rf"(?i)(?:{_DENIAL})\s(?:\w+\s){{0,2}}(?:open ?cl|gpus?|devices?|platforms?)\b(?:\s\S+){{0,3}}\s?$"
_QUOTED = r'"[^"]{8,}"|\u201c[^\u201d]*\u201d'
_WORKED_BEFORE = r"(?i)\b(?:works?|worked|working|fine|runs|ran|good|ok:?|from|old|previous)(?:\s[^\s,;]+){0,3}\s?$"
_WORKED_AFTER = r"(?i)\S*,?(?: \S+){0,2}? (?:(?:was|is|were) (?:working|fine|ok)|work(?:s|ed)|ran|used to)\b"
_ANOTHER_MACHINE = (
    r"(?i)\b(?:colleague|friend|brother|sister|cluster's|(?:an)?other (?:machine|PC|computer|box|laptop|system)s?"
    r"|used to (?:have|own)|I sold|(?:want|plan(?:ning)?|going) to buy|thinking (?:of|about))"
)


def is_kernel_line(line: str) -> bool:
    """Return True if the line starts as those of dmesg and the system's journal do."""
    return bool(re.match(_KERNEL_LINE, line) or ("kernel: " in line and re.match(r".{0,40}\bkernel: ", line)))


def is_printed(before: str, after: str) -> bool:
    """Return True if a message was really printed, by the rest of its line.

    "I get ..." counts. "If you get ..." and "I do not get ..." do not.
    """
    if not before:
        return not after.endswith("?")
    if is_kernel_line(before):
        return True
    if re.search(_TEST_NAME, before[-300:]):
        return False
    before = before[-300:] if before.endswith(". ") else re.split(_SENTENCE_END, before[-300:])[-1]
    if re.split(r"(?<=[.!?])[\"'`]?\s", after)[0].endswith("?") or re.search(_CODE, before):
        return False
    quote = re.search(_OPEN_QUOTE, before)
    if re.search(_PEOPLES_WORDS, before) or (quote and re.search(_TWO_WORDS, before[: quote.start()])):
        if not (report := re.search(_REPORTS, before)):
            return bool(quote and _quotes_a_program(before[: quote.start()], after))
        lead = before[: quote.start() if quote else report.end()]
        return not re.search(r"(?i)\bif\b", lead) and not re.search(_DOUBTED, re.split(_CLAUSE_START, lead)[-1])
    return not (quote and ":" not in before and re.search(_WORDS_FOLLOW_A_QUOTE, after[:300]))


def _quotes_a_program(lead: str, after: str) -> bool:
    """Return True if a quotation's clause tells what a program did, whatever its verb: `Windows pops up "..."`."""
    clause = re.split(r"[,;]| (?:and|but|then) ", lead)[-1]
    is_of_a_person = re.search(r"(?i)\b(?:I|we|they|about|for|like|such as|mentions?|means)\b", clause)
    has_a_verb = re.search(r"\w (?:\w+(?:s|ed)|\w+ (?:up|out))(?: \w+)? $", clause)
    is_discussed = re.search(_WORDS_FOLLOW_A_QUOTE, after[:300]) and re.search(r"\b(?:means|is|are)\b", after[:300])
    is_doubted = re.search(_DOUBTED, clause) or re.search(_SUPPOSED, lead, re.IGNORECASE)
    return bool(has_a_verb) and not (is_of_a_person or is_discussed or is_doubted)


def is_stated(before: str, after: str) -> bool:
    """Return True if a sentence tells a thing of the writer's machine, and does not suppose or deny it."""
    # The "no" and the "you" of a quoted message are a program's words.
    before = re.sub(_QUOTED, "it", before)
    if re.search(_ANOTHER_MACHINE, before) or re.match(rf"(?: \S+){{0,3}} {_ANOTHER_MACHINE[4:]}", after):
        return False
    if re.search(rf"(?i)(?:{_DENIAL})(?: \w+){{1,2}} [\"`][^\"`]*$", before):
        return False
    is_owned = re.search(r"(?i)\b(?:my|our|I have|I've got|I got|I use|I'm (?:on|using))(?: \S+){0,4} ?$", before)
    is_asked_of_another = after.endswith("?") and re.search(r"(?i)\b(?:you|your|anyone|anybody|buy)\b", before + after)
    if not is_owned and (is_asked_of_another or re.search(_SUPPOSED, before, re.IGNORECASE)):
        return False
    return _fails_there(before) or not re.search(_DENIED_JUST_BEFORE, before)


def _fails_there(before: str) -> bool:
    return bool(re.search(_FAILS_THERE, before) or re.search(_IS_LACKING, before))


def is_where_it_worked(before: str, after: str) -> bool:
    """Return True if a sentence names a thing as one with which all was well, or that was moved away from."""
    if _fails_there(before):
        return False
    return bool(re.search(_WORKED_BEFORE, re.split(r"\bto\b", before)[-1]) or re.match(_WORKED_AFTER, after))
