"""The lines that are a remote shell's own: the command that started it, and what it says of a node."""

import re
from functools import lru_cache
from typing import NamedTuple

from clparse.model.host_names import NAMES, expand
from clparse.parse.lines import FENCE, filters_in, is_crash, prompt_of

_COMPLAINTS = [
    re.compile(pattern)
    for pattern in (
        rf"(?:pdsh@[\w.-]+|clush): (?P<names>{NAMES})(?: \(\d+\))?: (?P<reason>.+)",
        rf'pdsh@[\w.-]+: (?P<reason>gethostbyname\("(?P<names>{NAMES})"\) failed)',
        rf"pdsh@[\w.-]+: (?P<reason>process on host (?P<names>{NAMES}) killed.*)",
        rf"(?P<reason>Keyboard interrupt) \((?P<names>{NAMES}) did not complete\)\.",
        r"parallel: Warning: (?P<reason>(?:Removing|ssh to) (?P<names>[\w@.-]+?)(?:\.| only allows for 0 .*))",
        r"(?P<reason>ssh: (?:connect to host|Could not resolve hostname) (?P<names>[\w.:-]+?)(?: port \d+)?: .+)",
        r"(?P<reason>Connection to (?P<names>[\w.:-]+) closed by remote host)\.",
    )
]
_ASIDE = re.compile(r"pdsh@[\w.-]+: |clush: |parallel: |\[(?:DEPRECATION )?(?:WARNING|ERROR)\]: |Warning: Caught keyb")
_PROGRAM = r"(?:clinfo|deviceQuery|clparse)"
_NO_START = re.compile(
    r"\bssh: |(?:ssh|kex)_exchange_id|Permission denied(?: \((?:publickey|gssapi|password)|, please)"
    r"|Host key verification|^Connection (?:closed by|reset by|timed out during)|Failed to connect to the host"
    r"|pam_slurm|^Access denied|System is booting up|account is currently not|^sudo: .*(?:password|terminal|tty)"
    rf"|{_PROGRAM}\W*: (?:(?:[Cc]ommand )?not found|No such file|Permission denied|error while loading shared)"
    rf"|command not found: {_PROGRAM}"
)
_FAILURE = re.compile(
    r"^Connection to \S+ closed by|^\S+: .*(?:not found\.?$|command not found|error while loading shared)"
)
_OPENCL_FAILURE = re.compile(r"\bcl[A-Z]\w+ ?\(-\d|/dev/(?:kfd|dri|nvidia).*(?:denied|No such)")
_RUNS_A_PROGRAM = re.compile(rf"(?:^|[;&] *)(?:(?:sudo|env|timeout \w+|\w+=\S*) +)*\S*{_PROGRAM}")
_COMMAND = re.compile(r"(?:(?:sudo|time|\w+=\S*) )*(?:\S*/)?(pdsh|clush|parallel|ansible) +(?=\S)")
_WORD = r"""(?:'[^']*'|"[^"]*"|[^\s'"])++"""
_OPTION = re.compile(rf"(?:-[A-Za-z]*?([wxlutfRgXoOMSj])|--(nodes|exclude|sshlogin)[= ])\s*({_WORD})\s*|-\S+\s*")
# pdsh and clush take no value after -S, and parallel none after -u.
_TAKES_NO_VALUE = {"pdsh": r"-[A-Za-z]*S\s+", "clush": r"-[A-Za-z]*S\s+", "parallel": r"-u\s+"}


class Complaint(NamedTuple):
    names: str
    reason: str


class Command(NamedTuple):
    """`remote` is what the nodes were to run, with any filter after it."""

    names: list[str]
    remote: str

    @property
    def asks_for_logs(self) -> bool:
        return bool(_RUNS_A_PROGRAM.search(self.remote[:400]))

    @property
    def is_filtered(self) -> bool:
        """A node's silence then says nothing."""
        return any(each.may_drop_everything for each in filters_in(self.remote))


def complaint_in(line: str) -> Complaint | None:
    found = next(filter(None, (pattern.fullmatch(line.rstrip()) for pattern in _COMPLAINTS)), None)
    return Complaint(found["names"], found["reason"]) if found else None


def is_aside(line: str) -> bool:
    """The tool speaks, of no node in particular."""
    return bool(_ASIDE.match(line))


def ends_output(line: str) -> bool:
    """A prompt or a code fence."""
    return line.startswith(FENCE) or bool(prompt_of(line))


def never_started(line: str) -> bool:
    """ssh, or a node's shell, says why the program did not run."""
    return bool(_NO_START.search(line[:400]))


def is_refusal(line: str) -> bool:
    """That, in words that are whole without whatever stood before them, which must then be a host's name."""
    return bool(re.match(r"-?\w*sh: |[\w.-]+@[\w.-]+: |Host key", line)) and never_started(line)


@lru_cache(maxsize=1024)  # nodes print the same lines
def broke_down(line: str) -> bool:
    """The program never started, crashed, or found OpenCL broken."""
    return never_started(line) or is_crash(line) or bool(_OPENCL_FAILURE.search(line[:400]))


@lru_cache(maxsize=1024)
def is_failure(line: str) -> bool:
    """It broke down, or so did whatever else the node was to run."""
    return broke_down(line) or bool(_FAILURE.search(line[:400]))


def command_in(line: str) -> Command | None:
    if not (start := _COMMAND.match(line[:400], len(prompt_of(line)))):
        return None
    tool, rest = start[1], line[start.end() :]
    if tool == "ansible":
        remote = re.search(rf" (?:-a|--args)[= ]?({_WORD})(.*)", rest)
        return Command([], _bare(remote[1]) + remote[2]) if remote else None
    values: dict[str, list[str]] = {}
    at = 0
    while option := re.compile(_TAKES_NO_VALUE[tool]).match(rest, at) or _OPTION.match(rest, at):
        if option.lastindex:
            values.setdefault(option[1] or option[2], []).append(_bare(option[3]))
        at = option.end()
    if not at:
        return None
    remote_command, _, arguments = rest[at:].partition(" ::: ")
    named = [each for key in ("w", "nodes", "S", "sshlogin") for each in values.get(key, ())]
    if over_ssh := re.match(r"ssh .*?\{\}\s*", _bare(remote_command)):
        listed, bar, filters = arguments.partition("|")
        named += _bare(re.split(r"\d?>|&>", listed)[0]).split()
        remote_command = f"{_bare(remote_command)[over_ssh.end() :]} {bar}{filters}"
    left_out = {name for key in ("x", "exclude") for each in values.get(key, ()) for name in _names(each)}
    # Those that a group leaves out cannot be known.
    names = [] if "X" in values else [name for each in named for name in _names(each) if name not in left_out]
    return Command(names, _bare(remote_command))


def _bare(words: str) -> str:
    return re.sub(r"""['"\\]""", "", words).strip()


def _names(argument: str) -> list[str]:
    """Also as the shell's gpu{01..06}, and after pdsh's `ssh:` or parallel's `4/`."""
    folded = re.sub(r"\{([\d.,]+)\}", lambda braces: f"[{braces[1].replace('..', '-')}]", argument)
    return expand(re.sub(r"(?<![^,])(?:(?:ssh|rsh|mrsh|exec):|\d+/)", "", folded))
