"""Reads failures that are told in a person's words, or in those of a program that is not known."""

import re
from collections.abc import Sequence

from clparse.causes.catalogue import symptoms
from clparse.causes.extract.sentences import Sentence
from clparse.causes.system import Fact, Outcome, Run, System, Trust
from clparse.model.hardware.families import families_in
from clparse.parse.lines import may_be_prose

_NOT = r"(?:n't|\bnot|\bcannot|\bno longer|\bnever|\bunable to|\bfail(?:s|ed)? to|\bdoesnt|\bcant|\bisnt)"
_GPU = (
    r"\b(?:e?gpus?|igpu|cards?|devices?|platforms?|agents?|open ?cl|graphics|rocm|clinfo|rocminfo|radeon|geforce"
    r"|RX ?\d+|my [a-z]{0,3} ?\d{3,4}\w*|only the cpu)\b"
)
_ABSENT = (
    rf"(?i){_NOT} (?:\w+ ){{0,2}}?(?:detect|recogni[sz]|see\b|seen|find|found|list|show|appear|visible|available|pick"
    r"|registered|initiali[sz]|(?:in|among) \S*(?:clinfo|rocminfo|the list)|get the gpu)"
    rf"|\b(?:no|zero|0) (?:[\w/-]+ ){{0,3}}?(?:gpus?|devices?|platforms?|agents?)\b(?! (?:is|are) (?:needed|required))"
    r"|\bno open ?cl\b|\bnot one gpu"
    r"|\b(?:number of (?:platforms|devices)|(?:platform|device) count)\W{1,3}(?:is |as |of )?(?:0|zero)\b"
    rf"|{_GPU} (?:\w+ ){{0,2}}?(?:missing|gone|disappear|vanish|unavailable|grey|gray)"
    rf"|\blos(?:t|es) (?:the|my) (?:\w+ )?{_GPU}|\bopen ?cl (?:\w+ )?(?:is|was) not (?:used|enabled|supported)"
    rf"|\b(?:only|just) (?:\w+ ){{0,3}}?cpus?\b(?! (?:is|are) (?:used|busy))|-1001\b"
    rf"|\b(?:clinfo|rocminfo|open ?cl|rocm)\S* (?:\w+ ){{0,2}}?(?:{_NOT}|\w+n't) (?:work|run|start)"
    r"|\b(?:clinfo|rocminfo)\S* (?:\w+ )?(?:fail|error|dies)"
    r"|\b(?:clinfo|rocminfo|open ?cl)\S* (?:\w+ ){0,3}?(?:nothing|nowhere|empty|blank|stopped working)\b"
    r"|\b(?:vanish\w*|disappear\w*|gone|missing|absent) (?:from|in) \W?(?:clinfo|rocminfo|open ?cl)"
)
_CRASHES = (
    r"(?i)\bseg(?:mentation)?[ -]?fault|\bcrash(?:es|ed|ing)?\b(?! (?:file|report|log))|core dump|kernel panic"
    r"|\b(?:hangs?|hung|hanging|freez\w+|froze|locks? up)\b"
)
_WRONG_RESULTS = r"(?i)\b(?:wrong|incorrect|garbage|corrupt\w*) (?:results?|output|values|answers?)|miscompil"
_EMPTY_RUSTICL = r"(?i)\brusticl\b[^.,;]{0,30}\b(?:no|0|zero|without(?: any)?) devices?\b"


def read_complaints(sentences: Sequence[Sentence], system: System) -> None:
    """Read that no device is found, that something crashes or that results are wrong, in anybody's words."""
    known = {run.row for run in system.runs} | {row for match in system.messages for row in match.rows}
    listed_in = {run.row.block for run in system.listings}
    harmless = [words.lower() for words in symptoms().harmless]
    for sentence in sentences:
        text, row = sentence
        is_output = not row.is_prose and (row.is_under_a_command or bool(re.search(r"[\[\]:]", text[:40])))
        if (row in known and not row.is_prose) or (is_output and row.block in listed_in):
            continue
        if any(map(text.lower().__contains__, harmless)):
            continue
        for pattern, outcome, summary in (
            (_ABSENT, Outcome.NO_DEVICE, "a device is said to be missing"),
            (_CRASHES, Outcome.CRASHED, "a crash or a hang is reported"),
            (_WRONG_RESULTS, Outcome.CALL_FAILED, "wrong results are reported"),
        ):
            # What programs print of crashes has extractors of its own.
            found = (
                re.search(pattern, text)
                if outcome is Outcome.NO_DEVICE or not is_output or may_be_prose(text)
                else None
            )
            if found and _is_a_complaint(text[: found.start()], text[found.end() :], outcome, text):
                run = Run(outcome, row._replace(text=text) if text in row.text else row, Trust.TOLD, summary=summary)
                if re.search(_EMPTY_RUSTICL, text):
                    run.platforms["rusticl"] = Fact(False, run.row, Trust.TOLD)
                system.runs.append(run)


def _is_a_complaint(before: str, after: str, outcome: Outcome, sentence: str) -> bool:
    if re.search(
        r"(?i)\b(?:you|your|whether|unless|might|in case)\b|^\W*if\b(?! I)|\b(?:used to|previously|at first)\b", before
    ):
        return False
    if outcome is Outcome.NO_DEVICE:
        is_about_a_file = re.search(r"(?i)\b(?:package|header|file|module named|command|\w+\.h\b|CMake)", sentence)
        names_a_gpu = re.search(_GPU, sentence, re.IGNORECASE) or any(families_in(sentence, "names"))
        return bool(names_a_gpu or "-1001" in sentence) and not is_about_a_file
    return not re.search(r"(?i)(?:n't|\b(?:no|not|never|without)\b)(?: \S+){0,2} ?$", before)
