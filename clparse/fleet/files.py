"""Reads files and folders into nodes."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from clparse.fleet.nodes import Fleet, Node, is_fleet, no_log_error
from clparse.fleet.progress import Show, show_nothing, with_progress
from clparse.fleet.reading import nodes_in
from clparse.model.errors import ClparseError
from clparse.model.file_names import display_name
from clparse.model.host_names import natural_order
from clparse.parse.text_files import read_text, stream_into

# The ends of host names, which a file's name keeps.
_DOMAIN = re.compile(r"\.(?:com|org|net|edu|gov|local|localdomain|lan|internal|cluster|[a-z][\w-]*\.(?!md)[a-z]{2})$")


def files_in(paths: Iterable[str]) -> list[str]:
    """Return the paths with each folder replaced by its files, which are sorted so that gpu9 comes before gpu10."""
    return [file for path in paths for file in (_folder_files(Path(path)) if os.path.isdir(path) else [path])]


def _folder_files(folder: Path) -> list[str]:
    files = [
        str(file)
        for file in folder.rglob("*")
        if file.is_file()
        and not any(part[0] == "." for part in file.relative_to(folder).parts)
        and not stream_into(file)
    ]
    if not files:
        raise ClparseError(f"{folder}: is an empty folder")
    return sorted(files, key=natural_order)


def _companions(file: str) -> list[str]:
    """Return where clush, Slurm or parallel would have saved a node's stderr, and then anything else of its run."""
    path = Path(file)
    if path.name == "stdout":
        return [str(path.with_name(name)) for name in ("stderr", "seq")]
    return [f"{file.removesuffix(path.suffix)}.err"] if path.suffix in (".out", ".txt", ".log") else []


def read_nodes(
    paths: Sequence[str],
    show: Show = show_nothing,
    shows_a_fault: Callable[[Node], object] = lambda _: False,
    is_a_gate: bool = False,
) -> Fleet:
    """Read one input. A single file is a fleet only if it names hosts; several files, or a folder, always are."""
    if len(paths) == 1 and not os.path.isdir(paths[0]):
        nodes = nodes_in(read_text(paths[0]), display_name(paths[0]), show)
        return Fleet(with_unique_names(nodes) if is_fleet(nodes) else nodes, [])
    nodes, unreadable = read_fleet(paths, show, shows_a_fault, is_a_gate)
    return Fleet([replace(node, host=node.host or node.name) for node in nodes], unreadable)


def read_fleet(
    paths: Sequence[str],
    show: Show = show_nothing,
    shows_a_fault: Callable[[Node], object] = lambda _: False,
    is_a_gate: bool = False,
) -> Fleet:
    """Read many files. One that names no host is one node, named after the file. `show` is told of the progress.

    A file without a log is bad input, unless `shows_a_fault` finds something else in it. A gate has a verdict for a
    lost node, so there a folder's file that stands for one is good input.
    """
    given = files_in(paths)
    present = set(given)
    companions = {file: [each for each in _companions(file) if each in present] for file in given}
    of_other_files = {each for own in companions.values() for each in own}
    files, named = [file for file in given if file not in of_other_files], set(paths)
    found: list[Node] = []
    unreadable = []
    for file, stem in zip(with_progress(files, "reading file", show), short_names(files), strict=True):
        try:
            nodes = nodes_in(read_text(file), display_name(file), show)
            if not (nodes[0].host or nodes[0].output.reports):
                texts = [nodes[0].output.text, *map(read_text, companions[file][:1])]
                node = replace(nodes[0], lost=_why_lost("\n".join(texts)))
                is_good_input = (is_a_gate and node.lost and file not in named) or shows_a_fault(node)
                if not is_good_input:
                    unreadable.append(str(no_log_error(nodes)))
                nodes = [node] if is_good_input or node.lost else []
        except ClparseError as error:
            unreadable.append(str(error))
            continue
        found += [node if node.host else replace(node, name=stem) for node in nodes]
    return Fleet(with_unique_names(found), unreadable)


def _why_lost(text: str) -> str | None:
    """Return why a file has no log, if it is what `ssh HOST clinfo > HOST.txt` leaves of a lost node."""
    from clparse.fleet.split.failures import is_failure  # a log needs none of the splitting

    lines = text[:4000].strip().splitlines()
    reason = next(filter(is_failure, lines[:5]), None) if lines else "its file is empty"
    return reason and reason.strip()[:200]


def with_unique_names(found: list[Node]) -> list[Node]:
    """Return the nodes with names that differ. A host that several files name is FILE/HOST in each."""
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
    """Return a name for each file: its stem, or its folder's name, whichever tells them all apart."""
    paths = [Path(display_name(file)) for file in files]
    for names in (
        [path.stem if path.suffix[1:].isalpha() and not _DOMAIN.search(path.name) else path.name for path in paths],
        [path.parent.name for path in paths],
    ):
        if len(set(names)) == len(names):
            return names
    return list(map(str, paths))
