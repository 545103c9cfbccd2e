"""The kinds of link that `doctor` finds, each with the sentence that it prints.

A diagnosis uses a link's `kind` and `values`. Posts and older snapshots have only the sentence, from which `recognised`
gets them back. So the sentences are a format: to reword one, move the old form to `_EARLIER_FORMS`.
"""

import re
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from clparse.model import Link, LinkStatus


class _Form(NamedTuple):
    step: str
    text: str


_FORMS = {
    "gpu": _Form("GPU", "{slot} {role}: {vendor} GPU [{id}]\nKernel driver in use: {module}"),
    "no-gpu": _Form("GPU", "the PCI bus shows none from AMD, Intel or NVIDIA"),
    "nvidia-module": _Form("GPU", "NVRM version: {banner}"),
    "node-open": _Form("node", "{node} opens"),
    "node-unused": _Form("node", "{node} is closed, and no driver misses it"),
    "node-absent": _Form("node", "{node} does not exist"),
    "node-closed": _Form(
        "node",
        "{node} cannot be opened: {error}\nmode {mode}, owner {owner}, group {group}\n"
        "this login is {membership} that group",
    ),
    "not-examined": _Form("system", "not examined on {os}: GPUs, device nodes, the loader and its drivers"),
    "kernel": _Form("system", "Linux {release}"),
    "distribution": _Form("system", "the distribution is {name}"),
    "container": _Form("system", "inside a container"),
    "folder": _Form("loader", "{count} registered in {place}"),
    "loader-absent": _Form("loader", "applications find no loader ({error}); install ocl-icd"),
    "loader-crashes": _Form("loader", "with all drivers together, the process ends with {ending}"),
    "loader-hangs": _Form("loader", "with all drivers together, there was no answer in time"),
    "drivers-clash": _Form("loader", "{loader} lacks {platform}, which does not load beside the other drivers"),
    "loader-misses": _Form("loader", "{loader} lacks {platform}, which loads alone"),
    "other-loader": _Form("loader", "other programs may get {loader}, which offers {offer}"),
    "loader": _Form("loader", "{loader} offers {offer}"),
    "icd-malformed": _Form("driver", "{origin}: the file {flaw}, so loaders skip it"),
    "driver-unloadable": _Form("driver", "{origin}: does not load: {error}"),
    "only-32-bit": _Form("driver", "{origin}: {library} is for 32-bit programs, and no other driver is registered"),
    "driver-32-bit": _Form("driver", "{origin}: {library} is for 32-bit programs"),
    "driver-crashes": _Form("driver", "{origin}: {library} ends the process with {ending}"),
    "driver-hangs": _Form("driver", "{origin}: {library} gave no answer in time"),
    "not-a-driver": _Form("driver", "{origin}: {library} is no OpenCL driver"),
    "driver": _Form("driver", "{origin}: {library} offers {offer}"),
    "hides-all": _Form("variable", "setting {setting} hides every device of {library}"),
    "hides-some": _Form("variable", "setting {setting} hides {amount} devices of {library}"),
    "cache-unwritable": _Form("cache", "PoCL's kernel cache {folder} cannot be written"),
}
_EARLIER_FORMS = {
    "node-absent": _Form("node", "cannot access '{node}': No such file or directory"),
    "node-closed": _Form(
        "node",
        "Unable to open {node} read-write: {error}\nc{mode} 1 {owner} {group} 0, 0 {path}\nlogin groups: {login}",
    ),
}
_INSTALLED = "installed: "


def make_link(kind: str, subject: str, status: LinkStatus, stderr: str = "", **values: str) -> Link:
    """Return a link with its sentence. Below that come any `installed` release, and what the library printed."""
    step, sentence = _FORMS[kind]
    lines = [sentence.format_map(values)]
    if values.get("installed"):
        lines.append(_INSTALLED + values["installed"])
    text = "\n".join([*lines, stderr]).strip()
    known = {name: value for name, value in values.items() if value}
    return Link(step=step, subject=subject, status=status, text=text, kind=kind, values=known or None)


def stderr_of(link: Link) -> list[str]:
    """Return the lines that a loader or a driver printed while it was examined."""
    lines = link.text.split("\n")[1:] if link.step in ("loader", "driver") else []
    return [line for line in lines if not line.startswith(_INSTALLED)]


def recognised(link: Link) -> Link:
    """Return the link with the kind and values that its sentence shows, if it lacks them."""
    if link.kind:
        return link
    for kind, form in (*_FORMS.items(), *_EARLIER_FORMS.items()):
        if form.step == link.step and (found := _pattern(form.text).match(link.text)):
            values = found.groupdict()
            if "login" in values:
                values["membership"] = "in" if values["login"] == values["group"] else "not in"
            if installed := re.search(f"\n{_INSTALLED}(.+)", link.text):
                values["installed"] = installed[1]
            return replace(link, kind=kind, values=values or None)
    return link


@cache
def _pattern(sentence: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>.*?)", re.escape(sentence)) + "$", re.MULTILINE)
