"""Recognises the lines that tell of a failure: a launcher's, ssh's, a shell's or the program's own.

A launcher is what ran the program on many machines: pdsh, clush, parallel, srun, mpirun. Patterns are left as
strings, for `re` to compile when one is first used: one machine's log needs none.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from clparse.model.host_names import NAMES
from clparse.parse.lines import is_crash

PROGRAM = r"(?:clinfo|deviceQuery|clparse)"
LAST_LINES = 20  # of a node's output, in which its failure is looked for
LONGEST_REASON = 200
_LONGEST = 400
_RANKS = r"(?P<ranks>\d+(?:[-,]\d+)*)"
_MPI = r"(?:mpirun|mpiexec|prterun|orterun)"
# One of these is in every complaint, and finding them is far cheaper.
_HINTS = ("pdsh@", "clush", "Keyboard", "parallel", "ssh", "Connection", "run", "mpiexec", "FAILURE", "BAD ", "Minion")
_COMPLAINTS = (
    rf"(?:pdsh@[\w.-]+|clush): (?P<names>{NAMES})(?: \(\d+\))?: (?P<reason>.+)",
    rf'pdsh@[\w.-]+: (?P<reason>gethostbyname\("(?P<names>{NAMES})"\) failed)',
    rf"pdsh@[\w.-]+: (?P<reason>process on host (?P<names>{NAMES}) killed.*)",
    rf"(?P<reason>Keyboard interrupt) \((?P<names>{NAMES}) did not complete\)\.",
    r"parallel: Warning: (?P<reason>(?:Removing|ssh to) (?P<names>[\w@.-]+?)(?:\.| only allows for 0 .*))",
    r"(?P<reason>(?P<ssh>ssh): (?:connect to host|Could not resolve hostname) "
    r"(?P<names>[\w.:-]+?)(?: port \d+)?: .+)",
    r"(?P<reason>(?P<ssh>Connection) to (?P<names>[\w.:-]+) closed by remote host)\.",
    rf"srun: error: (?P<names>{NAMES}): tasks? {_RANKS}: (?P<reason>.+)",
    rf"srun: error: (?P<reason>(?:Node failure on|Task launch for \S+ failed on node) (?P<names>{NAMES}).*)",
    rf"{_MPI} noticed that process rank {_RANKS} .*?on node (?P<names>\S+) (?P<reason>exited.*)",
    rf"(?P<reason>{_MPI} (?:noticed|detected|was unable) .+)",
    rf"\[\d+\] [\d:]+ \[FAILURE\] (?P<names>{NAMES}) (?P<reason>.+)",  # pssh
    r"=? *(?P<reason>BAD TERMINATION OF .+|Minion did not return.*)",  # MPICH and Salt
)
_OF_A_LAUNCHER = (
    r"pdsh@[\w.-]+: |clush: |parallel: |srun: |\[(?:DEPRECATION )?(?:WARNING|ERROR)\]: |Warning: Caught keyb"
)
_NO_CONNECTION = (
    r"\bssh: |(?:ssh|kex)_exchange_id|Permission denied(?: \((?:publickey|gssapi|password)|, please)"
    r"|Host key verification|^Connection (?:closed by|reset by|timed out during)|Failed to connect to the host"
    r"|pam_slurm|^Access denied|System is booting up|account is currently not|^sudo: .*(?:password|terminal|tty)"
)
_NO_PROGRAM = (
    rf"{PROGRAM}\W*: (?:(?i:command not found|not found|no such file|permission denied)|executable file not found"
    rf"|error while loading shared|exec format error)|command not found: {PROGRAM}"
)
_NO_OTHER_PROGRAM = (
    r"^Connection to \S+ closed by|^\S+: .*(?:not found\.?$|command not found|error while loading shared)"
)
_OPENCL_FAILURE = r"^CUDA error|^Result = FAIL|\bcl[A-Z]\w+ ?\(-\d|/dev/(?:kfd|dri|nvidia).*(?:denied|No such)"
_ENDED_BADLY = (
    r"(?:exit(?:ed|code)(?!\D{0,20}0\b)|killed|died|crashed|failed(?!=0)|terminated|aborted|timed out|unreachable"
    r"|lost|segfault|OOMKilled|Evicted|CrashLoopBackOff)"
)
_FAILURE_WORDS = (
    rf"(?i)\b(?:{_ENDED_BADLY}|[a-z]*errors?|fatal|failure|panic|denied|refused|not found|no such|cannot"
    r"|could not|unable|timeout|[a-z]*exception|traceback)\b"
)


class Complaint(NamedTuple):
    """What a launcher says went wrong. It names hosts, ranks, both or neither."""

    names: str
    ranks: str
    reason: str
    is_from_ssh: bool  # which says the same to someone who has one machine


def complaint_in(line: str) -> Complaint | None:
    """Return the complaint that a line is, if it is one."""
    if not any(map(line.__contains__, _HINTS)):
        return None
    for pattern in _COMPLAINTS:
        if found := re.fullmatch(pattern, line.rstrip()):
            parts = found.groupdict()
            return Complaint(parts.get("names", ""), parts.get("ranks", ""), found["reason"], bool(parts.get("ssh")))
    return None


def is_of_a_launcher(line: str) -> bool:
    """Return True if a launcher printed the line, and not a node."""
    return bool(re.match(_OF_A_LAUNCHER, line))


def never_started(line: str) -> bool:
    """Return True if ssh, or a node's shell, says why the program did not run."""
    return bool(re.search(_NO_CONNECTION, line[:_LONGEST]) or re.search(_NO_PROGRAM, line[:_LONGEST]))


def is_shell_error(line: str) -> bool:
    """Return True if the line is a whole error of ssh or a shell, so that a word before it must name a host."""
    return bool(re.match(r"-?\w*sh: |[\w.-]+@[\w.-]+: |Host key", line)) and never_started(line)


def is_program_failure(line: str) -> bool:
    """Return True if the program could not be run, crashed, or found OpenCL broken."""
    return is_crash(line) or bool(
        re.search(_NO_PROGRAM, line[:_LONGEST]) or re.search(_OPENCL_FAILURE, line[:_LONGEST])
    )


@lru_cache(maxsize=1024)  # every log ends in the same few lines
def is_failed_run(line: str) -> bool:
    """Return True if the node could not be reached, or the program failed there."""
    return never_started(line) or is_program_failure(line)


def is_failure(line: str) -> bool:
    """Return True if the run failed, or another command could not be run."""
    return is_failed_run(line) or bool(re.search(_NO_OTHER_PROGRAM, line[:_LONGEST]))


def sounds_like_a_failure(line: str) -> bool:
    """Return True if the line has a word such as "error" or "killed", whichever program it is about."""
    return is_failure(line) or bool(re.search(_FAILURE_WORDS, line[:_LONGEST]))


def blames(line: str, end_of_name: int) -> bool:
    """Return True if a line that mentions a name says that it failed: "gpu-3 exited with code 1", "Error: gpu-3"."""
    return bool(
        re.match(rf"(?i)\W{{0,3}}(?:\S+ +){{0,2}}?{_ENDED_BADLY}\b", line[end_of_name:])
        or re.match(r"(?i)\W*(?:error|fatal|failed|failure|unable)\b", line)
        or (re.search(PROGRAM, line[end_of_name:]) and sounds_like_a_failure(line))
    )
