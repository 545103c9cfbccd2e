"""Names what a new report lost, gained and changed. Start at `comparison.py`."""
