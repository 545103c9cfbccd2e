"""The one place that decides what can be believed.

`settle` marks what is unsure in a log as it becomes a `Report`. `facts` is how every reader sees a report: each answer
is known, at least this, or unknown with a reason.
"""
