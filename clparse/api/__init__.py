"""One function for each command. The command line and the public functions in `clparse` both call these.

Each takes its inputs, a `Policy` and a `Caller`, and returns something that `clparse.render` can print.
"""
