"""What stands behind the public API: its arguments, and the showing of its results."""
