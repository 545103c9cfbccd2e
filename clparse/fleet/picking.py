"""Picks the nodes that a command is to use."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, pairwise

from clparse.fleet.nodes import Node, in_text_order, is_fleet
from clparse.model.errors import ClparseError, unknown_name
from clparse.model.host_names import expand
from clparse.model.properties.values import counted
from clparse.parse.paste.characters import clean_characters


def pick(nodes: Sequence[Node], choice: str | None, option: str) -> list[Node]:
    """Return the nodes that an option chooses: by a name, a list of names, or a log's number from 1."""
    if choice is None:
        return list(nodes)
    file, is_a_number = nodes[0].file, bool(re.fullmatch(r"[+-]?[0-9]{1,12}", choice))
    if not is_fleet(nodes):
        if not is_a_number:
            raise ClparseError(f"{file}: is not a cluster's output, so {option} takes a log's number, not {choice!r}")
        return [replace(nodes[0], log=int(choice))]
    by_name = {node.name: node for node in nodes}
    if choice in by_name:
        return [by_name[choice]]
    if is_a_number:
        logs = in_text_order(nodes)
        if not 1 <= int(choice) <= len(logs):
            raise ClparseError(f"{file}: there is no log {choice}; it holds {counted(len(logs), 'log')}")
        node, index = logs[int(choice) - 1]
        return [replace(node, log=index + 1)]
    names = dict.fromkeys(expand(choice) or [choice])
    if missing := next((name for name in names if name not in by_name), None):
        raise ClparseError(f"{option}: {unknown_name('node', missing, by_name)}")
    return [by_name[name] for name in names]


def as_node_of(fleet: Sequence[Node], nodes: list[Node]) -> list[Node]:
    """Return one machine's text as a node, if its tag or heading names one of a fleet's nodes or one like them.

    A single tag makes no fleet by itself. Beside a fleet, it is the only node that still answers.
    """
    if is_fleet(nodes) or not is_fleet(fleet):
        return nodes
    from clparse.fleet.split.names import family  # a diff of two logs needs no splitting
    from clparse.fleet.split.tags import tag_fields_in

    text = clean_characters(nodes[0].output.text)
    fields = [field.rpartition("@")[2] for field in reversed(tag_fields_in(text))]
    fields += re.findall(r"(?m)(?<=---\n)[\w.:-]+$", text)
    hosts = {node.host for node in fleet if node.host}
    families = set(map(family, hosts)) - {""}
    joined = [f"{first}/{second}" for second, first in pairwise(fields)]
    known = (field for field in (*joined, *fields) if field in hosts)
    name = next(chain(known, (field for field in fields if family(field) in families)), None)
    return [replace(nodes[0], name=name, host=name)] if name else nodes
