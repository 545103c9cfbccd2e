"""Many machines at once: a text or a folder to nodes, and the nodes' results to one."""
