"""Many machines at once: reads a text or a folder into nodes, and joins the nodes' results into one."""
