"""Reads the command that started a fleet's run: the nodes that it names, and what they were to run."""

import re
from typing import NamedTuple

from clparse.fleet.split.failures import PROGRAM
from clparse.model.host_names import expand
from clparse.parse.lines import filters_in, prompt_of, runs_a_log_tool

_RUNS_THE_PROGRAM = re.compile(rf"(?:^|[;&] *)(?:(?:sudo|env|timeout \w+|\w+=\S*) +)*\S*{PROGRAM}")
_COMMAND = re.compile(r"(?:(?:sudo|time|\w+=\S*) )*(?:\S*/)?(pdsh|clush|parallel|ansible) +(?=\S)")
_OTHER_LAUNCHERS = (
    r"\b(?:srun|mpirun|mpiexec|kubectl|stern|docker|podman|journalctl|ansible-playbook|pssh|parallel-ssh|salt)\b"
)
_WORD = r"""(?:'[^']*'|"[^"]*"|[^\s'"])++"""
_OPTION = re.compile(rf"(?:-[A-Za-z]*?([wxlutfRgXoOMSj])|--(nodes|exclude|sshlogin)[= ])\s*({_WORD})\s*|-\S+\s*")
# pdsh and clush take no value after -S, and parallel none after -u.
_TAKES_NO_VALUE = {"pdsh": r"-[A-Za-z]*S\s+", "clush": r"-[A-Za-z]*S\s+", "parallel": r"-u\s+"}


class Command(NamedTuple):
    """A command for many nodes. `remote` is what they were to run, with any filter after it."""

    names: list[str]
    remote: str
    is_a_remote_shell: bool = True

    @property
    def asks_for_logs(self) -> bool:
        """Whether the nodes were to run clinfo or its like."""
        return bool(_RUNS_THE_PROGRAM.search(self.remote[:400]))

    @property
    def is_filtered(self) -> bool:
        """Whether a filter may have dropped all of a node's lines, so that its silence means nothing."""
        return any(each.may_drop_everything for each in filters_in(self.remote))


def command_in(line: str) -> Command | None:
    """Return the command that a line is, if it runs a remote shell, or filters the output of any other launcher."""
    prompt = prompt_of(line)
    if start := _COMMAND.match(line[:400], len(prompt)):
        tool, arguments = start[1], line[start.end() :]
        return _ansible_command(arguments) if tool == "ansible" else _shell_command(tool, arguments)
    _, bar, filters = line[len(prompt) :].partition("|")
    if prompt and filters_in(bar + filters) and (runs_a_log_tool(line) or re.search(_OTHER_LAUNCHERS, line)):
        return Command([], f"clinfo {bar}{filters}", is_a_remote_shell=False)
    return None


def _ansible_command(arguments: str) -> Command | None:
    """Read an ad hoc command. Its hosts are in an inventory, which the text does not show."""
    remote = re.search(rf" (?:-a|--args)[= ]?({_WORD})(.*)", arguments)
    return Command([], _unquoted(remote[1]) + remote[2]) if remote else None


def _shell_command(tool: str, rest: str) -> Command | None:
    """Read the arguments of pdsh, clush or parallel."""
    values: dict[str, list[str]] = {}
    at = 0
    while option := re.compile(_TAKES_NO_VALUE[tool]).match(rest, at) or _OPTION.match(rest, at):
        if option.lastindex:
            values.setdefault(option[1] or option[2], []).append(_unquoted(option[3]))
        at = option.end()
    if not at:
        return None
    remote_command, _, arguments = rest[at:].partition(" ::: ")
    named = [each for key in ("w", "nodes", "S", "sshlogin") for each in values.get(key, ())]
    if over_ssh := re.match(r"ssh .*?\{\}\s*", _unquoted(remote_command)):
        listed, bar, filters = arguments.partition("|")
        named += _unquoted(re.split(r"\d?>|&>", listed)[0]).split()
        remote_command = f"{_unquoted(remote_command)[over_ssh.end() :]} {bar}{filters}"
    left_out = {name for key in ("x", "exclude") for each in values.get(key, ()) for name in _names(each)}
    # Those that a group leaves out cannot be known.
    names = [] if "X" in values else [name for each in named for name in _names(each) if name not in left_out]
    return Command(names, _unquoted(remote_command))


def _unquoted(words: str) -> str:
    return re.sub(r"""['"\\]""", "", words).strip()


def _names(argument: str) -> list[str]:
    """Expand a list of hosts, which may be the shell's gpu{01..06}, or follow pdsh's `ssh:` or parallel's `4/`."""
    folded = re.sub(r"\{([\d.,]+)\}", lambda braces: f"[{braces[1].replace('..', '-')}]", argument)
    return expand(re.sub(r"(?<![^,])(?:(?:ssh|rsh|mrsh|exec):|\d+/)", "", folded))
