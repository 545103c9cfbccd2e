"""Answers the page's requests with clparse's public API. It runs in the browser, inside worker.js.

Each text is a file in the current folder, so clparse decodes it, limits its size and reads it as the command does.
"""

import json
from typing import Any, Literal, NamedTuple, TypedDict

import clparse

Command = Literal["check", "diff", "matrix"]


class Input(TypedDict):
    """A file's name, and the number of the log that the user chose in it. A diff within one file takes two."""

    name: str
    log: int | None
    newLog: int | None


class File(NamedTuple):
    """An input with its logs, or with the command's message on why it has none."""

    name: str
    log: int | None
    new_log: int | None
    reports: list[clparse.Report]
    problem: str = ""


def answer(request: str) -> str:
    """Run a command on some files. The request and the answer are JSON.

    The answer always has the `logs` that each file holds. It also has one of these: the `report`, with a message for
    each file that was `leftOut`; the files in which the user must `choose` a log; or an `error`.
    """
    asked = json.loads(request)
    files = list(map(_read, asked["inputs"]))
    commands = _commands_for(files)
    command = asked["command"] if asked["command"] in commands else commands[0]
    used = _usable(command, files)
    logs = [list(map(_describe, file.reports)) for file in files]
    found = {"commands": commands, "command": command, "logs": logs, "menus": _menus(command, used)}
    left_out = [file.problem for file in files if file not in used]
    try:
        return json.dumps(found | _run(command, used) | {"leftOut": left_out})
    except clparse.ClparseError as error:
        # A diff's message would name an option, where the page has a menu.
        if command == "diff" and (undecided := _undecided(files)):
            return json.dumps(found | {"choose": undecided})
        return json.dumps(found | {"error": str(error)})


def _read(given: Input) -> File:
    file = File(given["name"], given["log"], given["newLog"], [])
    try:
        return file._replace(reports=clparse.load_all(file.name))
    except clparse.ClparseError as error:
        return file._replace(problem=str(error))


def _commands_for(files: list[File]) -> list[Command]:
    """Return the commands that suit some files. The first is the default."""
    if len(files) == 1:
        if any(report.source.host for report in files[0].reports):
            return ["check", "matrix"]
        return ["check", "diff"] if len(files[0].reports) > 1 else ["check"]
    with_logs = [file for file in files if file.reports]
    if len(with_logs) < 2:
        return ["check"]
    if len(with_logs) < len(files):
        return ["matrix", "check"]
    return ["diff", "matrix"] if len(files) == 2 else ["matrix"]


def _usable(command: Command, files: list[File]) -> list[File]:
    """Return the files that a command can use. If there is none, return the first, so that the command says why."""
    if len(files) == 1:
        return files
    return [file for file in files if file.reports or (command == "check" and _is_a_bug_report(file))] or files[:1]


def _is_a_bug_report(file: File) -> bool:
    try:
        clparse.diagnose(file.name)
    except clparse.ClparseError:
        return False
    return True


def _menus(command: Command, files: list[File]) -> list[str]:
    """Return a label for each log that a command lets the user choose in one file."""
    if command == "diff":
        return ["Old", "New"] if len(files) == 1 else ["Log"]
    return ["Log"] if command == "check" and len(files) == 1 else []


def _undecided(files: list[File]) -> list[str]:
    """Return the names of a diff's files that hold several logs, and whose menus are not all set."""
    if len(files) == 1:
        return [] if files[0].log and files[0].new_log else [files[0].name]
    return [file.name for file in files if len(file.reports) > 1 and not file.log]


def _describe(report: clparse.Report) -> dict[str, Any]:
    source = report.source
    return {
        "dialect": source.dialect,
        "host": source.host,
        "complete": report.complete,
        "firstLine": source.first_line,
        "lastLine": source.last_line,
        "devices": [device.name for device in report.devices],
        "drivers": [device.text("CL_DRIVER_VERSION") for device in report.devices],
    }


def _run(command: Command, files: list[File]) -> dict[str, Any]:
    if command == "check":
        return _check(files)
    if command == "matrix":
        return _rendered(clparse.compare_all([file.name for file in files]))
    old, new = files[0], files[-1]
    if len(files) == 1:
        return _rendered(clparse.compare(old.name, old_log=old.log, new_log=old.new_log))
    return _rendered(clparse.compare(old.name, new.name, old_log=old.log, new_log=new.log))


def _check(files: list[File]) -> dict[str, Any]:
    """Diagnose some files, and add the summary of their devices if they show any."""
    log = files[0].log if len(files) == 1 else None
    result = clparse.diagnose([file.name for file in files], log=log)
    diagnosis = _rendered(result) | {"hasFindings": bool(result.findings)}
    with_logs = [file.name for file in files if file.reports]
    if not with_logs:
        return diagnosis
    summary = clparse.summarise(with_logs, log=log)
    devices = json.loads(summary.render("json"))["devices"]
    if not devices:
        return diagnosis
    return diagnosis | {"devices": devices, "reply": f"{diagnosis['reply']}\n{summary.render('markdown')}"}


def _rendered(result: "clparse.Result | clparse.Matrix") -> dict[str, Any]:
    return {"report": result.render("html"), "reply": result.render("markdown")}
