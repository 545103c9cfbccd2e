"""Reads and tests this machine's drivers, in child processes. Start at `probing.probe_machine`.

The parent process never loads a driver, numpy or pyopencl. It sends the requests of `protocol` to a `worker`.
"""
