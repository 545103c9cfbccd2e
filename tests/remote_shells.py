"""What remote shells print, given each node's (stdout, stderr, exit status). The forms are those of the real tools."""

import json
from itertools import zip_longest
from pathlib import Path

from clparse.model.host_names import fold


def _prefixed(nodes, separator, stream=slice(2)):
    """A line from each node in turn."""
    own = [[f"{name}{separator}{line}\n" for line in "".join(run[stream]).splitlines()] for name, run in nodes.items()]
    return "".join(line for lines in zip_longest(*own, fillvalue="") for line in lines)


def _gathered(outputs, width, counts=False):
    groups = {}
    for name, text in outputs.items():
        groups.setdefault(text, []).append(name)
    rule = "-" * width
    return "".join(
        f"{rule}\n{fold(names)}{f' ({len(names)})' if counts and len(names) > 1 else ''}\n{rule}\n{text}"
        for text, names in groups.items()
        if text
    )


def _exits(nodes, form):
    return "".join(form.format(name, run[2]) + "\n" for name, run in nodes.items() if run[2])


def pdsh(nodes):
    return _prefixed(nodes, ": ") + _exits(nodes, "pdsh@login: {}: ssh exited with exit code {}")


def dshbak(nodes):
    outputs = {name: out + err for name, (out, err, _) in nodes.items()}
    return _gathered({"pdsh@login": _exits(nodes, "{}: ssh exited with exit code {}"), **outputs}, 16)


def clush(nodes):
    return _prefixed(nodes, ": ") + _exits(nodes, "clush: {}: exited with exit code {}")


def clush_gathered(nodes):
    sections = _gathered({name: run[0] for name, run in nodes.items()}, 15, counts=True)
    errors = _prefixed(nodes, ": ", slice(1, 2))
    return f"{errors}clush: 1/2\r    \r{sections}" + _exits(nodes, "clush: {}: exited with exit code {}")


def parallel(nodes):
    return "".join(_prefixed({f"root@{name}": run}, "\t") for name, run in nodes.items())


def _ansible_result(out, err, status):
    if status == 255:
        return {"changed": False, "msg": f"Failed to connect to the host via ssh: {err.strip()}", "unreachable": True}
    message = "non-zero return code" if status else ""
    return {"changed": True, "msg": message, "rc": status, "stderr": err.rstrip(), "stdout": out.rstrip()}


def ansible(nodes):
    parts = []
    for name, run in nodes.items():
        result = _ansible_result(*run)
        if run[2]:
            parts.append(f"[ERROR]: Task failed: {result['msg']}\nOrigin: <adhoc 'command' task>\n\n")
        if "unreachable" in result:
            parts.append(f"{name} | UNREACHABLE! => {json.dumps(result, indent=4)}\n")
        else:
            body = result["stdout"] + result["stderr"] + result["msg"]
            parts.append(f"{name} | {'FAILED' if run[2] else 'CHANGED'} | rc={run[2]} >>\n{body}\n")
    return "".join(parts)


def ansible_one_line(nodes):
    lines = []
    for name, run in nodes.items():
        result = _ansible_result(*run)
        if "unreachable" in result:
            lines.append(f"{name} | UNREACHABLE!: {result['msg']}")
            continue
        streams = f"(stdout) {result['stdout']}" + (f" (stderr) {result['stderr']}" if run[1] else "")
        lines.append(f"{name} | {'FAILED' if run[2] else 'CHANGED'} | rc={run[2]} | " + streams.replace("\n", "\\n"))
        if run[2]:
            lines.append(f"{name} | FAILED! => {json.dumps(result)}")
    return "\n".join(lines) + "\n"


def ansible_tree(nodes, folder):
    Path(folder).mkdir()
    for name, run in nodes.items():
        Path(folder, name).write_text(json.dumps(_ansible_result(*run)))
    return folder


SHELLS = [pdsh, dshbak, clush, clush_gathered, parallel, ansible, ansible_one_line]
