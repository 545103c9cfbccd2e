"""The validation checks.

`catalogue` lists them, `features` says when each applies, and `demands` what demands it. Those three are plain data
that any process may import. The other modules run in the worker, and need pyopencl.
"""
