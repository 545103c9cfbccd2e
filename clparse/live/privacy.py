"""Keeps the user's name, the host's name and, on request, UUIDs out of what is written."""

import getpass
import os
import platform
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any, Self, TypeVar, cast

from clparse.model import Report, Source, map_devices
from clparse.model.findings import Location
from clparse.model.programs import CompilerError, Program

T = TypeVar("T")

# Fields that hold a driver's answers, a digest or one of clparse's fixed words, which must stay as they are.
_NEVER_PRIVATE = {
    *("properties", "at_least", "assumed", "image_formats", "runs", "options_digest", "untested", "item", "property"),
    *("status", "step", "failure", "error", "dialect", "rule", "kind", "severity", "verdict", "id", "certainty", "by"),
    *("grade", "feature", "cases", "selected", "standards", "demanded_by", "cts"),
}
_FILE_FIELDS = {(Source, "name"), (Location, "file"), (Program, "file"), (CompilerError, "file")}
# Accounts and hosts that name nobody. They are also words of drivers' messages and paths, which must stay readable.
_ORDINARY_NAMES = """
    admin amd arm build cache cuda data debian dev device docker driver etc fedora file gpu home host intel kernel lib
    library linux loader local localhost mesa nobody node nvidia opencl opt platform pocl render rocm root runner
    system test tmp ubuntu user usr vendors video
""".split()  # noqa: SIM905
# NVIDIA's and AMD's variables also take the first digits of a card's UUID.
_UUID = re.compile(r"(?i)(?:(?<=GPU-)|(?<=MIG-))[0-9a-f][0-9a-f-]{3,}\b|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_UUID_PROPERTIES = ("CL_DEVICE_UUID_KHR", "CL_DRIVER_UUID_KHR", "CL_DEVICE_LUID_KHR")


class PrivateNames:
    """Writes the home folder as `~`, the user as `$USER` and the host as `$HOST`, and reads those back."""

    def __init__(self, homes: Iterable[str], users: Iterable[str], hosts: Iterable[str]) -> None:
        """The first of each kind is what its placeholder is read back as."""
        kinds = {"~": list(homes), "$USER": list(users), "$HOST": list(hosts)}
        self._real = {placeholder: names[0] for placeholder, names in kinds.items() if names}
        self._homes = kinds["~"]
        self._placeholders = {name.lower(): placeholder for placeholder, names in kinds.items() for name in names}
        longest_first = sorted((name for names in kinds.values() for name in names), key=len, reverse=True)
        self._private = re.compile("|".join(map(_as_a_word, longest_first)) or "(?!)")

    @classmethod
    def of_this_machine(cls, reports: Iterable[Report]) -> Self:
        """Find this machine's names. One that is also a word of a device's name or version is no secret."""
        blocks = [block for report in reports for block in (*report.platforms, *report.devices)]
        public = " ".join(value for block in blocks for value in block.properties.values() if isinstance(value, str))

        def private(names: Iterable[str]) -> list[str]:
            unusual = [name for name in names if name and name not in _ORDINARY_NAMES and not name.isdigit()]
            return [name for name in unusual if not re.search(_as_a_word(name), public)]

        homes, users = _homes_and_users()
        host = platform.node()
        return cls(homes, private(users), private([host, host.partition(".")[0]]))

    def hide(self, value: T) -> T:
        """Return a report, a result or a text with placeholders for the names."""
        return _rewritten(value, self._hidden, self.hide_in_path)

    def hide_in_path(self, path: str) -> str:
        """Hide the names in a file's path.

        A relative one stays, so that editors and CI annotations can find it, unless it leads into the home folder.
        """
        whole = Path(os.path.abspath(path))
        enters_home = any(whole.is_relative_to(home) and not Path.cwd().is_relative_to(home) for home in self._homes)
        return self._hidden(str(whole)) if os.path.isabs(path) or enters_home else path

    def restore(self, report: Report) -> Report:
        """Return a snapshot with this machine's names for its placeholders, so that its paths can be compared."""
        if not report.environment:
            return report
        placeholder = re.compile(r"(?:(?<![\w/.~-])|(?<=\B-[IL]))~(?=[/:\s'\"]|$)|\$USER|\$HOST")
        return _rewritten(report, lambda text: placeholder.sub(lambda found: self._real.get(found[0], found[0]), text))

    def _hidden(self, text: str) -> str:
        return self._private.sub(lambda found: self._placeholders[found[0].lower()], text)


def without_uuids(value: T) -> T:
    """Return a report or a result without the UUIDs of devices, as properties or in any text."""
    if isinstance(value, Report):
        value = cast(T, map_devices(value, lambda device: device.without(_UUID_PROPERTIES)))
    return _rewritten(value, lambda text: _UUID.sub("$UUID", text))


def _homes_and_users() -> tuple[list[str], list[str]]:
    """Return the account's folders and names: by the environment, by the password file, and from before `sudo`."""
    homes, users = [os.path.expanduser("~")], []
    # A container may run under a number that has no account.
    with suppress(KeyError, OSError):
        users.append(getpass.getuser())
    with suppress(ImportError, KeyError):
        import pwd

        users.append(pwd.getpwuid(os.getuid()).pw_name)
    users.append(os.environ.get("SUDO_USER", ""))
    homes.append(os.path.realpath(homes[0]))
    # A system account's home may be / or /tmp, which would hide far more than a name.
    return [home for home in homes if os.path.isabs(home) and home not in ("/", "/tmp")], users


def _as_a_word(name: str) -> str:
    """Return a pattern for a name where it is no part of a longer one."""
    escaped = re.escape(name)
    if os.path.isabs(name):
        return rf"(?:(?<![\w./-])|(?<=\B-[IL])){escaped}(?![\w-]|\.\w)"
    # WSL has the Windows account's folder too, whose name is often capitalised.
    as_a_folder = rf"(?<=/)(?i:{escaped})(?![\w.-])"
    is_like_a_word = len(name) < 3
    return as_a_folder if is_like_a_word else rf"{as_a_folder}|(?<![^\W_]){escaped}(?![^\W_])"


def _rewritten(value: T, in_text: Callable[[str], str], in_path: Callable[[str], str] = str) -> T:
    """Return a copy of some dataclasses in which every free text, and every file's path, is rewritten."""

    def rewrite(part: Any) -> Any:
        if isinstance(part, str):
            return in_text(part)
        if isinstance(part, list):
            return [rewrite(item) for item in part]
        if isinstance(part, dict):
            return {key: rewrite(item) for key, item in part.items()}
        if not is_dataclass(part) or isinstance(part, type):
            return part
        changes = {}
        for name in (each.name for each in fields(part) if each.name not in _NEVER_PRIVATE):
            item = getattr(part, name)
            changes[name] = in_path(item) if (type(part), name) in _FILE_FIELDS else rewrite(item)
        return replace(part, **changes)

    result: T = rewrite(value)
    return result
