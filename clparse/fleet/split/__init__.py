"""Splits a text that many machines printed into what each one printed.

1. `detection` looks for signs of a fleet, and `decoding` turns pages and records into plain lines.
2. `sorting` gives each line to a stream: by its heading (`sections`, `loops`) or tag (`tags`, `tagged`, `glued`).
3. `names` names the streams, and `blame` gives them the failures that stand outside them.
4. `membership` decides which streams are nodes, and `silent` adds those that printed nothing.
5. `node_texts` returns each node's text.
"""
