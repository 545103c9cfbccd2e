"""Reads what people tell in their own words of things that a command would have shown."""

import re
from collections.abc import Sequence

from clparse.causes.catalogue import case_named
from clparse.causes.extract.live import NO_SUCH_FILE
from clparse.causes.extract.sentences import Phrase, Sentence
from clparse.causes.extract.software import VARIABLES
from clparse.causes.signatures import Match
from clparse.causes.system import System, Trust

_FOLDER = r"(?:/etc/OpenCL(?:/vendors)?/?|vendors (?:folder|directory))"
# The words between a file's name and its state, if they neither deny that state nor put it in the past.
_IS = r".? (?:(?!(?:not|never|no|was) )\w+ ){0,2}?"
_IS_ABSENT = rf"{_IS}\W?(?:missing|absent|(?:does ?n.?t|not) exist|(?:is ?n.?t|not) (?:there|present)|no such file)"
_NO_DRIVERS = Phrase(
    rf"(?i)(?:\bno|(?:n't|not) have(?: an?y?)?|nothing in) .?{_FOLDER}"
    rf"|{_FOLDER}(?:{_IS}empty|{_IS_ABSENT})",
    ("/etc/opencl", "vendors"),
)
_ONLY_FILES = Phrase(
    rf"(?i)\b(?:only|just)\b(?=.*\.icd)(?=.*{_FOLDER})|{_FOLDER}.*\b(?:only|just)\b(?=.*\.icd)", (".icd",)
)
_NO_KFD = Phrase(
    r"(?i)(?:\bno|(?:n't|not) (?:have|see|find) an?y?) .?kfd.? (?:folder|device|node|file|entry|directory)"
    r"|(?:n't|not) (?:have|see|find) (?:a |the )?.?/dev/kfd|\bnothing\b[^.]{0,40}grep (?:-i )?kfd"
    r"|grep (?:-i )?kfd.? (?:\w+ ){1,2}(?:nothing|empty|no output)",
    ("kfd",),
)
_NO_NODE = Phrase(rf"(?i)\b(?:no|missing) .?(/dev/(?:kfd|dri))\b|(/dev/(?:kfd|dri)){_IS_ABSENT}", ("/dev/",))
_MODULE = r"(?:(?:amdgpu|rock|rocm|nvidia)[ -]dkms|dkms(?: module| package| driver)?)"
_BUILD_FAILS = Phrase(
    rf"(?i){_MODULE}.? (?:\w+ ){{0,2}}?(?:fail(?:s|ed)? to|(?:does|did|wo|will) ?n.?t|cannot) (?:build|compile|install)"
    rf"|{_MODULE}.? (?:build|compil\w+|install\w*) (?:\w+ )?(?:fail|error)"
    rf"|(?:fail\w* to|unable to|can.?t|cannot) (?:build|compile) (?:the )?{_MODULE}",
    ("dkms",),
)
_NOT_LOADED = Phrase(
    r"(?i)\b(?:ROCk|amdgpu) (?:kernel )?(?:module|driver) (?:is ?n.?t|is not|not|does not|doesn't) load", ("load",)
)
_ON_NOUVEAU = Phrase(
    r"(?i)\b(?:uses?|using|on|with|runs?|running|(?:driver|in use)(?: is|:)) (?:the )?(?:open[ -]source )?nouveau\b",
    ("nouveau",),
)
_IS_SET = Phrase(
    r"\b(?:I(?:'ve| have)? (?:set|export|exported|have|use)|[Mm]y \S+ (?:has|sets|contains|exports)) \W?(?:export )?"
    rf"({VARIABLES})=([\w,/.-]*)",
    ("=",),
)
_NOMODESET = Phrase(r"(?i)\b(?:with|added|use|using|have|has|set|put) \W?nomodeset\b", ("nomodeset",))
_IS_UNDONE = r"(?i)\b(?:remov|without|tried|undid|used to|had to|during|installer)"
_OUTSIDE_A_GROUP = Phrase(r"(?i)(?:\bnot|n't) (?:in|a member of|part of) (?:the )?\W?(render)\W? group", ("render",))


def read_told_setup(sentences: Sequence[Sentence], system: System) -> None:
    """Read of registered drivers, nodes, variables and kernel modules, each trusted less than a tool's output."""
    for sentence in sentences:
        text, row = sentence
        if any(sentence.stated(_NO_DRIVERS)) or any(sentence.stated(_ONLY_FILES)):
            system.icd_folder.learn("/etc/OpenCL/vendors", row, Trust.TOLD)
            if any(sentence.matches(_ONLY_FILES)):
                for name in re.findall(r"[\w.-]+\.icd\b", text):
                    system.icd_files[name].learn("", row, Trust.TOLD)
        if any(sentence.stated(_NO_KFD)):
            system.nodes["/dev/kfd"].error.learn(NO_SUCH_FILE, row, Trust.TOLD)
        for found, _ in sentence.stated(_NO_NODE):
            system.nodes[found[1] or found[2]].error.learn(NO_SUCH_FILE, row, Trust.TOLD)
        for found, _ in sentence.stated(_IS_SET):
            system.variables[found[1]].learn(found[2].rstrip(".,"), row, Trust.TOLD)
        if any(trust is Trust.TOLD for _, trust in sentence.stated(_ON_NOUVEAU)):
            system.modules["nouveau"].learn(True, row, Trust.TOLD)
        if any(trust is Trust.TOLD for _, trust in sentence.stated(_NOMODESET)) and not re.search(_IS_UNDONE, text):
            system.boot_options.learn(" nomodeset", row, Trust.TOLD)
        for found, trust in sentence.stated(_OUTSIDE_A_GROUP):
            if trust is Trust.TOLD:
                system.account_groups[found[1].lower()].learn(False, row, trust)
        if any(sentence.stated(_NOT_LOADED)):
            system.modules["amdgpu"].learn(False, row, Trust.TOLD)
        if any(sentence.stated(_BUILD_FAILS)) and system.runtimes.keys() | {gpu.vendor for gpu in system.gpus}:
            system.messages.append(Match(case_named("dkms-said-to-fail"), [row], {}, ""))
