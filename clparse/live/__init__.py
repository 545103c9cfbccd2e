"""Reads this machine's drivers into a report, in child processes. `survey.probe_machine` is the way in."""
