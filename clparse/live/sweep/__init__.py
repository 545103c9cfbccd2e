"""The sweep: tests the built-in functions of a table against the host, across types and vector widths.

`plan` and `splitter` decide what to run, in the parent. `batch` runs it, in the worker. See docs/sweep.md.
"""
