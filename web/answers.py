"""Answers the page's requests with clparse's public API. It runs in the browser, inside worker.js.

Each text is a file in the current folder, so clparse decodes it, limits its size and reads it as the command does.
"""

import json
from typing import Any, Literal, TypedDict

import clparse

Command = Literal["check", "diff", "matrix"]


class Input(TypedDict):
    """A file's name, and the number of the log that the user chose in it. A diff within one file takes two."""

    name: str
    log: int | None
    newLog: int | None


def answer(request: str) -> str:
    """Run a command on some files. The request and the answer are JSON.

    The answer has the `report` or an `error`, and in both cases the logs that each file holds.
    """
    asked = json.loads(request)
    inputs: list[Input] = asked["inputs"]
    reports = [_reports_in(each["name"]) for each in inputs]
    commands = _commands_for(reports)
    command = asked["command"] if asked["command"] in commands else commands[0]
    found = {"commands": commands, "command": command, "logs": [list(map(_describe, own)) for own in reports]}
    try:
        return json.dumps(found | _run(command, inputs))
    except clparse.ClparseError as error:
        return json.dumps(found | {"error": str(error)})


def _reports_in(name: str) -> list[clparse.Report]:
    try:
        return clparse.load_all(name)
    except clparse.ClparseError:
        # A bug report without a log can still be diagnosed. Where it cannot, the command will say why.
        return []


def _commands_for(reports: list[list[clparse.Report]]) -> list[Command]:
    """Return the commands that suit some files, given the logs of each. The first is the default."""
    if len(reports) > 2:
        return ["matrix"]
    if len(reports) == 2:
        return ["diff", "matrix"]
    if any(report.source.host for report in reports[0]):
        return ["check", "matrix"]
    return ["check", "diff"] if len(reports[0]) > 1 else ["check"]


def _describe(report: clparse.Report) -> dict[str, Any]:
    source = report.source
    return {
        "dialect": source.dialect,
        "host": source.host,
        "complete": report.complete,
        "firstLine": source.first_line,
        "lastLine": source.last_line,
        "devices": [device.name for device in report.devices],
    }


def _run(command: Command, inputs: list[Input]) -> dict[str, Any]:
    if command == "check":
        return _check(inputs[0])
    if command == "matrix":
        return _rendered(clparse.compare_all([each["name"] for each in inputs]))
    old, new = inputs[0], inputs[-1]
    if len(inputs) == 1:
        return _rendered(clparse.compare(old["name"], old_log=old["log"], new_log=old["newLog"]))
    return _rendered(clparse.compare(old["name"], new["name"], old_log=old["log"], new_log=new["log"]))


def _check(given: Input) -> dict[str, Any]:
    """Diagnose one file, and add the summary of its devices if it shows any."""
    diagnosis = _rendered(clparse.diagnose(given["name"], log=given["log"]))
    try:
        summary = clparse.summarise(given["name"], log=given["log"])
    except clparse.ClparseError:
        return diagnosis  # of a bug report without a log
    devices = json.loads(summary.render("json"))["devices"]
    if not devices:
        return diagnosis
    return diagnosis | {"devices": devices, "reply": f"{diagnosis['reply']}\n{summary.render('markdown')}"}


def _rendered(result: "clparse.Result | clparse.Matrix") -> dict[str, Any]:
    return {"verdict": result.verdict, "report": result.render("html"), "reply": result.render("markdown")}
