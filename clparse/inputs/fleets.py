"""Files and folders to nodes."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from clparse.base.errors import ClparseError
from clparse.base.text_files import display_name, read_text
from clparse.fleet.names import natural_order
from clparse.fleet.tools import is_failure
from clparse.inputs import no_log_error, nodes_in
from clparse.inputs.nodes import Fleet, Node, Outputs


def files_in(paths: Iterable[str]) -> list[str]:
    """With each folder's files in its place, and numbers in their names in numerical order."""
    return [file for path in paths for file in (_folder_files(Path(path)) if os.path.isdir(path) else [path])]


def _folder_files(folder: Path) -> list[str]:
    files = [
        str(file)
        for file in folder.rglob("*")
        if file.is_file() and not any(part[0] == "." for part in file.relative_to(folder).parts)
    ]
    if not files:
        raise ClparseError(f"{folder}: is an empty folder")
    return sorted(files, key=natural_order)


def read_fleet(
    files: Sequence[str],
    show: Callable[[str], None] = lambda _: None,
    is_telling: Callable[[Node], object] = lambda _: False,
) -> Fleet:
    """A file that names no host is one node, named after the file. `show` is told of the progress.

    A file without a log is bad input, unless `is_telling` finds something else in it.
    """
    outputs: Outputs = {}
    found: list[Node] = []
    unreadable = []
    for number, (file, stem) in enumerate(zip(files, short_names(files), strict=True), 1):
        show(f"reading {number} of {len(files)}")
        try:
            nodes = nodes_in(read_text(file), display_name(file), outputs)
        except ClparseError as error:
            unreadable.append(str(error))
            continue
        if not (nodes[0].host or nodes[0].output.reports):
            is_good_input = is_telling(nodes[0])
            unreadable += [] if is_good_input else [str(no_log_error(nodes))]
            nodes = _failed_run(nodes[0]) or (nodes if is_good_input else [])
        found += [node if node.host else replace(node, name=stem) for node in nodes]
    return Fleet(told_apart(found), unreadable)


def _failed_run(node: Node) -> list[Node]:
    """What `ssh HOST clinfo > HOST.txt` leaves of a lost node. Any other file without a log is no node at all."""
    lines = node.output.text[:4000].strip().splitlines()
    reason = next(filter(is_failure, lines[:5]), None) if lines else "its file is empty"
    return [replace(node, lost=reason.strip()[:200])] if reason else []


def told_apart(found: list[Node]) -> list[Node]:
    """A host that several files name is FILE/HOST in each."""
    counts = Counter(node.name for node in found)
    files = list(dict.fromkeys(node.file for node in found))
    stems = dict(zip(files, short_names(files), strict=True))
    named = [
        replace(node, name=f"{stems[node.file]}/{node.name}") if counts[node.name] > 1 and node.host else node
        for node in found
    ]
    seen: Counter[str] = Counter()
    nodes = []
    for node in named:
        seen[node.name] += 1
        nodes.append(replace(node, name=f"{node.name} ({seen[node.name]})") if seen[node.name] > 1 else node)
    return nodes


def short_names(files: Sequence[str]) -> list[str]:
    """The file's stem, or its folder's name, whichever tells them all apart."""
    paths = [Path(display_name(file)) for file in files]
    for names in (
        [path.stem if path.suffix[1:].isalpha() else path.name for path in paths],
        [path.parent.name for path in paths],
    ):
        if len(set(names)) == len(names):
            return names
    return list(map(str, paths))
