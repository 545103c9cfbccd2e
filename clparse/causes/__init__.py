"""Reads a post or a live report into a `System`, and walks each GPU's chain to find why it is broken."""
